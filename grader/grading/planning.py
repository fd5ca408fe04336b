"""From an assignment's name or rubric file to its plan, which is compiled only if none was kept.

Importing the compiler takes longer than grading does, so that waits until it is needed.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric, load_rubric
from grader.assignment.shipped import ROOT
from grader.assignment.sources import Sources, gather
from grader.cache import cache_folder, remembered
from grader.model.plan import Plan
from grader.suites.files import files_for_tests


def load_plan(assignment: str | os.PathLike[str], seed: str | None = None) -> Plan:
    """``seed`` takes the place of the rubric's ``default_seed``, for the cases that are drawn at random."""
    return compile_plan(load_rubric(assignment), seed)


def compile_plan(rubric: Rubric, seed: str | None = None) -> Plan:
    chosen = rubric.default_seed if seed is None else seed

    def work_out() -> Plan:
        from grader.grading.compiling import work_out_plan

        return work_out_plan(rubric, chosen)

    return remembered(["plan", chosen, *_contents(rubric)], work_out)


def declared_checks(rubric: Rubric) -> dict[str, Mapping[str, Any]]:
    """The title, points and function of each check that counts, without working out any answers."""
    return _declared(rubric)[0]


def tests_left_out(rubric: Rubric) -> Mapping[str, str]:
    """Each of the course's tests that is no check, with the reason."""
    return _declared(rubric)[1]


def _declared(rubric: Rubric) -> tuple[dict[str, Mapping[str, Any]], Mapping[str, str]]:
    def work_out() -> tuple[dict[str, Mapping[str, Any]], Mapping[str, str]]:
        from grader.grading.compiling import work_out_checks

        return work_out_checks(rubric)

    return remembered(["declared", *_contents(rubric)], work_out)


def sources_of(rubric: Rubric) -> Sources:
    from grader.games.planning.domain import GameInPlanning

    return gather(rubric, GameInPlanning)


def _contents(rubric: Rubric) -> Iterator[str]:
    """What tells one rubric from another, besides the contents of the files that compiling it opens."""
    yield from (rubric.name, repr(rubric.data))
    yield from (
        text for document in rubric.documents for text in (str(document.path.resolve()), document.text)
    )
    for folder in (*rubric.references, *rubric.templates):
        for path in sorted(folder.iterdir()):
            yield str(path)
            yield read_text(path) if path.suffix in (".py", ".toml") and path.is_file() else ""
    yield from map(str, files_for_tests(rubric).values())


def private_paths(assignment: str | os.PathLike[str] | Rubric) -> list[Path]:
    """What student code must not read: rubrics, solutions, kept plans, and any repository of them."""
    rubric = assignment if isinstance(assignment, Rubric) else load_rubric(assignment)
    files = [document.path.resolve() for document in rubric.documents]
    roots = {ROOT, *(file.parent.parent for file in files)}
    shipped = [ROOT / "reference", ROOT / "rubrics", *(root / ".git" for root in sorted(roots))]
    paths = dict.fromkeys([*files, *rubric.references, *shipped, cache_folder()])
    return [path for path in paths if path and path.exists()]
