"""Reading the folder that ``grader new --from`` is given, and telling what each file in it is for."""

import ast
import keyword
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path, PurePosixPath

from grader.assignment.documents import read_text
from grader.assignment.spelling import nearest
from grader.authoring.layout import Layout, imported_modules
from grader.authoring.programs import programs_among
from grader.authoring.skeleton import is_main
from grader.errors import UsageError
from grader.model.module_names import module_name, packages_around, top_name
from grader.source.statements import DEFINITIONS
from grader.suites.files import MOST_DATA_BYTES, files_in
from grader.suites.settings import SETTINGS_FILES
from grader.suites.values import names_used

_MOST_FILES = 1000
_RESERVED = ("cases", "checks", "states", "probes", "toys", "grader", "pytest", "unittest")
_HELPER = re.compile("test|helper|fixture|support|util")


@dataclass(frozen=True)
class SolutionFolder:
    """Every key is a path in the assignment, where ``src/nimlib/rules.py`` is ``nimlib/rules.py``."""

    solution: dict[str, str]
    """The modules that students write."""
    programs: dict[str, bool]
    """Those of them that are run as programs. True for one whose definitions are used from outside too."""
    given: dict[str, str]
    """Handed out as they are: what ``--given`` names, and the solution's modules of constants."""
    given_packages: list[str]
    """The folders that are handed out whole."""
    given_data: dict[str, bytes]
    """What those hold besides Python."""
    tests: dict[str, str]
    """With their conftest.py and helpers."""
    test_files: list[str]
    """Those that hold tests, whether or not they are run."""
    data: dict[str, bytes]
    """What the solution names, and so is handed out."""
    test_data: dict[str, bytes]
    """With pytest's settings."""
    left_out: list[str]
    only_tests_import: list[str]
    """The modules of the solution that a test imports, and no other module does."""
    origins: dict[str, Path]
    """Where each Python file came from."""

    @property
    def given_entries(self) -> list[str]:
        """As a rubric lists them, where a package stands for its files."""
        single = [file for file in self.given if not {*self.given_packages} & {*packages_around(file)}]
        return [*self.given_packages, *single]


def read_solution_folder(folder: Path, given_paths: Iterable[Path] = ()) -> SolutionFolder:
    paths = _files_of(folder)
    named = {each: _files_named(folder, each, paths) for each in given_paths}
    layout = Layout(folder, paths, {path for _, files in named.values() for path in files})
    for each, (_, files) in named.items():
        if all(map(layout.is_beside_tests, files)):
            raise UsageError(f"--given {each} is for the tests, and stays with the solution. Leave it out.")
    chosen = [path for _, files in named.values() for path in files if not layout.is_beside_tests(path)]
    tests = [path for path in paths if path.endswith(".py") and layout.is_beside_tests(path)]
    tests = [path for path in tests if not path.startswith("solutions/")]
    # A test file that is never run may be broken. It is copied unread, so that it is still named as left out.
    unread = [path for path in tests if layout.tests.get(path) and not _is_python(folder / path)]
    tests = [path for path in tests if path not in unread]

    origins = {place: folder / path for place, path in {**layout.modules, **{t: t for t in tests}}.items()}
    texts = {place: read_text(origin) for place, origin in origins.items()}
    trees = {place: _parsed(origins[place], text) for place, text in texts.items()}
    handed_out = {layout.place(path) for path in chosen}
    own = {place: text for place, text in texts.items() if place not in (*tests, *handed_out)}
    programs = programs_among(own, [texts[place] for place in tests] if layout.tests else [])
    trees |= {place: ast.parse(texts[place]) for place in programs}  # with their main guards
    roles = _Roles(trees, tests, handed_out, programs)
    if not roles.solution:
        raise UsageError(_no_solution(folder, paths, layout, roles))
    for place in (*roles.solution, *roles.given, *roles.helpers):
        _check_name(origins[place], place, trees[place])
    tests += roles.helpers

    packages = [
        layout.place(path)
        for path, files in named.values()
        if any(file.endswith(".py") for file in files) and path not in files and layout.place(f"{path}/")
    ]
    others = [path for path in paths if not path.endswith((".py", ".pyc")) and path not in SETTINGS_FILES]
    given_data = [
        path for path in others if path in chosen and {*packages} & {*packages_around(layout.place(path))}
    ]
    data, test_data = _sorted_data(
        [path for path in others if path not in chosen],
        {path for path in others if layout.is_beside_tests(path)},
        {word for place in (*roles.solution, *roles.given) for word in _path_parts(trees[place])},
        [parts for place in tests for parts in _paths_in(trees[place])],
    )
    data += [path for path in others if path in chosen and path not in given_data]
    test_data += unread
    if layout.settings.file:
        test_data.append(layout.settings.file)
    copied = {origins[place] for place in (*roles.solution, *roles.given, *tests)}
    copied |= {folder / path for path in (*given_data, *data, *test_data)}
    return SolutionFolder(
        {place: texts[place] for place in roles.solution},
        {place: not layout.tests or _is_used(place, trees, texts) for place in programs},
        {place: texts[place] for place in roles.given},
        packages,
        {layout.place(path): _read_data(folder / path) for path in given_data},
        {place: texts[place] for place in tests},
        [*layout.tests],
        {layout.place(path): _read_data(folder / path) for path in data},
        {path: _read_data(folder / path) for path in test_data},
        [path for path in paths if folder / path not in copied],
        roles.only_tests_import,
        origins,
    )


