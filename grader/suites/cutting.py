"""Cutting the test files down to one test and what it names, so that no other test travels with it.

What is cut out leaves empty lines, so a line keeps its number.
"""

import ast
import re
import unittest
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.runner.names import DEFINITIONS, changed_names

# pytest and unittest look these up by name, so no test has to mention them.
_IMPLICIT = re.compile(r"pytest.*|collect_ignore.*|__\w+__|(set_?up|tear_?down).*", re.IGNORECASE)
_OF_A_TEST_CASE = frozenset(dir(unittest.TestCase))


@dataclass(frozen=True)
class _Piece:
    """A top-level statement, or a member of a class of tests."""

    node: ast.stmt
    lines: range
    """Empty for one name of an import, which is written anew."""
    binds: frozenset[str]
    """It is kept once one of these names is used. With none, it is always kept."""
    reads: frozenset[str]
    owner: "_Piece | None" = None


class Cutter:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """``texts`` are the tests' Python files, by path."""
        self._texts = texts
        self._parsed: dict[str, list[_Piece]] = {}

    def whole(self, file: str) -> dict[str, str]:
        """The file, and those that it could need."""
        paths = self._around(file)
        for path in paths:
            imported = (other for piece in self._pieces(path) for other in self._imported(piece.node))
            paths += [other for other in dict.fromkeys(imported) if other not in paths]
        return {path: self._texts[path] for path in paths}

    def cut(self, test: str) -> dict[str, str]:
        """``test`` is as pytest names it."""
        file, *own = test.partition("[")[0].split("::")
        kept: dict[str, set[_Piece]] = {path: set() for path in self._around(file)}
        used: set[str] = set()

        def is_needed(path: str, piece: _Piece) -> bool:
            if piece in kept[path] or (piece.owner and piece.owner not in kept[path]):
                return False
            # The test may be a method that its class inherits from another file.
            is_own = piece.binds.intersection(own[1:] if piece.owner else own[:1] if path == file else ())
            return bool(not piece.binds or is_own or piece.binds & used)

        while more := [(path, each) for path in kept for each in self._pieces(path) if is_needed(path, each)]:
            for path, piece in more:
                kept[path].add(piece)
                used |= piece.reads
                for other in self._imported(piece.node):
                    kept.setdefault(other, set())
        return {path: self._written(path, pieces) for path, pieces in kept.items()}

    def _around(self, file: str) -> list[str]:
        """With the files that pytest reads because of where this one is."""
        parents = PurePosixPath(file).parents
        paths = (str(folder / name) for folder in parents for name in ("conftest.py", "__init__.py"))
        return [file, *(path for path in paths if path in self._texts)]

    def _imported(self, statement: ast.stmt) -> Iterator[str]:
        """The files that it may import, going by the last part of each name."""
        names: set[str] = set()
        for node in _own_nodes(statement):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                names.update(part for name in dotted for part in name.split("."))
        if "pytest_plugins" in _assigned(statement):
            names |= _names_in(statement)
        for path in map(PurePosixPath, self._texts if names else ()):
            if (path.parent.name if path.stem == "__init__" else path.stem) in names:
                yield str(path)

    def _pieces(self, path: str) -> list[_Piece]:
        if path not in self._parsed:
            body = [node for node in ast.parse(self._texts[path], path).body if not _is_inert(node)]
            variables = frozenset().union(*map(_assigned, body))
            self._parsed[path] = [
                piece for node in body for piece in [*self._names_from(node)] or _pieces_of(node, variables)
            ]
        return self._parsed[path]

    def _names_from(self, node: ast.stmt) -> Iterator[_Piece]:
        """``from helpers import a, b`` is a piece for each name, since only a hidden test may use ``b``."""
        helpers = list(self._imported(node))
        if not helpers or not isinstance(node, ast.ImportFrom) or node.names[0].name == "*":
            return
        definitions = (each for path in helpers for each in ast.parse(self._texts[path], path).body)
        autouse = {each.name for each in definitions if isinstance(each, DEFINITIONS) and _is_autouse(each)}
        for alias in node.names:
            name, single = alias.asname or alias.name, ast.ImportFrom(node.module, [alias], node.level)
            binds = frozenset(() if alias.name in autouse or _IMPLICIT.fullmatch(name) else [name])
            yield _Piece(ast.copy_location(single, node), range(0), binds, frozenset([alias.name]))

    def _written(self, path: str, kept: set[_Piece]) -> str:
        lines = self._texts[path].split("\n")
        numbers = {number for piece in kept for number in piece.lines}
        written = [line if number in numbers else "" for number, line in enumerate(lines, 1)]
        for piece in filter(kept.__contains__, self._pieces(path)):
            if not piece.lines and isinstance(piece.node, ast.ImportFrom):
                at = piece.node.lineno - 1
                written[at] = "; ".join(filter(None, [written[at], ast.unparse(piece.node)]))
            elif _holds_tests(piece.node) and not any(each.owner is piece for each in kept):
                first = piece.lines.stop - 1
                written[first] = re.split(r"\S", lines[first])[0] + "pass"
        return "\n".join(written).rstrip() + "\n"


