"""What Moodle's worksheet says of each submission: whether it is locked or a draft, and its dates.

The headings follow the user's language, so columns are found by their place and by what they hold.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.sites.gradebooks.spreadsheet import Sheet, SheetRow, heading
from grader.sites.written_times import read_time

PARTICIPANT = re.compile(r"\D+(\d+)")
# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_YES = frozenset({"yes", "ja", "oui", "sí", "sì", "si", "sim"})
_NO = frozenset({"no", "nein", "non", "não", "nee"})
_DRAFT = re.compile(r"(?:draft|entwurf|brouillon|borrador|bozza|rascunho|concept|ontwerp)\b[^()]*\(", re.I)
_SEPARATOR = re.compile(r" -(?= |$)")
_TIME_OR_NONE = re.compile(r"-|[^<]{0,60}\d:\d\d[^<]{0,10}")


@dataclass(frozen=True)
class WorksheetStatus:
    written: str
    """The time of submission as the worksheet has it. Empty if it has none."""
    submitted: str | None
    is_draft: bool
    extension: str | None
    due: str | None = None
    """Once anybody has a user or group override, every row has a due date. An extension replaces it."""


def changeable_column(sheet: Sheet) -> int | None:
    """ "Grade can be changed", which says yes or no in every row."""
    words = _YES | _NO
    found = (
        at for at in range(len(sheet.header)) if all(row.text(at).casefold() in words for row in sheet.rows)
    )
    return sheet.column("gradecanbechanged") or next(found, None)


def locked_rows(sheet: Sheet) -> list[int]:
    column = changeable_column(sheet)
    return [at for at, row in enumerate(sheet.rows) if row.text(column).casefold() in _NO]


def graded_column(sheet: Sheet) -> int | None:
    """ "Last modified (grade)", the last column of times. It is "-" until there is a grade or a comment."""
    times = (at for at in reversed(range(len(sheet.header))) if _holds_times(sheet, at))
    return sheet.column("lastmodifiedgrade") or next(times, None)


def comment_columns(sheet: Sheet) -> list[int]:
    """ "Feedback comments", and any of single markers. They follow the time of the grade."""
    named = [at for at, cell in enumerate(sheet.header) if "comment" in heading(cell)]
    width = len(sheet.header)
    return named or list(range((graded_column(sheet) or width) + 1, width))


def statuses(sheet: Sheet) -> dict[str, WorksheetStatus]:
    """By participant number. Empty for a sheet that is no worksheet."""
    numbers = [PARTICIPANT.fullmatch(row.text(sheet.column("identifier") or 0)) for row in sheet.rows]
    changeable = changeable_column(sheet)
    times = sheet.column("lastmodifiedsubmission")
    # The next column is the time of the submission, unless it is the only time there: that is the grade's.
    later = range(len(sheet.header) if changeable is None else changeable + 1, len(sheet.header))
    if times is None and len([at for at in later if _holds_times(sheet, at)]) > 1:
        times = later[0]
    status_columns = sheet.columns("status") or range(changeable or len(sheet.header))
    due = sheet.column("duedate") or _due_column(sheet, changeable or 0)
    return {
        number[1]: _status(row, times, due, status_columns)
        for number, row in zip(numbers, sheet.rows, strict=True)
        if number and (times is not None or changeable is not None or sheet.column("identifier") is not None)
    }


def _status(
    row: SheetRow, times: int | None, due: int | None, status_columns: Sequence[int]
) -> WorksheetStatus:
    written = row.text(times).strip("-")
    cells = [row.text(at) for at in status_columns]
    # A status is a list, such as "Submitted for grading - Extension granted until: <a time> - -".
    remarks = (piece for cell in cells for piece in _SEPARATOR.split(cell)[1:])
    extension = next(filter(None, map(read_time, remarks)), None)
    is_draft = any(map(_DRAFT.match, cells))
    return WorksheetStatus(written, read_time(written), is_draft, extension, read_time(row.text(due)))


def _due_column(sheet: Sheet, end: int) -> int | None:
    """The middle one of "Allow submissions from", "Due date" and "Cut-off date". Any of them may be blank."""
    for first in range(end - 2):
        cells = {row.text(at) for row in sheet.rows for at in range(first, first + 3)} - {""}
        if cells and all(read_time(cell) and not _SEPARATOR.search(cell) for cell in cells):
            return first + 1
    return None


def _holds_times(sheet: Sheet, column: int) -> bool:
    return all(_TIME_OR_NONE.fullmatch(row.text(column)) for row in sheet.rows)