class _Roles:
    """Which modules students write, which they are given, and which are helpers of the tests."""

    def __init__(
        self,
        trees: Mapping[str, ast.Module],
        tests: Collection[str],
        chosen: Set[str],
        programs: Collection[str],
    ) -> None:
        """``chosen`` are the files that ``--given`` names."""
        imports = {path: set(imported_modules(tree, path)) for path, tree in trees.items()}
        own = [path for path in trees if path not in tests]
        helpers = [path for path in own if path not in chosen and _is_helper(path, imports[path])]
        own = [path for path in own if path not in helpers]
        needs = {path: {each for each in own if module_name(each) in imports[path]} for path in trees}
        written = {
            path
            for path in own
            if path not in chosen and any(isinstance(node, DEFINITIONS) for node in trees[path].body)
        }
        written |= {*programs}
        # A package is taken whole.
        tops = set(map(top_name, _closure(written | (chosen & {*own}), needs)))
        taken = [path for path in own if top_name(path) in tops]
        packages = {folder for path in written for folder in packages_around(path)}

        def goes_with_the_work(path: str) -> bool:
            """Students may add to their package's __init__.py, and what builds on their work is theirs."""
            folder, _, name = path.rpartition("/")
            return (name == "__init__.py" and folder in packages) or bool(_closure([path], needs) & written)

        solution = [path for path in taken if path not in chosen and goes_with_the_work(path)]
        self.solution = _in_import_order(solution, needs)
        self.given = _in_import_order([path for path in taken if path not in solution], needs)
        # What only the tests import may hold their answers, so it stays with them.
        self.helpers = sorted(_closure([*tests, *helpers], needs) - {*taken, *tests})
        self.only_tests_import = [
            path
            for path in self.solution
            if "/" not in path
            and (users := {each for each in needs if path in needs[each]})
            and users <= {*tests, *self.helpers}
        ]


def _is_used(place: str, trees: Mapping[str, ast.Module], texts: Mapping[str, str]) -> bool:
    """Whether a test or another module uses one of its functions or classes."""
    defined = [node.name for node in trees[place].body if isinstance(node, DEFINITIONS)]
    others = [text for other, text in texts.items() if other != place]
    is_imported = place.count("/") and any(
        module_name(place) in imported_modules(trees[each], each) for each in trees
    )
    return bool(defined) and bool(is_imported or names_used(others, {module_name(place): defined}))


def _files_of(folder: Path) -> list[str]:
    if not folder.is_dir():
        problem = "is a file. Name the folder that it is in" if folder.exists() else "is not there"
        raise UsageError(f"{folder} {problem}. --from takes a folder with a solution's .py files.")
    paths = list(islice(files_in(folder), _MOST_FILES + 1))
    if len(paths) > _MOST_FILES:
        raise UsageError(f"{folder} has more than {_MOST_FILES} files. Name a folder with only the solution.")
    return paths


