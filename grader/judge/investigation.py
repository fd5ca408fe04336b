"""Asking a failed case again in fresh children, to find the example that shows it best, and its line.

That example is the smallest part of the case that goes wrong too. For a call that fails only after earlier
calls, it is the call together with those.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from grader.compare.base import RIGHT, Context, Stop
from grader.judge.accidents import Accident, enclosing_loop, locate, may_be_endless
from grader.judge.examination import Examination
from grader.judge.outcomes import Failure, Mark, Outcome
from grader.judge.replies import Frame
from grader.judge.session import FRESH, TRACED, Answer, OutOfTime, Watch
from grader.model.domain import InJudge
from grader.model.explanation import Example, Explanation
from grader.model.messages import CrashKind
from grader.model.plan import Json, Question
from grader.model.result import Misconception, Verdict

MOST_EARLIER = 4


@dataclass(frozen=True)
class Suspect:
    """The lines that a search among edits blames for a failed check."""

    lines: tuple[tuple[str, int], ...]
    sentences: tuple[str, ...]
    is_repair: bool
    """Whether an edit there was proved to gain points."""
    is_slip: bool = False
    is_one_of: bool = False
    """Whether the lines are alternatives."""


@dataclass(frozen=True)
class Clues:
    frames: tuple[Frame, ...] = ()
    """The stack of an accident, or the ``return`` of a wrong answer."""
    keeps_state: bool = False
    """Whether the same call is right when it is the first one made."""
    is_endless: bool = False
    """Whether the limit that it hit is one that it would have hit on any machine."""
    behaviour: str | None = None
    misconception: Misconception | None = None
    example: Example | None = None
    """To show in place of the first failure."""
    suspect: Suspect | None = None
    own: Mark | None = None
    """For a check that fails with stand-ins: the failures that the work as handed in has just the same."""
    constructor: str = ""
    """The class with whose right constructor the check passes, where no check judges that constructor."""
    follows: str | None = None
    """The id of an earlier check that fails through the same constructor."""


def investigate(mark: Mark, exam: Examination) -> Clues:
    if not mark.outcome or not mark.failures:
        return Clues()
    if mark.stand_ins and (own := _same_as_handed_in(mark, exam)):
        return replace(investigate(own, exam), own=own)
    inquiry = _Inquiry(mark, mark.outcome, exam)
    if mark.accident:
        return inquiry.into_accident(mark.accident)
    with suppress(OutOfTime):
        return inquiry.into_wrong_answer()
    return Clues()


def _same_as_handed_in(mark: Mark, exam: Examination) -> Mark | None:
    """Nothing from a run with stand-ins may be shown, but the student's own run of the same case may be.

    Where that gives something else, it shows the other function's fault and not this one.
    """
    own, sealed = exam.as_handed_in.get(mark.check.id), mark.outcome
    assert sealed
    for outcome in own.tried if own else ():
        if outcome.body is not sealed.body:
            continue
        answers = outcome.transcript.answers
        positions = {
            each.position
            for each in sealed.failures
            if (each.accident.verdict if each.accident else Verdict.WRONG) is mark.verdict
            if each.position < len(answers)
            if _are_alike(sealed.transcript.answers[each.position], answers[each.position])
        }
        if failures := tuple(each for each in outcome.failures if each.position in positions):
            outcome = replace(outcome, failures=failures)
            return Mark(mark.check, mark.verdict, mark.credit, outcome, (outcome,), follows=mark.follows)
    return None


def _are_alike(one: Answer, other: Answer) -> bool:
    return one.accident.is_like(other.accident) if one.accident else one[:3] == other[:3]


def as_seen(failure: Failure, outcome: Outcome, domain: InJudge) -> Example:
    question, accident, notes = failure.question, failure.accident, failure.notes
    if accident is None:
        return Example(question, _explanation(failure) or Explanation("", ""), notes.get("returned", ()))
    running = accident.frames[0].function if accident.frames else ""
    stop = Stop(accident.kind is CrashKind.DECLARED, notes.get("label", ""), running, notes.get("calls", {}))
    call = outcome.comparison.replay(question, stop, domain)
    return Example(question, Explanation(accident.sentence, accident.actual, call=call))


def _explanation(failure: Failure) -> Explanation | None:
    return failure.finding.explain() if failure.finding.explain else None


class _Inquiry:
    """Into one failed check. It is also the ``Retry`` that the domain gets."""

    def __init__(self, mark: Mark, outcome: Outcome, exam: Examination) -> None:
        self._mark = mark
        self._outcome = outcome
        self._exam = exam
        self._lead = outcome.lead

    def into_accident(self, accident: Accident) -> Clues:
        sources, frames = self._exam.sources, accident.frames
        if accident.verdict is Verdict.MEMORY and not locate(frames, sources):
            frames = self._stack_of_growth()
        loop = enclosing_loop(frames, sources) if accident.hit_limit else ()
        is_endless = accident.kind is CrashKind.ENDLESS or (
            may_be_endless(accident, sources) and (accident.is_growth or self._goes_round(loop[-1]))
        )
        # A sleep is shown where it is, unless the loop round it is to blame.
        if loop and (is_endless or accident.kind is not CrashKind.WAITING):
            frames = loop
        example = None
        if self._lead.position and not accident.hit_limit:
            alone = self._exam.ask_again(self._mark, [self._lead.question])
            example = self._after_earlier_calls() if alone.verdict is Verdict.PASSED else None
        keeps_state, domain = example is not None, self._exam.domain
        if accident.kind is CrashKind.DECLARED and not keeps_state:
            example = domain.look_closer(as_seen(self._lead, self._outcome, domain), self)
        return Clues(frames, keeps_state=keeps_state, is_endless=is_endless, example=example)

    def into_wrong_answer(self) -> Clues:
        """Which line answered, and is it right when it is asked alone?"""
        comparison, lead = self._outcome.comparison, self._lead
        if not comparison.stands_alone or not (comparison.has_return_line or lead.position):
            return Clues()
        alone = self._exam.ask_again(self._mark, [lead.question], TRACED)
        keeps_state = alone.verdict is Verdict.PASSED
        if keeps_state:
            example = self._after_earlier_calls()
        elif example := self._wrong_answer(alone):
            if alone.answered[0][1] == self._outcome.transcript.answers[lead.position].value:
                # The same answer was explained better beside the others.
                example = replace(example, explanation=_explanation(lead) or example.explanation)
            example = self._exam.domain.look_closer(example, self)
        returned = example.returned if example and comparison.has_return_line else ()
        frames = tuple(Frame(path, line, "") for path, line in returned[:1])
        return Clues(frames, keeps_state=keeps_state, example=example)

    def wrong_answers(self, questions: Sequence[Question]) -> tuple[Mapping[int, Explanation], bool]:
        outcome = self._exam.ask_again(self._mark, questions)
        wrong = {each.position: found for each in outcome.failures if (found := _explanation(each))}
        return wrong, not outcome.failures and len(outcome.judged) == len(questions)

    def alone(self, question: Question) -> Example | None:
        return self._wrong_answer(self._exam.ask_again(self._mark, [question], TRACED))

    def observe(self, question: Question, comparison: str, settings: Mapping[str, Json]) -> Any:
        if self._mark.stand_ins:
            return None
        body = replace(self._outcome.body, comparison=comparison, options={})
        asked = [replace(question, settings=settings)]
        return self._exam.ask(self._mark.check, body, asked, watch=FRESH).answers[0].value

    def accepts(self, question: Question, value: Json) -> bool:
        context = Context(self._exam.domain, self._exam.choices)
        return self._outcome.comparison.judge([(question, value)], context)[0] == RIGHT

    def right_answer(self, question: Question) -> str:
        return self._outcome.comparison.describe(question, self._exam.domain)

    def _wrong_answer(self, outcome: Outcome) -> Example | None:
        if not outcome.failures or outcome.lead.accident:
            return None
        return as_seen(outcome.lead, outcome, self._exam.domain)

    def _accident_under(self, watch: Watch) -> Accident | None:
        return self._exam.ask_again(self._mark, [self._lead.question], watch).transcript.answers[0].accident

    def _goes_round(self, loop: Frame) -> bool:
        """Counting a loop's rounds tells one that never ends from one whose every round is slow."""
        accident = self._accident_under(Watch(fresh=True, loop=loop))
        return accident is not None and accident.kind is CrashKind.EXITED

    def _stack_of_growth(self) -> tuple[Frame, ...]:
        """The stack of a call that fills the memory, taken half way. At the cap there is no room for one."""
        with suppress(OutOfTime):
            accident = self._accident_under(
                Watch(fresh=True, memory_mb=self._exam.plan.limits.memory_mb // 2)
            )
            if accident and accident.hit_limit:
                return accident.frames
        return ()

    def _after_earlier_calls(self) -> Example | None:
        """The latest earlier case that it takes to make the call fail: alone, or with those after it."""
        lead = self._lead
        before = self._outcome.body.questions[: lead.position]

        @cache
        def after(start: int, stop: int) -> Example | None:
            earlier = before[start:stop]
            outcome = self._exam.ask_again(self._mark, [*earlier, lead.question])
            if not outcome.failures or (last := outcome.failures[-1]).position != len(earlier):
                return None
            is_alike = lead.accident.is_like(last.accident) if lead.accident else not last.accident
            return replace(as_seen(last, outcome, self._exam.domain), earlier=earlier) if is_alike else None

        end = len(before)
        # Start ever later among the earlier cases, until the call no longer fails.
        start = bisect_left(range(end), True, lo=min(1, end), key=lambda at: after(at, end) is None) - 1
        if start < 0:
            return None
        return after(start, start + 1) or (after(start, end) if end - start <= MOST_EARLIER else None)
