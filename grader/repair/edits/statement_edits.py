"""Changes to one statement, or to where it stands, that may put a mistake right."""

import ast
from collections.abc import Iterator, Sequence
from itertools import product

from grader.repair.edits.operators import replacements
from grader.repair.edits.parsed import ParsedFile
from grader.repair.edits.patches import Patch, reindented, span_of, spliced
from grader.source.blocks import margin_of
from grader.source.statements import last_line

_EARLY_ENDS = ("return None", "raise ValueError", "return 0", "return []")


def statement_edits(file: ParsedFile, statement: ast.stmt) -> Iterator[Patch]:
    if file.starts_line(statement) and file.around(statement, ast.FunctionDef):
        yield from _other_depths(file, statement)
        yield from _other_branches(file, statement)
        # The fault of such a line is that the failing cases do not run it.
        if isinstance(statement, ast.If) and file.starts_line(
            last := (statement.orelse or statement.body)[-1]
        ):
            yield from _other_depths(file, last)
    for code in (*_rewordings(statement), *map(ast.unparse, replacements(statement))):
        yield spliced(file.lines, [(span_of(statement), code)])


def guards(file: ParsedFile, statement: ast.stmt, questions: Sequence[ast.expr]) -> Iterator[Patch]:
    """A case that the function has forgotten, dealt with before this statement."""
    line = file.lines[statement.lineno - 1]
    margin = margin_of(line)
    for question, answer in product(questions, _EARLY_ENDS):
        guard = f"{margin}if {ast.unparse(question)}:\n{margin}    {answer}"
        yield {statement.lineno: f"{guard}\n{line}"}


def _other_depths(file: ParsedFile, statement: ast.stmt) -> Iterator[Patch]:
    """Out of the block that it ends, as a ``return`` in a loop; or into the block above it."""
    block, neighbours = file.block_of(statement), list[ast.stmt]()
    outer: ast.AST = statement
    while isinstance(outer, ast.stmt) and outer is file.block_of(outer)[-1]:
        outer = file.parents[outer]
        if not isinstance(outer, (ast.If, ast.For, ast.While)):
            break
        neighbours.append(outer)
    inner = block[block.index(statement) - 1] if statement is not block[0] else None
    while isinstance(inner, (ast.If, ast.For, ast.While)):
        neighbours.append(inner := (inner.orelse or inner.body)[-1])
    for neighbour in neighbours:
        margin = margin_of(file.lines[neighbour.lineno - 1])
        yield reindented(file.lines, statement.lineno, last_line(statement), margin)


def _other_branches(file: ParsedFile, statement: ast.stmt) -> Iterator[Patch]:
    line = file.lines[statement.lineno - 1]
    for word, others in (("if ", ("elif ", "while ")), ("elif ", ("if ",)), ("while ", ("if ",))):
        if line.lstrip().startswith(word):
            yield from ({statement.lineno: line.replace(word, other, 1)} for other in others)


def _rewordings(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.Break():
            yield "continue"
        case ast.Continue():
            yield "break"
        case ast.AugAssign(target=target, value=value):
            yield f"{ast.unparse(target)} = {ast.unparse(value)}"
        case ast.Assign(targets=[target], value=value):
            name, code = ast.unparse(target), ast.unparse(value)
            yield from (f"{name} {sign}= {code}" for sign in "+-")
            yield from (f"{name} = {pick}({name}, {code})" for pick in ("max", "min"))
        case ast.Return(value=value):
            yield from ("break", "continue")
            if isinstance(value, (ast.Call, ast.Name)):
                yield f"raise {ast.unparse(value)}"
