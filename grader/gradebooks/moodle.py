"""Moodle's offline grading worksheet. Its headings follow the user's language, so its shape is the guide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.gradebooks.gradebook import Gradebook, GradebookFormat, TargetColumn, choose_column
from grader.gradebooks.moodle_status import PARTICIPANT, comments_column, locked_rows, statuses
from grader.gradebooks.people import Person
from grader.gradebooks.roster import GROUP_HEADINGS, PersonColumns
from grader.gradebooks.spreadsheet import Sheet, SheetRow
from grader.intake.names import listed
from grader.model.result import Result

_POINTS = re.compile(r"\d[\d ,.]*")


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    identifier = sheet.column("identifier") or 0
    if not sheet.rows:
        raise UsageError(f"{sheet.name} lists no students.")
    for row in sheet.rows:
        if not PARTICIPANT.fullmatch(row.text(identifier)):
            raise sheet.fault(
                row,
                "this is not a Moodle grading worksheet, whose rows all begin like 'Participant 5512'. "
                "Choose 'Download grading worksheet' in the assignment.",
            )
    grade, maximum = _grade_columns(sheet, target)
    locked = dict.fromkeys(locked_rows(sheet), "is locked")
    columns = PersonColumns(
        (),
        sheet.column("username"),
        next((at for at, cell in enumerate(sheet.rows[0].cells) if re.fullmatch(r"\S+@\S+", cell)), None),
        tuple(sheet.columns("fullname")) or (() if sheet.column("identifier") is not None else (1,)),
        sheet.column(*GROUP_HEADINGS),
    )
    people = [_person(row, identifier, columns, sheet.column("idnumber")) for row in sheet.rows]
    top = next(filter(None, (row.text(maximum) for row in sheet.rows)), "")
    return Gradebook(sheet, people, grade, top, locked, takes_extra_credit=False)


def for_feedback(book: Gradebook) -> Gradebook:
    """The worksheet has the column only if the assignment takes feedback comments."""
    return replace(book, comments=comments_column(book.sheet))


def warnings(book: Gradebook, scored: Sequence[tuple[Person, Result]]) -> Iterator[str]:
    drafts = {number for number, status in statuses(book.sheet).items() if status.is_draft}
    if names := [str(row) for row, _ in scored if row.ids[0] in drafts]:
        yield f"Wrote a score for work that Moodle lists as a draft: {listed(names, len(names))}."


def _person(row: SheetRow, identifier: int, columns: PersonColumns, id_number: int | None) -> Person:
    ids = (re.sub(r"\D", "", row.text(identifier)), row.text(id_number))
    return replace(columns.read(row) or Person(), ids=tuple(filter(None, ids)), group=row.text(columns.group))


def _grade_columns(sheet: Sheet, target: TargetColumn) -> tuple[int, int | None]:
    """The grade, and the maximum: the last column to hold the same number in every row."""
    constant = [
        at
        for at in range(1, len(sheet.header))
        if len({row.text(at) for row in sheet.rows}) == 1 and _POINTS.fullmatch(sheet.rows[0].text(at))
    ]
    maximum = sheet.column("maximumgrade") or max(constant, default=None)
    if target.column is not None:
        return choose_column(sheet, dict(enumerate(sheet.header)), target), maximum
    if maximum is None:
        raise UsageError(f"{sheet.name} has no maximum grade. The assignment must be graded in points.")
    return sheet.column("grade") or maximum - 1, maximum


# Moodle needs a template. In a new file, a team's number would be taken for some participant's.
PLATFORM = GradebookFormat(
    "Moodle",
    bool,
    "Identifier and Grade",
    prepare,
    None,
    own_ids=True,
    numbers_teams=True,
    warnings=warnings,
    for_feedback=for_feedback,
)
