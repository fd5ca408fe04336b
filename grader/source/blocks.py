"""Cutting source into logical lines and top-level blocks, so that a syntax error stays in its own block.

Intake uses this in the grader's own process, on whatever a student hands in. So everything here takes
linear time, and nothing here may call Python's parser, which some inputs crash.

Lines are numbered from 1. A *row* is a line of the file, and a ``Line`` is a logical line of one or more.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# Every closing quote is optional, so a match never fails and never backtracks.
STRING_OR_COMMENT = "|".join(
    [r"#[^\n]*"]
    + [rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*(?:{q * 3})?" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?" for q in "\"'"]
)
_STRING_OR_COMMENT = re.compile(STRING_OR_COMMENT, re.DOTALL)
_TRIPLE_QUOTES = ('"""', "'''")
_DEFINITION = re.compile(r"(?:async\s+)?(?:class|def)\s+(\w+)")
_DEFINITION_OR_IMPORT = re.compile(r"(?:async|def|class|import|from)\b|@")
_REST_OF_A_STATEMENT = re.compile(r"(?:else|elif|except|finally)\b|[)\]}]")
# A word that Python does not allow straight after a string: no keyword, and no prefix of another string.
_PROSE = re.compile(r"[ \t]*(?!(?:and|as|async|else|for|from|if|in|is|not|or)\b|[bfrtuBFRTU]{1,2}[\"'])\w")
_QUOTES_OPENING_A_VALUE = re.compile(r"[=(] ?\w?(?:\"\"\"|''')\Z")
# Finding each one takes a pass over the text, so a limit keeps the time linear.
_MOST_UNCLOSED_STRINGS = 10


class Line(NamedTuple):
    """A logical line, without its comment and with every string emptied."""

    number: int
    margin: str
    indent: int
    """The width of the margin, in which a tab goes to the next multiple of 8."""
    code: str

    @property
    def defined_name(self) -> str | None:
        """The name after ``def`` or ``class``, if the line starts so."""
        match = _DEFINITION.match(self.code)
        return match[1] if match else None

    @property
    def is_decorator(self) -> bool:
        return self.code.startswith("@")

    @property
    def starts_definition_or_import(self) -> bool:
        return _DEFINITION_OR_IMPORT.match(self.code) is not None


class Block(NamedTuple):
    """A top-level statement with its decorators and clauses, and the comments and empty rows after it."""

    first: int
    last: int
    lines: Sequence[Line]
    """Empty if it holds only the comments at the top of a file."""

    @property
    def defined_name(self) -> str | None:
        """The name of the function or class that it is."""
        for line in self.lines:
            if line.defined_name and line.indent <= self.lines[0].indent:
                return line.defined_name
        return None


def cell_ranges(row_count: int, cell_starts: Sequence[int]) -> list[tuple[int, int]]:
    """The first and last row of each cell of a notebook. A plain file has no starts, and is one cell."""
    edges = sorted({1, *cell_starts, row_count + 1})
    return [(first, after - 1) for first, after in pairwise(edges)]


def top_level_blocks(rows: Sequence[str], first: int, last: int) -> list[Block]:
    """The blocks of the rows from ``first`` to ``last``. Each of those rows is in exactly one."""
    lines = logical_lines(rows, first, last)
    lines_by_start: dict[int, list[Line]] = {first: []}
    block = lines_by_start[first]
    index = 0
    while index < len(lines):
        if _starts_block(lines[index], block):
            block = lines_by_start[lines[index].number] = []
        end = end_of_body(lines, index)
        block += lines[index:end]
        index = end
    edges = pairwise([*lines_by_start, last + 1])
    return [Block(start, after - 1, lines_by_start[start]) for start, after in edges]


def end_of_body(lines: Sequence[Line], index: int) -> int:
    """The index of the first line after ``lines[index]`` that is not indented under it."""
    header = lines[index]
    is_function = header.code.startswith("def ")
    is_one_liner = is_function and not header.code.endswith(":") and ":" in header.code.partition(")")[2]
    body_margin: str | None = None
    for end in range(index + 1, len(lines)):
        line = lines[end]
        # With tabs and spaces mixed, the margin may be deeper by one measure and not by the other.
        if line.indent <= header.indent and len(line.margin) <= len(header.margin):
            return end
        is_shallower = body_margin is not None and len(line.margin) < len(body_margin)
        if is_function and (is_one_liner or is_shallower) and line.starts_definition_or_import:
            return end  # This cannot belong to the function. It is the next definition, with a stray indent.
        if body_margin is None or is_shallower:
            body_margin = line.margin
    return len(lines)


def _starts_block(line: Line, block: Sequence[Line]) -> bool:
    """Whether a line starts a new block. It is not part of any body in the ``block`` above it."""
    if line.indent > 0:
        # Its indent is an error. That is kept apart from a block at the margin, which may be sound.
        return bool(block) and block[0].indent == 0
    if block and block[-1].indent == 0 and block[-1].is_decorator:
        return False
    return not _REST_OF_A_STATEMENT.match(line.code)


