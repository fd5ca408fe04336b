"""Brightspace: its download, its gradebook and its feedback.

The download has a folder ``7301-2204 - Ada Quill - Oct 5, 2026 105 PM`` an upload, or such flat files.

The gradebook has ``OrgDefinedId`` or ``Username``, ``Nim Lab Points Grade``, and a last column of ``#``.

Feedback goes back by "Add Feedback Files", in a folder that begins with the two numbers of each submission.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.intake.names import quoted
from grader.model.result import Submitter
from grader.model.submission import Files, Outline
from grader.sites.downloads.items import Item
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.feedback.route import PAGE, ExportedFiles, FeedbackRoute, Parcel, plain_name
from grader.sites.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    choose_column,
    new_sheet,
    number_and_login,
    without_thousands,
)
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import NAME_HEADINGS, PERSON_HEADINGS, PersonColumns
from grader.sites.gradebooks.spreadsheet import Sheet, SheetRow, as_text, heading, tidy
from grader.sites.site import Site
from grader.sites.written_times import read_time

# The download

# Some sites put no space before the dash that ends the name.
_PART = r"(?:(?!- ).)*?"
_ENTRY = re.compile(
    rf"(?P<id>\d+)-\d+ - (?P<who>.+?) ?- (?P<when>(?={_PART}\b20\d\d\b){_PART}\d{_PART}\d\d{_PART})"
    r"(?: - (?P<file>.+))?"
)
_USERNAME_FIRST = re.compile(r"(?:[a-z0-9._@-]+|[A-Za-z]*\d\S*) \S+ .+")


def read_download(items: Sequence[Item], outline: Outline) -> SiteMatch:
    matches = [(item, match) for item in items if (match := _ENTRY.fullmatch(item.name))]
    # The site's setting is the same for everybody, but a student with a single name does not show it.
    people = {match["who"] for _, match in matches}
    with_username = [who for who in people if _USERNAME_FIRST.fullmatch(who)]
    usernames_lead = len(with_username) > len(people) / 2
    uploads = defaultdict(set)
    for _, match in matches:
        uploads[match["id"]].add(match["when"])

    pieces = []
    for item, match in matches:
        username, _, name = match["who"].rpartition(" - ")
        if usernames_lead and not username and " " in name:
            username, _, name = name.partition(" ")
        when = read_time(match["when"])
        doubt = ""
        if when is None and len(uploads[match["id"]]) > 1:
            doubt = f"Could not read the time {quoted(match['when'])}, so this may not be the newest upload."
        student = Submitter(match["id"], name, submitted=when, username=username or None)
        file = match["file"] or ("" if item.is_folder else item.name)
        # A space sorts before every digit, so an upload of unknown time counts as the oldest.
        pieces.append(UploadedItem(student, item, file, when or f" {match['when']}", doubt=doubt))
    return SiteMatch(pieces, own=[item for item in items if item.name.lower() == "index.html"])


# The gradebook

_END = "End-of-Line Indicator"
_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: ?<.*>)?", re.IGNORECASE)


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    if sheet.column("orgdefinedid", "username") is None:
        raise UsageError(f"{sheet.name} is not a Brightspace gradebook: it needs OrgDefinedId or Username.")
    titles = {
        at: match[1] for at, cell in enumerate(sheet.header) if (match := _COLUMN.fullmatch(tidy(cell)))
    }
    column = choose_column(sheet, titles, target)
    people = list(map(PersonColumns.of(sheet).read, sheet.rows))
    # Names help to find the rows, but the import does not take them.
    dropped = {*NAME_HEADINGS, heading(_END)}
    kept = [at for at, cell in enumerate(sheet.header) if heading(cell) not in dropped]
    upload = replace(
        sheet,
        header=(*(sheet.header[at] for at in kept), _END),
        rows=tuple(SheetRow(row.line, (*(row.cells[at] for at in kept), "#")) for row in sheet.rows),
    )
    return Gradebook(upload, people, kept.index(column), _maximum(sheet.header[column]))


def fresh(people: Sequence[Person], target: TargetColumn) -> Gradebook:
    title = target.column or target.title
    title = title if _COLUMN.fullmatch(title) else f"{title} Points Grade"
    keys = {person: number_and_login(person) for person in people}
    known = [person for person in people if any(keys[person])]
    used = [at for at in (0, 1) if any(keys[person][at] for person in known)]
    header = (*(("OrgDefinedId", "Username")[at] for at in used), as_text(title), _END)
    rows = [(*(as_text(keys[person][at]) for at in used), "", "#") for person in known]
    return Gradebook(new_sheet(header, rows), known, len(used), _maximum(title))


def _maximum(title: str) -> str:
    match = re.search(r"Max[ _-]?Points: ?(\d[\d,.]*)", tidy(title), re.IGNORECASE)
    return without_thousands(match[1]) if match else ""


# The feedback


def pack(parcel: Parcel) -> Files:
    numbers = next(iter(parcel.require_entries())).partition(" ")[0]
    return {f"{numbers} - {plain_name(parcel.student.name)}/{PAGE}": parcel.page}


def steps(files: ExportedFiles) -> Iterator[str]:
    if files.has_extra_credit:
        yield "Turn on Can Exceed for the grade item, or Brightspace caps the scores over its maximum."
    yield f"In Grades, choose Enter Grades and then Import, and upload {files.grades}."
    if files.feedback:
        yield f"On the page of submissions, choose Add Feedback Files, and upload {files.feedback}."
        yield "The feedback arrives as a draft. Select the students, and choose Publish Feedback."


SITE = Site(
    title="Brightspace",
    read_download=read_download,
    has_private_ids=True,
    gradebook=GradebookFormat(
        title="Brightspace",
        is_heading=PERSON_HEADINGS.__contains__,
        headings="OrgDefinedId or Username",
        prepare=prepare,
        fresh=fresh,
        own_ids=False,
    ),
    feedback=FeedbackRoute(pack, steps),
)
