"""From an assignment's name or rubric file to its plan."""

import os
from datetime import datetime
from pathlib import Path

from grader.assignment.checks import compile_checks
from grader.assignment.mistakes import load_mistakes
from grader.assignment.reference import running
from grader.assignment.rubric import Rubric, load_rubric
from grader.assignment.shipped import ROOT
from grader.assignment.sources import TOYS, gather, texts
from grader.model.codec import decode
from grader.model.plan import LatePolicy, Limits, Plan
from grader.model.submission import Outline, Wanted, checksum


def load_plan(assignment: str | os.PathLike[str], seed: str | None = None) -> Plan:
    """``seed`` takes the place of the rubric's own, for the cases that are drawn at random."""
    return compile_plan(load_rubric(assignment), seed)


def compile_plan(rubric: Rubric, seed: str | None = None) -> Plan:
    sources = gather(rubric)
    with running(rubric, sources, seed) as reference:
        checks = compile_checks(rubric, reference)
    graded = {check.function.partition(".")[0] for check in checks}
    files = {file: names for file, names in rubric.data["files"].items() if graded.intersection(names)}
    spellings = rubric.data.get("spellings", {})
    everything = [name for names in rubric.data["files"].values() for name in names]
    rubric.must_be_among(["spellings"], "name under [files] called", spellings, everything)
    wanted = (
        Wanted(name, file, tuple(spellings.get(name, ()))) for file, names in files.items() for name in names
    )
    solution = texts({file: sources.solution[file] for file in files})
    given = texts(sources.given)
    return Plan(
        name=rubric.name,
        title=rubric.data.get("title", rubric.name),
        outline=Outline(
            tuple(wanted),
            texts({file: sources.skeleton[file] for file in files}),
            tuple(given),
            {file: checksum(text) for file, text in given.items()},
        ),
        checks=checks,
        given={file: text for file, text in given.items() if file != TOYS},
        probes=sources.probe_texts,
        game=rubric.game,
        limits=_limits(rubric),
        late=_late(rubric),
        reference=solution,
        mistakes=load_mistakes(rubric, sources, solution, checks),
    )


def _limits(rubric: Rubric) -> Limits:
    limits = dict(rubric.data.get("limits", {}))
    if "cpu_seconds" in limits:
        # More processor time is of no use unless the clock allows it too.
        limits.setdefault("wall_seconds", limits["cpu_seconds"] * Limits.wall_seconds / Limits.cpu_seconds)
    return Limits(**limits)


def _late(rubric: Rubric) -> LatePolicy:
    late = decode(LatePolicy, rubric.data.get("late", {}))
    try:
        if late.due is not None:
            datetime.fromisoformat(late.due.replace("Z", "+00:00"))
    except ValueError:
        raise rubric.fault(
            ["late", "due"], f"{late.due!r} is not a time like 2027-02-14T23:59:00-05:00."
        ) from None
    return late


def private_paths(assignment: str | os.PathLike[str] | Rubric) -> list[Path]:
    """What student code must not read: the rubrics, the solutions, and any repository that holds them."""
    rubric = assignment if isinstance(assignment, Rubric) else load_rubric(assignment)
    files = [document.path.resolve() for document in rubric.documents]
    roots = {ROOT, *(file.parent.parent for file in files)}
    shipped = [ROOT / "reference", ROOT / "rubrics", *(root / ".git" for root in sorted(roots))]
    return [path for path in dict.fromkeys([*files, *rubric.references, *shipped]) if path.exists()]
