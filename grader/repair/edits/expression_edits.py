"""Changes to one expression that may put a mistake right, beyond those that the mutator makes.

An operator takes a node and its surroundings, and gives the nodes that may stand in its place.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from grader.repair.edits.operators import changed, negated, number_in, replacements
from grader.repair.edits.parsed import is_read, name_of

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_KINDRED = (
    ("min", "max", "sum", "len"),
    ("any", "all", "sum"),
    ("list", "set", "tuple", "sorted"),
    ("append", "extend", "add"),
    ("copy", "deepcopy"),
    ("keys", "values", "items"),
)
_VALUES: tuple[object, ...] = (0, 1, -1, True, False, None, [])
_INFINITIES = ("-float('inf')", "float('inf')")
_MOST_SWAPPED = 6
_CONTAINERS = (
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.Dict,
    ast.ListComp,
    ast.SetComp,
    ast.GeneratorExp,
    ast.DictComp,
)

Others = Iterator[ast.AST]


@dataclass(frozen=True)
class Scope:
    """What the student's own code has to offer at some place."""

    parameters: list[str]
    variables: list[str]
    constants: list[str]
    attributes: list[str]
    methods: list[str]
    functions: dict[str, int]
    """Each with its number of parameters."""
    texts: list[str]
    expressions: list[ast.expr]
    """The calls and attributes in the same function."""
    conditions: list[ast.expr]
    questions: list[ast.expr]
    """Conditions that the function lacks, and that can be asked of its parameters."""


@dataclass(frozen=True)
class Spot:
    """Where an expression stands."""

    parent: ast.AST
    is_condition: bool
    is_called: bool
    scope: Scope

    @property
    def is_value(self) -> bool:
        """Whether a number could stand here."""
        is_used_otherwise = isinstance(self.parent, (ast.Attribute, ast.comprehension, ast.For, ast.Expr))
        return not (self.is_condition or self.is_called or is_used_otherwise)


def usual(node: ast.expr, spot: Spot) -> Others:
    """The mutator's changes, and more of the same kinds."""
    if not isinstance(getattr(node, "value", None), str):
        yield from replacements(node)
    if spot.is_condition:
        yield from negated(node)
    if isinstance(node, ast.Name) and isinstance(spot.parent, ast.Return):
        yield from _renamed(node, spot.scope.variables)
    for operator in (_other_operators, _other_constants, _swaps, _parts, _other_signs, _other_starts):
        yield from operator(node, spot)


def _other_operators(node: ast.expr, spot: Spot) -> Others:
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERINGS):
        yield from (changed(node, ops=[other(), *node.ops[1:]]) for other in _ORDERINGS)
    elif isinstance(node, ast.Compare):
        yield from (changed(node, ops=[other(), *node.ops[1:]]) for other in (ast.Eq, ast.NotEq))
    elif isinstance(node, ast.BinOp):
        yield from (changed(node, op=other()) for other in _ARITHMETIC)
    elif spot.is_called:
        yield from _renamed(node, [each for kin in _KINDRED if name_of(node) in kin for each in kin])


def _other_constants(node: ast.expr, spot: Spot) -> Others:
    if (number := number_in(node)) is not None:
        yield from map(_literal, (0, 1, -1, -number))
    elif isinstance(node, ast.Constant):
        yield from map(_literal, spot.scope.texts if isinstance(node.value, str) else _VALUES)
    elif isinstance(node, ast.List) and not node.elts:
        yield _literal(None)
    elif name_of(node) in spot.scope.constants:
        yield from _renamed(node, spot.scope.constants)


def _other_starts(node: ast.expr, spot: Spot) -> Others:
    """A count from 1, or a best value so far that any other beats."""
    if isinstance(node, ast.Call) and name_of(node.func) == "range" and len(node.args) == 1:
        yield changed(node, args=[ast.Constant(1), ast.BinOp(node.args[0], ast.Add(), ast.Constant(1))])
    if number_in(node) is not None and isinstance(spot.parent, (ast.Assign, ast.AnnAssign, ast.IfExp)):
        yield from map(_parsed, _INFINITIES)


