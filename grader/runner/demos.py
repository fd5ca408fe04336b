"""Telling the top-level lines with which a student tries out their code from those that it depends on."""

import ast
import builtins
from collections.abc import Collection, Iterable

from grader.runner.parsing import Broken, Statement
from grader.source.dialogue import dialogue
from grader.source.names import (
    bound_names,
    changed_names,
    globals_changed,
    globals_read,
    reached_from,
    root_name,
)
from grader.source.slicing import Names, needed_names, needed_statements
from grader.source.statements import DEFINITIONS, IMPORTS, is_main_guard, is_star_import


def find_demos(statements: list[ast.stmt], wanted: Collection[str]) -> set[ast.stmt]:
    """Those that print, wait or call a graded name, and change nothing that a definition relies on."""
    calls = {"print", "input", "sleep", *wanted}
    candidates = [
        statement
        for statement in statements
        if not isinstance(statement, DEFINITIONS + IMPORTS)
        and (_only_tries_out(statement, calls) or _runs_a_trial(statement, statements, wanted))
    ]
    if not candidates:
        return set()
    return set(candidates) - _relied_on({*wanted, *_read_by_definitions(statements)}, statements)


def without_dialogue(items: list[Statement], wanted: Collection[str]) -> list[Statement]:
    """A program's statements, less those that talk to its user and that no graded name relies on."""
    sound = [item for item in items if not isinstance(item, Broken)]
    definitions = (Names({each.name}, globals_read(each)) for each in sound if isinstance(each, DEFINITIONS))
    unneeded = set(dialogue(sound)) - _relied_on(needed_names(wanted, definitions), sound)
    return [item for item in items if item not in unneeded and not isinstance(item, ast.Raise)]


def _relied_on(names: set[str], statements: list[ast.stmt]) -> set[ast.stmt]:
    """The statements that change these names, and the earlier ones that set what those read."""
    found, inputs = set(), set[str]()
    for each in reversed(statements):
        if isinstance(each, DEFINITIONS + IMPORTS):
            continue
        if names & changed_names(each) or inputs.intersection(bound_names(each)):
            found.add(each)
            own = bound_names(each) if isinstance(each, (ast.For, ast.With)) else ()
            inputs |= globals_read(each).difference(own)
    return found


def unguarded(items: list[Statement], wanted: Collection[str], is_notebook: bool) -> list[Statement]:
    """The statements, with each ``if __name__ == "__main__"`` replaced by what the work needs from it.

    A notebook runs as ``__main__``, so that is all of it. From a file, which is imported, it is whatever
    gives a value to a name that the definitions read and that would otherwise have none.
    """
    guards = [item for item in items if is_main_guard(item)]
    if not guards:
        return items
    needed: list[ast.stmt] = []
    if not is_notebook:
        outside = [item for item in items if not isinstance(item, Broken) and item not in guards]
        needed = _needed_from([each for guard in guards for each in guard.body], outside, wanted)
    statements: list[Statement] = []
    for item in items:
        if not is_main_guard(item):
            statements.append(item)
        elif is_notebook:
            statements += item.body
        else:
            statements += [each for each in item.body if each in needed]
            statements += item.orelse
    return statements


def _needed_from(guarded: list[ast.stmt], outside: list[ast.stmt], wanted: Collection[str]) -> list[ast.stmt]:
    """The guarded statements that give values to the names which are missing outside the guard."""
    known = set(vars(builtins)).union(*map(changed_names, outside))
    missing = {*wanted, *_read_by_definitions(outside)} - known
    if not missing:
        return []
    names = {}
    for statement in guarded:
        # A star import may bring any name.
        provides = missing if is_star_import(statement) else changed_names(statement)
        names[statement] = Names(provides, globals_read(statement) - known)
    return needed_statements(missing, names)


def _read_by_definitions(statements: Iterable[ast.stmt]) -> set[str]:
    return {name for each in statements if isinstance(each, DEFINITIONS) for name in globals_read(each)}


def _runs_a_trial(statement: ast.stmt, statements: list[ast.stmt], wanted: Collection[str]) -> bool:
    """Like ``play()``: a bare call of a function that uses graded names and changes no global."""
    call = statement.value if isinstance(statement, ast.Expr) else None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args or call.keywords:
        return False
    helpers = [each for each in statements if isinstance(each, ast.FunctionDef) and each.name not in wanted]
    reached = reached_from([call.func.id], helpers)
    if reached.isdisjoint(wanted):
        return False
    return not any(globals_changed(helper) for helper in helpers if helper.name in reached)


def _only_tries_out(statement: ast.stmt, calls: set[str]) -> bool:
    nodes = list(ast.walk(statement))
    if any(isinstance(node, DEFINITIONS + IMPORTS) for node in nodes):
        return False
    if isinstance(statement, ast.While) and isinstance(statement.test, ast.Constant):
        return True
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return any(root_name(each) in calls or getattr(each, "attr", "") == "sleep" for each in called)
