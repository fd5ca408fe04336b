"""Slips in which a function has its answer, and does not return it."""

import ast
from collections.abc import Iterator

from grader.repair.edits.parsed import ParsedFile, inside, is_property, is_read, name_of
from grader.repair.edits.patches import span_of, spliced, start_of
from grader.repair.edits.program import CandidateEdit, Program
from grader.source.blocks import margin_of
from grader.source.statements import last_line

MOST_VALUES = 4
_CHANGES_IN_PLACE = ("print", "append", "extend", "add", "update", "insert", "remove", "sort", "pop")


def return_slips(program: Program) -> Iterator[CandidateEdit]:
    for file in program.files:
        for function in file.every(ast.FunctionDef):
            if _must_answer(program, file, function):
                yield from _not_returned(file, function)
                yield from _no_final_return(file, function)


def _must_answer(program: Program, file: ParsedFile, function: ast.FunctionDef) -> bool:
    is_generator = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in ast.walk(function))
    if function.name == "__init__" or is_generator:
        return False
    is_graded = any(name.rpartition(".")[2] == function.name for name in program.functions)
    is_used = any(
        name_of(call.func) == function.name and not isinstance(each.parents[call], ast.Expr)
        for each in program.files
        for call in each.every(ast.Call)
    )
    return is_graded or is_used or is_property(function)


def _not_returned(file: ParsedFile, function: ast.FunctionDef) -> Iterator[CandidateEdit]:
    """The last line of a block prints the answer, or works it out and drops it."""
    printed, dropped = [], []
    for statement in inside(function, ast.Expr):
        if statement is not file.block_of(statement)[-1] or _is_text(value := statement.value):
            continue
        call = value if isinstance(value, ast.Call) else None
        if call and name_of(call.func) == "print" and call.args and not any(map(_is_text, call.args)):
            text = ", ".join(ast.get_source_segment("\n".join(file.lines), each) or "" for each in call.args)
            printed.append((statement, (span_of(statement), f"return {text}")))
        elif not call or name_of(call.func) not in _CHANGES_IN_PLACE:
            dropped.append((statement, (start_of(statement), "return ")))
    ends = set(_ends(function.body))
    for found, sentence in (
        (printed, "The answer is printed, but it must be returned."),
        (dropped, "The answer is worked out, but not returned."),
    ):
        if not found:
            continue
        for chosen in [found, *([each] for each in found)]:
            patch = spliced(file.lines, [change for _, change in chosen])
            yield CandidateEdit(file.path, patch, sentence, not ends.issuperset(each for each, _ in chosen))


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), (str, type(...)))


def _no_final_return(file: ParsedFile, function: ast.FunctionDef) -> Iterator[CandidateEdit]:
    for end in _ends(function.body):
        if not file.starts_line(end):
            continue
        values = _values_built(function, last_line(end))
        has_return = any(each.value for each in inside(function, ast.Return))
        is_plain = len(values) == 1 and not has_return
        when = (
            "is not returned when the function runs to its end"
            if has_return
            else "is built, but never returned"
        )
        for value in values[:MOST_VALUES]:
            line = f"{margin_of(file.lines[end.lineno - 1])}return {value}"
            is_empty = isinstance(end, (ast.Pass, ast.Return))
            patch = {last_line(end): line if is_empty else f"{file.lines[last_line(end) - 1]}\n{line}"}
            yield CandidateEdit(file.path, patch, f"{value} {when}.", not is_plain)


def _ends(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements after which a function that ends with this block gives no value."""
    last = block[-1]
    if isinstance(last, ast.If):
        inner = [*_ends(last.body), *(_ends(last.orelse) if last.orelse else ())]
        if inner or not last.orelse:
            yield last
        yield from inner
    elif not isinstance(last, ast.Raise) and not (isinstance(last, ast.Return) and last.value):
        yield last


def _values_built(function: ast.FunctionDef, line: int) -> list[str]:
    """What the function has assigned by this line. Those that it returns elsewhere, or never reads, lead."""
    assignments = [
        node
        for node in ast.walk(function)
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.lineno <= line
    ]
    targets = (next(ast.iter_child_nodes(node)) for node in sorted(assignments, key=span_of, reverse=True))
    values = dict.fromkeys(ast.unparse(each) for each in targets if name_of(each))
    returned = {ast.unparse(node.value) for node in inside(function, ast.Return) if node.value}
    # ``found.append(x)`` and ``best[0] = x`` build a value, and make no use of it.
    built = {id(next(ast.iter_child_nodes(node))) for node in ast.walk(function) if _builds(node)}
    used = {ast.unparse(node) for node in ast.walk(function) if is_read(node) and id(node) not in built}
    return sorted(values, key=lambda value: (value not in returned, value in used))


def _builds(node: ast.AST) -> bool:
    is_item = isinstance(node, ast.Subscript) and not is_read(node)
    return is_item or (isinstance(node, ast.Attribute) and node.attr in _CHANGES_IN_PLACE)
