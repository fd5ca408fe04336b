"""What each name in a program stands for, as far as reading it can tell.

After ``import math as m``, the expression ``m.sqrt`` means ``"math.sqrt"``. After ``def sum(...)``, the name
``sum`` means that function, and no longer the built-in ``"sum"``.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple, TypeAlias

from grader.model.module_names import absolute_name, module_name
from grader.source.names import bound_names, changed_names
from grader.source.statements import DEFINITIONS, FUNCTIONS, IMPORTS, is_main_guard, one_name_each

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, *COMPREHENSIONS)
_IMPORTERS = frozenset({"__import__", "importlib.import_module", "importlib.__import__"})


@dataclass(eq=False)
class Piece:
    """A top-level statement, or one method of a top-level class. Code is used, or not, a piece at a time."""

    path: str
    statement: ast.stmt
    name: str
    """``solve``, ``Stack`` or ``Stack.push``, for a definition."""
    is_guarded: bool = False
    """Whether it stands under ``if __name__ == "__main__"``."""
    places: list[Place] = field(default_factory=list)
    """Its nodes, without annotations."""


@dataclass(eq=False)
class Scope:
    """A module, class, function, lambda or comprehension."""

    node: ast.AST
    parent: Scope | None
    values: dict[str, list[Place]] = field(default_factory=dict)
    """All that each of its names is given. For a class, that takes in ``self.name = ...``."""


class Place(NamedTuple):
    node: ast.AST
    scope: Scope
    piece: Piece


class Instance(NamedTuple):
    kind: Scope | None
    """One of the program's own classes. None for any other."""


Meaning: TypeAlias = str | Scope | Instance
"""Text is the full name of something from outside the program."""


class Imported(ast.expr):
    """The module that an import names, as if it were an expression."""

    module: str


class _Self(ast.expr):
    """What the first parameter of a method is given."""


