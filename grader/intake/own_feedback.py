"""Taking our own feedback out of work that comes back with it.

Canvas returns feedback inside a copy of the student's file, which they may mend and hand in again. This has
the words by which that feedback is known, and ``sites/feedback/copies.py`` writes it with them.
"""

import json
import re
from contextlib import suppress
from itertools import groupby
from typing import Any

from grader.intake.encoding import decode_text
from grader.intake.notebooks import NotANotebook, parse_notebook
from grader.model.submission import Files

TITLE = "Feedback on your work"
RULE = "=" * 96
SCRIPT_END = "Line numbers are those of your code without this feedback. Here, add {}."
CELL_END = "Cells are counted from the one below this."

# Whole lines. Jupyter turns the feedback's cell into comments when it saves a notebook as a script.
_FIRST_LINES = re.compile(rf"^# (?:{RULE} *\n# |## ){TITLE} *$", re.MULTILINE)
_LAST_LINES = re.compile(
    rf"^# (?:Line numbers are those of .{{,60}} Here, add \d+\.(?: *\n# {RULE})?|{CELL_END}) *$\n?",
    re.MULTILINE,
)
_CELL_START = re.compile(rf"## {TITLE}\s+```")
# The two files that an archive gains, and how they read. A student's own feedback.txt is kept.
_ADDED_NAME = re.compile(r"feedback(?: \(\d+\))?\.(?:txt|html)")
_PAGE = re.compile(rb"(?s)<!doctype html>.{,100}Content-Security-Policy.{,1000}<title>[^<]{,200}: feedback")
_SCORE_LINE = re.compile(rb".{,200}: [\d.]+ / [\d.]+\r?\n")
_LETTER_HEADING = re.compile(rb"(?m)^(?:Notes|From course staff|.{,200}  [\d.]+/[\d.]+)\r?$")


def without_feedback(files: Files) -> Files:
    """Only comments and Markdown are taken out of a file, and a file with no feedback keeps its bytes."""
    return {path: _cleaned(data) for path, data in files.items() if not _was_added(path, data)}


def _was_added(path: str, data: bytes) -> bool:
    if not _ADDED_NAME.fullmatch(path.rpartition("/")[2]):
        return False
    return bool(_PAGE.match(data) or (_SCORE_LINE.match(data) and _LETTER_HEADING.search(data)))


def _cleaned(data: bytes) -> bytes:
    letters = data.replace(b"\0", b"")  # An editor may have saved it as UTF-16.
    if TITLE.encode() not in letters and b"Here, add" not in letters:
        return data
    text = decode_text(data)
    cleaned = _notebook(text) if text.lstrip().startswith("{") else _script(text)
    return data if cleaned == text else cleaned.encode(errors="replace")


def _script(text: str) -> str:
    """The student may have written above the feedback or inside it, or deleted either end of it."""
    kept, follows_feedback = [], False
    for is_comment, lines in groupby(re.findall(".*\n?", text), key=lambda line: line.startswith("#")):
        block = "".join(lines)
        if not is_comment:
            # A blank line was put between the feedback and the code.
            kept.append(block.removeprefix("\n") if follows_feedback else block)
            continue
        first, ends = _FIRST_LINES.search(block), [last.end() for last in _LAST_LINES.finditer(block)]
        follows_feedback = bool(first or ends)
        if follows_feedback:
            block = block[: first.start() if first else 0] + block[max(ends, default=len(block)) :]
        kept.append(block)
    return "".join(kept)


def _notebook(text: str) -> str:
    with suppress(NotANotebook, RecursionError, TypeError, LookupError, AttributeError):
        notebook = parse_notebook(text)
        # Before version 4, the cells were kept in worksheets.
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        own = [cell for cell in cells if not _is_feedback(cell)]
        if len(own) < len(cells):
            cells[:] = own
            return json.dumps(notebook, ensure_ascii=False)
    return text


def _is_feedback(cell: Any) -> bool:
    return cell["cell_type"] == "markdown" and _CELL_START.match("".join(cell["source"])) is not None
