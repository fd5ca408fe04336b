"""The other correct solutions of an assignment, and the checks that each must pass."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.assignment.sources import every
from grader.model.plan import Plan


@dataclass(frozen=True)
class Solution:
    path: Path
    checks: frozenset[str]


def find_solutions(rubric: Rubric, plan: Plan) -> list[Solution]:
    """The entries of each ``solutions/`` folder. A later one takes the place of its namesake."""
    found = {}
    for folder in every(rubric.references, "solutions"):
        checks = _written_for(folder.parent, rubric, plan)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            is_work = path.is_dir() or path.suffix.lower() in (".py", ".ipynb", ".zip")
            if is_work and not path.name.startswith((".", "__")):
                found[path.name] = Solution(path, checks)
    return [solution for solution in found.values() if solution.checks]


def _written_for(folder: Path, rubric: Rubric, plan: Plan) -> frozenset[str]:
    """An inherited solution knows nothing of a later check, nor of a file that was since replaced.

    It may also rely on its own answer to a part that is no longer set.
    """
    counted = [check for check in plan.checks if check.counted]
    then, later = rubric.as_far_as(folder), rubric.references[rubric.references.index(folder) + 1 :]
    if not later and len(then.documents) == len(rubric.documents):
        return frozenset(check.id for check in counted)
    homes = {wanted.name: wanted.file for wanted in plan.outline.wanted}
    running = {check.id for check in plan.checks}
    return frozenset(
        check.id
        for check in counted
        if then.checks.get(check.id, {}).get("function") == check.function
        and not every(later, homes[check.function.partition(".")[0]])
        and all(running.issuperset(route.needs) for route in check.routes)
    )
