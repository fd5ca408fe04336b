"""The end of a batch: filing the decisions that came with it, writing what they change, and the summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from grader.batch import run_notices
from grader.batch.changes import changes_csv, score_changes
from grader.batch.class_list import ClassList
from grader.batch.policy_in_force import describe
from grader.batch.publishing import write_class, write_students
from grader.batch.results_folder import ResultsFolder
from grader.batch.summary import BatchSummary, Standing
from grader.model.result import Status
from grader.reports.class_alerts import class_alerts
from grader.results import folder_layout
from grader.results.filing import file_marks, file_overrides, forget_marks
from grader.results.ledger import GradedWork, LedgerEntry
from grader.results.records import ClassRecords
from grader.results.run_record import RunRecord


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
        *run_notices.departures(before, {*records.run.students, *class_list.new_ids}, folder.earlier),
        *folder.notices,
        *notices,
        *about_marks,
        *run_notices.overrides_lost(records, withdrawn, students),
        *run_notices.decisions_not_applied(records, students),
        *run_notices.rubric_changed(last_run, records.run),
    )
    folder.save_run(replace(records.run, notices=notices))
    changes = score_changes(before, entries, last_run, records.run)
    write_class(folder, entries, changes_csv(changes))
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
        notices=(*alerts, *run.notices, *run_notices.over_the_maximum(rows)),
        alerts=alerts,
        slip_cost=run.slip_cost,
        kept=(),
        submissions=len(run.students),
        policy=describe(run),
        protections=tuple(name for name in min(held) if all(name in each for each in held)) if held else None,
    )
