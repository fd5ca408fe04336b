"""Compiling code so that it counts its steps on ``grader.runner.counted_clock``.

A step is an entry to a function or a lambda, or a round of a loop or a comprehension. Steps are found in the
syntax tree, so every version of Python counts the same.

    for move in moves:          becomes        for move in moves:
        ...                                        next(STEPS)
                                                   ...

There ``next`` and ``STEPS`` are constants of the code, and not names, so that nothing can rebind them. Python
compiles and stores only plain constants, so each is a marker until ``bound`` puts the real thing in.

``eval``, ``exec``, ``compile`` and ``datetime.now`` would get round the clock, and cannot be replaced for
counted code alone. So they are compiled as ``_on_the_clock(eval)`` and ``_on_the_clock(datetime).now``.
"""

import ast
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import CodeType, SimpleNamespace
from typing import Any

from grader.runner.counted_clock import STEPS, counted_files, wall_time
from grader.source.statements import FUNCTIONS

_NEXT, _STEPS, _ON_THE_CLOCK = b"\0counted next", b"\0counted steps", b"\0on the counted clock"
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def runnable(source: str | ast.Module, path: str, is_counted: bool, flags: int = 0) -> CodeType:
    """A module's code, to run in this process."""
    if is_counted:
        tree = ast.parse(source, path) if isinstance(source, str) else source
        return bound(compile_counted(tree, path, flags=flags))
    code: CodeType = compile(source, path, "exec", flags, dont_inherit=True)
    return code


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
    """Each node that must change, with the field to change and its new value."""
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
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("eval", "exec", "compile"):
            yield node, "func", _call(_ON_THE_CLOCK, node.func, _place_of(node.func))
        elif isinstance(node, ast.Attribute) and node.attr in ("now", "utcnow"):
            yield node, "value", _call(_ON_THE_CLOCK, node.value, _place_of(node.value))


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


def _on_the_clock(thing: Any) -> Any:
    """An agent may well have an ``eval`` or a ``now`` of its own, which is left as it is."""
    if thing is eval or thing is exec:
        return partial(_run, thing)
    if thing is compile:
        return _compile
    if isinstance(thing, type) and thing is getattr(sys.modules.get("datetime"), "datetime", None):
        return _readings_of(thing)
    return thing


def _readings_of(datetime: Any) -> SimpleNamespace:
    return SimpleNamespace(
        now=lambda tz=None: datetime.fromtimestamp(wall_time(), tz),
        utcnow=lambda: datetime.utcfromtimestamp(wall_time()),
    )


def _run(run: Callable[..., Any], source: Any, globals: Any = None, locals: Any = None, **more: Any) -> Any:
    """``run`` is ``eval`` or ``exec``."""
    if isinstance(source, (str, bytes)):
        source = _code_of(source.lstrip() if run is eval else source, run.__name__)
    if globals is None:
        caller = sys._getframe(1)
        globals = caller.f_globals
        if locals is None:
            # From Python 3.13 a function's f_locals writes through to its variables, which exec must not.
            locals = caller.f_locals if isinstance(caller.f_locals, dict) else dict(caller.f_locals)
    return run(source, globals, locals, **more)


@lru_cache(maxsize=256)
def _code_of(source: str | bytes, mode: str) -> Any:
    return _compile(source, "<string>", mode)


def _compile(source: Any, filename: str, mode: str, flags: int = 0, *_: object, **__: object) -> Any:
    tree = compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, dont_inherit=True)
    return tree if flags & ast.PyCF_ONLY_AST else bound(compile_counted(tree, filename, mode, flags))


_MEANINGS = {_NEXT: next, _STEPS: STEPS, _ON_THE_CLOCK: _on_the_clock}
