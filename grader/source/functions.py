"""Where a function or a class ends, and what it holds. Like ``blocks.py``, it calls no parser."""

import re
from collections.abc import Iterable, Sequence

from grader.source.blocks import Line, end_of_body, logical_lines

MOST_SHOWN = 40
"""Rows of one function, in feedback."""
_MOST_READ = 1000
_DOCSTRING = re.compile(r'[rRuU]?""')
_DEFAULT = re.compile(r"=([^,)]*)")
_ASSIGNED = re.compile(r"(\w+) *(?::[^=]*)?=(?!=)")


def rows_to_show(rows: Sequence[str], first: int, is_program: bool = False) -> tuple[list[int], int]:
    """The rows of the definition or program that starts at ``first``, and how many more are cut off.

    A long one does without its docstrings, comments and empty rows before it loses any code.
    """
    last = min(len(rows), first + _MOST_READ)
    lines = logical_lines(rows, first, last)
    end = len(lines) if is_program else _end_of_definition(lines)
    stop = lines[end].number if end < len(lines) else last + 1
    code = [number for number in range(first, stop) if rows[number - 1].strip()[:1] not in ("", "#")]
    if not code or code[-1] - first < MOST_SHOWN:
        return list(range(first, max(code, default=first) + 1)), 0
    ends = [*(line.number for line in lines[1:end]), stop]
    docstrings = {
        number
        for line, after in zip(lines[:end], ends, strict=True)
        if _DOCSTRING.fullmatch(line.code)
        for number in range(line.number, after)
    }
    code = [number for number in code if number == first or number not in docstrings]
    return code[:MOST_SHOWN], len(code[MOST_SHOWN:])


def statements_of(rows: Sequence[str], first: int) -> list[Line]:
    """The logical lines of the definition that starts at ``first``, with its heading and no docstring."""
    lines = logical_lines(rows, first, min(len(rows), first + _MOST_READ))
    return [line for line in lines[: _end_of_definition(lines)] if not _DOCSTRING.fullmatch(line.code)]


def own_names(rows: Sequence[str]) -> dict[str, bool]:
    """A file's functions, methods, classes and globals, each with whether it is one that is called."""
    names = {}
    for line in logical_lines(rows, 1, len(rows)):
        if name := line.defined_name:
            names[name] = not line.code.startswith("class")
        elif not line.indent and (assigned := _ASSIGNED.match(line.code)):
            names[assigned[1]] = False
    return names


def words_in(lines: Iterable[Line]) -> list[str]:
    """In order, and each once. Of a function's heading only the defaults count, and no annotation."""
    texts = (
        " ".join(_DEFAULT.findall(line.code)) if line.code.startswith("def ") else line.code for line in lines
    )
    return list(dict.fromkeys(word for text in texts for word in re.findall(r"\w+", text)))


def _end_of_definition(lines: Sequence[Line]) -> int:
    heading = next((index for index, line in enumerate(lines) if not line.is_decorator), None)
    return len(lines) if heading is None else end_of_body(lines, heading)
