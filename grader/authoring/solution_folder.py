"""Reading the folder that ``grader new --from`` is given, and telling what each file in it is for."""

import ast
import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path, PurePosixPath

from grader.assignment.documents import read_text
from grader.authoring.skeleton import is_main
from grader.errors import UsageError
from grader.source.statements import DEFINITIONS
from grader.suites.files import MOST_DATA_BYTES, files_in, is_test_file

_MOST_FILES = 1000
_RESERVED = ("cases", "checks", "states", "probes", "toys", "grader", "pytest", "unittest")
_HELPER = re.compile("test|helper|fixture|support|util")
_NOT_CODE = ("__init__.py", "__main__.py", "setup.py")
_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")


@dataclass(frozen=True)
class SolutionFolder:
    """Every key is a path within the folder."""

    solution: dict[str, str]
    """The modules that students write."""
    given: dict[str, str]
    """The solution's modules of constants, handed out as they are. Each comes after those that it imports."""
    tests: dict[str, str]
    """With their conftest.py and helpers."""
    data: dict[str, bytes]
    """What the solution names, and so is handed out."""
    test_data: dict[str, bytes]
    left_out: list[str]
    only_tests_import: list[str]
    """The modules of the solution that a test imports, and no other module does."""


def read_solution_folder(folder: Path) -> SolutionFolder:
    if not folder.is_dir():
        problem = "is a file. Name the folder that it is in" if folder.exists() else "is not there"
        raise UsageError(f"{folder} {problem}. --from takes a folder with a solution's .py files.")
    paths = list(islice(files_in(folder), _MOST_FILES + 1))
    if len(paths) > _MOST_FILES:
        raise UsageError(f"{folder} has more than {_MOST_FILES} files. Name a folder with only the solution.")
    homes = {path.partition("/")[0] for path in paths if is_test_file(path)} - {"solutions"}
    python = [path for path in paths if path.endswith(".py") and path not in _NOT_CODE]
    texts = {
        path: read_text(folder / path)
        for path in python
        if "/" not in path or path.partition("/")[0] in homes
    }
    trees = {path: _parsed(folder / path, text) for path, text in texts.items()}
    imports = {path: _imports(tree) for path, tree in trees.items()}
    tests = [path for path in texts if _is_for_tests(path, imports[path])]
    own = [path for path in texts if path not in tests]
    needs = {path: {f"{name}.py" for name in imports[path]}.intersection(own) for path in texts}
    solution = [path for path in own if any(isinstance(node, DEFINITIONS) for node in trees[path].body)]
    if not solution:
        inner = next(
            (f" {path} is in a subfolder: name that one." for path in python if path not in texts), ""
        )
        raise UsageError(f"{folder} has no solution: no .py file in it defines a function or a class.{inner}")
    imported = _closure(solution, needs)
    # What only the tests import may hold their answers, so it stays with them.
    helpers = sorted(_closure(tests, needs) - imported - {*tests})
    tests += helpers
    # A module of constants that builds on the solution must be loaded with it, and cannot be given.
    solution += [
        path for path in own if path in imported - {*solution} and _closure([path], needs) & {*solution}
    ]
    given = _in_import_order([path for path in own if path in imported - {*solution}], needs)
    for path in (*solution, *given, *helpers):
        _check_name(folder, path)
    data, test_data = _sorted_data(
        [path for path in paths if not path.endswith((".py", ".pyc")) and path not in _SETTINGS],
        homes,
        {word for path in (*solution, *given) for word in _path_parts(trees[path])},
        [parts for path in tests for parts in _paths_in(trees[path])],
    )
    for path in (*data, *test_data):
        if (folder / path).stat().st_size > MOST_DATA_BYTES:
            raise UsageError(f"{folder / path} is larger than the limit of {MOST_DATA_BYTES >> 20} MB.")
    taken = {*solution, *given, *tests, *data, *test_data}
    return SolutionFolder(
        {path: texts[path] for path in _in_import_order(solution, needs)},
        {path: texts[path] for path in given},
        {path: texts[path] for path in tests},
        {path: (folder / path).read_bytes() for path in data},
        {path: (folder / path).read_bytes() for path in test_data},
        [path for path in paths if path not in taken],
        [
            path
            for path in solution
            if (users := {each for each in needs if path in needs[each]}) and users <= {*tests}
        ],
    )


