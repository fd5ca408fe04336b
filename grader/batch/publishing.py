"""Making a results folder's visible files agree with its records."""

from collections.abc import Iterable, Iterator, Sequence

from grader.batch.job import GradingJob, JobOutput, render_output
from grader.batch.results_folder import ResultsFolder
from grader.cache import digest
from grader.model.result import Result, Status, points
from grader.reports.class_row import ClassRow
from grader.results import folder_layout
from grader.results.ledger import GradedWork, LedgerEntry
from grader.results.records import ClassRecords, submission_in
from grader.results.scores import decisions_csv, scores_csv
from grader.sites.gradebooks.people import label

_STUDENTS_AT_ONCE = 100
"""Each transaction waits for the disk, and keeps the desk from saving."""


def publish_decisions(records: ClassRecords) -> list[str]:
    """Write every visible file that is behind, edited or missing, and give the notices. It needs a turn."""
    folder = ResultsFolder(records)
    if folder.state.finished:
        write_class(folder, write_students(folder, records.handed_in()))
    return folder.notices


def write_students(folder: ResultsFolder, handed_in: list[GradedWork]) -> list[LedgerEntry]:
    """Bring everybody's result and page up to date, and give their entries. No student code runs."""
    records = folder.records
    everybody = records.with_results(handed_in)
    stale = [graded for graded in everybody if not folder.is_current(graded)]
    for start in range(0, len(stale), _STUDENTS_AT_ONCE):
        outputs = [(each, render_stored(records, each)) for each in stale[start : start + _STUDENTS_AT_ONCE]]
        files: dict[str, bytes] = {}
        with records.database.transaction():
            for graded, output in outputs:
                files |= folder.record(graded, records.terms(graded), output)
        folder.save_files(files)
    folder.keep_only([graded.page for graded in everybody])
    return [records.ledger.entries[graded.student.id] for graded in everybody]


def render_stored(records: ClassRecords, graded: GradedWork) -> JobOutput:
    job = GradingJob(records.terms(graded), graded.page, records.upload(graded))
    automatic = records.automatic(graded)
    # Reading the work may be the very step at which the grader failed.
    has_failed = automatic.status is Status.GRADER_ERROR
    return render_output(
        job, automatic, None if has_failed else submission_in(job.upload, records.run.outline)
    )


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
    records.ledger.finish(present)


def over_the_maximum(rows: Iterable[ClassRow | Result]) -> Iterator[str]:
    """Those who are over it by more than extra credit can explain."""
    for row in rows:
        if row.student and row.score is not None and row.score > row.max_score + row.extra_credit:
            student = label(row.student.name, row.student.id)
            yield f"{student} has {points(row.score)}, which is over the maximum of {points(row.max_score)}."
