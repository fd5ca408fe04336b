"""Parsing a file so that a syntax error costs only the function or method that holds it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from grader.repair.edits.patches import margin_of

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

_STARTS = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINES = re.compile(r"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_OPENS = re.compile(r"(?:async|def|class|import|from)\b|@")
# A string or a bracket may run over lines that start at the margin, but not over this many.
_MOST_JOINED = 200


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
    """The rest of that class."""


def parse(text: str, path: str, cells: Sequence[int]) -> list[ast.stmt | Broken]:
    """The top-level statements. ``cells`` are the lines at which a notebook's cells start."""
    if not cells:
        try:
            return list(ast.parse(text, path).body)
        except PARSE_ERRORS:
            pass
    lines = text.split("\n")
    edges = sorted({0, len(lines), *(line - 1 for line in cells)})
    return [item for start, end in pairwise(edges) for item in _cell(lines, start, end, path)]


def _cell(lines: list[str], start: int, end: int, path: str) -> Iterator[ast.stmt | Broken]:
    def attempt(first: int, last: int) -> list[ast.stmt] | BaseException:
        try:
            return ast.parse("\n" * first + "\n".join(lines[first:last]) + "\n", path).body
        except PARSE_ERRORS as error:
            return error

    whole = attempt(start, end)
    if isinstance(whole, list):
        yield from whole
        return
    edges = [*_block_starts(lines, start, end), end]
    index, after_broken = 0, False
    while index < len(edges) - 1:
        first, stop = edges[index], index + 1
        parsed = attempt(first, edges[stop])
        error = parsed
        if isinstance(error, IndentationError) and first < (stray := (error.lineno or 0) - 1) < edges[stop]:
            above = attempt(first, stray)
            if isinstance(above, list) and _starts_another(lines[stray], above):
                edges.insert(stop, stray)
                error = parsed = above
        while _is_cut_short(parsed) and stop < min(len(edges) - 1, index + _MOST_JOINED):
            stop += 1
            parsed = attempt(first, edges[stop])
            if not isinstance(parsed, list) and not _OPENS.match(lines[edges[stop - 1]]):
                error = parsed
        if isinstance(parsed, list):
            yield from parsed
            index, after_broken = stop, False
            continue
        # What follows a broken block at the margin, and defines nothing, is the rest of that block.
        if not after_broken or _OPENS.match(lines[first]):
            assert isinstance(error, BaseException)
            text = "\n".join(lines[first : edges[index + 1]])
            defined = _DEFINES.search(text)
            is_own = defined is not None and len(margin_of(defined.group())) <= len(margin_of(lines[first]))
            broken = Broken(first + 1, defined.group(1) if defined and is_own else None, error, text)
            yield _by_members(broken, lines[first : edges[index + 1]], path)
        index, after_broken = index + 1, True


def _starts_another(line: str, above: list[ast.stmt]) -> bool:
    """Whether it is a definition with a stray indent, too shallow to be part of the function above."""
    last = above[-1] if above else None
    is_shallow = isinstance(last, ast.FunctionDef) and len(margin_of(line)) < last.body[0].col_offset
    return is_shallow and bool(_OPENS.match(line.lstrip()))


def _by_members(broken: Broken, lines: list[str], path: str) -> Broken:
    """If the block is a class with a sound heading, parse each of its members alone."""
    heading = next((count for count, line in enumerate(lines, 1) if line.startswith("class")), 0)
    member = next((line for line in lines[heading:] if _OPENS.match(line.lstrip())), "")
    margin = margin_of(member)
    if not heading or not margin:
        return broken
    above = "\n" * (broken.lineno - 1)
    try:
        (rest,) = ast.parse(above + "\n".join(lines[:heading]) + "\n pass", path).body
    except PARSE_ERRORS:
        return broken
    if not isinstance(rest, ast.ClassDef):
        return broken
    body = [""] * (broken.lineno - 1 + heading) + [line.removeprefix(margin) for line in lines[heading:]]
    items = list(_cell(body, broken.lineno - 1 + heading, len(body), path))
    rest.body = [item for item in items if not isinstance(item, Broken)] or rest.body
    rest.end_lineno = len(body)
    members = tuple(item for item in items if isinstance(item, Broken))
    return replace(broken, rest=rest, members=members or (replace(broken, name=None),))


def _block_starts(lines: list[str], start: int, end: int) -> Iterator[int]:
    decorated = False
    for number in range(start, end):
        if number == start or _STARTS.match(lines[number]):
            if not decorated:
                yield number
            decorated = lines[number].startswith("@")


def _is_cut_short(parsed: object) -> bool:
    signs = ("triple-quoted", "never closed", "unexpected EOF")
    return isinstance(parsed, SyntaxError) and any(sign in parsed.msg for sign in signs)
