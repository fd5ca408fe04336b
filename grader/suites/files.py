"""Finding an assignment's test files, and whatever lies beside them for them to use."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from grader.assignment.rubric import Rubric
from grader.intake.names import is_debris
from grader.model.module_names import top_name
from grader.suites.discovery import TEST_FILE, files_with_tests
from grader.suites.settings import SETTINGS_FILES, read_settings

MOST_DATA_BYTES = 2 << 20

_TEST_FOLDER = re.compile(r"(.*_|unit)?tests?|tests?_.*|testing")
_ASSIGNMENT_FILES = ("cases.py", "checks.py", "states.py", "probes.py", "mistakes.toml", "equivalent.toml")


def is_test_file(path: str) -> bool:
    return TEST_FILE.fullmatch(PurePosixPath(path).name) is not None


def serves_tests(path: str) -> bool:
    """Whether its name, or that of a folder above it, shows that a file is for tests and no solution."""
    *folders, name = path.split("/")
    return name == "conftest.py" or is_test_file(name) or any(map(_TEST_FOLDER.fullmatch, folders))


def files_in(folder: Path) -> Iterator[str]:
    """Relative paths, without hidden files, caches or virtual environments."""
    for here, inner, names in os.walk(folder):
        is_wanted = (name for name in inner if not Path(here, name, "pyvenv.cfg").exists())
        inner[:] = sorted(name for name in is_wanted if not _is_clutter(name))
        for name in sorted(names):
            if not _is_clutter(name) and Path(here, name).is_file():
                yield Path(here, name).relative_to(folder).as_posix()


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or is_debris(name.lower())


def files_for_tests(rubric: Rubric) -> dict[str, Path]:
    """All in the reference folders that a test may take into a child. No solution is among them."""
    if not rubric.data.get("tests"):
        return {}
    found = {path: folder / path for folder in rubric.references for path in files_in(folder)}
    handed_out = {path.name for folder in rubric.templates for path in folder.glob("*.py")}
    graded = {*rubric.data["files"], *rubric.data.get("given", []), *handed_out} - {"conftest.py"}
    found = {path: file for path, file in found.items() if not path.startswith("solutions/")}
    tests = files_with_tests(found, read_settings(*rubric.references))
    homes = {path.partition("/")[0] for path in tests}
    packages = set(map(top_name, graded))

    def is_for_tests(path: str) -> bool:
        if path in (*_ASSIGNMENT_FILES, *SETTINGS_FILES, "__init__.py", *rubric.data.get("data", [])):
            return False
        if not path.endswith(".py"):
            return found[path].stat().st_size <= MOST_DATA_BYTES
        if "/" in path and top_name(path) in packages:
            return path not in graded and (path in tests or serves_tests(path))
        return PurePosixPath(path).name not in graded and ("/" not in path or path.partition("/")[0] in homes)

    return {path: file for path, file in found.items() if is_for_tests(path)}
