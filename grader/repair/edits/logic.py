"""The one-line changes that may put a mistake of logic right, on the lines that failing cases run."""

import ast
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import islice

from grader.repair.edits import expression_edits
from grader.repair.edits.expression_edits import Scope, Spot
from grader.repair.edits.operators import number_in
from grader.repair.edits.parsed import ParsedFile, inside, is_read, name_of, parameters, takes_self
from grader.repair.edits.patches import Patch, substituted
from grader.repair.edits.program import CandidateEdit, Program, Suspicion
from grader.repair.edits.statement_edits import guards, statement_edits
from grader.source.statements import last_line

TIERS = (expression_edits.usual, expression_edits.likely, expression_edits.far)
"""From the smallest and commonest changes to the rarest."""
# Of each kind of thing in a scope.
_MOST_OFFERED, _MOST_PARAMETERS = 12, 3
_MOST_STATEMENTS, _MOST_EXPRESSIONS = 150, 80
_WEIGHTS = {Suspicion.POSSIBLE: 3, Suspicion.FAILING: 4}
_GUARDED = "It misses a case: one more `if`, just before {}, puts it right."
_TOKEN = re.compile(r"-?\d+|\w+|\[\]|[<>=!]=|//|[^\s()]")


def logic_edits(program: Program, weights: Mapping[tuple[str, int], float], tier: int) -> list[CandidateEdit]:
    """``weights`` says how suspect each line is. The likeliest edits of the most suspect lines come first."""
    scope_of = cache(partial(_scope, program))
    given = {line for file in program.handout for line in file.lines}
    ranked: dict[object, tuple[float, CandidateEdit]] = {}
    for file in program.files:
        for statement, weight in islice(_weighed(file, weights).items(), _MOST_STATEMENTS):
            suspicion = program.suspicion(file, statement.lineno)
            is_constant = isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement in file.tree.body
            if suspicion is Suspicion.CLEARED or (is_constant and file.lines[statement.lineno - 1] in given):
                continue
            scope = scope_of(file, _outermost(file, statement))
            for odds, whole, sentence in _edits(file, statement, scope, tier):
                patch = {number: text for number, text in whole.items() if text != file.lines[number - 1]}
                if patch:
                    entry = (
                        odds * weight * _WEIGHTS[suspicion],
                        CandidateEdit(file.path, patch, sentence, is_guess=bool(sentence)),
                    )
                    ranked.setdefault((file.path, *patch.items()), entry)
    return [candidate for _, candidate in sorted(ranked.values(), key=lambda entry: -entry[0])]


def _edits(
    file: ParsedFile, statement: ast.stmt, scope: Scope, tier: int
) -> Iterator[tuple[float, Patch, str]]:
    """Each with its odds, and with any sentence of its own, in which {} stands for the line."""
    for node in islice(_expressions(statement), _MOST_EXPRESSIONS):
        parent = file.parents[node]
        spot = Spot(parent, _is_condition(file, node), file.is_called(node), scope)
        own = ast.unparse(node)
        for other in TIERS[tier](node, spot):
            if (code := ast.unparse(other)) != own:
                yield _odds(own, code, parent), substituted(file.lines, parent, node, other), ""
    if tier == 0:
        yield from ((0.8, patch, "") for patch in statement_edits(file, statement))
    if tier == 0 and statement in _openings(file, statement):
        yield from ((0.5, patch, _GUARDED) for patch in guards(file, statement, scope.questions))


def _openings(file: ParsedFile, statement: ast.stmt) -> Iterator[ast.stmt]:
    """Where the function round this statement could deal with one more case: beside those that it does."""
    function = file.parents[statement]
    if isinstance(function, ast.FunctionDef) and function is _outermost(file, statement):
        for each in function.body:
            is_unpacking = isinstance(each, ast.Assign) and not inside(each, ast.Call)
            if not (_is_talk(each) or is_unpacking or isinstance(each, ast.FunctionDef)):
                yield from [each] if file.starts_line(each) else []
                if not _is_guard(each):
                    return


