"""The functions behind the commands. ``grader`` itself offers each of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from grader.sandbox.confinement import CannotConfine, Confinement

if TYPE_CHECKING:
    from grader.grading.grader import Grader
    from grader.model.plan import Plan
    from grader.model.result import Result

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    max_score: Decimal


def list_assignments() -> list[Assignment]:
    """The assignments that come with the grader."""
    from grader.assignment.rubric import load_rubric
    from grader.assignment.shipped import ROOT, shipped_names
    from grader.grading.planning import declared_checks

    listed = []
    for rubric in (load_rubric(ROOT / "rubrics" / f"{name}.toml") for name in shipped_names()):
        required = (check for check in declared_checks(rubric).values() if not check.get("extra"))
        total = sum((Decimal(str(check["points"])) for check in required), Decimal(0))
        listed.append(Assignment(rubric.name, rubric.data["title"], total))
    return listed


def open_grader(
    assignment: StrPath,
    *,
    seed: str | None = None,
    confinement: Confinement | str = Confinement.AUTO,
    private: Sequence[StrPath] = (),
    slip_cost: Decimal | float | None = None,
    repairs: bool = True,
) -> Grader:
    """A grader for many submissions. Use it in a ``with`` block, and call its ``grade(path)`` for each."""
    from grader.sandbox.sandbox import Sandbox

    # The sandbox's server warms up while the rest is imported and the answers are worked out.
    sandbox = Sandbox(Confinement(confinement), [Path(path) for path in private if Path(path).exists()])
    try:
        from grader.assignment.rubric import load_rubric
        from grader.assignment.shipped import refuse_a_rubric_among
        from grader.grading.grader import Grader
        from grader.grading.planning import compile_plan, private_paths
        from grader.repair.slip_cost import with_slip_policy

        refuse_a_rubric_among(map(Path, private), assignment)
        rubric = load_rubric(assignment)
        sandbox.keep_private(private_paths(rubric))
        plan = with_slip_policy(compile_plan(rubric, seed), slip_cost, repairs)
        return Grader(plan, sandbox=sandbox, automatic_only=False)
    except BaseException:
        sandbox.close()
        raise


def grade(
    assignment: StrPath,
    submission: StrPath,
    *,
    seed: str | None = None,
    confinement: Confinement | str = Confinement.AUTO,
    slip_cost: Decimal | float | None = None,
    repairs: bool = True,
) -> Result:
    """Grade a folder, a single file or an archive.

    Raises UsageError for a wrong path, a whole class's download or a faulty rubric.
    """
    with open_grader(
        assignment,
        seed=seed,
        confinement=confinement,
        private=[submission],
        slip_cost=slip_cost,
        repairs=repairs,
    ) as grader:
        require_one_student(Path(submission), grader.plan)
        return grader.grade(submission)


def require_one_student(path: Path, plan: Plan) -> None:
    """Raises UsageError for a whole class's download."""
    from grader.intake.file_types import is_code_name, may_hold_work
    from grader.intake.names import is_debris

    # The readers of downloads are slow to import, and most submissions plainly have no need of them.
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise, and grading words that failure better)
        own = {*plan.outline.skeleton, *plan.outline.given}
        _, folders, files = next(os.walk(path), ("", [], []))
        others = [name for name in (*folders, *filter(may_hold_work, files)) if not is_debris(name)]
        if own.issuperset(others):
            return
    elif is_code_name(path.name):
        return
    from grader.sites.downloads.whole_class import refuse_a_class

    refuse_a_class(path, plan.name, plan.outline)


def write_handout(
    assignment: StrPath,
    out: StrPath,
    *,
    solution: bool = False,
    notebook: bool = False,
    force: bool = False,
    python: str | None = None,
    confinement: Confinement | str = Confinement.AUTO,
) -> list[Path]:
    """Write the students' folder, and give the paths of its files.

    ``python`` is the version that will grade, such as "3.12", for the README to name. If work would be
    graded in WebAssembly here, under this ``confinement``, it is that sandbox's version unless given.
    """
    from grader.assignment.rubric import load_rubric
    from grader.assignment.staff_files import refuse_to_write_over
    from grader.safe_writes import save_folder
    from grader.sandbox import wasm
    from grader.sandbox.sandbox import uses_wasm
    from grader.selfcheck.build import handout

    rubric = load_rubric(assignment)
    with suppress(CannotConfine):  # then the work is not graded on this machine
        if python is None and uses_wasm(Confinement(confinement)):
            python = "{}.{}".format(*wasm.PYTHON)
    files = handout(rubric, solution, notebook, python)
    paths = [Path(out, name) for name in sorted(files)]
    refuse_to_write_over(rubric, paths)
    save_folder(files, Path(out), force, for_staff=solution)
    return paths
