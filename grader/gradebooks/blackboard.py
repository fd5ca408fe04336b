"""Blackboard: rows match on ``Username``, and a grade column is ``Nim Lab [Total Pts: 20] |70415``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.gradebooks.comments import as_html, with_feedback
from grader.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    UploadSheet,
    choose_column,
    new_sheet,
    not_in_points,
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
    title, shown_as = tidy(sheet.header[column]), (columns[column]["points"] or "").casefold()
    if "incomplete" in shown_as:
        raise not_in_points(sheet.name, title, "Complete/Incomplete")
    if "percentage" in shown_as and maximum != "100" and not target.is_scale_given:
        raise UsageError(
            f"{sheet.name}: the column {title!r} is shown as a percentage, so a number could be taken for "
            "points or for percent. Show it as a score and download it again, or choose with --out-of."
        )
    return Gradebook(sheet, list(map(by_username.read, sheet.rows)), column, maximum)


def fresh(people: Sequence[Person], target: TargetColumn) -> Gradebook:
    title = target.column or f"{target.title} [Total Pts: {points(target.maximum)}]"
    usernames = {person: number_and_login(person)[1] or _folder_name(person) for person in people}
    known = [person for person in people if usernames[person]]
    rows = [(as_text(usernames[person]), "") for person in known]
    sheet = new_sheet(("Username", as_text(title)), rows, CsvStyle(quote_all=True))
    return Gradebook(sheet, known, 1, _maximum(title), notices=() if _COLUMN.fullmatch(title) else (_NO_ID,))


def for_upload(book: Gradebook, filled: Sheet, feedback: Mapping[int, str]) -> UploadSheet:
    """Blackboard reads comments from four columns right after the grade's, the last naming their format."""
    if not any(feedback.values()):
        return UploadSheet(filled)
    start, end = book.column + 1, book.column + 1 + len(_COMMENT_HEADINGS)
    header, table = filled.header, [row.cells for row in filled.rows]
    if list(map(heading, header[start:end])) != list(map(heading, _COMMENT_HEADINGS)):
        if book.grades:
            raise UsageError(
                f"{filled.name} has grades in {book.title!r} but not their comments, which the feedback "
                "would replace. Download only that column, with its comments, or leave out --feedback."
            )
        header = (*header[:start], *_COMMENT_HEADINGS, *header[start:])
        table = [(*cells[:start], *[""] * len(_COMMENT_HEADINGS), *cells[start:]) for cells in table]
    rows = []
    for at, (row, cells) in enumerate(zip(filled.rows, table, strict=True)):
        comment, kind = _marked_up(*cells[end - 2 : end])
        if at in feedback:
            comment = with_feedback(comment, feedback[at])
        rows.append(SheetRow(row.line, (*cells[: end - 2], comment, kind, *cells[end:])))
    return UploadSheet(replace(filled, header=header, rows=tuple(rows)), has_feedback=True)


def _marked_up(comment: str, kind: str) -> tuple[str, str]:
    return (as_html(comment), "HTML") if heading(kind) == "plaintext" else (comment, kind or "SMART_TEXT")


def _folder_name(person: Person) -> str:
    return person.name if person.name in person.ids and " " not in person.name else ""


def _maximum(title: str) -> str:
    match = re.search(r"\[[^\[\]\d]*(\d(?:[\d,. ]*\d)?)[^\[\]]*\][^\[\]]*$", tidy(title))
    return without_thousands(match[1]) if match else ""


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
    takes_feedback=True,
    for_upload=for_upload,
)
