"""What Moodle's grading worksheet, given as the roster, adds to a download: times, drafts and due dates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.intake.names import quoted
from grader.model.plan import LatePolicy
from grader.model.result import Submitter
from grader.results.decisions import Decision
from grader.results.fingerprint import files_digest
from grader.results.lateness import read_due, wall_due
from grader.results.ledger import GradedWork
from grader.sites.downloads.merge_uploads import Upload
from grader.sites.downloads.student_uploads import Download, StudentUploads
from grader.sites.gradebooks.people import Person, group_key, person_of, strangers
from grader.sites.gradebooks.roster import PersonColumns, read_roster_sheet
from grader.sites.gradebooks.spreadsheet import SavedFile
from grader.sites.moodle_status import WorksheetStatus, statuses

_DRAFT = "Moodle lists this as a draft, which was not submitted for grading."
_OLD_TIME = (
    "The work has changed but its time has not, so it may be late. "
    "Download the grading worksheet again, and give it as --roster."
)
_NO_WORKSHEET = "For Moodle's times of submission, give the assignment's grading worksheet as --roster."


def with_worksheet(
    download: Download, rosters: Sequence[SavedFile], late: LatePolicy
) -> tuple[Download, list[Decision]]:
    """The download with times and doubts, and a decision for each due date of a student's own."""
    if download.platform != "moodle":
        return download, []
    rows = dict(row for file in rosters for row in _rows(file))
    due = wall_due(late)
    if not rows:
        if due and (late.percent or late.percent_per_day):
            raise UsageError(
                "Moodle's download has no times, so nobody would be late. Give the assignment's grading "
                'worksheet as --roster, or pass --due "" to grade without them.'
            )
        if due:
            download = replace(download, notices=(*download.notices, _NO_WORKSHEET))
        return download, []
    teams = defaultdict(list)
    for person, status in rows.values():
        if person.group:
            teams[group_key(person.group)].append(status)
    due_dates = Counter(status.due for _, status in rows.values())
    handins, decisions = [], []
    for handin in download.handins:
        members = teams.get(group_key(handin.student.name)) or _own_status(handin.student, rows)
        if not members:
            handins.append(handin)
            continue
        # Any member can hand in a team's work, so the one with the most time sets its due date.
        status = max(members, key=lambda each: each.extension or each.due or "")
        handins.append(_dated(handin, status, due))
        if due and (own := _own_due(status, due, due_dates)):
            reason = "Extension granted in Moodle" if status.extension else "Due date set in Moodle"
            decisions.append(Decision(handin.student.id, "due", None, reason, own, who=rosters[0].name))
    return replace(download, handins=tuple(handins)), decisions


def doubt_an_old_time(work: Upload, student: Submitter, old: GradedWork) -> Upload:
    """New work with the old time means that the worksheet is older than the download."""
    was_doubted = old.work != old.arrived
    is_old = student.submitted and student.submitted == old.student.submitted
    if is_old and (was_doubted or old.files not in ("", files_digest(work))):
        return replace(work, doubts=(*work.doubts, _OLD_TIME))
    return work


def _rows(file: SavedFile) -> Iterator[tuple[str, tuple[Person, WorksheetStatus]]]:
    sheet = read_roster_sheet(file)
    found = statuses(sheet)
    for person in filter(None, map(PersonColumns.of(sheet).read, sheet.rows)):
        if person.ids and person.ids[0] in found:
            yield person.ids[0], (person, found[person.ids[0]])


def _own_status(student: Submitter, rows: dict[str, tuple[Person, WorksheetStatus]]) -> list[WorksheetStatus]:
    if student.id not in rows:
        return []
    person, status = rows[student.id]
    # In a team assignment the download's number is a team's, which some participant may have too.
    return [] if person.group and strangers(person_of(student), person) else [status]


def _dated(handin: StudentUploads, status: WorksheetStatus, due: str | None) -> StudentUploads:
    student = replace(handin.student, submitted=status.submitted)
    doubt = _DRAFT if status.is_draft else ""
    if due and status.written and not status.submitted:
        doubt += f" Could not read the worksheet's time {quoted(status.written)}, so this may be late."
    uploads = tuple(
        tuple(replace(piece, student=student, doubt=doubt.strip()) for piece in upload)
        for upload in handin.uploads
    )
    return StudentUploads(student, uploads)


def _own_due(status: WorksheetStatus, due: str, due_dates: Counter[str | None]) -> str | None:
    """The date that Moodle shows this student, if it replaces the class's. Both are wall-clock times."""
    own, usual = status.extension or status.due, read_due(due).replace(tzinfo=None, second=0).isoformat()
    if own is None or own > usual:
        return own
    # An earlier date is the student's own only if Moodle has the class's date for most of the class.
    # Otherwise staff have given everybody more time than Moodle shows.
    return own if own != usual and 2 * due_dates[usual] > due_dates.total() else None
