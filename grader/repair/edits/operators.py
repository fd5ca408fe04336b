"""The small changes that make a mutant of right code, and that may repair wrong code.

Each takes a node and gives the nodes that may stand in its place.
"""

import ast
import copy
from collections.abc import Iterator
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_ARITHMETIC: dict[type[ast.operator], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.BitXor: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue, ast.Delete)


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    for operator in (_comparisons, _signs, _constants, _bounds, _logic, _dropped):
        yield from operator(node)


def number_in(node: ast.AST) -> int | float | None:
    """The value of a literal number, its minus sign included."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        inner = number_in(node.operand)
        return None if inner is None else -inner
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def negated(test: ast.expr) -> Iterator[ast.expr]:
    """For a condition that no other operator turns round."""
    if not isinstance(test, (ast.Compare, ast.UnaryOp, ast.Constant)):
        yield ast.UnaryOp(ast.Not(), test)


def changed(node: Node, **fields: Any) -> Node:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _comparisons(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ast.Compare):
        return
    has_number = any(number_in(side) is not None for side in (node.left, *node.comparators))
    for index, op in enumerate(node.ops):
        loosened = (ast.LtE, ast.GtE) if has_number and isinstance(op, ast.Eq) else ()
        for other in (*_COMPARISONS[type(op)], *loosened):
            yield changed(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])


def _signs(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in _ARITHMETIC:
        yield changed(node, op=_ARITHMETIC[type(node.op)]())
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        yield node.operand
    elif isinstance(node, ast.Name) and node.id in _OPPOSITES and isinstance(node.ctx, ast.Load):
        yield changed(node, id=_OPPOSITES[node.id])


def _constants(node: ast.AST) -> Iterator[ast.AST]:
    if (number := number_in(node)) is not None:
        for other in (number + 1, number - 1):
            yield ast.UnaryOp(ast.USub(), ast.Constant(-other)) if other < 0 else ast.Constant(other)
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield ast.Constant("?" if node.value != "?" else "!")


def _bounds(node: ast.AST) -> Iterator[ast.AST]:
    """One off at either end of a range or a slice."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "range":
        if any(isinstance(argument, ast.Starred) for argument in node.args):
            return
        for index, bound in enumerate(node.args[:2]):
            for other in _one_off(bound):
                yield changed(node, args=[*node.args[:index], other, *node.args[index + 1 :]])
        if len(node.args) == 1:
            yield changed(node, args=[ast.Constant(1), *node.args])
    elif isinstance(node, ast.Slice):
        for end in ("lower", "upper"):
            for other in _one_off(getattr(node, end)):
                yield changed(node, **{end: other})


def _one_off(bound: ast.expr | None) -> Iterator[ast.expr]:
    # A bound that ends in a number gets these changes from that number.
    if bound and number_in(bound.right if isinstance(bound, ast.BinOp) else bound) is None:
        yield from (ast.BinOp(bound, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub()))


def _logic(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BoolOp):
        yield changed(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
        for left_out in node.values:
            rest = [value for value in node.values if value is not left_out]
            yield rest[0] if len(rest) == 1 else changed(node, values=rest)


def _dropped(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, _DROPPABLE) or (isinstance(node, ast.AnnAssign) and node.value):
        yield ast.Pass()
