"""Parsing a file so that a syntax error costs only the function or method that holds it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.source.blocks import Block, cell_ranges, top_level_blocks

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True, eq=False)
class Broken:
    """A block that does not parse."""

    lineno: int
    name: str | None
    error: BaseException
    text: str
    rest: "ast.ClassDef | None" = None
    """For a class, all of it that does parse."""
    members: "tuple[Broken, ...]" = ()
    """For a class, the members that do not."""


Statement = ast.stmt | Broken


def parse(text: str, path: str, cells: Sequence[int]) -> list[Statement]:
    """The top-level statements. ``cells`` are the lines at which a notebook's cells start."""
    rows = text.split("\n")
    statements: list[Statement] = []
    for first, last in cell_ranges(len(rows), cells):
        statements += _parse_tolerantly(rows, first, last, path)
    return statements


def _parse_rows(rows: Sequence[str], first: int, last: int, path: str) -> list[ast.stmt] | BaseException:
    # The empty lines in front give each node its line number in the file.
    text = "\n" * (first - 1) + "\n".join(rows[first - 1 : last]) + "\n"
    try:
        return ast.parse(text, path).body
    except PARSE_ERRORS as error:
        return error


def _parse_tolerantly(rows: Sequence[str], first: int, last: int, path: str) -> Iterator[Statement]:
    whole = _parse_rows(rows, first, last, path)
    if isinstance(whole, list):
        yield from whole
        return
    follows_an_error = False
    for block in top_level_blocks(rows, first, last):
        parsed = _parse_rows(rows, block.first, block.last, path)
        if isinstance(parsed, list):
            yield from parsed
            follows_an_error = False
            continue
        # A second broken block in a row is taken for the rest of the first, unless it defines something.
        if not follows_an_error or block.lines[0].starts_definition_or_import:
            text = "\n".join(rows[block.first - 1 : block.last])
            yield _with_members(Broken(block.first, block.defined_name, parsed, text), block, rows, path)
        follows_an_error = True


def _with_members(broken: Broken, block: Block, rows: Sequence[str], path: str) -> Broken:
    """If the block is a class with a sound heading, parse each of its members alone."""
    lines = [line for line in block.lines if not (line.is_decorator and line.indent == 0)]
    methods = [line for line in lines[1:] if line.starts_definition_or_import]
    if not methods or not lines[0].code.startswith("class"):
        return broken
    margin = methods[0].margin
    body_start = lines[1].number
    heading = _parse_rows([*rows[: body_start - 1], " pass"], block.first, body_start, path)
    if not margin or not isinstance(heading, list) or not isinstance(rest := heading[0], ast.ClassDef):
        return broken

    dedented = [row.removeprefix(margin) for row in rows[: block.last]]
    members = list(_parse_tolerantly(dedented, body_start, block.last, path))
    rest.body = [member for member in members if not isinstance(member, Broken)] or rest.body
    rest.end_lineno = block.last
    broken_members = tuple(member for member in members if isinstance(member, Broken))
    # If every member parses alone, the error lies between them, and is recorded as a member with no name.
    return replace(broken, rest=rest, members=broken_members or (replace(broken, name=None),))
