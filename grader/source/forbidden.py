"""Finding what a rule forbids, in some code and in the helpers that it uses."""

import ast
import builtins
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from grader.model.module_names import is_script
from grader.model.plan import Rule
from grader.model.stubs import is_idle
from grader.source.meanings import (
    COMPREHENSIONS,
    Imported,
    Piece,
    Place,
    Program,
    Scope,
    attribute_of,
)
from grader.source.statements import FUNCTIONS, IMPORTS, one_name_each

_FOR: dict[type, str] = {ast.For: "a for loop", ast.AsyncFor: "a for loop"}
_WHILE: dict[type, str] = {ast.While: "a while loop"}
CONSTRUCTS: Mapping[str, Mapping[type, str]] = {
    "loop": {**_FOR, **_WHILE},
    "for": _FOR,
    "while": _WHILE,
    "comprehension": {
        **dict.fromkeys(COMPREHENSIONS, "a comprehension"),
        ast.GeneratorExp: "a generator expression",
    },
    "recursion": {},
    "lambda": {ast.Lambda: "a lambda"},
    "global": {ast.Global: "a global statement"},
    "nonlocal": {ast.Nonlocal: "a nonlocal statement"},
    "if": {ast.If: "an if statement", ast.IfExp: "an if expression"},
    "match": {ast.Match: "a match statement"},
    "try": {ast.Try: "a try statement", ast.ExceptHandler: "a try statement"},
    "break": {ast.Break: "a break statement"},
    "continue": {ast.Continue: "a continue statement"},
    "yield": {ast.Yield: "yield", ast.YieldFrom: "yield"},
    "class": {ast.ClassDef: "a class"},
    "slice": {ast.Slice: "a slice"},
    "import": {Imported: "an import"},
}
"""By the name that a rule gives it: its nodes, each with the words for a student."""

_BUILT_IN_METHODS = frozenset(name for kind in (deque, dict, list, set, str) for name in dir(kind))


class Breach(NamedTuple):
    path: str
    line: int
    what: str
    """Completes "uses": "a for loop", "sorted()"."""
    inside: str
    """The function or class that holds the line, if one does."""


