"""What Moodle's grading worksheet, given as the roster, adds to a download: times, drafts and extensions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from grader.downloads.merge_uploads import Upload
from grader.downloads.student_uploads import Download, StudentUploads
from grader.gradebooks.moodle_status import WorksheetStatus, statuses
from grader.gradebooks.people import Person, group_key, person_of, strangers
from grader.gradebooks.roster import PersonColumns, read_roster_sheet
from grader.gradebooks.spreadsheet import SavedFile
from grader.intake.names import quoted
from grader.model.result import Submitter
from grader.results.decisions import Decision
from grader.results.fingerprint import files_digest
from grader.results.lateness import read_due
from grader.results.ledger import GradedWork

_DRAFT = "Moodle lists this as a draft, which was not submitted for grading."
_OLD_TIME = (
    "The work has changed but its time has not, so it may be late. "
    "Download the grading worksheet again, and give it as --roster."
)
_NO_WORKSHEET = "For Moodle's times of submission, give the assignment's grading worksheet as --roster."


def with_worksheet(
    download: Download, rosters: Sequence[SavedFile], due: str | None
) -> tuple[Download, list[Decision]]:
    """The download with times and doubts, and a decision for each extension that Moodle has granted."""
    if download.platform != "moodle":
        return download, []
    rows = dict(row for file in rosters for row in _rows(file))
    if not rows:
        return replace(download, notices=(*download.notices, *[_NO_WORKSHEET] * bool(due))), []
    teams = {group_key(person.group): status for person, status in rows.values() if person.group}
    handins, extensions = [], []
    for handin in download.handins:
        status = teams.get(group_key(handin.student.name)) or _own_status(handin.student, rows)
        handins.append(_dated(handin, status, due) if status else handin)
        if status and status.extension and due and _is_later(status.extension, due):
            reason, who = "Extension granted in Moodle", rosters[0].name
            extensions.append(Decision(handin.student.id, "due", None, reason, status.extension, who=who))
    return replace(download, handins=tuple(handins)), extensions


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


def _own_status(
    student: Submitter, rows: dict[str, tuple[Person, WorksheetStatus]]
) -> WorksheetStatus | None:
    if student.id not in rows:
        return None
    person, status = rows[student.id]
    # In a team assignment the download's number is a team's, which some participant may have too.
    return None if person.group and strangers(person_of(student), person) else status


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


def _is_later(extension: str, due: str) -> bool:
    return datetime.fromisoformat(extension) > read_due(due).replace(tzinfo=None)
