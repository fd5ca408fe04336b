"""Which names a statement binds, changes and reads.

TABLE = build(SIZE)     binds TABLE, changes TABLE, reads build and SIZE
TABLE[key] = 0          binds nothing, changes TABLE, reads TABLE and key
def best(board): ...    binds best, changes best, reads the globals that its body uses
"""

import ast
from collections.abc import Iterable, Iterator, Sequence, Set

from grader.source.slicing import Names, needed_names
from grader.source.statements import ASSIGNMENTS, DEFINITIONS, is_star_import

_FUNCTIONS_AND_LAMBDAS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_FUNCTIONS_AND_LAMBDAS, *_COMPREHENSIONS, ast.ClassDef)


def bound_names(statement: ast.AST) -> list[str]:
    """The names that it binds in the scope where it stands, in whatever way."""
    return _bound_by(_in_one_scope([statement]))


def assigned_names(statement: ast.AST) -> list[str]:
    """The names on the left of an assignment, without the ``a`` of ``a[0]`` or ``a.b``."""
    return _bound_by(_in_one_scope(targets_of(statement)))


def defined_names(statement: ast.AST) -> list[str]:
    """The names that it binds if it is a ``def``, a ``class`` or an assignment."""
    return [statement.name] if isinstance(statement, DEFINITIONS) else assigned_names(statement)


def changed_names(statement: ast.stmt) -> set[str]:
    """The names that it binds, stores into, or calls a method of."""
    changed: set[str] = set()
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, DEFINITIONS):
            changed.add(node.name)
            continue
        waiting += ast.iter_child_nodes(node)
        if isinstance(node, ast.alias):
            changed.update(_bound_by([node]))
        elif isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
            changed.add(root_name(node))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            changed.add(root_name(node.func))
    return changed - {""}


def globals_read(statement: ast.AST) -> set[str]:
    """The globals and builtins that a top-level statement uses, when it runs or when it is called."""
    return {node.id for node in global_references(statement)}


def global_references(statement: ast.AST) -> Iterator[ast.Name]:
    """Each place where it does so. A ``global`` declaration counts as a use."""
    return _references(_in_one_scope([statement]), local=set(), enclosing=set())


def globals_changed(function: ast.FunctionDef) -> set[str]:
    """The globals that a call of the function may change."""
    changed = {name for statement in function.body for name in changed_names(statement)}
    return changed & globals_read(function)


def called_names(node: ast.AST) -> set[str]:
    """What running it calls at once: both names of ``helpers.solve()``, and nothing in a lambda."""
    if isinstance(node, _FUNCTIONS_AND_LAMBDAS):
        return set()
    called = {name for child in ast.iter_child_nodes(node) for name in called_names(child)}
    if isinstance(node, ast.Call):
        called.add(root_name(node.func))
        if isinstance(node.func, ast.Attribute):
            called.add(node.func.attr)
    return called - {""}


def reached_from(names: Iterable[str], statements: Iterable[object]) -> set[str]:
    """These names, and those that the functions among them use, directly or through other functions."""
    functions = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    return needed_names(names, (Names({name}, globals_read(each)) for name, each in functions.items()))


def top_level_names(statements: Sequence[ast.stmt]) -> dict[ast.stmt, Names]:
    """What each statement of a program provides and uses. All its modules count as one namespace."""
    modules = {name for each in statements if isinstance(each, ast.Import) for name in bound_names(each)}
    functions = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    found = {}
    for statement in statements:
        provides, uses = changed_names(statement), _used_across_modules(statement, modules)
        if is_star_import(statement):
            provides.add("*")
        elif not isinstance(statement, (*DEFINITIONS, ast.Import)):
            for name in uses & functions.keys():
                provides |= globals_changed(functions[name])  # ``load_table()`` may fill a global.
            provides -= modules  # ``random.choice(...)`` is no change to ``random``.
        found[statement] = Names(provides, uses)
    return found


def _used_across_modules(statement: ast.stmt, modules: Set[str]) -> set[str]:
    """Its globals, and the ``TABLE`` of ``helpers.TABLE`` or of ``from helpers import TABLE as T``."""
    used = globals_read(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute) and root_name(node.value) in modules:
            used.add(node.attr)
        elif isinstance(node, ast.alias) and not isinstance(statement, DEFINITIONS):
            used.add(node.name)
    return used


