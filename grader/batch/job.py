"""What goes to a worker and what comes back. A job carries its files, so a worker needs no shared disk."""

from dataclasses import dataclass, replace
from pathlib import Path

from grader.model.plan import Plan
from grader.model.result import Result, Status
from grader.model.result_json import to_json
from grader.model.submission import Submission
from grader.reports.class_row import ClassRow, summarise
from grader.results.adjustments import AdjustmentInputs, adjust
from grader.results.database import pack
from grader.results.ledger import gist_of
from grader.sandbox.confinement import Confinement
from grader.sites.downloads.merge_uploads import Upload


@dataclass(frozen=True)
class WorkerSetup:
    """The same for every job, and sent to each worker once."""

    plan: Plan
    confinement: Confinement
    private: tuple[Path, ...]


@dataclass(frozen=True)
class GradingJob:
    terms: AdjustmentInputs
    page: str
    upload: Upload


@dataclass(frozen=True)
class JobOutput:
    """One student's files, ready to save, and what the ledger records of them."""

    json: bytes
    html: bytes
    row: ClassRow
    gist: Result
    packed: bytes
    """The result before adjustments, for the store."""
    was_cut_short: bool


def render_output(job: GradingJob, automatic: Result, submission: Submission | None) -> JobOutput:
    """``automatic`` is the result before adjustments."""
    # Jinja is slow to import, and a rerun with nothing to do never needs it.
    from grader.reports.student_page import render_student_page

    result = adjust(automatic, job.terms)
    # A decision settles the score, but the pages should still say that no check ran.
    is_blank = automatic.status is Status.NOT_GRADABLE
    shown = replace(result, status=automatic.status) if is_blank else result
    page = result if result.status is Status.EXCUSED else shown
    return JobOutput(
        to_json(result).encode(),
        render_student_page(replace(page, checks=()) if is_blank else page, submission).encode(),
        replace(summarise(shown, job.page), status=result.status),
        gist_of(automatic),
        pack(automatic),
        automatic.was_cut_short,
    )
