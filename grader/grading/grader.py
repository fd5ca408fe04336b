"""A plan and a warm sandbox, ready to grade one submission after another."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from grader.errors import NotGradable, UsageError
from grader.grading.pipeline import Pipeline
from grader.intake.files import read_files
from grader.intake.find_work import find_work
from grader.judge.criteria import automatic_part, with_criteria
from grader.judge.feedback import blank
from grader.model.note import Note, NoteKind
from grader.model.plan import Plan
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.submission import Files, Submission
from grader.model.text import one_line
from grader.repair.slip_cost import forgive_slips
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox, uses_wasm


class Grader:
    def __init__(
        self,
        plan: Plan,
        confinement: Confinement = Confinement.AUTO,
        private: Sequence[Path] = (),
        sandbox: Sandbox | None = None,
        automatic_only: bool = True,
    ) -> None:
        """``private`` paths are kept from student code. A ``sandbox`` started early is taken over.

        With ``automatic_only``, what the rubric marks by hand is no part of a result's maximum.
        """
        self._account_for = automatic_part if automatic_only else with_criteria
        self.plan = plan
        self._sandbox = sandbox or Sandbox(confinement, private)
        self._pipeline = Pipeline(plan, self._sandbox)
        self._is_ready = False

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._sandbox.close()

    @property
    def protections(self) -> tuple[str, ...]:
        """Raises UsageError if student code cannot be confined, or the solution cannot run where it would."""
        if not self._is_ready and self._sandbox.is_wasm:
            from grader.grading.trial_run import require_solution_to_run

            require_solution_to_run(self.plan, self._sandbox)
        self._is_ready = True
        return self._sandbox.protections

    def grade(self, path: str | os.PathLike[str]) -> Result:
        """A folder, a single file or an archive."""
        return self.read_and_grade(path)[0]

    def read_and_grade(self, path: str | os.PathLike[str]) -> tuple[Result, Submission | None]:
        """The result, with the code that it refers to."""
        result, submission = self._take_in(lambda: read_files(Path(path)))
        return self._account_for(result, self.plan.manual), submission

    def grade_files(self, files: Files) -> Result:
        return self._account_for(self._take_in(lambda: files)[0], self.plan.manual)

    def grade_upload(
        self, files: Files, *, notes: Sequence[str] = (), doubts: Sequence[str] = (), refusal: str = ""
    ) -> tuple[Result, Submission | None]:
        """The result and its code. The keywords carry what was learnt while reading a class's download."""
        result, submission = (
            (not_gradable(self.plan, refusal), None) if refusal else self._take_in(lambda: files)
        )
        asked = [Note(NoteKind.UPLOAD, text) for text in doubts]
        told = [Note(NoteKind.FILES, text) for text in notes]
        if result.status is Status.NOT_GRADABLE:
            return replace(result, notes=(*result.notes, *asked, *told)), None
        status = Status.NEEDS_REVIEW if doubts and result.status is Status.GRADED else result.status
        return replace(result, status=status, notes=(*asked, *result.notes, *told)), submission

    def grade_submission(self, submission: Submission) -> Result:
        try:
            protections = self.protections
            result = replace(self._pipeline.judge(submission), protections=protections)
            return forgive_slips(result, self.plan.slip_cost)
        except Exception as error:
            return self._failed(error)

    def _take_in(self, read: Callable[[], Files]) -> tuple[Result, Submission | None]:
        try:
            submission = find_work(read(), self.plan.outline)
        except NotGradable as cause:
            return not_gradable(self.plan, str(cause)), None
        except Exception as error:
            return self._failed(error), None
        return self.grade_submission(submission), submission

    def _failed(self, error: Exception) -> Result:
        """Our own failure is never a student's zero."""
        if isinstance(error, UsageError) or os.environ.get("GRADER_DEBUG"):
            raise error
        # The error's text could quote a hidden case.
        is_quotable = isinstance(error, OSError) or not any(check.hidden for check in self.plan.checks)
        detail = one_line(f"{type(error).__name__}: {error}") if is_quotable else type(error).__name__
        return grader_error(self.plan, detail)


def require_sandbox(plan: Plan, confinement: Confinement) -> None:
    """Do first, in one place, whatever each worker would have to set up or refuse."""
    if uses_wasm(confinement):
        with Grader(plan, Confinement.WASM) as grader:
            _ = grader.protections


def not_gradable(plan: Plan, cause: str, kind: NoteKind = NoteKind.NOT_GRADABLE) -> Result:
    message = "Not run: no readable work was handed in."
    checks = tuple(blank(check, Verdict.SKIPPED, message) for check in plan.checks if check.counted)
    return _without_grading(plan, Status.NOT_GRADABLE, Decimal(0), checks, Note(kind, cause))


def grader_error(plan: Plan, cause: str) -> Result:
    note = f"The grader itself failed, so this work has no score yet ({one_line(cause)})."
    return _without_grading(plan, Status.GRADER_ERROR, None, (), Note(NoteKind.GRADER_ERROR, note))


def _without_grading(
    plan: Plan, status: Status, score: Decimal | None, checks: tuple[CheckResult, ...], note: Note
) -> Result:
    return Result(plan.name, status, score, plan.max_score, checks, (note,), extra_credit=plan.extra_credit)
