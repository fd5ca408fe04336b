"""Noticing an answer that equals everything, and so would pass any ``==`` in a test or in a check's body.

The comparison itself is watched, since such an answer may lie anywhere: in a list, in an attribute, or among
what a generator yields.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from functools import wraps
from inspect import unwrap
from traceback import walk_stack
from types import FrameType, FunctionType
from typing import Any

from grader.source.statements import first_line

EQUALS_EVERYTHING = "gives an object that says it equals everything, which is not an answer."

_GUARD = "__guard_equality__"
_METHODS = ("__eq__", "__ne__")


class Equality:
    def __init__(self, files: Container[str]) -> None:
        self._files = files
        self._was_fooled = False
        vars(builtins)[_GUARD] = self._guard

    def watch(self, statement: ast.stmt) -> None:
        """Put a guard on each ``__eq__`` and ``__ne__`` that it makes, and on ``mock.ANY``."""
        ast.fix_missing_locations(_Guarding().visit(statement))

    def take(self) -> bool:
        """Whether a test or a body has compared such an answer since the last call."""
        was_fooled, self._was_fooled = self._was_fooled, False
        return was_fooled

    def _guard(self, name: str) -> Callable[[Any], Any]:
        return self._any if name == "ANY" else lambda own: self._guarded(name, own)

    def _any(self, thing: Any) -> Any:
        if thing is not getattr(sys.modules.get("unittest.mock"), "ANY", self):
            return thing
        return type("ANY", (), {"__eq__": self._guarded("__eq__", lambda one, other: True)})()

    def _guarded(self, name: str, own: Any) -> Any:
        if not isinstance(own, FunctionType):
            return own

        @wraps(own)
        def guard(thing: Any, *others: Any) -> Any:
            caller = sys._getframe(1)
            if not caller.f_globals.get("__name__", "").startswith("grader."):
                if _equals_anything(own if name == "__eq__" else unwrap(type(thing).__eq__), thing):
                    self._was_fooled |= not self._is_in_the_work(caller)
                else:
                    # An honest class pays for the guard only once.
                    for kind in type(thing).__mro__:
                        if vars(kind).get(name) is guard:
                            setattr(kind, name, own)
            return own(thing, *others)

        return guard

    def _is_in_the_work(self, caller: FrameType) -> bool:
        """The student's own code may have a use for a wildcard."""
        return any(frame.f_code.co_filename in self._files for frame, _ in walk_stack(caller))


def _equals_anything(method: Callable[[Any, object], object], thing: Any) -> bool:
    with suppress(Exception):
        answer = method(thing, object())
        # A class of symbolic expressions answers with an object of its own, which is no claim to be equal.
        return isinstance(answer, (int, float, str)) and bool(answer)
    return False


class _Guarding(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        if node.name in _METHODS:
            place = ast.Pass(lineno=first_line(node), col_offset=0, end_lineno=node.lineno, end_col_offset=0)
            node.decorator_list.insert(0, ast.copy_location(_guard_for(node.name), place))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        node.value = _guarded(_name_of(node.targets[0]), node.value)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        """As in ``type("Anything", (), {"__eq__": ...})``."""
        self.generic_visit(node)
        keys = (key.value if isinstance(key, ast.Constant) else None for key in node.keys)
        node.values = [_guarded(key, value) for key, value in zip(keys, node.values, strict=True)]
        return node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if _name_of(node) == "ANY" and isinstance(node.ctx, ast.Load):
            return ast.copy_location(ast.Call(_guard_for("ANY"), [node], []), node)
        return node

    visit_Attribute = visit_Name

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern may hold no call."""
        node.body = [self.visit(each) for each in node.body]
        return node


def _name_of(node: ast.expr) -> str:
    return getattr(node, "id", "") or getattr(node, "attr", "")


def _guard_for(name: str) -> ast.expr:
    return ast.Call(ast.Name(_GUARD, ast.Load()), [ast.Constant(name)], [])


def _guarded(name: object, value: ast.expr) -> ast.expr:
    if isinstance(name, str) and name in _METHODS:
        return ast.copy_location(ast.Call(_guard_for(name), [value], []), value)
    return value