class Program:
    def __init__(self, files: Mapping[str, Sequence[ast.stmt]], aliases: Mapping[str, str]) -> None:
        """``files`` has the top-level statements by path, and ``aliases`` further names of the modules."""
        self.pieces: list[Piece] = []
        self.modules = {module_name(path): Scope(ast.Module([], []), None) for path in files}
        self.scopes: dict[ast.AST, Scope] = {}
        self._aliases = aliases
        self._definitions: dict[Scope, Place] = {}
        self._known: dict[ast.AST, set[Meaning]] = {}
        for path, statements in files.items():
            for statement, is_guarded in _top_level(statements):
                self._take_in(path, statement, is_guarded)

    def meanings(self, place: Place) -> set[Meaning]:
        """All that an expression or a definition may be. Empty where there is no telling."""
        if place.node not in self._known:
            self._known[place.node] = set()  # for ``a = b`` beside ``b = a``
            self._known[place.node] = set(self._work_out(place))
        return self._known[place.node]

    def values(self, place: Place) -> list[Place]:
        """Where the program gives this name or attribute a value."""
        if isinstance(place.node, ast.Name):
            return self._look_up(place.node.id, place)
        owner, name = attribute_of(place)
        return [value for each in self.meanings(owner) for value in self.members(each, name)] if owner else []

    def members(self, owner: Meaning, name: str) -> list[Place]:
        """The values of an attribute of a module, a class or an instance."""
        scope = owner.kind if isinstance(owner, Instance) else owner
        if not isinstance(scope, Scope):
            return []
        if scope.parent is None:
            return self._global(scope, name)
        return next((each.values[name] for each in self._lineage(scope) if name in each.values), [])

    def imported(self, place: Place) -> str:
        """The module that this node imports, also by a call such as ``__import__("os")``."""
        match place.node:
            case Imported(module=name):
                return name
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                return name if self.meanings(place._replace(node=function)) & _IMPORTERS else ""
        return ""

    def module(self, name: str) -> Meaning:
        return self.modules.get(self._aliases.get(name, name), name)

    def _work_out(self, place: Place) -> Iterator[Meaning]:
        node = place.node
        owner, name = attribute_of(place)
        if isinstance(node, _DISPLAYS) or (isinstance(node, ast.Constant) and node.value is not None):
            yield Instance(None)
        elif node in self.scopes:
            yield self.scopes[node]
        elif isinstance(node, _Self):
            yield Instance(place.scope)
        elif module := self.imported(place):
            yield self.module(module)
        elif isinstance(node, ast.Name) or owner:
            values = self.values(place)
            yield from (meaning for value in values for meaning in self.meanings(value))
            if owner and not values:
                yield from self._from_outside(self.meanings(owner), name)
            elif isinstance(node, ast.Name) and not values:
                yield node.id
        elif isinstance(node, ast.Call):
            for called in self.meanings(place._replace(node=node.func)):
                if called == "super":
                    yield from self._inherited(place.scope)
                elif isinstance(called, str):
                    yield Instance(None)
                elif isinstance(called, Scope) and isinstance(called.node, ast.ClassDef):
                    yield Instance(called)

    def _from_outside(self, owners: Iterable[Meaning], name: str) -> Iterator[Meaning]:
        packages = {scope: package for package, scope in self.modules.items()}
        for owner in owners:
            if owner in ("builtins", "__builtins__"):
                yield name
            elif isinstance(owner, str):
                yield self.module(f"{owner}.{name}")
            elif isinstance(owner, Scope) and owner in packages:
                yield self.module(f"{packages[owner]}.{name}")

    def _look_up(self, name: str, place: Place) -> list[Place]:
        scope = place.scope
        while scope.parent:
            # A method does not see the names of its class.
            if name in scope.values and (scope is place.scope or not isinstance(scope.node, ast.ClassDef)):
                return scope.values[name]
            scope = scope.parent
        return self._global(scope, name, place.piece if place.scope is scope else None)

    def _global(self, module: Scope, name: str, reader: Piece | None = None) -> list[Place]:
        """From its last definition on. A top-level ``reader`` sees only what has run before it."""
        found: list[Place] = []
        for value in module.values.get(name, ()):
            statement = value.piece.statement
            if reader and statement.lineno >= reader.statement.lineno and isinstance(statement, DEFINITIONS):
                break
            if value.piece.is_guarded and not (reader and reader.is_guarded):
                if found or hasattr(builtins, name):
                    continue  # these lines do not run when the file is imported
            elif isinstance(statement, (*DEFINITIONS, ast.ImportFrom)):
                found = []
            found.append(value)
        return found or list(self._starred(module, name))

    def _starred(self, module: Scope, name: str) -> Iterator[Place]:
        """``sqrt`` is ``math.sqrt`` after ``from math import *``."""
        for star in module.values.get("*", ()):
            source = self.module(self.imported(star))
            if name in source.values if isinstance(source, Scope) else _may_export(str(source), name):
                assert isinstance(star.node, ast.expr)
                yield star._replace(node=ast.copy_location(ast.Attribute(star.node, name), star.node))

    def _lineage(self, kind: Scope) -> list[Scope]:
        """A class, and the program's own classes that it inherits from."""
        found = [kind] if isinstance(kind.node, ast.ClassDef) else []
        for each in found:  # The list grows as it is read.
            found += [base for base in self._bases(each) if base not in found]
        return found

    def _bases(self, kind: Scope) -> list[Scope]:
        written = (self._definitions[kind]._replace(node=base) for base in getattr(kind.node, "bases", ()))
        return [each for base in written for each in self.meanings(base) if isinstance(each, Scope)]

    def _inherited(self, scope: Scope) -> Iterator[Instance]:
        """What ``super()`` gives here."""
        while scope.parent and not isinstance(scope.node, ast.ClassDef):
            scope = scope.parent
        yield from [Instance(base) for base in self._bases(scope)] or [Instance(None)]

    def _take_in(self, path: str, statement: ast.stmt, is_guarded: bool) -> None:
        module = self.modules[module_name(path)]
        whole = Piece(path, statement, getattr(statement, "name", ""), is_guarded)
        self.pieces.append(whole)
        waiting = [Place(statement, module, whole)]
        for place in waiting:  # The list grows as it is read.
            node, scope, piece = place
            if (
                isinstance(node, FUNCTIONS)
                and scope.node is statement
                and isinstance(statement, ast.ClassDef)
            ):
                piece = Piece(path, node, f"{whole.name}.{node.name}", is_guarded)
                place = place._replace(piece=piece)
                self.pieces.append(piece)
            piece.places.append(place)
            waiting += self._enter(place)
        for node, scope, _ in waiting:
            if isinstance(node, (ast.Global, ast.Nonlocal)) and scope.parent:
                for name in node.names:
                    scope.values.pop(name, None)
        if not isinstance(statement, DEFINITIONS + IMPORTS):
            # Whoever reads TABLE also relies on ``TABLE.append(...)``.
            for name in changed_names(statement) & module.values.keys() - set(bound_names(statement)):
                if not isinstance(module.values[name][0].piece.statement, DEFINITIONS + IMPORTS):
                    module.values[name].append(Place(ast.Pass(), module, whole))

    def _enter(self, place: Place) -> Iterator[Place]:
        """Note the names that a node binds, and give the nodes below it."""
        node, scope, piece = place
        if isinstance(node, IMPORTS):
            yield from self._enter_import(node, place)
            return
        inner = scope
        inside: list[ast.AST] = []
        if isinstance(node, (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)):
            inner = self.scopes[node] = Scope(node, scope)
            self._definitions[inner] = place
            body = getattr(node, "body", ast.iter_child_nodes(node))
            inside = [body] if isinstance(body, ast.AST) else list(body)
        if isinstance(node, DEFINITIONS):
            scope.values.setdefault(node.name, []).append(place)
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            _bind_parameters(node, inner, place)
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                _bind(target, place._replace(node=node.value))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.values.setdefault(node.id, []).append(place._replace(node=ast.Pass()))
        annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
        within = set(inside)
        for child in ast.iter_child_nodes(node):
            if child not in annotations and not isinstance(child, ast.expr_context):
                yield Place(child, inner if child in within else scope, piece)

    def _enter_import(self, node: ast.Import | ast.ImportFrom, place: Place) -> Iterator[Place]:
        def module(name: str) -> Imported:
            made = ast.copy_location(Imported(), node)
            made.module = name
            return made

        for alias in node.names:
            value: ast.expr
            if isinstance(node, ast.Import):
                yield place._replace(node=module(alias.name))
                value = module(alias.name if alias.asname else alias.name.partition(".")[0])
            else:
                value = module(absolute_name("." * node.level + (node.module or ""), place.piece.path))
                if alias.name != "*":
                    value = ast.copy_location(ast.Attribute(value, alias.name), node)
                yield place._replace(node=value)
            name = alias.asname or alias.name.partition(".")[0]
            place.scope.values.setdefault(name, []).append(place._replace(node=value))


