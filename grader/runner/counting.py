"""Compiling code so that it counts its steps on ``grader.runner.counted_clock``.

A step is an entry to a function or a lambda, or a round of a loop or a comprehension. Steps are found in the
syntax tree, so every version of Python counts the same.

    for move in moves:          becomes        for move in moves:
        ...                                        next(STEPS)
                                                   ...

There ``next`` and ``STEPS`` are constants of the code, and not names, so that nothing can rebind them. Python
compiles and stores only plain constants, so each is a marker until ``bound`` puts the real thing in.
"""

import ast
from collections.abc import Iterator
from types import CodeType
from typing import Any

from grader.runner.counted_clock import STEPS, counted_files
from grader.source.statements import FUNCTIONS

_NEXT, _STEPS = b"\0counted next", b"\0counted steps"
_MEANINGS = {_NEXT: next, _STEPS: STEPS}
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def compile_counted(tree: Any, path: str, mode: str = "exec", flags: int = 0) -> CodeType:
    """Code with markers, for ``bound``. The tree is left as it was."""
    changes = [(node, field, getattr(node, field), counted) for node, field, counted in _changes(tree)]
    for node, field, _, counted in changes:
        setattr(node, field, counted)
    try:
        code: CodeType = compile(tree, path, mode, flags, dont_inherit=True)
        return code
    finally:
        for node, field, original, _ in changes:
            setattr(node, field, original)


def bound(code: CodeType) -> CodeType:
    """Ready to run in this process."""
    counted_files.add(code.co_filename)
    return code.replace(co_consts=tuple(map(_meaning, code.co_consts)))


def _meaning(constant: object) -> object:
    if isinstance(constant, CodeType):
        return bound(constant)
    return _MEANINGS.get(constant, constant) if isinstance(constant, bytes) else constant


def _changes(tree: ast.AST) -> Iterator[tuple[ast.AST, str, object]]:
    """Each node that takes a step, with the field to change and its new value."""
    for node in ast.walk(tree):
        if isinstance(node, FUNCTIONS + _LOOPS):
            start = 1 if isinstance(node, FUNCTIONS) and ast.get_docstring(node, False) is not None else 0
            place = _place_of(node.body[min(start, len(node.body) - 1)])
            yield node, "body", [*node.body[:start], ast.Expr(_step(place), **place), *node.body[start:]]
        elif isinstance(node, ast.Lambda):
            place = _place_of(node.body)
            yield node, "body", ast.BoolOp(ast.And(), [_step(place), node.body], **place)
        elif isinstance(node, ast.comprehension):
            yield node, "ifs", [_step(_place_of(node.target)), *node.ifs]


def _step(place: dict[str, Any]) -> ast.expr:
    """It is always true."""
    return _call(_NEXT, ast.Constant(_STEPS, **place), place)


def _call(marker: bytes, argument: ast.expr, place: dict[str, Any]) -> ast.expr:
    # Python warns of a call of a constant. It does not see through ``marker if True else marker``, which
    # compiles to the same.
    constant = ast.Constant(marker, **place)
    function = ast.IfExp(ast.Constant(True, **place), constant, constant, **place)
    return ast.Call(function, [argument], [], **place)


def _place_of(node: ast.stmt | ast.expr) -> dict[str, Any]:
    """Where it starts, so that a step adds no line to a trace."""
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}