def _swaps(node: ast.expr, spot: Spot) -> Others:
    for field in ("args", "elts"):
        items = getattr(node, field, None)
        if not isinstance(items, list) or len(items) > _MOST_SWAPPED:
            continue
        for a, b in combinations(range(len(items)), 2):
            swapped = list(items)
            swapped[a], swapped[b] = items[b], items[a]
            yield changed(node, **{field: swapped})
    if isinstance(node, ast.BinOp):
        yield changed(node, left=node.right, right=node.left)
    elif isinstance(node, ast.Lambda) and len(node.args.args) == 2:
        yield changed(node, args=changed(node.args, args=node.args.args[::-1]))
    elif isinstance(node, ast.IfExp):
        yield changed(node, body=node.orelse, orelse=node.body)
    elif isinstance(node, ast.Subscript) and isinstance(inner := node.value, ast.Subscript):
        yield changed(node, value=changed(inner, slice=node.slice), slice=inner.slice)


def _parts(node: ast.expr, spot: Spot) -> Others:
    """Without a term, a slice, a filter or a call."""
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    elif isinstance(node, ast.BoolOp):
        yield from node.values
    elif isinstance(node, (ast.Subscript, ast.Attribute)) and not spot.is_called:
        yield node.value
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.Call):
        yield from (each for each in node.args[:2] if not isinstance(each, ast.GeneratorExp))
        if node.keywords:
            yield changed(node, keywords=[])
    for at, loop in enumerate(loops := getattr(node, "generators", [])):
        if loop.ifs:
            yield changed(node, generators=[*loops[:at], changed(loop, ifs=[]), *loops[at + 1 :]])


def _other_signs(node: ast.expr, spot: Spot) -> Others:
    if _may_be_number(node, spot) and not isinstance(spot.parent, ast.UnaryOp):
        yield ast.UnaryOp(ast.USub(), node)
        if isinstance(spot.parent, ast.Return):
            yield ast.UnaryOp(ast.Not(), node)


def likely(node: ast.expr, spot: Spot) -> Others:
    """Another name in scope, or a forgotten step by one, copy, attribute or case."""
    scope = spot.scope
    if isinstance(node, ast.Name) and spot.is_called:
        takes = len(getattr(spot.parent, "args", ()))
        if node.id in scope.functions:
            yield from _renamed(node, [name for name, count in scope.functions.items() if count == takes])
    elif isinstance(node, ast.Name):
        yield from _renamed(node, scope.variables)
    elif isinstance(node, ast.Attribute):
        yield from _renamed(node, scope.methods if spot.is_called else scope.attributes)
    if _may_be_number(node, spot):
        yield from (ast.BinOp(node, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub()))
        yield ast.BinOp(ast.Constant(1), ast.Sub(), node)
    is_whole = isinstance(spot.parent, (ast.Assign, ast.AnnAssign, ast.Return))
    if is_whole and (is_read(node) or isinstance(node, ast.Call)):
        yield from (ast.Attribute(node, name, ast.Load()) for name in scope.attributes)
    if is_whole and is_read(node):
        yield ast.Subscript(node, ast.Slice(), ast.Load())
    if isinstance(spot.parent, (ast.Assign, ast.AnnAssign)) and not isinstance(node, ast.Constant):
        originals = (each for each in ast.walk(node) if is_read(each) and name_of(each) in scope.variables)
        yield from (_parsed("[list(row) for row in {}]", each) for each in originals)
    if isinstance(spot.parent, (ast.For, ast.comprehension)) and node is spot.parent.iter:
        yield from (_parsed(form, node) for form in ("{}[1:]", "{}[:-1]"))
    if spot.is_condition:
        subject = node.operand if isinstance(node, ast.UnaryOp) else node
        subject = subject.left if isinstance(subject, ast.Compare) else subject
        forms = ("{}", "not {}", "{} is None", "{} is not None", "{} == 1", "{} > 0", "{} < 0")
        yield from (_parsed(form, subject) for form in forms)
    if spot.is_condition and not isinstance(spot.parent, ast.BoolOp):
        yield from (ast.BoolOp(ast.Or(), [node, other]) for other in scope.questions)
    if isinstance(node, ast.Call) and len(node.args) > 1:
        # Negamax passes its window on swapped and negated.
        first, second = (ast.UnaryOp(ast.USub(), each) for each in node.args[-2:])
        yield from (changed(node, args=[*node.args[:-2], *end]) for end in ((first, second), (second, first)))


def far(node: ast.expr, spot: Spot) -> Others:
    """Something that is missing, made from what the function has elsewhere."""
    for operator in (_other_conditions, _other_arguments, _other_values, _wrappers):
        yield from operator(node, spot)


