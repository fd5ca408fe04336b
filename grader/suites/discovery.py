"""Which files hold tests, by the rules of pytest and of unittest, and what a course's settings pass over."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from grader.assignment.documents import MOST_BYTES, read_text
from grader.source.statements import DEFINITIONS, FUNCTIONS
from grader.suites.settings import Settings

# A file of such a name is for tests, whatever is in it.
TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests?)\.py")
# unittest's pattern, which on Windows matches capitals too. A ``testament.py`` may be the students' work.
_UNITTEST_FILE = re.compile(r"(test.*|.*tests?)\.py", re.IGNORECASE)
_EXAMPLE = re.compile(r"^\s*>>> ", re.MULTILINE)
# pytest's defaults.
_NOT_ENTERED = ("*.egg", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}")
_DOCTEST_FILES = ("test*.txt",)


def files_with_tests(files: Mapping[str, Path], settings: Settings) -> dict[str, str]:
    """Those of the files that are tests. Each has the reason why it is not run, or nothing if it is."""
    found = {}
    patterns = settings.words("python_files")
    for path, file in files.items():
        name = PurePosixPath(path).name
        if name in ("conftest.py", "__init__.py"):
            if name == "__init__.py" and any(_name_of(node) == "load_tests" for node in _statements(file)):
                found[path] = ""
        elif not path.endswith(".py"):
            is_named = _matches(path, settings.option("--doctest-glob") or _DOCTEST_FILES)
            if is_named and _EXAMPLE.search(_text(file)):
                found[path] = ""
        elif _matches(path, patterns) and (TEST_FILE.fullmatch(name) or _holds_tests(file, settings)):
            found[path] = ""
        elif TEST_FILE.fullmatch(name) or (_UNITTEST_FILE.fullmatch(name) and _holds_tests(file, settings)):
            found[path] = f"its name does not match python_files in {settings.file}" if patterns else ""
        elif _is_all_test_cases(file):
            found[path] = "no runner finds a file of that name. Start it with test_"
    return {path: why_passed_over(path, settings) or why for path, why in found.items()}


def is_test_name(name: str, settings: Settings) -> bool:
    """For a function or a method. unittest takes the prefix ``test`` whatever pytest is told."""
    patterns = ("test", *settings.words("python_functions"))
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def is_test_case(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef) and any(ast.unparse(b).endswith("TestCase") for b in node.bases)


def why_passed_over(path: str, settings: Settings, roots: Sequence[str] = ()) -> str:
    """Empty if pytest would look at the file. It may have been in one of the ``roots``, such as src."""
    folders = [str(folder) for folder in PurePosixPath(path).parents][:-1]
    places = [
        posixpath.normpath(f"{root}/{each}") for root in (".", *roots) for each in (path, *folders, ".")
    ]

    def is_under(patterns: Sequence[str]) -> bool:
        tidied = [posixpath.normpath(pattern) for pattern in patterns]
        return any(fnmatchcase(each, pattern) for each in places for pattern in tidied)

    if (wanted := settings.words("testpaths")) and not is_under(wanted):
        return f"it is outside the testpaths in {settings.file}"
    if is_under([*settings.option("--ignore"), *settings.option("--ignore-glob")]):
        return f"{settings.file} says to ignore it"
    for folder in folders:
        if _matches(folder, settings.words("norecursedirs", _NOT_ENTERED)):
            return f"pytest does not look in {folder} (norecursedirs)"
    return ""


def _matches(path: str, patterns: Sequence[str]) -> bool:
    """As in pytest, a pattern with no slash is for the last part of the path."""
    name = PurePosixPath(path).name
    return any(
        fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
        for pattern in patterns
    )


def _holds_tests(file: Path, settings: Settings) -> bool:
    """A name alone does not show it, since a solution may have a ``testify()``."""
    statements = [*_statements(file)]
    members = (each for node in statements if isinstance(node, ast.ClassDef) for each in node.body)
    return any(is_test_case(node) or _name_of(node) == "load_tests" for node in statements) or any(
        isinstance(node, FUNCTIONS) and is_test_name(node.name, settings) and _asserts(node)
        for node in (*statements, *members)
    )


def _asserts(function: ast.AST) -> bool:
    return re.search(r"\bassert|\bpytest\.", ast.unparse(function)) is not None


def _is_all_test_cases(file: Path) -> bool:
    """Whether it defines nothing else in public, and so is no solution with its tests at the end."""
    public = [node for node in _statements(file) if _name_of(node)[:1] not in ("", "_")]
    return bool(public) and all(map(is_test_case, public))


def _name_of(node: ast.stmt) -> str:
    return node.name if isinstance(node, DEFINITIONS) else ""


def _statements(file: Path) -> Iterator[ast.stmt]:
    """Nothing for a file that is not Python. Whoever needs the file reports that."""
    if "test" in (text := _text(file)).lower() or "assert" in text:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                statements = ast.parse(text).body
        except (SyntaxError, ValueError):
            return
        yield from statements


def _text(file: Path) -> str:
    return read_text(file) if file.stat().st_size <= MOST_BYTES else ""
