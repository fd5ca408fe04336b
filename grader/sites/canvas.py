"""Canvas: its download, its gradebook and its feedback.

The download is flat files named ``quillada_LATE_4021_88317_nim-1.py``, with the user's id and then the
file's. ``canvas_names.py`` takes those apart.

The gradebook has ``Student, ID, SIS User ID, SIS Login ID, Section``, then a column for each assignment.

Feedback goes back by "Re-upload Submissions". A file reaches a student under the name of one that they
handed in.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from grader.errors import UsageError
from grader.intake.names import listed, quoted
from grader.model.result import Submitter
from grader.model.submission import Files, Outline
from grader.sites.canvas_names import split_names
from grader.sites.downloads.items import Item
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.feedback.copies import copy_with_feedback
from grader.sites.feedback.letters import full_letter
from grader.sites.feedback.route import ExportedFiles, FeedbackRoute, Parcel, Undeliverable
from grader.sites.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    choose_column,
    new_sheet,
    number_and_login,
)
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import TEST_STUDENT, PersonColumns
from grader.sites.gradebooks.spreadsheet import Sheet, as_text, heading, tidy
from grader.sites.site import Site

# The download

# "Student, Test", whom Canvas makes up when a teacher uses the student view.
_TEST_STUDENT = "studenttest"
_MOST_FROM_A_LONE_STUDENT = 8
_CLASH_SUFFIX = re.compile(r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]*\Z)")


def read_download(items: Sequence[Item], outline: Outline) -> SiteMatch:
    by_student = defaultdict(list)
    split = split_names(item.name for item in items)
    for item in items:
        if parts := split.get(item.name):
            student = Submitter(parts.user, parts.name or parts.user, late=parts.late)
            piece = UploadedItem(student, item, parts.file)
            by_student[student.id].append((int(parts.attachment or 0), piece))
    # Names such as ada_2026_10_05.py match too, but all students share that number, so it is no user id.
    names = [{piece.student.name for _, piece in numbered} for numbered in by_student.values()]
    is_crowd = len(by_student) == 1 and sum(map(len, by_student.values())) > _MOST_FROM_A_LONE_STUDENT
    if is_crowd or sum(map(len, names)) > 1.5 * len(names):
        return SiteMatch(())
    pieces: list[UploadedItem] = []
    for numbered in by_student.values():
        numbered.sort(key=lambda pair: -pair[0])
        pieces += _without_replaced([piece for _, piece in numbered], outline)
    real = [piece for piece in pieces if piece.student.name != _TEST_STUDENT]
    # With no other work there, a teacher is trying the assignment out.
    if 0 < len(real) < len(pieces):
        tried = [piece.item for piece in pieces if piece.student.name == _TEST_STUDENT]
        return SiteMatch(real, tried, ["Left out the work of Canvas's test student."])
    return SiteMatch(pieces)


def _without_replaced(newest_first: Sequence[UploadedItem], outline: Outline) -> Iterator[UploadedItem]:
    """``nim-1.py`` replaces an older ``nim.py``, but ``part-2.py`` does not replace ``part-1.py``."""
    plain_names = {*outline.skeleton, *(piece.name for piece in newest_first)}
    seen: dict[str, str] = {}
    for piece in newest_first:
        plain = _CLASH_SUFFIX.sub("", piece.name)
        plain = plain if plain in plain_names else piece.name
        if plain in seen:
            note = f"Used {quoted(seen[plain])}, which was uploaded after {quoted(piece.name)}."
            yield replace(piece, is_work=False, note=note)
        else:
            seen[plain] = piece.name
            yield piece


# The gradebook

_HEADER = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_EXCUSED = "EX"
_ASSIGNMENT = re.compile(r"(.*?) ?\(\d+\)")
_TOTAL = re.compile(r"(current|final|override) (score|points|grade|status)", re.IGNORECASE)
# The importer takes any heading that contains one of these for a total, and drops the column.
_IGNORED = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_CLOSED = {_EXCUSED: "is excused", "N/A": "is N/A (not assigned, or anonymous and not yet posted)"}


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    section = sheet.column("section")
    if section is None or sheet.column("id") not in range(section):
        raise UsageError(f"{sheet.name} is not a Canvas gradebook: it needs the column ID, and then Section.")
    cells = {at: tidy(cell) for at, cell in enumerate(sheet.header) if at > section}
    titles = {at: match[1] for at, cell in cells.items() if (match := _ASSIGNMENT.fullmatch(cell))}
    if target.column or not titles:
        # A column that the user added by hand has no id, and proposes a new assignment.
        titles = {
            at: titles.get(at, cell) for at, cell in cells.items() if at in titles or not _TOTAL.search(cell)
        }
    column = choose_column(sheet, titles, target)
    # The row "Points Possible" is named in the site's language, but no student's row is without an id.
    read = map(PersonColumns.of(sheet).read, sheet.rows)
    people = [person if person and person.identifiers else None for person in read]
    above = takewhile(lambda pair: pair[1] is None, zip(sheet.rows, people, strict=True))
    maxima = (row.text(column) for row, _ in above if re.search(r"\d", row.text(column)))
    marks = (row.text(column).upper() for row in sheet.rows)
    closed = {at: _CLOSED[mark] for at, mark in enumerate(marks) if mark in _CLOSED}
    real = [None if person and person.name == TEST_STUDENT else person for person in people]
    sheet = replace(
        sheet,
        header=(*sheet.header[:column], _importable_title(sheet.header[column]), *sheet.header[column + 1 :]),
    )
    return Gradebook(sheet, real, column, next(maxima, ""), closed, excusal=_EXCUSED)


def fresh(people: Sequence[Person], target: TargetColumn) -> Gradebook:
    rows = []
    for person in people:
        number, login = number_and_login(person)
        # Only Canvas's own ids go under ID. Any other number there would be taken for another user's.
        ids = (person.canvas_id, "") if person.canvas_id.isdigit() else ("", number)
        rows.append([*map(as_text, (person.name, *ids, login)), "", ""])
    title = _importable_title(target.column or target.title)
    notices = () if _ASSIGNMENT.fullmatch(title) else (_NO_ID.format(title),)
    # There is no Points Possible row, which would change the assignment's maximum.
    sheet = new_sheet((*_HEADER, as_text(title)), rows)
    return Gradebook(sheet, people, len(_HEADER), notices=notices, excusal=_EXCUSED)


def _importable_title(title: str) -> str:
    """``Nim Final grade (9042)`` is not dropped. The importer finds the assignment by its number."""
    return _IGNORED.sub(lambda words: words[0].capitalize(), title)


_NO_ID = (
    "Unless an assignment is called {!r}, Canvas will ask where these grades go. --column sets the title."
)


# The feedback


def pack(parcel: Parcel) -> Files:
    """One file, since each makes a comment: the one to fix first, or else any that was graded."""
    user = parcel.student.id
    uploads = {
        name: entry
        for entry, name in parcel.require_entries().items()
        if not (name in ("text.html", "link.html") and entry.endswith(f"_{user}_{name}"))
    }
    if not uploads:
        raise Undeliverable("handed in text or a link, to which Canvas attaches nothing")
    files = parcel.files()
    if files is None:
        raise Undeliverable("the results folder has not kept their work. Run the batch again")
    sources, first = parcel.sources(), parcel.result.for_student().fix_first
    place = first and (first.location or first.definition)
    graded = [path.partition("/")[0] for path in (place.file if place else "", *(s.origin for s in sources))]
    letter = full_letter(parcel.result, sources)
    for name in dict.fromkeys(name for name in (*graded, *uploads) if name in uploads):
        if copy := copy_with_feedback(name, files, letter, parcel.page, name in graded):
            return {_importable_name(uploads[name], user, name): copy}
    raise Undeliverable(f"Canvas would call it {listed(map(quoted, uploads))}, which cannot hold feedback")


def _importable_name(entry: str, user: str, name: str) -> str:
    """The download's own name, unless the importer would misread it.

    The importer takes the first two numbers between underscores for the user and their file, so a group
    called Team_1 would be user 1. It passes over a name whose last part begins with "link".
    """
    attachment = entry.removesuffix(f"_{name}").rpartition("_")[2]
    parts = entry.split("_")
    if [part for part in parts if part.isdigit()][:2] == [user, attachment] and parts[-1][:4] != "link":
        return entry
    return f"feedback_{user}_{attachment}_copy{PurePosixPath(name).suffix.replace('_', '-')}"


def steps(files: ExportedFiles) -> Iterator[str]:
    if files.has_late_penalties:
        yield (
            "In the gradebook's settings, check that Late Policies deducts nothing for late work. These "
            "scores have a late penalty already, and Canvas would take its own on top. If the course needs "
            "Canvas's, run the batch with --late-penalty 0 --late-penalty-per-day 0 and export again."
        )
    yield f"In Grades, choose Import, upload {files.grades}, and save the changes."
    if files.feedback:
        yield (
            f"On the assignment's page, choose Re-Upload Submissions and upload {files.feedback}. That link "
            "appears after Download Submissions has been used. Do it once: each upload adds a comment."
        )
    yield "If the assignment is posted manually, choose Post grades in its column's menu."


SITE = Site(
    title="Canvas",
    read_download=read_download,
    has_loose_names=True,
    has_private_ids=True,
    has_last_attempt_only=True,
    gradebook=GradebookFormat(
        title="Canvas",
        is_heading={heading(cell) for cell in _HEADER}.__contains__,
        headings="Student, ID and Section",
        prepare=prepare,
        fresh=fresh,
        own_ids=True,
    ),
    feedback=FeedbackRoute(pack, steps),
)
