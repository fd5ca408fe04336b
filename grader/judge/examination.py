"""Putting checks to one submission, as it was handed in or with stand-ins, and confirming what fails."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from grader.compare.base import Context
from grader.compare.score import Score, score_of
from grader.judge.loading import Defined, Loader, Unloadable
from grader.judge.outcomes import Mark, Outcome, Run, weigh
from grader.judge.session import FRESH, USUAL, Session, Transcript, Watch
from grader.judge.stand_ins import StandIns
from grader.judge.untouched import is_untouched, is_untouched_throughout
from grader.model.domain import InJudge
from grader.model.plan import Body, Check, Plan, Question
from grader.model.result import Verdict
from grader.model.submission import Submission
from grader.sandbox.sandbox import Sandbox

# The share of a check that rests on its ``also`` cases, when they run.
ALSO_SHARE = 1 / 3
FEW_CASES = 20


class Examination:
    """Use it in a ``with`` block, at whose end no child is left. Asking more starts another."""

    def __init__(
        self,
        sandbox: Sandbox,
        plan: Plan,
        domain: InJudge,
        submission: Submission,
        deadline: float | None = None,
    ) -> None:
        """``deadline`` is that of an earlier examination of the same student, if there was one."""
        self.whole_plan = plan
        self.rules = [check for check in plan.checks if check.rule]
        """They run no code, so ``judge/rules.py`` marks them, apart from the checks that are asked here."""
        self.plan = plan = replace(plan, checks=tuple(check for check in plan.checks if check.is_asked))
        self.domain = domain
        self.submission = submission
        self.deadline = deadline or sandbox.clock.now() + plan.limits.total_seconds
        self.loader = Loader(sandbox, plan, submission, self.deadline)
        self.sources = self.loader.sources
        self.choices = domain.new_choices()
        """What the answers so far show of the choices that were the student's to make."""
        self.sandbox = sandbox
        self._session = Session(self.loader, plan.limits, domain, sandbox.clock, self.deadline)
        self.names = self._session.names
        """The attribute names that the student chose."""
        self.as_handed_in: dict[str, Mark] = {}
        """The latest mark of each check that has been asked with no stand-in."""
        self._passed_with_stand_ins: dict[str, Mark] = {}

    def __enter__(self) -> "Examination":
        return self

    def __exit__(self, *error: object) -> None:
        self.sandbox.end_child()

    def of_edited(self, submission: Submission) -> "Examination":
        """For another version of the same student's work, within the same time."""
        return Examination(self.sandbox, self.whole_plan, self.domain, submission, self.deadline)

    def load(self) -> None:
        """Learn what the work defines."""
        with suppress(Unloadable):  # each check then reports why
            self._session.load()

    def defined(self, function: str) -> Defined:
        """With no word from a child, the check is asked, and reports why the files cannot be loaded."""
        return self.loader.functions.get(function, Defined("written"))

    def mark(self, check: Check, earlier: Mapping[str, Mark], stand_ins: StandIns | None = None) -> Mark:
        """``earlier`` are the marks so far."""
        defined = self.defined(check.function)
        stand_ins = None if check.as_handed_in else stand_ins
        if defined.state in ("absent", "unloadable"):
            return Mark(check, Verdict.CRASHED if defined.crash else Verdict.UNWRITTEN)
        siblings = [
            mark
            for mark in earlier.values()
            if mark.check.function == check.function and mark.bears_on(check) and not score_of(mark.check)
        ]
        if stuck := next(filter(_never_answered, siblings), None):
            # Each further check would cost the whole time limit, to learn the same thing.
            return Mark(check, stuck.verdict, follows=stuck.check.id)
        if scoring := score_of(check):
            if check.id not in self.as_handed_in:  # no stand-in ever plays, so once is enough
                self.as_handed_in[check.id] = self._measured(check, scoring)
            return self.as_handed_in[check.id]
        if (known := self._passed_with_stand_ins.get(check.id)) and known.stand_ins == stand_ins:
            return known  # another check's failure is why the function is asked again

        charged = (failure for mark in siblings if mark.check.counted for failure in mark.failures)
        context = Context(self.domain, self.choices, frozenset(each.finding.fault_name for each in charged))
        # After a failure the next check is likely to fail too, and would then need a fresh child anyway.
        watch = FRESH if siblings and siblings[-1].failures else USUAL
        first = self._confirmed(check, check.body, stand_ins, context, watch)
        if first.verdict is Verdict.SKIPPED:
            mark = Mark(check, Verdict.SKIPPED, tried=(first,))
        else:
            mark = Mark(check, first.verdict, first.credit, first, (first,))
        if check.also and mark.outcome and not mark.hit_limit:
            mark = _with_also(mark, self._confirmed(check, check.also, stand_ins, context))
        if check.corners and mark.passed:
            mark = _with_corners(mark, self._confirmed(check, check.corners, stand_ins, context))
        if not check.hidden:
            for outcome in mark.tried:
                outcome.comparison.note_choices(outcome.answered, context, outcome.verdict is Verdict.PASSED)
        is_partial = not all(outcome.is_complete for outcome in mark.tried)
        mark = replace(mark, stand_ins=stand_ins, is_partial=is_partial)
        if not stand_ins:
            self.as_handed_in[check.id] = mark
        elif mark.passed:
            self._passed_with_stand_ins[check.id] = mark
        return mark

    def mark_all(self, checks: Iterable[Check], stand_ins: StandIns | None = None) -> dict[str, Mark]:
        """In the order given. The marks are by the checks' ids."""
        marks: dict[str, Mark] = {}
        for check in checks:
            marks[check.id] = self.mark(check, marks, stand_ins)
        return marks

    def conclude(self, marks: Iterable[Mark]) -> Run:
        """The marks of one function, with what only all of them together can show."""
        marks = tuple(marks)
        if all(mark.passed for mark in marks):
            return Run(marks)
        function, hit_limit = marks[0].check.function, any(mark.hit_limit for mark in marks)
        state = self.defined(function).state
        if state == "stub" and not hit_limit:
            return Run(tuple(Mark(mark.check, Verdict.UNWRITTEN) for mark in marks))
        if (state == "missing" and not hit_limit) or (
            Run(marks).fails and is_untouched(function, self.plan, self.submission)
        ):
            # What was tried is kept, since the fault may lie in another function. The skeleton may be right,
            # and a class may do without a method, as str() does without __str__ where there is a __repr__.
            return Run(tuple(Mark(mark.check, Verdict.UNWRITTEN, tried=mark.tried) for mark in marks))
        return Run(tuple(_without_shared_crashes(mark, marks) for mark in marks))

    def ask(
        self,
        check: Check,
        body: Body,
        questions: Sequence[Question],
        stand_ins: StandIns | None = None,
        watch: Watch = USUAL,
    ) -> Transcript:
        """The answers as the child gave them."""
        return self._session.ask(check, body, questions, stand_ins, watch)

    def weigh(self, body: Body, questions: Sequence[Question], transcript: Transcript) -> Outcome:
        return weigh(body, questions, transcript, Context(self.domain, self.choices))

    def ask_again(self, mark: Mark, questions: Sequence[Question], watch: Watch = FRESH) -> Outcome:
        """Put these questions with the body that the mark reports, under the same stand-ins."""
        assert mark.outcome
        body = mark.outcome.body
        return self.weigh(body, questions, self.ask(mark.check, body, questions, mark.stand_ins, watch))

    def _is_unwritten(self, function: str) -> bool:
        return self.defined(function).state in ("stub", "missing")

    def _measured(self, check: Check, scoring: Score) -> Mark:
        """In a fresh child, so that no cache that earlier checks have filled can move the figure."""
        body, function = check.body, check.function
        outcome = self.weigh(body, body.questions, self.ask(check, body, body.questions, watch=FRESH))
        mark = Mark(check, outcome.verdict, tried=(outcome,))
        if not mark.passed:
            return replace(mark, outcome=outcome if outcome.failures else None)
        if self._is_unwritten(function) or is_untouched_throughout(function, self.plan, self.submission):
            remark = f"{self.plan.spoken(function)} is still as it was handed out, so this earns nothing yet."
            return replace(mark, verdict=Verdict.UNWRITTEN, remark=remark, falls_short=True)
        figure, remark = scoring.figure(outcome.answered), scoring.account(outcome.answered, check.points)
        mark = replace(mark, credit=scoring.credit(figure.value), figure=figure, remark=remark)
        if figure.next_level is None:
            return mark
        return replace(
            mark, verdict=Verdict.WRONG, remark=f"{remark} {body.advice}".strip(), falls_short=True
        )

    def _confirmed(
        self, check: Check, body: Body, stand_ins: StandIns | None, context: Context, watch: Watch = USUAL
    ) -> Outcome:
        """A failure is asked again in a fresh child, since an earlier check may have left something behind.

        Timeouts are not retried: each retry would cost the whole time limit.
        """

        def outcome_of(questions: Sequence[Question], watch: Watch = USUAL) -> Outcome:
            return weigh(body, questions, self.ask(check, body, questions, stand_ins, watch), context)

        if self._is_unwritten(check.function) and len(body.questions) > FEW_CASES:
            glance = outcome_of(body.questions[:FEW_CASES])
            if glance.failures:
                return glance  # nothing more is to be learnt of a function that is not written
        outcome = outcome_of(body.questions, watch)
        last = outcome.failures[-1].accident if outcome.failures else None
        is_slow = last is not None and last.hit_limit and last.verdict in (Verdict.TIMEOUT, Verdict.OUTPUT)
        if outcome.failures and not is_slow and not outcome.transcript.fresh:
            return outcome_of(body.questions, FRESH)
        return outcome


def _never_answered(mark: Mark) -> bool:
    """Whether it hit a limit on the first and smallest of many cases."""
    if not mark.tried:
        return False
    first = mark.tried[0]
    return first.hit_limit and first.failures[-1].position == 0 and len(first.body.questions) > 1


def _with_also(mark: Mark, also: Outcome) -> Mark:
    mark = replace(mark, tried=(*mark.tried, also))
    if also.judged:
        mark = replace(mark, credit=mark.credit * (1 - ALSO_SHARE) + also.credit * ALSO_SHARE)
    if mark.passed and also.failures:
        return replace(mark, verdict=also.verdict, outcome=also)
    if mark.passed and also.is_blocked:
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
    for other in (each for each in marks if each.bears_on(mark.check)):
        charged = [
            each.accident for each in other.failures if each.accident and not other.check.shares_crashes
        ]
        if all(each.accident and any(map(each.accident.is_like, charged)) for each in outcome.failures):
            remark = f'This is right but for the fault that is charged under "{other.check.title}".'
            return replace(mark, verdict=Verdict.PASSED, credit=1, remark=remark)
    return mark