def _sorted_data(
    paths: list[str], test_folders: set[str], solution_words: set[str], test_paths: list[set[str]]
) -> tuple[list[str], list[str]]:
    """The files to hand out, and those that stay with the tests."""
    beside_tests = {path for path in paths if path.partition("/")[0] in test_folders}
    # A test that spells out a file's whole path opens it for itself, even in a folder of the solution's.
    opened_by_tests = {
        path
        for path in paths
        if any(parts.issuperset(path.split("/")) for parts in test_paths)
        and PurePosixPath(path).name not in solution_words
    }
    data = _named([path for path in paths if path not in beside_tests | opened_by_tests], solution_words)
    return data, sorted({*_named(paths, set().union(*test_paths)), *beside_tests}.difference(data))


def _is_for_tests(path: str, imports: set[str]) -> bool:
    """A module in doubt is taken for part of the solution, since students can read a test's helpers."""
    is_helper = bool(_HELPER.search(path) and imports & {"pytest", "unittest"})
    return "/" in path or is_test_file(path) or path == "conftest.py" or is_helper


def _parsed(path: Path, text: str) -> ast.Module:
    try:
        compile(text, str(path), "exec", dont_inherit=True)
        # A __main__ block is neither handed out nor needed, so what it alone uses is no part of the solution.
        return ast.Module([node for node in ast.parse(text).body if not is_main(node)], [])
    except SyntaxError as error:
        raise UsageError(f"{path}, line {error.lineno or 1}: SyntaxError: {error.msg}") from None
    except ValueError as error:
        raise UsageError(f"{path} is not Python: {error}") from None


def _check_name(folder: Path, file: str) -> None:
    module = file.removesuffix(".py")
    if not (module.isidentifier() and module.isascii()) or keyword.iskeyword(module):
        raise UsageError(f"{folder / file} cannot be imported by that name. Use letters, digits and _.")
    if module in _RESERVED:
        raise UsageError(f"{folder / file}: that name has a meaning of its own in an assignment. Rename it.")


def _imports(tree: ast.Module) -> set[str]:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


def _closure(start: Iterable[str], needs: dict[str, set[str]]) -> set[str]:
    found = list(start)
    for path in found:
        found += needs[path].difference(found)
    return set(found)


def _in_import_order(paths: list[str], needs: dict[str, set[str]]) -> list[str]:
    try:
        return list(
            TopologicalSorter({path: sorted(needs[path] & {*paths}) for path in paths}).static_order()
        )
    except CycleError:
        return paths


def _paths_in(tree: ast.Module) -> Iterator[set[str]]:
    """The parts of a path that each expression spells out, with those of any variable that it uses."""
    variables = {
        ast.unparse(node.targets[0]): _path_parts(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
    }
    for node in ast.walk(tree):
        if isinstance(node, (ast.Constant, ast.BinOp, ast.Call)):
            names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
            yield _path_parts(node).union(*(variables.get(name, ()) for name in names))


def _path_parts(tree: ast.AST) -> set[str]:
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {part for text in texts if isinstance(text, str) for part in text.replace("\\", "/").split("/")}


def _named(paths: list[str], words: set[str]) -> list[str]:
    """Where code names a folder and none of its files, it puts their names together, so all of them count."""
    files = list(map(PurePosixPath, paths))
    exact = {file.parent for file in files if file.name in words}
    whole = {file.parent for file in files if file.parent.name in words - {""}} - exact
    return [str(file) for file in files if file.name in words or file.parent in whole]
