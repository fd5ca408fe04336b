"""Cutting the test files down to one test and what it names, so that no other test travels with it.

What is cut out leaves empty lines, so a line keeps its number.
"""

import ast
import re
import textwrap
import unittest
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.source.blocks import margin_of
from grader.source.names import assigned_names, changed_names, stored_names
from grader.source.slicing import Names, needed_statements
from grader.source.statements import (
    DEFINITIONS,
    IMPORTS,
    first_line,
    is_star_import,
    last_line,
    one_name_each,
)
from grader.suites.discovery import is_test_name
from grader.suites.settings import Settings

# pytest and unittest look these up by name, so no test has to mention them.
_IMPLICIT = re.compile(r"pytest.*|collect_ignore.*|__\w+__|(set_?up|tear_?down).*", re.IGNORECASE)
_OF_A_TEST_CASE = frozenset(dir(unittest.TestCase))


@dataclass(frozen=True, eq=False)
class _Piece:
    """A top-level statement, or a member of a class of tests."""

    node: ast.stmt
    lines: range
    """Empty for one name of an import, which is written anew."""
    provides: frozenset[str]
    """It is kept once one of these names is used. With none, it is always kept."""
    uses: frozenset[str]
    owner: "_Piece | None" = None
    """For a member of a class of tests, the heading of that class."""


class Cutter:
    def __init__(self, texts: Mapping[str, str], settings: Settings) -> None:
        """``texts`` are the tests' Python files, by path."""
        self._texts, self._settings = dict(texts), settings
        self._parsed: dict[str, list[_Piece]] = {}

    def whole(self, file: str) -> dict[str, str]:
        """The file, and those that it could need."""
        paths = self._around(file)
        for path in paths:  # The list grows as it is read.
            imported = (other for piece in self._pieces(path) for other in self._imported(piece.node))
            paths += [other for other in dict.fromkeys(imported) if other not in paths]
        return {path: self._texts[path] for path in paths}

    def cut(self, test: str) -> dict[str, str]:
        """``test`` is as pytest names it."""
        file, *test_names = test.partition("[")[0].split("::")
        paths = self._around(file)
        # Libraries such as parameterized make a test_row_0_X of a test_row.
        if not any(re.search(rf"\b{re.escape(test_names[-1])}\b", text) for text in self._texts.values()):
            defined = re.findall(r"def (\w+)", self._texts[file])
            makers = (name for name in defined if re.match(rf"{name}_\d", test_names[-1]))
            test_names[-1] = max(makers, key=len, default=test_names[-1])
        kept: set[_Piece] = set()
        # A piece that is kept may import another file, or be the heading of a class. Either brings more
        # pieces to choose from, so choose again until nothing is added.
        while (chosen := self._choose(paths, kept, test_names)) != kept:
            imported = {other for piece in chosen - kept for other in self._imported(piece.node)}
            paths += sorted(imported.difference(paths))
            kept = chosen
        return {path: self._written(path, kept) for path in paths}

    def for_doctest(self, file: str, code: ast.Module) -> dict[str, str]:
        """What the examples in a text file need, such as a conftest.py's fixtures."""
        as_test = f"{file}.py"
        self._texts[as_test] = "def test():\n" + textwrap.indent(ast.unparse(code) or "pass", "    ")
        needed = self.cut(f"{as_test}::test")
        del self._texts[as_test], self._parsed[as_test], needed[as_test]
        return needed

    def _choose(self, paths: Sequence[str], kept: set[_Piece], test_names: Sequence[str]) -> set[_Piece]:
        """The pieces of these files that a test in the first needs. Only a ``kept`` class offers members."""
        offered: dict[_Piece, Names] = {}
        required: set[_Piece] = set()
        # A test that load_tests makes is named after that function, and then its own class.
        outermost = test_names[: 2 if test_names[0] == "load_tests" else 1]
        for path in paths:
            for piece in self._pieces(path):
                if piece.owner is None:
                    is_the_test = path == paths[0] and not piece.provides.isdisjoint(outermost)
                elif piece.owner in kept:
                    # In any file, since the test may be a method that its class inherits.
                    is_the_test = not piece.provides.isdisjoint(test_names[1:])
                else:
                    continue
                offered[piece] = Names(piece.provides, piece.uses)
                if is_the_test or not piece.provides:
                    required.add(piece)
        wanted = {name for piece in required for name in piece.uses}
        wanted.update(self._settings.words("usefixtures"))
        return required.union(needed_statements(wanted, offered))

    def _around(self, file: str) -> list[str]:
        """With the files that pytest reads because of where this one is."""
        parents = PurePosixPath(file).parents
        paths = (str(folder / name) for folder in parents for name in ("conftest.py", "__init__.py"))
        return [file, *(path for path in paths if path in self._texts)]

    def _imported(self, statement: ast.stmt) -> Iterator[str]:
        """The files that it may import, going by the last part of each name."""
        names: set[str] = set()
        for node in _own_nodes(statement, self._settings):
            if isinstance(node, IMPORTS):
                dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                names.update(part for name in dotted for part in name.split("."))
        if "pytest_plugins" in _variables(statement):
            names |= _names_in(statement, self._settings)
        if not names:
            return
        for path in map(PurePosixPath, self._texts):
            module = path.parent.name if path.stem == "__init__" else path.stem
            if module in names:
                yield str(path)

    def _pieces(self, path: str) -> list[_Piece]:
        if path not in self._parsed:
            body = [node for node in ast.parse(self._texts[path], path).body if not _is_inert(node)]
            variables = frozenset(name for node in body for name in _variables(node))
            pieces: list[_Piece] = []
            for node in body:
                pieces += list(self._pieces_of_import(node)) or _pieces_of(node, variables, self._settings)
            self._parsed[path] = pieces
        return self._parsed[path]

    def _pieces_of_import(self, node: ast.stmt) -> Iterator[_Piece]:
        """``from helpers import a, b`` is a piece for each name, since only a hidden test may use ``b``."""
        helpers = list(self._imported(node))
        if not helpers or not isinstance(node, ast.ImportFrom) or is_star_import(node):
            return
        definitions = (each for path in helpers for each in ast.parse(self._texts[path], path).body)
        autouse = {each.name for each in definitions if isinstance(each, DEFINITIONS) and _is_autouse(each)}
        for alias, single in zip(node.names, one_name_each(node), strict=True):
            name = alias.asname or alias.name
            is_always_kept = alias.name in autouse or _IMPLICIT.fullmatch(name)
            provides = frozenset() if is_always_kept else frozenset([name])
            yield _Piece(single, range(0), provides, frozenset([alias.name]))

    def _written(self, path: str, kept: set[_Piece]) -> str:
        lines = self._texts[path].split("\n")
        pieces = [piece for piece in self._pieces(path) if piece in kept]
        numbers = {number for piece in pieces for number in piece.lines}
        written = [line if number in numbers else "" for number, line in enumerate(lines, 1)]
        for piece in pieces:
            if not piece.lines and isinstance(piece.node, ast.ImportFrom):
                at, code = piece.node.lineno - 1, ast.unparse(piece.node)
                written[at] = f"{written[at]}; {code}" if written[at] else code
            elif _holds_tests(piece.node, self._settings) and not any(each.owner is piece for each in pieces):
                at = piece.lines.stop - 1  # the first line of the class's body
                written[at] = margin_of(lines[at]) + "pass"
        return "\n".join(written).rstrip() + "\n"


