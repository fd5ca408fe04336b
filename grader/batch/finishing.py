"""The end of a batch: filing the decisions that came with it, and telling staff what it has changed."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from grader.batch.class_list import ClassList
from grader.batch.policy_in_force import describe
from grader.batch.publishing import over_the_maximum, write_class, write_students
from grader.batch.results_folder import ResultsFolder
from grader.batch.summary import BatchSummary, ScoreChange, Standing
from grader.intake.names import listed
from grader.model.result import Status, Submitter
from grader.reports.class_alerts import class_alerts
from grader.results import folder_layout
from grader.results.decisions import Decision
from grader.results.filing import file_marks, file_overrides, forget_marks
from grader.results.ledger import GradedWork, LedgerEntry
from grader.results.records import ClassRecords
from grader.results.run_record import RunRecord
from grader.results.scores import score_text, table_csv
from grader.sites.gradebooks.people import label
from grader.sites.gradebooks.spreadsheet import as_text


def finish_run(
    folder: ResultsFolder,
    handed_in: list[GradedWork],
    class_list: ClassList,
    forgets_marks: bool,
    last_run: RunRecord,
    notices: Sequence[str],
) -> BatchSummary:
    records = folder.records
    before = {class_list.new_ids.get(id, id): entry for id, entry in records.ledger.finished.items()}
    everybody = {graded.student.id: graded for graded in records.everybody(handed_in)}
    with records.log.writing():
        if forgets_marks:
            forget_marks(records, everybody)
        _, about_marks = file_marks(records, everybody, class_list.marks, before)
        withdrawn = file_overrides(records, everybody, class_list.overrides, before)

    entries = write_students(folder, handed_in)
    folder.set_edits_aside(folder_layout.CLASS_FILES)
    students = {id: graded.student for id, graded in everybody.items()}
    notices = (
        *_departures(before, {*records.run.students, *class_list.new_ids}, folder.earlier),
        *folder.notices,
        *notices,
        *about_marks,
        *_overrides_lost(records, withdrawn, students),
        *_decisions_not_applied(records, students),
        *_rubric_changed(last_run, records.run),
    )
    folder.save_run(replace(records.run, notices=notices))
    changes = _score_changes(before, entries, last_run, records.run)
    write_class(folder, entries, _changes_csv(changes))
    return replace(_summary(records, entries), changes=tuple(changes))


def _summary(records: ClassRecords, entries: Sequence[LedgerEntry]) -> BatchSummary:
    run, rows = records.run, [entry.row for entry in entries]
    present = {row.student.id for row in rows}
    works = [entry.row for entry in entries if not entry.graded.group]
    mistakes = Counter(
        name for row in works for name in dict.fromkeys(f.summary for f in row.faults if f.named)
    )
    gists = (entry.graded.gist for entry in entries)
    held = {gist.protections for gist in gists if gist.status in (Status.GRADED, Status.NEEDS_REVIEW)}
    held_for_all = tuple(name for name in min(held) if all(name in each for each in held)) if held else None
    alerts = tuple(class_alerts(rows))
    return BatchSummary(
        title=run.title,
        max_score=run.max_score,
        platform=run.platform,
        standings=tuple(
            Standing(r.student, r.status, r.score, r.notes, records.out / r.page, r.slips, r.mended_score)
            for r in rows
        ),
        checked=len(rows),
        mistakes=tuple((students, name) for name, students in mistakes.most_common()),
        missing=tuple(each.student for each in run.absentees if each.student.id not in present),
        notices=(*alerts, *run.notices, *over_the_maximum(rows)),
        alerts=alerts,
        slip_cost=run.slip_cost,
        kept=(),
        submissions=len(run.students),
        policy=describe(run),
        protections=held_for_all,
    )


def _score_changes(
    before: Mapping[str, LedgerEntry], after: Sequence[LedgerEntry], old_run: RunRecord, run: RunRecord
) -> list[ScoreChange]:
    """Whose score this run moved, and why. A first run moves nobody."""
    if not before:
        return []
    left, changes = dict(before), []
    scores = {entry.row.student.id: score_text(entry.row) for entry in after}
    for entry in after:
        old = left.pop(entry.row.student.id, None)
        if old is None and entry.graded.group:
            old = before.get(entry.graded.group)  # They had their group's score.
        then, now = score_text(old.row) if old else "", score_text(entry.row)
        if then != now or old is None:
            if old:
                cause = " and ".join(_causes(old, entry, old_run, run)) or "a regrade"
            else:
                cause = "new work" if entry.graded.work else "a decision"
            changes.append(ScoreChange(entry.row.student, then, now, cause))
    for old in left.values():
        now = scores.get(old.graded.group, "")
        cause = "no longer in the download" if old.graded.work and not now else "a decision"
        changes.append(ScoreChange(old.row.student, score_text(old.row), now, cause))
    return changes


def _causes(old: LedgerEntry, new: LedgerEntry, old_run: RunRecord, run: RunRecord) -> Iterator[str]:
    if old.graded.files not in (new.graded.files, new.graded.work):
        yield "new work" if new.graded.work else "no longer in the download"
    elif old.row.automatic_score != new.row.automatic_score and old.graded.grading != new.graded.grading:
        if old_run.seed != run.seed:
            yield "the seed"
        elif old_run.code != run.code:
            yield "a new version of the grader or the rubric"
        else:
            yield "the rubric"
    if old.row.forgiven != new.row.forgiven:
        yield "the slip cost"
    if old.graded.penalty != new.graded.penalty:
        yield "the late penalty"
    if old_run.criteria != run.criteria:
        yield "the criteria marked by hand"
    if old.decided != new.decided:
        yield "a decision"


def _changes_csv(changes: Sequence[ScoreChange]) -> bytes:
    lines = (
        (as_text(each.student.id), as_text(each.student.name), each.before, each.after, each.cause)
        for each in changes
    )
    return table_csv([("id", "name", "before", "after", "cause"), *lines])


def _rubric_changed(old: RunRecord, new: RunRecord) -> Iterator[str]:
    if old.name != new.name:
        yield f"The last run used the rubric {old.name}. Its roster and decisions carry over to {new.name}."


def _departures(
    before: Mapping[str, LedgerEntry], present: Container[str], earlier: Path | None
) -> Iterator[str]:
    handed_in = (entry.graded for entry in before.values() if entry.graded.work and not entry.graded.group)
    gone = [graded.student for graded in handed_in if graded.student.id not in present]
    if gone:
        where = f" Their results are now in {earlier}." if earlier else ""
        yield f"No longer in the download: {listed(map(_label, gone))}.{where}"


def _overrides_lost(
    records: ClassRecords, withdrawn: Sequence[Decision], students: Mapping[str, Submitter]
) -> Iterator[str]:
    """A row that was edited is no loss: its student has a new override of that sort."""
    lost = {}
    for old in withdrawn:
        left = (each for each in records.log.standing(old.student) if each.origin == "overrides")
        if old.student in students and not any(each.number > old.number for each in left):
            lost[old.student] = f"{_label(students[old.student])} no longer has an override."
    yield from lost.values()


def _decisions_not_applied(records: ClassRecords, students: Mapping[str, Submitter]) -> Iterator[str]:
    log = records.log
    if strays := [id for id in log.students if id not in students and log.standing(id)]:
        yield f"Decisions about {listed(strays)} are kept but not applied, as nobody here has that id."
    marked = {each.subject for id in log.students for each in log.standing(id) if each.kind == "mark"}
    if dropped := sorted(marked - {criterion.name for criterion in records.run.criteria}):
        yield f"Marks for {listed(dropped)} are kept but not counted, as the rubric has no such criterion."


def _label(student: Submitter) -> str:
    return label(student.name, student.id)
