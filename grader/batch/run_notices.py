"""What a run must tell a person, because it could change or lose a grade without their meaning it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from grader.intake.names import listed
from grader.model.result import Result, Submitter, points
from grader.reports.class_row import ClassRow
from grader.results.decisions import Decision
from grader.results.ledger import LedgerEntry
from grader.results.records import ClassRecords
from grader.results.run_record import RunRecord
from grader.sites.gradebooks.people import label


def rubric_changed(old: RunRecord, new: RunRecord) -> Iterator[str]:
    if old.name != new.name:
        yield f"The last run used the rubric {old.name}. Its roster and decisions carry over to {new.name}."


def departures(
    before: Mapping[str, LedgerEntry], present: Container[str], earlier: Path | None
) -> Iterator[str]:
    handed_in = (entry.graded for entry in before.values() if entry.graded.work and not entry.graded.group)
    gone = [graded.student for graded in handed_in if graded.student.id not in present]
    if gone:
        where = f" Their results are now in {earlier}." if earlier else ""
        yield f"No longer in the download: {listed(map(_label, gone))}.{where}"


def overrides_lost(
    records: ClassRecords, withdrawn: Sequence[Decision], students: Mapping[str, Submitter]
) -> Iterator[str]:
    """A row that was edited is no loss: its student has a new override of that sort."""
    lost = {}
    for old in withdrawn:
        left = (each for each in records.log.standing(old.student) if each.origin == "overrides")
        if old.student in students and not any(each.number > old.number for each in left):
            lost[old.student] = f"{_label(students[old.student])} no longer has an override."
    yield from lost.values()


def decisions_not_applied(records: ClassRecords, students: Mapping[str, Submitter]) -> Iterator[str]:
    log = records.log
    if strays := [id for id in log.students if id not in students and log.standing(id)]:
        yield f"Decisions about {listed(strays)} are kept but not applied, as nobody here has that id."
    marked = {each.subject for id in log.students for each in log.standing(id) if each.kind == "mark"}
    if dropped := sorted(marked - {criterion.name for criterion in records.run.criteria}):
        yield f"Marks for {listed(dropped)} are kept but not counted, as the rubric has no such criterion."


def over_the_maximum(rows: Iterable[ClassRow | Result]) -> Iterator[str]:
    for row in rows:
        if row.student and row.score is not None and row.score > row.max_score:
            score, maximum = points(row.score), points(row.max_score)
            yield f"{_label(row.student)} has {score}, which is over the maximum of {maximum}."


def _label(student: Submitter) -> str:
    return label(student.name, student.id)
