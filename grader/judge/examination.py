"""Putting checks to one submission, as it was handed in or with stand-ins, and confirming what fails."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from grader.compare.base import Context, Style
from grader.judge.loading import Defined
from grader.judge.marks import Mark, Run
from grader.judge.outcome import Outcome, weigh
from grader.judge.session import Replacements, Session
from grader.model.plan import Check, Plan, Question, Route
from grader.model.result import Verdict

# The share of a check that rests on its ``also`` cases, when they run.
ALSO_SHARE = 1 / 3
FEW_CASES = 20


class Examination:
    def __init__(self, plan: Plan, session: Session) -> None:
        self.session, self.style = session, Style()
        self._functions = {check.id: check.function for check in plan.checks}

    def mark(
        self,
        check: Check,
        earlier: Mapping[str, Mark],
        replacements: Replacements | None = None,
        trusted: Collection[str] = (),
    ) -> Mark:
        """``earlier`` are the marks so far. The checks of the ``trusted`` functions count as passed."""
        defined = self.defined(check.function)
        if defined.state in ("absent", "unloadable"):
            return Mark(check, Verdict.CRASHED if defined.crash else Verdict.UNWRITTEN)
        siblings = [mark for mark in earlier.values() if mark.check.function == check.function]
        if stuck := next(filter(_never_answered, siblings), None):
            # Each further check would cost the whole time limit, to learn the same thing.
            return Mark(check, stuck.verdict, follows=stuck.check.id)

        def is_sound(id: str) -> bool:
            return self._functions.get(id) in trusted or (id in earlier and _is_sound(earlier[id], self))

        def is_open(route: Route) -> bool:
            return all(map(is_sound, route.needs)) and not (
                route.if_failed and all(map(is_sound, route.if_failed))
            )

        habits = (
            failure.finding.habit for mark in siblings if mark.check.counted for failure in mark.failures
        )
        context = Context(self.session.boards, self.style, frozenset(habits))
        tried: list[Outcome] = []
        for route in filter(is_open, check.routes):
            tried.append(self._confirmed(check, route, replacements, context))
            if tried[-1].verdict is Verdict.PASSED or tried[-1].hit_limit:
                break
        mark = _best_of(check, tried)
        if mark.outcome and check.also and is_open(check.also) and not mark.hit_limit:
            mark = _with_further(mark, self._confirmed(check, check.also, replacements, context))
        if mark.passed and check.corners:
            mark = _with_corners(mark, self._confirmed(check, check.corners, replacements, context))
        if not check.hidden:
            for outcome in mark.tried:
                outcome.comparison.learn(outcome.answered, context, outcome.verdict is Verdict.PASSED)
        gates = [
            id for route in check.every_route for id in (*route.needs, *route.if_failed) if not is_sound(id)
        ]
        is_partial = bool(gates) or not all(outcome.is_complete for outcome in mark.tried)
        follows = (
            next((id for id in gates if id in earlier), None) if mark.verdict is Verdict.SKIPPED else None
        )
        return replace(mark, replacements=replacements, is_partial=is_partial, follows=follows)

    def defined(self, function: str) -> Defined:
        """With no word from a child, the check is asked, and reports why the files cannot be loaded."""
        return self.session.loader.functions.get(function, Defined("written"))

    def conclude(self, marks: Iterable[Mark]) -> Run:
        """The marks of one function, with what only all of them together can show."""
        marks = tuple(marks)
        if all(mark.passed for mark in marks):
            return Run(marks)
        if self._is_unwritten(marks[0].check.function) and not any(mark.hit_limit for mark in marks):
            return Run(tuple(Mark(mark.check, Verdict.UNWRITTEN) for mark in marks))
        return Run(tuple(_without_shared_crashes(mark, marks) for mark in marks))

    def ask(
        self,
        check: Check,
        route: Route,
        questions: Sequence[Question],
        replacements: Replacements | None = None,
        context: Context | None = None,
        trace: bool = False,
    ) -> Outcome:
        transcript = self.session.ask(check, route, questions, replacements, trace)
        return weigh(route, questions, transcript, context or Context(self.session.boards, self.style))

    def _is_unwritten(self, function: str) -> bool:
        return self.defined(function).state in ("stub", "missing")

    def _confirmed(
        self, check: Check, route: Route, replacements: Replacements | None, context: Context
    ) -> Outcome:
        """A failure is asked again in a fresh child, since an earlier check may have left something behind.

        Timeouts are not retried: each retry would cost the whole time limit.
        """
        if self._is_unwritten(check.function) and route.questions[FEW_CASES:]:
            glance = self.ask(check, route, route.questions[:FEW_CASES], replacements, context)
            if glance.failures:
                return glance  # nothing more is to be learnt of a function that is not written
        outcome = self.ask(check, route, route.questions, replacements, context)
        last = outcome.failures[-1].accident if outcome.failures else None
        is_slow = last is not None and last.verdict in (Verdict.TIMEOUT, Verdict.OUTPUT)
        if outcome.failures and not is_slow and not outcome.transcript.fresh:
            self.session.close()
            outcome = self.ask(check, route, route.questions, replacements, context)
        return outcome


def _is_sound(mark: Mark, exam: Examination) -> bool:
    """A pass that leaves a doubt, such as on states that cannot be read, is nothing to build on."""
    doubts = (each.comparison.doubt(each.answered, exam.session.boards) for each in mark.tried)
    return mark.passed and not any(doubts)


def _never_answered(mark: Mark) -> bool:
    """Whether it hit a limit on the first and smallest of many cases."""
    first = mark.tried[0] if mark.tried else None
    return bool(
        first and first.hit_limit and first.failures[-1].position == 0 and len(first.route.questions) > 1
    )


def _best_of(check: Check, tried: list[Outcome]) -> Mark:
    judged = [outcome for outcome in tried if outcome.failures or outcome.verdict is Verdict.PASSED]
    if not judged:
        return Mark(check, Verdict.SKIPPED, tried=tuple(tried))
    first, shown = judged[0], judged[-1]
    if shown.failures and first.route.if_failed and first.verdict is Verdict.WRONG:
        shown = first  # it was taken because another part is broken, and so shows this fault alone
    elif shown.failures and not shown.hit_limit:
        shown = max(judged, key=lambda outcome: outcome.credit)
    return Mark(check, shown.verdict, max(outcome.credit for outcome in judged), shown, tuple(tried))


def _with_further(mark: Mark, further: Outcome) -> Mark:
    mark = replace(mark, tried=(*mark.tried, further))
    if further.judged:
        mark = replace(mark, credit=mark.credit * (1 - ALSO_SHARE) + further.credit * ALSO_SHARE)
    if mark.passed and further.failures:
        return replace(mark, verdict=further.verdict, outcome=further)
    if mark.passed and further.blocked_by:
        return replace(mark, verdict=Verdict.SKIPPED, credit=0, outcome=None)
    return mark


def _with_corners(mark: Mark, corners: Outcome) -> Mark:
    """A fault that shows only here leaves the most partial credit that there is."""
    if corners.failures:
        return replace(mark, verdict=corners.verdict, outcome=corners, tried=(*mark.tried, corners))
    return mark


def _without_shared_crashes(mark: Mark, marks: Sequence[Mark]) -> Mark:
    """Pass a check that fails only by crashes for which another check of its function is charged."""
    outcome = mark.outcome
    if not mark.check.shares_crashes or not outcome or not mark.failures or outcome.hit_limit:
        return mark
    # A check passes only on positive evidence.
    if not outcome.credit or len(outcome.failures) > len(outcome.judged) * 3 / 4:
        return mark
    for other in marks:
        charged = [
            each.accident for each in other.failures if each.accident and not other.check.shares_crashes
        ]
        if all(each.accident and any(map(each.accident.is_like, charged)) for each in outcome.failures):
            remark = f'This is right but for the fault that is charged under "{other.check.title}".'
            return replace(mark, verdict=Verdict.PASSED, credit=1, remark=remark)
    return mark
