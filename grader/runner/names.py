"""Which global names a top-level statement reads, and which it changes."""

import ast
from collections.abc import Container, Iterable

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def globals_read(statement: ast.AST, modules: Container[str] = ()) -> set[str]:
    """``helpers.TABLE`` reads ``TABLE`` too, if ``helpers`` is one of the ``modules``."""
    read, local, declared = set[str](), set[str](), set[str]()
    waiting = list(ast.iter_child_nodes(statement))
    for node in waiting:  # grows on the way
        if isinstance(node, _FUNCTIONS):
            read |= globals_read(node, modules)
            local.add(getattr(node, "name", ""))
            continue
        waiting += ast.iter_child_nodes(node)
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        elif isinstance(node, ast.alias):
            (local if isinstance(statement, _FUNCTIONS) else read).add(node.name)
        elif isinstance(node, ast.Attribute) and root(node.value) in modules:
            read.add(node.attr)
    return read - local | declared if isinstance(statement, _FUNCTIONS) else read


def bound_names(statement: object) -> list[str]:
    """The names that an import or a definition binds."""
    if isinstance(statement, IMPORTS):
        return [each.asname or each.name.partition(".")[0] for each in statement.names if each.name != "*"]
    return [statement.name] if isinstance(statement, DEFINITIONS) else []


def changed_names(statement: ast.stmt) -> set[str]:
    """The names that it binds, stores into, or calls a method of."""
    changed: set[str] = set()
    waiting: list[ast.AST] = [statement]
    for node in waiting:  # grows on the way
        changed.update(bound_names(node))
        if not isinstance(node, DEFINITIONS):
            waiting += ast.iter_child_nodes(node)
        if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
            changed.add(root(node))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            changed.add(root(node.func))
    return changed - {""}


def globals_changed(function: ast.FunctionDef) -> set[str]:
    return set().union(*map(changed_names, function.body)) & globals_read(function)


def called_names(node: ast.AST) -> set[str]:
    """What running it calls at once: both names of ``helpers.solve()``, and nothing in a lambda."""
    if isinstance(node, _FUNCTIONS):
        return set()
    own = {root(node.func), getattr(node.func, "attr", "")} - {""} if isinstance(node, ast.Call) else set()
    return own.union(*map(called_names, ast.iter_child_nodes(node)))


def reached_from(names: Iterable[str], statements: Iterable[object]) -> set[str]:
    """These names, and those that the functions among them use, directly or through other functions."""
    functions = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    reached = list(names)
    for name in reached:  # grows on the way
        reached += globals_read(functions[name]).difference(reached) if name in functions else ()
    return set(reached)


def root(node: ast.AST) -> str:
    """The ``a`` of ``a.b[0].c``."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
