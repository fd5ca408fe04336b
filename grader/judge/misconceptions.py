"""Naming the misconception: a known mistake is named when its answers match the student's on every case."""

from collections.abc import Collection
from dataclasses import replace

from grader.compare.base import comparison_of
from grader.judge.examination import Examination
from grader.judge.outcomes import Mark
from grader.judge.session import FRESH
from grader.judge.stand_ins import as_submission
from grader.model.domain import InJudge
from grader.model.plan import Body, Check, Mistake, Plan
from grader.model.result import Misconception, Verdict
from grader.sandbox.sandbox import Sandbox


class Diagnoser:
    """Runs a known mistake the first time that it is needed, and remembers how it behaves."""

    def __init__(self, sandbox: Sandbox, plan: Plan, domain: InJudge) -> None:
        self._sandbox, self._plan, self._domain = sandbox, plan, domain
        self._behaviours: dict[tuple[str, int], str | None] = {}

    def behaviour(self, mark: Mark, exam: Examination) -> str | None:
        """A digest that is the same for students who went wrong in the same way."""
        if not mark.outcome or mark.verdict not in (Verdict.WRONG, Verdict.CRASHED):
            return None
        body = self._telling_body(mark.check, mark.outcome.body)
        if body is mark.outcome.body or mark.outcome.hit_limit:
            return mark.outcome.behaviour
        transcript = exam.ask(mark.check, body, body.questions, mark.stand_ins, FRESH)
        return exam.weigh(body, body.questions, transcript).behaviour or mark.outcome.behaviour

    def misconception(self, mark: Mark, behaviour: str) -> Misconception | None:
        assert mark.outcome
        for mistake in self._plan.mistakes:
            if (
                mistake.check == mark.check.id
                and self._known(mistake, mark.check, mark.outcome.body) == behaviour
            ):
                return mistake.misconception
        return None

    def explaining(
        self, mark: Mark, behaviour: str, named: Collection[Misconception]
    ) -> Misconception | None:
        """The one among those ``named`` in the function's other checks that gives these answers too."""
        assert mark.outcome
        for mistake in self._plan.mistakes:
            if (
                mistake.misconception in named
                and any(check.id == mark.check.id for check in self._siblings(mistake))
                and self._known(mistake, mark.check, mark.outcome.body) == behaviour
            ):
                return mistake.misconception
        return None

    def without_code(self, mistake: Mistake) -> Mistake:
        """The mistake as students may have it: its digests, in place of its files."""
        check = next(check for check in self._plan.checks if check.id == mistake.check)
        behaviours = tuple(self._known(mistake, check, body) for body in check.bodies)
        elsewhere = {each.id: self._known(mistake, each, each.body) for each in self._siblings(mistake)}
        return replace(mistake, files={}, behaviours=behaviours, elsewhere=elsewhere)

    def _siblings(self, mistake: Mistake) -> list[Check]:
        """The other checks of its function. One that a hidden check names explains no visible check."""
        (own,) = (check for check in self._plan.checks if check.id == mistake.check)
        others = (check for check in self._plan.checks if check.is_asked and check is not own)
        return [each for each in others if each.function == own.function and (each.hidden or not own.hidden)]

    def _telling_body(self, check: Check, body: Body) -> Body:
        """Where wrong answers vary with the student's choices, a body of the function where they do not."""
        if not _depends_on_choices(body):
            return body
        wanted = comparison_of(body).for_any_student()
        for other in (check, *self._plan.checks):
            if other.function != check.function or (other.hidden and not check.hidden):
                continue
            if other.body.comparison == body.comparison and not _depends_on_choices(other.body):
                return replace(other.body, options=wanted.options())
        return body

    def _known(self, mistake: Mistake, check: Check, body: Body) -> str | None:
        if mistake.behaviours and check.id != mistake.check:
            return mistake.elsewhere.get(check.id) if body is check.body else None
        if mistake.behaviours:
            pairs = zip(check.bodies, mistake.behaviours, strict=True)
            return next(digest for each, digest in pairs if each is body)
        key = (mistake.misconception.id, id(body))
        if key not in self._behaviours:
            work = as_submission(self._plan, mistake.files)
            with Examination(self._sandbox, self._plan, self._domain, work) as exam:
                self._behaviours[key] = self._observe(exam, check, body)
        return self._behaviours[key]

    def _observe(self, exam: Examination, check: Check, body: Body) -> str | None:
        def behaviour(asked: Body) -> str | None:
            return exam.weigh(asked, asked.questions, exam.ask(check, asked, asked.questions)).behaviour

        telling = self._telling_body(check, body)
        if _depends_on_choices(telling):
            # As for a student, the earlier checks show which choices this work has made.
            for earlier in self._plan.checks:
                if earlier is check:
                    break
                exam.mark(earlier, {})
        # The further cases are reported only for work that passes the usual ones.
        if body is not check.body and behaviour(check.body):
            return None
        return behaviour(telling)


def _depends_on_choices(body: Body) -> bool:
    comparison = comparison_of(body)
    return comparison.for_any_student() != comparison