def _other_conditions(node: ast.expr, spot: Spot) -> Others:
    conditions = spot.scope.conditions
    if spot.is_condition:
        yield from (*conditions, *spot.scope.questions)
    if spot.is_condition and not isinstance(spot.parent, ast.BoolOp):
        guards = {
            ast.unparse(each): each for each in ast.walk(node) if isinstance(each, (ast.Name, ast.Subscript))
        }
        empty = (ast.UnaryOp(ast.Not(), ast.Name(name, ast.Load())) for name in spot.scope.variables)
        for other in (*conditions, *empty):
            yield ast.BoolOp(ast.Or(), [node, other])
        for other in (*conditions, *(each for one in conditions for each in negated(one)), *guards.values()):
            yield ast.BoolOp(ast.And(), [other, node])
    if loops := getattr(node, "generators", None):
        for test in (loops[-1].target, *conditions):
            yield changed(node, generators=[*loops[:-1], changed(loops[-1], ifs=[*loops[-1].ifs, test])])


def _other_arguments(node: ast.expr, spot: Spot) -> Others:
    if not isinstance(node, ast.Call):
        return
    if len(node.args) < (count := spot.scope.functions.get(name_of(node.func), 0)):
        handed_on = map(_parsed, spot.scope.parameters[len(node.args) : count])
        yield changed(node, args=[*node.args, *handed_on])
        extras = [*_names(spot.scope), *spot.scope.expressions]
        for each in (*extras, *(_parsed("1 - {}", extra) for extra in extras), *map(_literal, _VALUES)):
            yield changed(node, args=[*node.args, each])
    if name_of(node.func) in ("min", "max"):
        yield from (
            changed(node, keywords=[*node.keywords, ast.keyword("default", _literal(n))]) for n in (0, 1, -1)
        )
    if len(node.args) > 1:
        for each in node.args:
            yield changed(node, args=[other for other in node.args if other is not each])


def _other_values(node: ast.expr, spot: Spot) -> Others:
    scope, is_whole = spot.scope, isinstance(spot.parent, (ast.Assign, ast.AnnAssign, ast.Return))
    is_target = hasattr(node, "ctx") and not is_read(node)
    if spot.is_value and not is_target and (is_whole or not isinstance(node, (ast.BinOp, *_CONTAINERS))):
        yield from (*_names(scope), *scope.expressions, *map(_literal, _VALUES if is_whole else (0, 1)))
    if is_whole and not is_target:
        yield from map(_parsed, _INFINITIES)
    if (is_whole and not is_target) or node is getattr(spot.parent, "iter", None):
        askers = [name for name, count in scope.functions.items() if count == 1]
        yield from (_parsed(f"{name}({each})") for name in askers for each in scope.parameters)


def _wrappers(node: ast.expr, spot: Spot) -> Others:
    """An attribute of this, an item of it, or a call on it."""
    scope = spot.scope
    if is_read(node) and not spot.is_called:
        yield from (ast.Attribute(node, name, ast.Load()) for name in scope.attributes)
    if (is_read(node) or isinstance(node, ast.Call)) and spot.is_value:
        yield from (
            _parsed(form, node) for form in ("{}[0]", "{}[1]", "abs({})", "len({})", "list({})", "sum({})")
        )
        yield from (
            _parsed(name + "({})", node) for name, count in scope.functions.items() if count in (1, 2)
        )
    if isinstance(node, ast.Name) and is_read(node) and isinstance(spot.parent, ast.Call) and spot.is_value:
        for name in (name for name, count in scope.functions.items() if count == 2):
            yield from (_parsed(f"{name}({node.id}, {other})") for other in scope.variables)


def _names(scope: Scope) -> list[ast.expr]:
    return [ast.Name(name, ast.Load()) for name in (*scope.variables, *scope.constants)]


def _may_be_number(node: ast.expr, spot: Spot) -> bool:
    is_indexed = isinstance(spot.parent, ast.Subscript) and node is spot.parent.value
    is_made = is_read(node) or isinstance(node, (ast.Call, ast.BinOp, ast.IfExp))
    return spot.is_value and is_made and not is_indexed and not isinstance(node, _CONTAINERS)


def _renamed(node: ast.expr, names: list[str]) -> Others:
    field = "attr" if isinstance(node, ast.Attribute) else "id"
    return (changed(node, **{field: name}) for name in names)


def _literal(value: object) -> ast.expr:
    return _parsed(repr(value))


def _parsed(form: str, part: ast.AST | None = None) -> ast.expr:
    code = form if part is None else form.replace("{}", f"({ast.unparse(part)})")
    return ast.parse(code, mode="eval").body