class Reading:
    """One program, ready to be held against any number of rules."""

    def __init__(
        self, program: Program, homes: Mapping[str, Sequence[tuple[str, str]]], handout: Iterable[ast.stmt]
    ) -> None:
        """``homes`` has, for each graded name, the modules and spellings under which it may be defined."""
        self._program, self._homes = program, homes
        statements = [part for each in handout for part in one_name_each(each)]
        members = [member for each in statements if isinstance(each, ast.ClassDef) for member in each.body]
        self._handed_out = {_shape(each) for each in (*statements, *members)}
        self._methods: dict[str, list[Place]] = {}
        for piece in program.pieces:
            if "." in piece.name:
                self._methods.setdefault(piece.name.partition(".")[2], []).append(piece.places[0])
        self._foreign = _BUILT_IN_METHODS.union(each.name for each in members if isinstance(each, FUNCTIONS))
        """The methods that an object of unknown class may have from elsewhere."""

    def pieces_of(self, *functions: str) -> list[Piece]:
        """The code of graded functions, methods or whole classes."""
        found = []
        for function in functions:
            owner, _, method = function.partition(".")
            values = self._graded(owner)
            if method:
                kinds = (meaning for value in values for meaning in self._program.meanings(value))
                values = [value for kind in kinds for value in self._program.members(kind, method)]
            for value in values:
                scopes = (each for each in self._program.meanings(value) if isinstance(each, Scope))
                inside = (each for scope in scopes for given in scope.values.values() for each in given)
                found += [value.piece, *(each.piece for each in inside if "." in each.piece.name)]
        return list(dict.fromkeys(found))

    def covered(self, subjects: Sequence[str], paths: Collection[str], apart: Sequence[str]) -> list[Piece]:
        """These graded functions and files, and all that they use, short of the functions ``apart``."""
        own, others = self.pieces_of(*subjects), self.pieces_of(*apart)
        barred = set(others) - set(own)
        # One file, such as a notebook, may also hold the work that belongs in other files.
        theirs = set(self._reached(barred, set(own))) if paths else set()
        is_program = not subjects or any(map(is_script, subjects))
        rest = [
            piece
            for piece in self._program.pieces
            if piece.path in paths and piece not in theirs and self._is_in_force(piece)
            if is_program or not piece.is_guarded
        ]
        return self._reached([*own, *rest], barred)

    def is_written(self, pieces: Iterable[Piece]) -> bool:
        return any(not self._is_handed_out(piece) and _does_work(piece.statement) for piece in pieces)

    def breaches(self, rule: Rule, pieces: Sequence[Piece]) -> list[Breach]:
        """In the order of the files. Code that is as it was handed out breaks no rule."""
        own = [piece for piece in pieces if not self._is_handed_out(piece)]
        found = [each for piece in own for each in self._in_piece(rule, piece, set(pieces))]
        if "recursion" in rule.constructs:
            found += ((place, "recursion") for place in self._recursion(own, set(pieces)))
        lines = ((place.piece, getattr(place.node, "lineno", 1), what) for place, what in found)
        return sorted({Breach(piece.path, line, what, piece.name) for piece, line, what in lines})

    def _in_piece(self, rule: Rule, piece: Piece, covered: set[Piece]) -> Iterator[tuple[Place, str]]:
        kinds = {kind: words for name in rule.constructs for kind, words in CONSTRUCTS[name].items()}
        # An import calls nothing, unless what it brings is handed in as the work itself.
        is_idle_import = isinstance(piece.statement, IMPORTS) and piece not in self.pieces_of(*self._homes)
        looked_at = set(_only_looked_at(piece))
        for place in piece.places:
            if type(place.node) in kinds and not self._is_own_or_required(place):
                yield place, kinds[type(place.node)]
            for module in rule.imports:
                if any(f"{name}.".startswith(f"{module}.") for name in self._libraries(place)):
                    yield place, f"the module {module}"
            if _is_read(place) and place.node not in looked_at and not is_idle_import:
                yield from ((place, f"{name}()") for name in rule.calls if self._calls(place, name, covered))

    def _is_own_or_required(self, place: Place) -> bool:
        """An import of the student's own module, or a class that the assignment asks for."""
        if module := self._program.imported(place):
            return module == "__future__" or not isinstance(self._program.module(module), str)
        return isinstance(place.node, ast.ClassDef) and place.node.name in self._homes

    def _libraries(self, place: Place) -> Iterator[str]:
        """The full names of what this node imports, or takes from an import."""
        program = self._program
        is_imported = not isinstance(place.node, ast.Name) or program.values(place)
        if program.imported(place) or (_is_read(place) and is_imported):
            yield from (each for each in program.meanings(place) if isinstance(each, str))

    def _calls(self, place: Place, name: str, covered: set[Piece]) -> bool:
        """A function that is passed on, as in ``map(sorted, rows)``, is as good as called."""
        program = self._program
        meanings = program.meanings(place)
        if name in self._homes:
            return any(meanings & program.meanings(value) for value in self._graded(name))
        if name in meanings:
            return True
        kind, dot, short = name.rpartition(".")
        if kind and not isinstance(getattr(builtins, kind, None), type):
            return False
        if not dot and hasattr(builtins, name):
            return False
        if any(isinstance(each, str) and each.endswith(f".{short}") for each in meanings):
            return True
        return (
            attribute_of(place)[1] == short
            and not program.values(place)
            and not self._guesses(place, covered)
        )

    def _guesses(self, place: Place, covered: set[Piece] | None = None) -> list[Place]:
        """The student's own methods that ``thing.name`` may mean, where the class of the thing is unknown."""
        owner, name = attribute_of(place)
        if owner is None or self._program.meanings(owner):
            return []
        methods = self._methods.get(name, [])
        if name not in self._foreign:
            return methods
        # With a name such as ``sort``, it takes a class that is in use.
        in_use = {piece.name.partition(".")[0] for piece in covered or ()}.union(self._homes)
        return [each for each in methods if each.piece.name.partition(".")[0] in in_use]

    def _graded(self, name: str) -> list[Place]:
        program = self._program
        found = (
            program.members(program.module(home), spelling) for home, spelling in self._homes.get(name, ())
        )
        written = [values for values in found if values]
        # Under two spellings, one may still be the skeleton's stub.
        return min(written, key=lambda values: not _does_work(values[-1].piece.statement), default=[])

    def _reached(self, start: Iterable[Piece], barred: set[Piece]) -> list[Piece]:
        found = dict.fromkeys(start)
        while True:
            waiting, size = list(found), len(found)
            covered = set(found)
            for piece in waiting:  # The list grows as it is read.
                for used in () if self._is_handed_out(piece) else self._used_by(piece, covered):
                    if used not in found and used not in barred:
                        found[used] = None
                        waiting.append(used)
            # A class that has come into use can give more meaning to the code that was read before it.
            if len(found) == size:
                return list(found)

    def _used_by(self, piece: Piece, covered: set[Piece]) -> Iterator[Piece]:
        program = self._program
        for place in filter(_is_read, piece.places):
            for value in (*program.values(place), *self._guesses(place, covered)):
                # To read ``self.items`` is not to run every method that sets it.
                if "." not in value.piece.name or value.node is value.piece.statement:
                    yield value.piece
        if isinstance(piece.statement, ast.ClassDef):
            members = program.scopes[piece.statement].values
            yield from (each.piece for name in members if name.startswith("__") for each in members[name])

    def _recursion(self, pieces: Iterable[Piece], covered: set[Piece]) -> Iterator[Place]:
        """A call by which some function comes round to itself."""
        calls: dict[Scope, dict[Scope, Place]] = {}
        for piece in pieces:
            looked_at = set(_only_looked_at(piece))
            for place in piece.places:
                if (_is_read(place) and place.node not in looked_at) or isinstance(place.node, ast.Lambda):
                    for called in self._functions(place, covered):
                        calls.setdefault(_running(place.scope), {}).setdefault(called, place)
        try:
            TopologicalSorter(calls).prepare()
        except CycleError as error:
            circle = error.args[1]
            steps = (calls[caller][called] for called, caller in pairwise(circle))
            yield max(steps, key=lambda place: (place.piece.path, getattr(place.node, "lineno", 1)))

    def _functions(self, place: Place, covered: set[Piece]) -> Iterator[Scope]:
        """The student's functions that this expression stands for."""
        program = self._program
        guesses = self._guesses(place, covered) if attribute_of(place)[1] not in self._foreign else []
        for each in (place, *guesses) if len(guesses) == 1 else (place,):
            scopes = (meaning for meaning in program.meanings(each) if isinstance(meaning, Scope))
            yield from (scope for scope in scopes if isinstance(scope.node, (*FUNCTIONS, ast.Lambda)))

    def _is_handed_out(self, piece: Piece) -> bool:
        return _shape(piece.statement) in self._handed_out

    def _is_in_force(self, piece: Piece) -> bool:
        """False for a definition that a later one replaces, as is common in a notebook."""
        first = piece.places[0].scope
        module, statement = (first.parent, first.node) if first.parent else (first, piece.statement)
        values = self._program.members(module, piece.name.partition(".")[0])
        return not piece.name or any(value.node is statement for value in values)