def _pieces_of(node: ast.stmt, variables: frozenset[str], owner: _Piece | None = None) -> Iterator[_Piece]:
    binds, reads = _bound(node, variables), frozenset(_names_in(node))
    if any(_IMPLICIT.fullmatch(name) or (owner and name in _OF_A_TEST_CASE) for name in binds):
        binds = frozenset()
    if not (isinstance(node, ast.ClassDef) and _holds_tests(node)):
        yield _Piece(node, range(_first_line(node), (node.end_lineno or 0) + 1), binds, reads, owner)
        return
    yield (header := _Piece(node, range(_first_line(node), _first_line(node.body[0])), binds, reads, owner))
    for member in node.body:
        if not _is_inert(member):
            yield from _pieces_of(member, frozenset(), header)


def _bound(node: ast.stmt, variables: frozenset[str]) -> frozenset[str]:
    if isinstance(node, DEFINITIONS):
        if _is_autouse(node):
            return frozenset()
        options = [each for call in node.decorator_list for each in getattr(call, "keywords", ())]
        renamed = (getattr(option.value, "value", "") for option in options if option.arg == "name")
        return frozenset({node.name, *renamed})
    changed = changed_names(node)
    # A statement that also changes something else, as ``sys.path.insert(...)`` does, is always kept.
    is_local = all(name in variables or name in _assigned(node) for name in changed)
    if isinstance(node, (ast.Assign, ast.AnnAssign)) and _assigned(node):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return frozenset().union(*map(_assigned, targets))
    adds_tests = _names_in(node) & {"setattr", "globals"}
    return frozenset(filter(None, changed)) & variables if is_local and not adds_tests else frozenset()


def _is_autouse(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return any(
        each.arg == "autouse" for call in node.decorator_list for each in getattr(call, "keywords", ())
    )


def _assigned(node: ast.AST) -> frozenset[str]:
    nodes = () if isinstance(node, DEFINITIONS) else ast.walk(node)
    return frozenset(
        each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    )


def _names_in(statement: ast.stmt) -> set[str]:
    """A fixture is asked for by a parameter, or by a string."""
    names: set[str] = set()
    for node in _own_nodes(statement):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.update(node.value.split("."))
        elif isinstance(node, ast.ImportFrom):
            names.update(alias.name for alias in node.names)
        else:
            names.update(getattr(node, field, None) or "" for field in ("id", "attr", "arg"))
    return names


def _own_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """The members of a class of tests are pieces of their own."""
    for child in ast.iter_child_nodes(statement):
        if not (_holds_tests(statement) and isinstance(child, ast.stmt)):
            yield from ast.walk(child)
    yield statement


def _holds_tests(node: ast.stmt) -> bool:
    members = node.body if isinstance(node, ast.ClassDef) else []
    return any(getattr(each, "name", "").lower().startswith("test") for each in members)


def _is_inert(node: ast.stmt) -> bool:
    """A docstring, or the block that runs the file as a script."""
    if isinstance(node, ast.If):
        return "__main__" in ast.dump(node.test)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
