"""Blackboard: its download, its gradebook and its feedback.

The download is flat files such as ``Nim Lab_aquill_attempt_2026-10-05-13-05-09_nim.py``, and receipts.

The gradebook's rows match on ``Username``, and a grade column is ``Nim Lab [Total Pts: 20] |70415``.

It takes feedback only as text in the gradebook. The zip has the pages, to send some other way.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.intake.encoding import decode_text
from grader.model.result import Submitter, points
from grader.model.submission import Files, Outline
from grader.sites.downloads.items import Item, read_item
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.feedback.route import ExportedFiles, FeedbackRoute, Parcel, plain_name
from grader.sites.gradebooks.comments import as_html, with_feedback
from grader.sites.gradebooks.gradebook import (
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
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import PERSON_HEADINGS, PersonColumns
from grader.sites.gradebooks.spreadsheet import CsvStyle, Sheet, SheetRow, as_text, heading, tidy
from grader.sites.site import Site

# The download

# The word "attempt" may be translated, and what comes before it may hold underscores.
_NAME = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+(?: [^\W\d_]+)*_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>[^\n]*?) *\((?P<username>[^()\n]+)\) *$", re.MULTILINE)
_MAX_RECEIPT = 1_000_000


def read_download(items: Sequence[Item], outline: Outline) -> SiteMatch:
    matches = [(item, match) for item in items if (match := _NAME.fullmatch(item.name))]
    people = {}
    for item, match in matches:
        if not match["file"] and match["head"] not in people:
            receipt = _RECEIPT.match(decode_text(read_item(item, _MAX_RECEIPT))[:500])
            if receipt and match["head"].endswith(f"_{receipt['username']}"):
                people[match["head"]] = (receipt["username"], receipt["name"])
    titles = {head.removesuffix(username) for head, (username, _) in people.items()}
    title = min(titles, key=len) if titles else _common_title({match["head"] for _, match in matches})

    pieces = []
    for item, match in matches:
        head = match["head"]
        guess = head.removeprefix(title) if title and head.startswith(title) else head.rpartition("_")[2]
        username, name = people.get(head, (guess, guess))
        when = f"{match['day']}T{match['time'].replace('-', ':')}"
        student = Submitter(username, name or username, submitted=when, username=username)
        pieces.append(UploadedItem(student, item, match["file"] or "", when, is_work=bool(match["file"])))
    return SiteMatch(pieces)


def _common_title(heads: Collection[str]) -> str:
    """The assignment's title and its underscore: whatever every student's files begin with."""
    prefix = os.path.commonprefix(list(heads))  # noqa: RUF071 (these are not paths)
    return prefix[: prefix.rfind("_") + 1]


# The gradebook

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


# The feedback


def pack(parcel: Parcel) -> Files:
    return {f"{plain_name(row.username or str(row))}.html": parcel.page for row in parcel.rows}


def steps(files: ExportedFiles) -> Iterator[str]:
    yield (
        f"In Ultra, open the Gradebook, choose Upload Gradebook, and upload {files.grades}. In the Original "
        "view, that is Full Grade Center, Work Offline, Upload."
    )
    yield "In the list of columns, leave only this assignment's ticked, and confirm."
    yield "In Ultra, choose Post for any grade in the column that is not posted yet."
    if files.feedback:
        yield f"Blackboard takes no zip. {files.feedback} has the full pages by username, to send by hand."


SITE = Site(
    title="Blackboard",
    read_download=read_download,
    gradebook=GradebookFormat(
        title="Blackboard",
        is_heading=PERSON_HEADINGS.__contains__,
        headings="Username",
        prepare=prepare,
        fresh=fresh,
        own_ids=True,
        takes_feedback=True,
        for_upload=for_upload,
    ),
    feedback=FeedbackRoute(pack, steps),
)
