"""Telling the top-level lines with which a student tries out their code from those that it depends on."""

import ast
import builtins
from collections.abc import Collection, Iterable

from grader.runner.blocks import Broken
from grader.runner.names import (
    DEFINITIONS,
    IMPORTS,
    changed_names,
    globals_changed,
    globals_read,
    reached_from,
    root,
)

_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


def find_demos(statements: list[ast.stmt], wanted: Collection[str]) -> set[ast.stmt]:
    """Those that print, wait or call a graded name, and change nothing that a definition reads."""
    calls = {"print", "input", "sleep", *wanted}
    candidates = [
        statement
        for statement in statements
        if not isinstance(statement, DEFINITIONS + IMPORTS)
        and (_only_tries_out(statement, calls) or _runs_a_trial(statement, statements, wanted))
    ]
    if not candidates:
        return set()
    needed = _needed(statements, wanted)
    return {statement for statement in candidates if not changed_names(statement) & needed}


def unguarded(
    items: list[ast.stmt | Broken], wanted: Collection[str], is_notebook: bool
) -> list[ast.stmt | Broken]:
    """With what the work needs from under ``if __name__ == "__main__"`` in the place of that guard.

    A notebook runs as ``__main__``, so that is all of it. From a file, which is imported, it is whatever
    gives a value to a name that the definitions read and that would otherwise have none.
    """
    guards = [item for item in items if isinstance(item, ast.If) and _is_main_guard(item.test)]
    kept: dict[ast.stmt | Broken, list[ast.stmt]] = {guard: guard.body for guard in guards}
    if guards and not is_notebook:
        outside = [item for item in items if not isinstance(item, Broken) and item not in guards]
        inside = [statement for guard in guards for statement in guard.body]
        known = set(vars(builtins)).union(*map(changed_names, outside))
        taken: set[ast.stmt] = set()
        missing = _needed(outside, wanted) - known
        while more := {each for each in inside if _supplies(each, missing)} - taken:
            taken |= more
            missing |= set().union(*map(globals_read, more)) - known
        kept = {guard: [*(each for each in guard.body if each in taken), *guard.orelse] for guard in guards}
    return [each for item in items for each in kept.get(item, [item])]


def _is_main_guard(test: ast.expr) -> bool:
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    return any(isinstance(part, ast.Compare) and ast.unparse(part) in _MAIN_GUARDS for part in parts)


def _supplies(statement: ast.stmt, missing: set[str]) -> bool:
    is_star = isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"
    return bool(missing) if is_star else not missing.isdisjoint(changed_names(statement))


def _needed(statements: Iterable[ast.stmt], wanted: Collection[str]) -> set[str]:
    return set(wanted).union(*(globals_read(each) for each in statements if isinstance(each, DEFINITIONS)))


def _runs_a_trial(statement: ast.stmt, statements: list[ast.stmt], wanted: Collection[str]) -> bool:
    """Like ``play()``: a bare call of a function that uses graded names and changes no global."""
    call = statement.value if isinstance(statement, ast.Expr) else None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args or call.keywords:
        return False
    own = [each for each in statements if isinstance(each, ast.FunctionDef) and each.name not in wanted]
    reached = reached_from([call.func.id], own)
    return not reached.isdisjoint(wanted) and not any(globals_changed(f) for f in own if f.name in reached)


def _only_tries_out(statement: ast.stmt, calls: set[str]) -> bool:
    nodes = list(ast.walk(statement))
    if any(isinstance(node, DEFINITIONS + IMPORTS) for node in nodes):
        return False
    if isinstance(statement, ast.While) and isinstance(statement.test, ast.Constant):
        return True
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return any(root(function) in calls or getattr(function, "attr", "") == "sleep" for function in called)