def _is_read(place: Place) -> bool:
    is_name = isinstance(place.node, ast.Name) or attribute_of(place)[0] is not None
    return is_name and not isinstance(getattr(place.node, "ctx", None), (ast.Store, ast.Del))


def _only_looked_at(piece: Piece) -> Iterator[ast.AST]:
    """What is not called, as in ``isinstance(x, list)``, ``type(x) is list`` and ``solve.calls``."""
    for place in piece.places:
        match place.node:
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[_, kinds]):
                yield from _alternatives(kinds)
            case ast.Compare(left=left, comparators=others):
                yield from (each for side in (left, *others) for each in _alternatives(side))
            case ast.Attribute(value=owner, attr=name) if name != "__call__":
                yield owner
            case ast.MatchClass(cls=kind):
                yield kind


def _alternatives(node: ast.AST) -> Iterator[ast.AST]:
    """``list``, ``(list, tuple)`` or ``list | tuple``."""
    yield node
    if isinstance(node, (ast.Tuple, ast.List, ast.Set, ast.BinOp)):
        for child in ast.iter_child_nodes(node):
            yield from _alternatives(child)


def _running(scope: Scope) -> Scope:
    """The function in which this scope's code runs."""
    while scope.parent and not isinstance(scope.node, (*FUNCTIONS, ast.Lambda)):
        scope = scope.parent
    return scope


def _does_work(statement: ast.stmt) -> bool:
    """False for a stub, and for a function that only returns a constant."""
    if isinstance(statement, FUNCTIONS):
        return any(map(_does_work, statement.body))
    if isinstance(statement, ast.Return):
        return any(isinstance(node, ast.Name) for node in ast.walk(statement))
    if isinstance(statement, (ast.Pass, ast.Expr, ast.Raise)):
        return not is_idle(ast.unparse(statement))
    return not isinstance(statement, (ast.ClassDef, *IMPORTS))


def _is_code(node: ast.AST) -> bool:
    """False for a docstring."""
    return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _shape(statement: ast.stmt) -> str:
    """The same however the statement is spaced, commented or annotated. A class goes without its methods."""
    if isinstance(statement, FUNCTIONS):
        code = filter(_is_code, (*statement.decorator_list, *statement.body))
        return " ".join([statement.name, *map(ast.dump, code)])
    if isinstance(statement, ast.ClassDef):
        rest = (
            each
            for each in (*statement.bases, *statement.body)
            if _is_code(each) and not isinstance(each, FUNCTIONS)
        )
        return " ".join([statement.name, *map(ast.dump, rest)])
    return ast.dump(statement)