def _is_guard(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    return isinstance(statement.body[-1], (ast.Return, ast.Raise))


def _is_talk(statement: ast.stmt) -> bool:
    """A docstring, or a print."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(value, ast.Constant) or (isinstance(value, ast.Call) and name_of(value.func) == "print")


def _odds(old: str, new: str, parent: ast.AST) -> float:
    """Several edits may put one mistake right. The one that undoes it most often swaps like for like.

    Those that only make up for it tend to add something, such as a minus sign, or to start a count at -1.
    """
    growth = len(_TOKEN.findall(new)) - len(_TOKEN.findall(old))
    odds: float = 0.9 if growth < 0 else 0.7 ** math.sqrt(growth)
    is_usual_start = isinstance(parent, ast.Assign) and old == "0"
    return odds / 2 if is_usual_start else odds


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those of one statement, without its annotations, its messages and the block below it."""
    for field, value in ast.iter_fields(node):
        for each in value if isinstance(value, list) else [value]:
            is_idle = field in ("annotation", "returns", "decorator_list") or isinstance(each, ast.JoinedStr)
            if isinstance(each, ast.AST) and not isinstance(each, ast.stmt) and not is_idle:
                if isinstance(each, ast.expr) and not isinstance(each, ast.Starred):
                    yield each
                if number_in(each) is None:  # The 1 of -1 is no expression of its own.
                    yield from _expressions(each)


def _is_condition(file: ParsedFile, node: ast.expr) -> bool:
    parent = file.parents[node]
    is_test = node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
    return is_test or isinstance(parent, ast.BoolOp)


def _weighed(file: ParsedFile, weights: Mapping[tuple[str, int], float]) -> dict[ast.stmt, float]:
    """The statements that ran. With them go the defaults and the constants that they may depend on."""
    found: dict[ast.stmt, float] = {}
    for statement in file.every(ast.stmt):
        last = max([statement.lineno, *map(last_line, _expressions(statement))])
        weight = max(weights.get((file.path, line), 0) for line in range(statement.lineno, last + 1))
        if (
            weight
            and not _is_talk(statement)
            and not isinstance(statement, (ast.Raise, ast.Assert, ast.ClassDef))
        ):
            found[statement] = weight
    for statement, weight in list(found.items()):
        read = {name_of(node) for node in _expressions(statement)}
        constants = (
            each
            for each in file.tree.body
            if isinstance(each, (ast.Assign, ast.AnnAssign))
            and name_of(next(ast.iter_child_nodes(each))) in read
        )
        for other in (*constants, *filter(None, [file.around(statement, ast.FunctionDef)])):
            found[other] = max(found.get(other, 0), weight / 2)
    return found


def _outermost(file: ParsedFile, statement: ast.stmt) -> ast.stmt:
    function = file.around(statement, ast.FunctionDef)
    return _outermost(file, function) if function else statement


def _scope(program: Program, file: ParsedFile, function: ast.stmt) -> Scope:
    variables = [
        node for node in ast.walk(function) if isinstance(node, (ast.arg, ast.Name)) and not is_read(node)
    ]
    used = {name_of(node) for each in program.files for node in each.parents}
    functions = {
        _callable_name(each, node): _argument_count(node)
        for each, node in program.nodes()
        if isinstance(node, ast.FunctionDef) and _callable_name(each, node) in used
    }
    constants = [name_of(node.targets[0]) for node in file.tree.body if isinstance(node, ast.Assign)]
    expressions = [
        node
        for statement in inside(function, ast.stmt)
        for node in _expressions(statement)
        if isinstance(node, (ast.Call, ast.Attribute, ast.Subscript, ast.BinOp))
        and not file.is_called(node)
        and not isinstance(file.parents[node], ast.Expr)
    ]
    owners = [node.func.value for node in inside(function, ast.Call) if _asks_a_state(program, node)]  # type: ignore[attr-defined]
    questions = [
        ast.Call(ast.Attribute(owner, method, ast.Load()), [], [])
        for owner in owners
        for method in program.methods
    ]
    conditions = [node for node in inside(function, ast.expr) if _is_condition(file, node)]
    return Scope(
        parameters=_few(map(name_of, inside(function, ast.arg))),
        variables=_few(map(name_of, variables)),
        constants=_few(constants),
        attributes=_few([*program.attributes, *sorted(program.data_members & used)], used),
        methods=_few(sorted(program.method_members), {*used, *program.methods}),
        functions=functions,
        texts=_few(
            each for node in file.every(ast.Constant) if isinstance(each := node.value, str) and len(each) < 9
        ),
        expressions=_distinct(expressions),
        conditions=_distinct([*questions, *conditions]),
        questions=_questions(program, function, functions, questions),
    )


def _questions(
    program: Program, function: ast.stmt, functions: Mapping[str, int], of_states: Iterable[ast.expr]
) -> list[ast.expr]:
    """What can be asked of the parameters: by the student's other functions, or as those ask it."""
    own = parameters(function)[:_MOST_PARAMETERS] if isinstance(function, ast.FunctionDef) else []
    graded = [name for name in program.functions if functions.get(name) == 1 and name != name_of(function)]
    forms = [f"not {each}" for each in own]
    forms += (f"{name}({each})" for name in graded for each in own[:1])
    forms += (f"{each} not in {name}({own[0]})" for name in graded for each in own[1:])
    elsewhere = (
        node for file in program.files for node in file.every(ast.Call) if _asks_a_state(program, node)
    )
    asked = (each for each in (*of_states, *elsewhere) if {*map(name_of, inside(each, ast.Name))} <= {*own})
    return [*(ast.parse(form, mode="eval").body for form in forms[: 2 * _MOST_OFFERED]), *_distinct(asked)]


def _argument_count(function: ast.FunctionDef) -> int:
    count = len(parameters(function))
    return count - 1 if takes_self(function) else count


def _asks_a_state(program: Program, call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and call.func.attr in program.methods


def _callable_name(file: ParsedFile, function: ast.FunctionDef) -> str:
    return name_of(file.parents[function] if function.name == "__init__" else function)


def _few(names: Iterable[str], among: set[str] | None = None) -> list[str]:
    chosen = (name for name in dict.fromkeys(names) if name and (among is None or name in among))
    return [name for name in chosen if not name.startswith("__")][:_MOST_OFFERED]


def _distinct(nodes: Iterable[ast.expr]) -> list[ast.expr]:
    by_code = {ast.unparse(node): node for node in nodes}
    return [by_code[code] for code in sorted(by_code, key=len)[:_MOST_OFFERED]]