def logical_lines(rows: Sequence[str], first: int, last: int) -> list[Line]:
    """The logical lines of the rows from ``first`` to ``last``.

    After a bracket that is never closed, a line takes in only the rows that are indented further than it.
    """
    masked = _without_strings_and_comments("\n".join(rows[first - 1 : last])).split("\n")
    code_rows = [_as_line(number, row) for number, row in enumerate(masked, first) if row.strip()]
    opened = [_brackets_opened(row.code) for row in code_rows]
    closer_follows = _closer_follows(code_rows, opened)

    groups: list[list[Line]] = []
    depth = 0
    for index, row in enumerate(code_rows):
        in_brackets = depth > 0 and (closer_follows[index] or row.indent > groups[-1][0].indent)
        after_backslash = index > 0 and masked[row.number - first - 1].rstrip().endswith("\\")
        if (in_brackets or after_backslash) and not row.defined_name:
            groups[-1].append(row)
            depth += opened[index]
        else:
            groups.append([row])
            depth = opened[index]
    return [_joined(group) for group in groups]


def margin_of(row: str) -> str:
    return row[: len(row) - len(row.lstrip())]


def _as_line(number: int, row: str) -> Line:
    margin = margin_of(row).lstrip("\f")
    return Line(number, margin, len(margin.expandtabs()), row.strip())


def _joined(rows: Sequence[Line]) -> Line:
    if len(rows) == 1 and not rows[0].code.endswith("\\"):
        return rows[0]
    return rows[0]._replace(code=" ".join(row.code.rstrip("\\") for row in rows).strip())


def _brackets_opened(code: str) -> int:
    """How many more brackets it opens than it closes."""
    opening = code.count("(") + code.count("[") + code.count("{")
    return opening - code.count(")") - code.count("]") - code.count("}")


def _closer_follows(rows: Sequence[Line], opened: Sequence[int]) -> list[bool]:
    """For each row, whether it or a later one closes a bracket that was opened above it."""
    answers = []
    unmatched = 0
    for row, count in zip(reversed(rows), reversed(opened), strict=True):
        unmatched = max(0, unmatched - count)
        if unmatched and row.defined_name:
            unmatched = 0  # No bracket can hold a definition.
        answers.append(unmatched > 0)
    return answers[::-1]


def _without_strings_and_comments(text: str) -> str:
    """The text with comments dropped and strings emptied. Every row keeps its number."""
    position = 0
    for _ in range(_MOST_UNCLOSED_STRINGS):
        start = _next_unclosed_string(text, position)
        if start is None:
            break
        # End it on its own row. Otherwise all later code is read as strings, and all later strings as code.
        text = f'{text[:start]}""#{text[start + 3 :]}'
        position = start

    def emptied(match: re.Match[str]) -> str:
        if match[0].startswith("#"):
            return ""
        # Where code follows a string of several rows, backslashes keep it in the same logical line.
        row_end = "\n" if text.startswith("\n", match.end()) else "\\\n"
        return '""' + row_end * match[0].count("\n")

    return _STRING_OR_COMMENT.sub(emptied, text)


def _next_unclosed_string(text: str, position: int) -> int | None:
    """Where the next triple-quoted string starts whose author forgot to close it.

    Such a string seems to end at the opening quotes of the next one, so it has to be told by what it holds.
    """
    tokens = _STRING_OR_COMMENT.finditer(text, position)
    strings = [token for token in tokens if token[0].startswith(_TRIPLE_QUOTES)]
    if not strings:
        return None
    last = strings[-1]
    unpaired_quotes = None if last[0].endswith(last[0][:3], 3) else last[0][:3]
    for string in strings:
        if _has_swallowed_code(string, quotes_are_unpaired=string[0][:3] == unpaired_quotes):
            return string.start()
    return last.start() if unpaired_quotes else None


def _has_swallowed_code(string: re.Match[str], quotes_are_unpaired: bool) -> bool:
    """Whether the definitions in a string are live code. Students also put them there to switch them off."""
    if not _DEFINITION_OR_IMPORT.search(string[0]):
        return False  # as for nearly every string, so this saves time
    rows = [_as_line(0, row) for row in string[0].split("\n")[1:] if row.strip()]
    indents = [row.indent for row in rows if row.starts_definition_or_import]
    if not indents:
        return False
    text, start = string.string, string.start()
    opening_row = _as_line(0, text[text.rfind("\n", 0, start) + 1 : start + 1])
    if min(indents) > opening_row.indent:
        return False
    # Valid Python has no full stop just before a string, and no prose just after one.
    if text.endswith(".", 0, start) or _PROSE.match(text, string.end()):
        return True
    # The other signs can each occur in valid Python, so it takes two of them.
    leaves_its_block = min(indents) < opening_row.indent
    if quotes_are_unpaired:
        return leaves_its_block or _ends_where_a_string_starts(rows)
    return leaves_its_block and _ends_where_a_string_starts(rows)


def _ends_where_a_string_starts(rows: Sequence[Line]) -> bool:
    """Whether the quotes that end these rows look like the start of a value or of a docstring."""
    last = rows[-1]
    if _QUOTES_OPENING_A_VALUE.search(last.code):
        return True
    if last.code not in _TRIPLE_QUOTES or len(rows) < 2:
        return False
    return rows[-2].defined_name is not None and last.indent > rows[-2].indent
