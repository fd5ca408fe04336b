"""Making a results folder's visible files agree with its records."""

from collections.abc import Sequence
from pathlib import Path

from grader.assignment.cache import digest
from grader.batch import folder_layout
from grader.batch.job import GradingJob, render_output
from grader.batch.ledger import GradedWork, LedgerEntry
from grader.batch.opening import open_records, require_state
from grader.batch.records import ClassRecords, submission_in
from grader.batch.results_folder import ResultsFolder
from grader.batch.run_notices import over_the_maximum
from grader.batch.safe_writes import writing_to
from grader.batch.scores import decisions_csv, scores_csv
from grader.model.result import Status


def publish_decisions(out: Path) -> ClassRecords:
    """Write what the desk has decided since the files were last written. Call it in a ``writing_turn``."""
    records, state = open_records(out), require_state(out)
    if not state.finished or state.actions == len(records.log.actions):
        return records
    folder = ResultsFolder(records, state)
    everybody = records.with_results(records.handed_in())
    stale = [each for each in everybody if not folder.is_current(each, records.terms(each))]
    for graded in stale:
        folder.is_whole(graded.student.id)
    write_students(folder, stale)
    folder.keep_only([graded.page for graded in everybody])
    folder.check_tables(folder_layout.TABLES)
    write_class(folder, [records.ledger.entries[graded.student.id] for graded in everybody])
    return records


def write_students(folder: ResultsFolder, students: Sequence[GradedWork]) -> None:
    """Write their results and pages anew. No student code runs."""
    records = folder.records
    for graded in students:
        job = GradingJob(records.terms(graded), graded.page, records.upload(graded))
        automatic = records.automatic(graded)
        # Reading the work may be the very step at which the grader failed.
        has_failed = automatic.status is Status.GRADER_ERROR
        submission = None if has_failed else submission_in(job.upload, records.run.outline)
        folder.record(graded, job.terms, render_output(job, automatic, submission))


def write_class(folder: ResultsFolder, entries: Sequence[LedgerEntry], changes: bytes | None = None) -> None:
    """The class page and the tables, which end a run."""
    records = folder.records
    run, rows = records.run, [entry.row for entry in entries]
    present = [row.student.id for row in rows]
    with_result = set(present)
    missing = [each.student for each in run.absentees if each.student.id not in with_result]

    def render() -> dict[str, bytes]:
        from grader.reports.class_page import render_class_page

        notices = (*run.notices, *over_the_maximum(rows))
        files = {
            folder_layout.SCORES: scores_csv(run, rows, missing),
            folder_layout.INDEX: render_class_page(run.title, rows, missing, notices).encode(),
        }
        if records.log.actions:
            students = (*(row.student for row in rows), *missing)
            files[folder_layout.DECISIONS] = decisions_csv(records.log, {s.id: s.name for s in students})
        return files

    stamps = [(entry.row.page, entry.graded.grading, entry.checksums) for entry in entries]
    made_from = digest([repr((stamps, missing, run.notices, len(records.log.actions)))])
    folder.finish(made_from, render, changes)
    with writing_to(folder.path):
        records.ledger.finish(present)
