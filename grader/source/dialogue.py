"""Telling the lines with which a script talks to its user from those that an import of it can run."""

import ast
from collections.abc import Collection, Sequence

from grader.source.names import changed_names, globals_read, mentioned_names
from grader.source.slicing import Names, dependent_names
from grader.source.statements import DEFINITIONS, IMPORTS

READING = frozenset({"input", "stdin", "argv", "parse_args", "fileinput", "getpass"})
TALKING = READING | {"print", "stdout", "stderr", "exit", "quit"}


def dialogue(statements: Sequence[ast.stmt], signs: Collection[str] = TALKING) -> list[ast.stmt]:
    """The top-level statements that use one of the ``signs``, directly or not, or need what those set."""
    definitions = [each for each in statements if isinstance(each, DEFINITIONS)]
    talking = dependent_names(signs, (Names({each.name}, mentioned_names(each)) for each in definitions))
    found: list[ast.stmt] = []
    heard: set[str] = set()
    for each in statements:
        if isinstance(each, DEFINITIONS + IMPORTS):
            continue
        if talking & mentioned_names(each) or heard & globals_read(each) or _opens_a_stream(each):
            found.append(each)
            heard |= changed_names(each)
    return found


def _opens_a_stream(statement: ast.stmt) -> bool:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(ast.unparse(call).startswith(("open(0)", "open(0,")) for call in calls)
