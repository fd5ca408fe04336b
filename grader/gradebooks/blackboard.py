"""Blackboard: rows match on ``Username``, and a grade column is ``Nim Lab [Total Pts: 20] |70415``."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.gradebooks.comments import as_html
from grader.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    choose_column,
    new_sheet,
    number_and_login,
    without_thousands,
)
from grader.gradebooks.people import Person
from grader.gradebooks.roster import PERSON_HEADINGS, PersonColumns
from grader.gradebooks.spreadsheet import CsvStyle, Sheet, SheetRow, as_text, heading, tidy
from grader.model.result import points

_COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<points>[^\[\]]*)\])? ?\|\d+")
_COMMENT_HEADINGS = ("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format")


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    username = sheet.column("username")
    if username is None:
        raise UsageError(f"{sheet.name} is not a Blackboard gradebook: it needs the column Username.")
    columns = {at: match for at, cell in enumerate(sheet.header) if (match := _COLUMN.fullmatch(tidy(cell)))}
    # Totals are worked out by Blackboard, which marks them "up to" so many points.
    titles = {at: match["title"] for at, match in columns.items() if "up to" not in match[0].casefold()}
    column = choose_column(sheet, titles, target)
    people = PersonColumns.of(sheet)
    by_username = PersonColumns((username, *people.ids), username, people.email, people.names, None)
    maximum = _maximum(sheet.header[column])
    is_percent = "percentage" in (columns[column]["points"] or "").casefold() and maximum != "100"
    rows = list(map(by_username.read, sheet.rows))
    return Gradebook(sheet, rows, column, maximum, notices=(_PERCENT,) if is_percent else ())


def fresh(people: Sequence[Person], target: TargetColumn, native: Container[Person]) -> Gradebook:
    title = target.column or f"{target.title} [Total Pts: {points(target.maximum)}]"
    usernames = {person: number_and_login(person)[1] or _folder_name(person) for person in people}
    known = [person for person in people if usernames[person]]
    rows = [(as_text(usernames[person]), "") for person in known]
    sheet = new_sheet(("Username", as_text(title)), rows, CsvStyle(quote_all=True))
    return Gradebook(sheet, known, 1, _maximum(title), notices=() if _COLUMN.fullmatch(title) else (_NO_ID,))


def for_feedback(book: Gradebook) -> Gradebook:
    """Blackboard reads comments from four columns right after the grade's, the last naming their format."""
    start, end = book.column + 1, book.column + 1 + len(_COMMENT_HEADINGS)
    header, rows, notices = book.sheet.header, [row.cells for row in book.sheet.rows], book.notices
    if list(map(heading, header[start:end])) != list(map(heading, _COMMENT_HEADINGS)):
        header = (*header[:start], *_COMMENT_HEADINGS, *header[start:])
        rows = [(*cells[:start], *[""] * len(_COMMENT_HEADINGS), *cells[start:]) for cells in rows]
        notices += (_NO_COMMENTS,)
    marked_up = tuple(
        SheetRow(row.line, (*cells[: end - 2], *_marked_up(*cells[end - 2 : end]), *cells[end:]))
        for row, cells in zip(book.sheet.rows, rows, strict=True)
    )
    sheet = replace(book.sheet, header=header, rows=marked_up)
    return replace(book, sheet=sheet, comments=end - 2, notices=notices)


def _marked_up(comment: str, kind: str) -> tuple[str, str]:
    return (as_html(comment), "HTML") if heading(kind) == "plaintext" else (comment, kind or "SMART_TEXT")


def _folder_name(person: Person) -> str:
    return person.name if person.name in person.ids and " " not in person.name else ""


def _maximum(title: str) -> str:
    match = re.search(r"\[[^\[\]\d]*(\d(?:[\d,. ]*\d)?)[^\[\]]*\][^\[\]]*$", tidy(title))
    return without_thousands(match[1]) if match else ""


_PERCENT = "The column is shown as a percentage. If the upload reads the scores as one, use --out-of 100."
_NO_COMMENTS = (
    "The upload may replace notes and feedback that Blackboard already has for this column. To keep them, "
    "download only that column, with 'Include Comments for this Column', as the --template."
)
_NO_ID = (
    "Blackboard will make a new text column, left out of totals. To fill the assignment's own, give "
    "--template, or its whole heading as --column 'Nim Lab [Total Pts: 20] |70415'."
)

PLATFORM = GradebookFormat(
    "Blackboard",
    PERSON_HEADINGS.__contains__,
    "Username",
    prepare,
    fresh,
    own_ids=True,
    for_feedback=for_feedback,
)
