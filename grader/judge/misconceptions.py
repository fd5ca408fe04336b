"""Naming the misconception: a known mistake is named when its answers match the student's on every case."""

from contextlib import closing
from dataclasses import replace
from itertools import takewhile

from grader.compare.base import comparison_of
from grader.games.judge.boards import Boards
from grader.judge.examination import Examination
from grader.judge.investigation import Clues
from grader.judge.lender import as_submission
from grader.judge.marks import Mark
from grader.judge.session import Session
from grader.model.plan import Check, Mistake, Plan, Route
from grader.model.result import Verdict
from grader.sandbox.sandbox import Sandbox


class Diagnoser:
    """Runs a known mistake the first time that it is needed, and remembers how it behaves."""

    def __init__(self, sandbox: Sandbox, plan: Plan, boards: Boards) -> None:
        self._sandbox, self._plan, self._boards = sandbox, plan, boards
        self._behaviours: dict[tuple[str, int], str | None] = {}

    def behaviour(self, mark: Mark, exam: Examination) -> str | None:
        """A digest that is the same for students who went wrong in the same way."""
        if not mark.outcome or mark.verdict not in (Verdict.WRONG, Verdict.CRASHED):
            return None
        route = self._telling_route(mark.check, mark.outcome.route)
        if route is mark.outcome.route or mark.outcome.hit_limit:
            return mark.outcome.behaviour
        exam.session.close()
        return (
            exam.ask(mark.check, route, route.questions, mark.replacements).behaviour
            or mark.outcome.behaviour
        )

    def diagnose(self, mark: Mark, clues: Clues) -> Clues:
        """This starts children of its own, so the student's must have been closed."""
        if not mark.outcome or not clues.behaviour:
            return clues
        for mistake in self._plan.mistakes:
            if (
                mistake.check == mark.check.id
                and self._known(mistake, mark.check, mark.outcome.route) == clues.behaviour
            ):
                return replace(clues, misconception=mistake.misconception)
        return clues

    def _telling_route(self, check: Check, route: Route) -> Route:
        """Answers on the student's own states vary with their reading of the rules. Those on ours do not."""
        wanted = comparison_of(route).for_any_student()
        if wanted == comparison_of(route):
            return route
        kin = (each for each in (check, *self._plan.checks) if each.function == check.function)
        for other in (other for each in kin if each.hidden <= check.hidden for other in each.routes):
            comparison = comparison_of(other)
            if type(comparison) is type(wanted) and comparison.for_any_student() == comparison:
                return replace(other, options=wanted.options())
        return route

    def without_code(self, mistake: Mistake) -> Mistake:
        """The mistake as students may have it: its digests, in place of its files."""
        check = next(check for check in self._plan.checks if check.id == mistake.check)
        behaviours = tuple(self._known(mistake, check, route) for route in check.every_route)
        return replace(mistake, files={}, behaviours=behaviours)

    def _known(self, mistake: Mistake, check: Check, route: Route) -> str | None:
        if mistake.behaviours:
            return next(
                digest
                for each, digest in zip(check.every_route, mistake.behaviours, strict=True)
                if each is route
            )
        key = (mistake.misconception.id, id(route))
        if key not in self._behaviours:
            work = as_submission(self._plan, mistake.files)
            with closing(Session(self._sandbox, self._plan, work, self._boards)) as session:
                exam, telling = Examination(self._plan, session), self._telling_route(check, route)
                if comparison_of(telling).for_any_student() != comparison_of(telling):
                    # As for a student, the earlier checks show which choices this work has made.
                    for earlier in takewhile(lambda each: each is not check, self._plan.checks):
                        exam.mark(earlier, {})

                def behaviour(route: Route) -> str | None:
                    return exam.ask(check, route, route.questions).behaviour

                # The further cases are reported only for work that passes the usual ones.
                usual = next((each for each in check.routes if not each.if_failed), check.routes[0])
                is_unseen = (route is check.also or route is check.corners) and behaviour(usual)
                self._behaviours[key] = None if is_unseen else behaviour(telling)
        return self._behaviours[key]
