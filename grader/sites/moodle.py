"""Moodle: its download, its gradebook and its feedback.

The download has a folder ``Ada Quill_5512_assignsubmission_file`` each, or flat files with that prefix.

The gradebook is the offline grading worksheet. Its headings follow the user's language, so its shape is the
guide. ``moodle_status.py`` reads what it says of each submission.

Feedback goes back in a zip with a folder for each participant or team, named as in the download.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.intake.names import listed
from grader.model.result import Submitter
from grader.model.submission import Files, Outline
from grader.sites.downloads.items import Item
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.feedback.route import PAGE, ExportedFiles, FeedbackRoute, Parcel, Undeliverable, plain_name
from grader.sites.gradebooks.comments import has_feedback, is_only_feedback, with_feedback
from grader.sites.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    UploadSheet,
    choose_column,
)
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import GROUP_HEADINGS, PersonColumns
from grader.sites.gradebooks.spreadsheet import Sheet, SheetRow
from grader.sites.moodle_status import PARTICIPANT, comment_columns, graded_column, locked_rows, statuses
from grader.sites.site import Site

# The download

# The default group has no number.
_ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d*))?_assignsubmission_(?P<kind>[a-z0-9]+)(?:_(?P<file>.*))?")


def read_download(items: Sequence[Item], outline: Outline) -> SiteMatch:
    pieces = []
    for item in items:
        if match := _ENTRY.fullmatch(item.name):
            student = Submitter(match["id"] or match["name"], match["name"] or match["id"] or "")
            pieces.append(
                UploadedItem(student, item, match["file"] or ("" if item.is_folder else match["kind"]))
            )
    return SiteMatch(pieces)


# The gradebook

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


# The feedback


def pack(parcel: Parcel) -> Files:
    if parcel.is_from_site:
        if not parcel.student.id.isdigit():
            raise Undeliverable("Moodle's default group has no number to send a file to")
        addresses = [(parcel.student.name, parcel.student.id)]
    elif any(row.group for row in parcel.rows):
        # Moodle would take a participant's number for that of some team.
        raise Undeliverable("the number of their team is only in Moodle's download")
    else:
        addresses = [(row.name, row.ids[0]) for row in parcel.rows]
    # Releases before 4.1 end a folder's name with an underscore, and their importer needs it.
    end = "_" if re.search("_assignsubmission_[a-z0-9]+_", parcel.sample_entry) else ""
    # The importer splits a name at its underscores.
    starts = (f"{plain_name(name.replace('_', ' '))}_{number}" for name, number in addresses)
    return {f"{start}_assignsubmission_file{end}/{PAGE}": parcel.page for start in starts}


def steps(files: ExportedFiles) -> Iterator[str]:
    types = ["Offline grading worksheet"]
    if files.has_short_texts:
        types.append("Feedback comments")
    if files.feedback:
        types.append("Feedback files")
    yield f"In the assignment's settings, under Feedback types, turn on {listed(types)}."
    yield (
        f"On the page of submissions, choose Upload grading worksheet, and upload {files.grades}. Tick "
        "'Allow updating records that have been modified more recently', or Moodle may skip a regrade. "
        "Then confirm."
    )
    if files.has_zeros:
        yield "Check the zeros listed above, and enter any that is missing. The newest Moodle may skip a 0."
    if files.feedback:
        yield (
            f"Choose Upload multiple feedback files in a zip, and upload {files.feedback}. Check the names "
            "before you confirm, since older releases take a team's number for a student's."
        )
    yield (
        "With anonymous submissions, choose Reveal student identities. With marking workflow, set the state "
        "to Released. Students see nothing until then."
    )


SITE = Site(
    title="Moodle",
    read_download=read_download,
    has_private_ids=True,
    gradebook=GradebookFormat(
        title="Moodle",
        is_heading=bool,
        headings="Identifier and Grade",
        prepare=prepare,
        # Moodle needs a template. In a new file, a team's number would be taken for some participant's.
        fresh=None,
        own_ids=True,
        numbers_teams=True,
        warnings=warnings,
        takes_feedback=True,
        for_upload=for_upload,
    ),
    feedback=FeedbackRoute(pack, steps),
)
