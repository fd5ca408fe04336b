"""The end of a batch: the class page, the table of scores and the summary."""

from collections import Counter
from collections.abc import Sequence

from grader.assignment.cache import digest
from grader.batch.results_folder import ResultsFolder
from grader.batch.scores import scores_csv
from grader.batch.summary import BatchSummary, Standing
from grader.gradebooks.people import label
from grader.intake.names import listed
from grader.model.plan import Plan
from grader.model.result import Status, Submitter
from grader.reports.class_alerts import class_alerts


def write_report(
    plan: Plan,
    folder: ResultsFolder,
    pages: Sequence[str],
    missing: Sequence[Submitter],
    notices: Sequence[str],
) -> BatchSummary:
    removed, earlier_folder = folder.keep_only(pages)
    folder.check_scores()
    entries = [folder.entries[page] for page in pages]
    rows = [entry.row for entry in entries]
    present = {row.student.id for row in rows}
    notices = [*folder.notices, *notices]
    if gone := [entry.row.student for entry in removed if entry.row.student.id not in present]:
        names = listed(label(student.name, student.id) for student in gone)
        where = f" Their results are now in {earlier_folder}." if earlier_folder else ""
        notices.insert(0, f"No longer in the download: {names}.{where}")

    def render() -> tuple[bytes, bytes]:
        from grader.reports.class_page import render_class_page

        return scores_csv(plan, rows, missing), render_class_page(plan.title, rows, missing, notices).encode()

    stamps = [(entry.row.page, entry.grading, entry.checksums) for entry in entries]
    folder.finish(digest([repr((stamps, missing, notices))]), render)

    mistakes = Counter(
        name for row in rows for name in dict.fromkeys(f.summary for f in row.faults if f.named)
    )
    held = {entry.protections for entry in entries if entry.status in (Status.GRADED, Status.NEEDS_REVIEW)}
    alerts = tuple(class_alerts(rows))
    return BatchSummary(
        title=plan.title,
        max_score=plan.max_score,
        platform="plain",
        standings=tuple(
            Standing(r.student, r.status, r.score, r.notes, folder.path / r.page, r.slips, r.mended_score)
            for r in rows
        ),
        checked=len(rows),
        mistakes=tuple((students, name) for name, students in mistakes.most_common()),
        missing=tuple(missing),
        notices=(*alerts, *notices),
        alerts=alerts,
        slip_cost=plan.slip_cost,
        kept=(),
        protections=tuple(name for name in min(held) if all(name in each for each in held)) if held else None,
    )
