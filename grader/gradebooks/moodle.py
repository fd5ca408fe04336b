"""Moodle's offline grading worksheet. Its headings follow the user's language, so its shape is the guide."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.gradebooks.comments import has_feedback, is_only_feedback, with_feedback
from grader.gradebooks.gradebook import Gradebook, GradebookFormat, TargetColumn, UploadSheet, choose_column
from grader.gradebooks.moodle_status import PARTICIPANT, comment_columns, graded_column, locked_rows, statuses
from grader.gradebooks.people import Person
from grader.gradebooks.roster import GROUP_HEADINGS, PersonColumns
from grader.gradebooks.spreadsheet import Sheet, SheetRow
from grader.intake.names import listed

_POINTS = re.compile(r"\d[\d ,.]*")
_OUTDATED = (
    "The upload leaves Moodle's comments alone, so the grader's earlier text there still has the old score "
    "of {}. Delete that text in Moodle."
)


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


def for_upload(book: Gradebook, filled: Sheet, feedback: Mapping[int, str]) -> UploadSheet:
    """Only the rows that get a score, and no column in which a teacher may have written.

    Moodle stores every comment that is uploaded, and its worksheet has them without links and pictures.
    """
    rows, comments, notices = {at: filled.rows[at] for at in feedback}, comment_columns(filled), []
    is_commented = False
    if comments:
        first, graded = comments[0], graded_column(filled)
        is_commented = any(feedback.values()) and all(_is_free(row, first, graded) for row in rows.values())
        if is_commented:
            rows = {at: row.with_cell(first, with_feedback("", feedback[at])) for at, row in rows.items()}
            comments.remove(first)
        elif outdated := [
            str(book.people[at])
            for at, row in rows.items()
            if has_feedback(row.cells[first]) and row != book.sheet.rows[at]
        ]:
            notices.append(_OUTDATED.format(listed(outdated, len(outdated))))
    # The upload form expects commas unless it is told otherwise.
    upload = replace(filled, rows=tuple(rows.values()), style=replace(filled.style, delimiter=","))
    return UploadSheet(upload.without_columns(comments), is_commented, tuple(notices))


def _is_free(row: SheetRow, comment: int, graded: int | None) -> bool:
    """Whether no teacher's comment is there. One that is only a picture or a recording looks blank."""
    if row.text(comment):
        return is_only_feedback(row.cells[comment])
    return row.text(graded) in ("", "-")


def warnings(book: Gradebook, scored: Sequence[Person]) -> Iterator[str]:
    drafts = {number for number, status in statuses(book.sheet).items() if status.is_draft}
    if names := [str(row) for row in scored if row.ids[0] in drafts]:
        yield f"Wrote a score for work that Moodle lists as a draft: {listed(names, len(names))}."


def _person(row: SheetRow, identifier: int, columns: PersonColumns, id_number: int | None) -> Person:
    ids = (re.sub(r"\D", "", row.text(identifier)), row.text(id_number))
    return replace(columns.read(row) or Person(), ids=tuple(filter(None, ids)), group=row.text(columns.group))


def _grade_columns(sheet: Sheet, target: TargetColumn) -> tuple[int, int]:
    """The grade, and the maximum: the last column to hold the same number in every row."""
    constant = [
        at
        for at in range(1, len(sheet.header))
        if len({row.text(at) for row in sheet.rows}) == 1 and _POINTS.fullmatch(sheet.rows[0].text(at))
    ]
    maximum = sheet.column("maximumgrade") or max(constant, default=None)
    if maximum is None:
        raise UsageError(f"{sheet.name} has no maximum grade. The assignment must be graded in points.")
    if target.column is not None:
        return choose_column(sheet, dict(enumerate(sheet.header)), target), maximum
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
    takes_feedback=True,
    for_upload=for_upload,
)