def mentioned_names(tree: ast.AST) -> set[str]:
    """Every variable and attribute in it, whatever its scope: both names of ``board.moves``."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(node.attr)
    return names


def stored_names(tree: ast.AST) -> set[str]:
    """Every variable that is given a value in it, whatever its scope."""
    variables = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in variables if isinstance(node.ctx, ast.Store)}


def root_name(node: ast.AST) -> str:
    """The ``a`` of ``a.b[0].c``. Empty if the expression does not start with a name."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def targets_of(statement: ast.AST) -> list[ast.expr]:
    """What stands on the left of an assignment. Any other statement has nothing there."""
    if isinstance(statement, ast.Assign):
        return statement.targets
    return [statement.target] if isinstance(statement, ast.AnnAssign) else []


def _references(nodes: Iterable[ast.AST], local: Set[str], enclosing: Set[str]) -> Iterator[ast.Name]:
    """The uses of globals among the nodes of one scope, and in the scopes inside it.

    ``local`` are the names that are not global here, and ``enclosing`` those that are not global in a
    function defined here. They differ in a class, whose methods do not see its variables.
    """
    for node in nodes:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load) and node.id not in local:
                yield node
        elif isinstance(node, ast.Global):
            yield from (ast.Name(name, ast.Load()) for name in node.names)
        elif isinstance(node, ast.ClassDef):
            yield from _references_in_class(node, enclosing)
        elif isinstance(node, _SCOPES):
            inner = _in_one_scope(_inner_parts(node))
            own = {*enclosing, *_parameters(node), *_bound_by(inner)}
            own -= {name for each in inner if isinstance(each, ast.Global) for name in each.names}
            yield from _references(inner, own, own)


def _references_in_class(definition: ast.ClassDef, enclosing: Set[str]) -> Iterator[ast.Name]:
    """A class reads a global until it has bound the name itself, as in ``SIZE = SIZE``."""
    local = set(enclosing)
    for member in definition.body:
        nodes = _in_one_scope([member])
        if not isinstance(member, (*ASSIGNMENTS, *DEFINITIONS)):
            local.update(_bound_by(nodes))  # A loop, say, binds its variable before its body reads it.
        yield from _references(nodes, local, enclosing)
        local.update(_bound_by(nodes))


def _in_one_scope(parts: Sequence[ast.AST]) -> list[ast.AST]:
    """These nodes and all below them, except what runs inside a function, class or comprehension."""
    nodes = list(parts)
    for node in nodes:  # The list grows as it is read.
        if isinstance(node, _SCOPES):
            nodes += _outer_parts(node)
        else:
            nodes += ast.iter_child_nodes(node)
    return nodes


def _outer_parts(scope: ast.AST) -> list[ast.AST]:
    """What runs outside a scope: decorators, defaults, annotations, bases, a comprehension's iterable."""
    if isinstance(scope, _COMPREHENSIONS):
        # ``:=`` binds its name outside the comprehension too.
        named = [node.target for node in ast.walk(scope) if isinstance(node, ast.NamedExpr)]
        return [scope.generators[0].iter, *named]
    inner = set(_inner_parts(scope))
    return [child for child in ast.iter_child_nodes(scope) if child not in inner]


def _inner_parts(scope: ast.AST) -> Sequence[ast.AST]:
    if isinstance(scope, _COMPREHENSIONS):
        first = scope.generators[0]
        others = (child for child in ast.iter_child_nodes(scope) if child is not first)
        return [first.target, *first.ifs, *others]
    if isinstance(scope, ast.Lambda):
        return [scope.body]
    assert isinstance(scope, DEFINITIONS)
    return scope.body


def _parameters(scope: ast.AST) -> list[str]:
    if not isinstance(scope, _FUNCTIONS_AND_LAMBDAS):
        return []
    return [node.arg for node in ast.iter_child_nodes(scope.args) if isinstance(node, ast.arg)]


def _bound_by(nodes: Iterable[ast.AST]) -> list[str]:
    """The names that these nodes bind themselves, without looking below them."""
    names: list[str | None] = []
    for node in nodes:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.append(node.id)
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
            names.append(node.name)
        elif isinstance(node, ast.MatchMapping):
            names.append(node.rest)
        elif isinstance(node, ast.alias) and node.name != "*":
            names.append(node.asname or node.name.partition(".")[0])
    return [name for name in names if name]