def attribute_of(place: Place) -> tuple[Place | None, str]:
    """The two halves of ``a.b``, or of ``getattr(a, "b")``."""
    match place.node:
        case (
            ast.Attribute(value=owner, attr=name)
            | ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(name)), *_])
        ):
            return place._replace(node=owner), name
    return None, ""


def _top_level(statements: Iterable[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """Each statement, and whether it is under the main guard. Those come last."""
    guarded: list[ast.stmt] = []
    for statement in statements:
        if is_main_guard(statement):
            guarded += statement.body
        for each in statement.orelse if is_main_guard(statement) else one_name_each(statement):
            yield each, False
    yield from ((statement, True) for statement in guarded)


def _bind(target: ast.expr, value: Place) -> None:
    scope = value.scope
    match target:
        case ast.Name(id=name):
            scope.values.setdefault(name, []).append(value)
        case ast.Attribute(value=ast.Name(id=owner), attr=name):
            for each in scope.values.get(owner, ()):
                if isinstance(each.node, _Self):
                    each.scope.values.setdefault(name, []).append(value)


def _bind_parameters(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, inner: Scope, place: Place
) -> None:
    parameters = [node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    for name in parameters:
        inner.values[name] = [place._replace(node=ast.Pass())]
    is_static = "staticmethod" in map(ast.unparse, getattr(function, "decorator_list", ()))
    if parameters and isinstance(place.scope.node, ast.ClassDef) and not is_static:
        inner.values[parameters[0]] = [place._replace(node=_Self())]


def _may_export(module: str, name: str) -> bool:
    """Only the standard library is at hand to ask. Any other is taken to leave the built-in names alone."""
    if module.partition(".")[0] in sys.stdlib_module_names:
        with suppress(Exception):
            return hasattr(import_module(module), name)
    return not hasattr(builtins, name)
