"""What a batch's workers do: grade one submission after another."""

from grader.batch.job import GradingJob, JobOutput, WorkerSetup, render_output
from grader.errors import UsageError
from grader.grading.grader import Grader, grader_error
from grader.sandbox.clock import MOST_STRETCH

_MOVES_IN_A_GAME = 100


class GradingWorker:
    """The sandbox starts with the first job."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self._grader: Grader | None = None

    def do(self, job: GradingJob) -> JobOutput:
        """Raises only for a failure that would hit every submission, such as a missing protection."""
        # Outside the try, because a sandbox that cannot start must stop the whole batch.
        grader, upload = self._ready_grader(), job.upload
        try:
            result, submission = grader.grade_upload(
                upload.files, notes=upload.notes, doubts=upload.doubts, refusal=upload.refusal
            )
            return render_output(job, result, submission)
        except UsageError:
            raise
        except Exception as error:
            # The error's own text could quote a hidden case.
            return self.failed(job, type(error).__name__)

    def failed(self, job: GradingJob, cause: str) -> JobOutput:
        return render_output(job, grader_error(self._setup.plan, cause), None)

    def most_seconds(self, job: GradingJob) -> float:
        plan = self._setup.plan
        # Each match has that time for itself, on top of the checks', and time for its moves.
        moves = _MOVES_IN_A_GAME * plan.limits.seconds_in_a_match
        matches = (
            plan.limits.total_seconds + check.match.games * moves for check in plan.checks if check.match
        )
        return (MOST_STRETCH + 1) * (plan.limits.total_seconds + sum(matches)) + 120

    def close(self) -> None:
        if self._grader:
            self._grader.close()

    def _ready_grader(self) -> Grader:
        if self._grader is None:
            self._grader = Grader(self._setup.plan, self._setup.confinement, self._setup.private)
            _ = self._grader.protections
        return self._grader
