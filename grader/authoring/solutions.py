"""The other correct solutions of an assignment, and the checks that each must pass."""

import ast
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.assignment.shipped import ROOT, shipped_names
from grader.assignment.sources import every
from grader.grading.planning import declared_checks
from grader.model.module_names import owner_of
from grader.model.plan import Plan


@dataclass(frozen=True)
class Solution:
    path: Path
    checks: frozenset[str]
    lacks: tuple[str, ...] = ()
    """The packages that it needs and this machine does not have."""


def find_solutions(rubric: Rubric, plan: Plan) -> list[Solution]:
    """The entries of each ``solutions/`` folder. A later one takes the place of its namesake."""
    found = {}
    for folder in every(rubric.references, "solutions"):
        checks = _written_for(folder.parent, rubric, plan)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            is_work = path.is_dir() or path.suffix.lower() in (".py", ".ipynb", ".zip")
            if is_work and not path.name.startswith((".", "__")):
                found[path.name] = Solution(path, checks, _lacking(path, plan))
    return [solution for solution in found.values() if solution.checks]


def _lacking(path: Path, plan: Plan) -> tuple[str, ...]:
    """A shipped solution may use a package, such as numpy, that the grader itself does not install.

    In a course's own solution, an import that fails is a fault that its author can mend.
    """
    if path.parent not in (ROOT / "reference" / name / "solutions" for name in shipped_names()):
        return ()
    files = list(path.rglob("*.py")) if path.is_dir() else [path] if path.suffix == ".py" else []
    modules: set[str] = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    own = {
        entry.stem for entry in (*path.rglob("*"), *map(Path, (*plan.outline.skeleton, *plan.outline.given)))
    }
    packages = {module.partition(".")[0] for module in modules} - own
    return tuple(sorted(package for package in packages if find_spec(package) is None))


def _written_for(folder: Path, rubric: Rubric, plan: Plan) -> frozenset[str]:
    """An inherited solution knows nothing of a later check, nor of a file that was since replaced.

    It may also rely on its own class of trees, where the grader now supplies the trees.
    """
    counted = [check for check in plan.checks if check.counted]
    then, later = rubric.as_far_as(folder), rubric.references[rubric.references.index(folder) + 1 :]
    if not later and len(then.documents) == len(rubric.documents):
        return frozenset(check.id for check in counted)
    homes = {name: wanted.file for wanted in plan.outline.wanted for name in (wanted.name, wanted.file)}
    known = declared_checks(then)
    files = list(rubric.data["files"])
    if plan.domain.get("supplies_tree"):
        files = files[: files.index(rubric.home_of(str(plan.domain["tree"])))]
    return frozenset(
        check.id
        for check in counted
        if not check.rule
        and known.get(check.id, {}).get("function") == check.function
        and not every(later, homes[owner_of(check.function)])
        and homes[owner_of(check.function)] in files
    )
