"""Taking one submission through the checks: which routes to try, and which outcome counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.checks.kinds import KINDS
from grader.checks.kinds.base import Context
from grader.checks.messages import freeze
from grader.checks.outcome import Outcome, weigh
from grader.checks.rules import Rules
from grader.checks.session import Session
from grader.model.plan import Check, Question, Route
from grader.model.result import Verdict

# The share of a check that rests on its ``also`` cases, when they run.
ALSO_SHARE = 1 / 3


@dataclass(frozen=True)
class Mark:
    """How a check went, before it is put into words."""

    check: Check
    verdict: Verdict
    credit: float = 0
    outcome: Outcome | None = None
    """The route to report. None when the check was not run."""
    follows: "Mark | None" = None
    remark: str = ""


class Examination:
    def __init__(self, session: Session, rules: Rules) -> None:
        self.session = session
        self.context = Context(rules)
        self.marks: dict[str, Mark] = {}
        self.unreadable: set[str] = set()
        """Checks that were judged by behaviour alone, since the student's states could not be read."""
        self._stuck: dict[str, Mark] = {}

    def mark(self, check: Check) -> Mark:
        mark = self.marks[check.id] = self._mark(check)
        if mark.outcome and mark.outcome.hit_limit:
            self._stuck[check.function] = mark
        return mark

    def _mark(self, check: Check) -> Mark:
        function = self.session.loader.functions.get(check.function)
        if function and function.state in ("absent", "unloadable"):
            return Mark(check, Verdict.CRASHED if function.crash else Verdict.UNWRITTEN)
        outcomes: list[Outcome] = []
        blocker = None
        for route in filter(self._applies, check.routes):
            if stuck := self._stuck_in(check, route):
                blocker = blocker or stuck
                continue
            outcome = self.run(route)
            self._remember(check, outcome)
            if outcome.judged:
                outcomes.append(outcome)
            if outcome.verdict is Verdict.PASSED or outcome.hit_limit:
                break
        if not outcomes:
            return self._unrun(check, blocker)
        best = max(outcomes, key=lambda outcome: outcome.credit)
        credit = best.credit
        # A route taken because another part is broken isolates the fault, so it explains it best.
        if best.failures and outcomes[0].route.if_failed and outcomes[0].verdict is Verdict.WRONG:
            best = outcomes[0]
        also = check.also
        if also and self._applies(also) and not outcomes[-1].hit_limit and not self._stuck_in(check, also):
            further = self.run(also)
            if further.judged:
                credit = credit * (1 - ALSO_SHARE) + further.credit * ALSO_SHARE
                best = further if further.failures and (not best.failures or further.hit_limit) else best
        if outcomes[-1].hit_limit:
            best = outcomes[-1]
        if best.failures and function and function.state in ("empty", "missing") and not best.hit_limit:
            return Mark(check, Verdict.UNWRITTEN)
        return Mark(check, best.verdict, credit, best)

    def run(self, route: Route) -> Outcome:
        outcome = self.ask(route, route.questions)
        # What an earlier check left behind must not fail this one. A hang is too dear to repeat.
        doubtful = outcome.verdict in (Verdict.WRONG, Verdict.CRASHED, Verdict.MEMORY)
        if doubtful and not outcome.transcript.fresh:
            self.session.close()
            outcome = self.ask(route, route.questions)
        return outcome

    def ask(self, route: Route, questions: Sequence[Question], trace: str = "") -> Outcome:
        shape = KINDS[route.kind].shape(self.context.rules)
        return weigh(route, questions, self.session.ask(route, questions, shape, trace), self.context)

    def _is_sound(self, id: str) -> bool:
        return id in self.marks and self.marks[id].verdict is Verdict.PASSED and id not in self.unreadable

    def _applies(self, route: Route) -> bool:
        if route.if_failed and all(map(self._is_sound, route.if_failed)):
            return False
        return all(map(self._is_sound, route.needs))

    def _stuck_in(self, check: Check, route: Route) -> Mark | None:
        return next(
            (self._stuck[name] for name in (check.function, *route.uses) if name in self._stuck), None
        )

    def _unrun(self, check: Check, stuck: Mark | None) -> Mark:
        if stuck:
            return Mark(check, stuck.verdict, follows=stuck)
        needs = [self.marks[id] for route in check.routes for id in route.needs if id in self.marks]
        earlier = [mark for mark in reversed(self.marks.values()) if mark.check.part == check.part]
        blocker = next((mark for mark in (*needs, *earlier) if mark.verdict is not Verdict.PASSED), None)
        return Mark(check, Verdict.SKIPPED, follows=blocker)

    def _remember(self, check: Check, outcome: Outcome) -> None:
        if outcome.route.kind not in ("successors", "predicate"):
            return
        pairs = zip(outcome.route.questions, outcome.transcript.answers, strict=False)
        seen = {freeze(question.board): answer.value for question, answer in pairs if answer.answered}
        if outcome.route.kind == "successors" and any("counts" in value for value in seen.values()):
            self.unreadable.add(check.id)
        essence = self.context.rules.essence
        self.context.seen[check.id] = {essence(board): value for board, value in seen.items() if board} | seen

    def carry_forward(self, mark: Mark) -> Mark:
        """Pass a check that is wrong only where it relies on a function that has been charged already."""
        outcome = mark.outcome
        if not outcome or mark.verdict is not Verdict.WRONG or len(outcome.failures) * 2 > outcome.judged:
            return mark
        if any(failure.accident for failure in outcome.failures):
            return mark
        essence = self.context.rules.essence
        for id in outcome.route.options.get("leans_on", ()):
            other = self.marks.get(id)
            if not other or not other.outcome or other.verdict is Verdict.PASSED:
                continue
            wrong_there = {essence(freeze(failure.question.board)) for failure in other.outcome.failures}
            questions = [failure.question for failure in outcome.failures]
            if not all(essence(freeze(question.board)) in wrong_there for question in questions):
                continue
            answers = self.ask(outcome.route, questions, trace=mark.check.function).transcript.answers
            if all(answer.trace and other.check.function in answer.trace["called"] for answer in answers):
                remark = f"Wrong only where {other.check.function}() misleads it, which is charged there."
                mark = self.marks[mark.check.id] = replace(
                    mark, verdict=Verdict.PASSED, outcome=None, remark=remark
                )
                break
        return mark