def _files_named(folder: Path, given: Path, paths: list[str]) -> tuple[str, list[str]]:
    """The path within the folder that a ``--given`` stands for, and the files that it covers.

    It may start at the folder, at the working folder as a shell completes it, or at the folder's ``src``.
    """
    for start in (folder, Path(), folder / "src"):
        whole = Path(os.path.abspath(start / given))  # noqa: PTH100 (a link keeps its own name)
        for base in (Path(os.path.abspath(folder)), folder.resolve()):  # noqa: PTH100
            name = whole.relative_to(base).as_posix() if whole.is_relative_to(base) else ""
            if name == ".":
                raise UsageError(
                    f"--given {given} is all of {folder}, which leaves students nothing to write."
                )
            if files := [path for path in paths if name in (path, *packages_around(path))]:
                return name, files
    near = nearest(given.as_posix(), [each for path in paths for each in (path, *packages_around(path))])
    hint = f" Did you mean {near}?" if near else ""
    raise UsageError(f"--given {given}: there is no such file or package in {folder}.{hint}")


def _no_solution(folder: Path, paths: list[str], layout: Layout, roles: _Roles) -> str:
    if roles.given:
        return (
            f"--given leaves students nothing to write: no other file in {folder} has a function or a class."
        )
    known = layout.modules.values()
    python = [path for path in paths if "/" in path and path.endswith(".py") and path not in known]
    inner = next((path for path in python if not layout.is_beside_tests(path)), "")
    hint = f" {inner} is in a subfolder: name that one, or give it an __init__.py." if inner else ""
    return f"{folder} has no solution: no .py file in it defines a function or a class.{hint}"


def _read_data(path: Path) -> bytes:
    if path.stat().st_size > MOST_DATA_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MOST_DATA_BYTES >> 20} MB.")
    return path.read_bytes()


def _sorted_data(
    paths: list[str], beside_tests: set[str], solution_words: set[str], test_paths: list[set[str]]
) -> tuple[list[str], list[str]]:
    """The files to hand out, and those that stay with the tests."""
    # A test that spells out a file's whole path opens it for itself, even in a folder of the solution's.
    opened_by_tests = {
        path
        for path in paths
        if any(parts.issuperset(path.split("/")) for parts in test_paths)
        and PurePosixPath(path).name not in solution_words
    }
    data = _named([path for path in paths if path not in beside_tests | opened_by_tests], solution_words)
    return data, sorted({*_named(paths, set().union(*test_paths)), *beside_tests}.difference(data))


def _is_helper(path: str, imports: set[str]) -> bool:
    """A module in doubt is taken for part of the solution, since students can read a test's helpers."""
    return "/" not in path and bool(
        _HELPER.search(path) and {*map(top_name, imports)} & {"pytest", "unittest"}
    )


def _is_python(path: Path) -> bool:
    try:
        return bool(_parsed(path, read_text(path)))
    except UsageError:
        return False


def _parsed(path: Path, text: str) -> ast.Module:
    try:
        compile(text, str(path), "exec", dont_inherit=True)
        # A __main__ block is neither handed out nor needed, so what it alone uses is no part of the solution.
        return ast.Module([node for node in ast.parse(text).body if not is_main(node)], [])
    except SyntaxError as error:
        raise UsageError(f"{path}, line {error.lineno or 1}: SyntaxError: {error.msg}") from None
    except ValueError as error:
        raise UsageError(f"{path} is not Python: {error}") from None


def _check_name(origin: Path, place: str, tree: ast.Module) -> None:
    names = module_name(place).split(".")
    if not all(name.isidentifier() and name.isascii() and not keyword.iskeyword(name) for name in names):
        raise UsageError(f"{origin} cannot be imported by that name. Use letters, digits and _.")
    if names[0] in _RESERVED:
        raise UsageError(f"{origin}: that name has a meaning of its own in an assignment. Rename it.")
    if "/" not in place and any(isinstance(node, ast.ImportFrom) and node.level for node in tree.body):
        raise UsageError(f"{origin} is part of a package. Name the folder that holds {origin.parent}.")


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
