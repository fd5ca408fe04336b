"""Small facts about a parsed statement: its kind, and its place in the file."""

import ast
from typing import TypeGuard

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


def first_line(statement: ast.stmt) -> int:
    """A definition starts at its first decorator."""
    if isinstance(statement, DEFINITIONS) and statement.decorator_list:
        return statement.decorator_list[0].lineno
    return statement.lineno


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def is_star_import(statement: ast.AST) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def is_main_guard(statement: object) -> TypeGuard[ast.If]:
    if not isinstance(statement, ast.If):
        return False
    test = statement.test
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    return any(isinstance(part, ast.Compare) and ast.unparse(part) in _MAIN_GUARDS for part in parts)


def one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    """``import a, b`` as ``import a`` and ``import b``. Any other statement stays as it is."""
    parts: list[ast.stmt]
    if isinstance(statement, ast.Import):
        parts = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        parts = [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
    else:
        return [statement]
    return [ast.copy_location(part, statement) for part in parts]