def _pieces_of(
    node: ast.stmt, variables: frozenset[str], settings: Settings, owner: _Piece | None = None
) -> Iterator[_Piece]:
    uses = frozenset(_names_in(node, settings))
    provides = _provided(node, variables, uses)
    if any(_IMPLICIT.fullmatch(name) or (owner and name in _OF_A_TEST_CASE) for name in provides):
        provides = frozenset()
    if not (isinstance(node, ast.ClassDef) and _holds_tests(node, settings)):
        yield _Piece(node, range(first_line(node), last_line(node) + 1), provides, uses, owner)
        return
    heading = _Piece(node, range(first_line(node), first_line(node.body[0])), provides, uses, owner)
    yield heading
    for member in node.body:
        if not _is_inert(member):
            yield from _pieces_of(member, frozenset(), settings, heading)


def _provided(node: ast.stmt, variables: frozenset[str], uses: frozenset[str]) -> frozenset[str]:
    """The names whose use keeps this statement. ``variables`` are all that its file assigns."""
    if isinstance(node, DEFINITIONS):
        if _is_autouse(node):
            return frozenset()
        # A fixture can be given another name: ``@pytest.fixture(name="board")``.
        options = [each for call in node.decorator_list for each in getattr(call, "keywords", ())]
        renamed = (getattr(option.value, "value", "") for option in options if option.arg == "name")
        return frozenset({node.name, *renamed})
    if assigned := assigned_names(node):
        return frozenset(assigned)
    changed = changed_names(node)
    # A statement that also changes something else, as ``sys.path.insert(...)`` does, is always kept.
    changes_something_else = not changed <= variables | _variables(node)
    may_add_tests = not uses.isdisjoint({"setattr", "globals"})
    if changes_something_else or may_add_tests:
        return frozenset()
    return variables & changed


def _is_autouse(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return any(
        each.arg == "autouse" for call in node.decorator_list for each in getattr(call, "keywords", ())
    )


def _variables(statement: ast.stmt) -> set[str]:
    return set() if isinstance(statement, DEFINITIONS) else stored_names(statement)


def _names_in(statement: ast.stmt, settings: Settings) -> set[str]:
    """With its parameters and its strings, since either may ask for a fixture."""
    names: set[str] = set()
    for node in _own_nodes(statement, settings):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.update(node.value.split("."))
        elif isinstance(node, ast.ImportFrom):
            names.update(alias.name for alias in node.names)
        else:
            names.update(getattr(node, field, None) or "" for field in ("id", "attr", "arg"))
    return names


def _own_nodes(statement: ast.stmt, settings: Settings) -> Iterator[ast.AST]:
    """The members of a class of tests are pieces of their own."""
    for child in ast.iter_child_nodes(statement):
        if not (_holds_tests(statement, settings) and isinstance(child, ast.stmt)):
            yield from ast.walk(child)
    yield statement


def _holds_tests(node: ast.stmt, settings: Settings) -> bool:
    members = node.body if isinstance(node, ast.ClassDef) else []
    names = (each.name for each in members if isinstance(each, DEFINITIONS))
    return any(name.startswith("Test") or is_test_name(name, settings) for name in names)


def _is_inert(node: ast.stmt) -> bool:
    """A docstring, or the block that runs the file as a script."""
    if isinstance(node, ast.If):
        return "__main__" in ast.dump(node.test)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
