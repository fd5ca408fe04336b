"""Asking a failed case again in fresh children, to find the example that shows it best, and its line.

That example is the smallest part of the case that goes wrong too. For a call that fails only after earlier
calls, it is the call together with those.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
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
    crashes_alone: bool = False
    """Whether the call that gave a wrong answer gives none when it is the first one made."""
    is_endless: bool = False
    """Whether the limit that it hit is one that it would have hit on any machine."""
    behaviour: str | None = None
    misconception: Misconception | None = None
    example: Example | None = None
    """To show in place of the first failure."""
    suspect: Suspect | None = None
    own: Mark | None = None
    """For a check that fails with stand-ins: the failures that the work as handed in has just the same."""
    printed: str = ""
    """By the call that is shown."""
    named_elsewhere: Misconception | None = None
    """A known mistake that another check has named, and that gives this check's wrong answers too."""
    constructor: str = ""
    """The class with whose right constructor the check passes, where no check judges that constructor."""
    follows: str | None = None
    """The id of the check that tells the same fault."""


def investigate(mark: Mark, exam: Examination, known: Clues, asks_again: bool = True) -> Clues:
    """``known``, with the example to show. Without ``asks_again``, or without time, no child is started.

    Nothing from a run with stand-ins may be shown, but the student's own run of the same case may be, if it
    went wrong just the same. Where it gave something else, it shows the other function's fault too. Such a
    case is still a better one to try than one that their code gets right, or never finishes.
    """
    if mark.stand_ins and (own := _as_handed_in(mark, exam, _are_alike)):
        clues = _inquire(own, mark, exam, replace(known, own=own), asks_again)
        if not clues.crashes_alone:
            return clues
    elif mark.stand_ins and (own := _as_handed_in(mark, exam, _are_both_wrong)):
        shared = _only(mark, mark.outcome, {each.position for each in own.failures})
        return _inquire(shared, own, exam, known, asks_again)
    return _inquire(mark, None, exam, known, asks_again)


def _inquire(shown: Mark, witness: Mark | None, exam: Examination, known: Clues, asks_again: bool) -> Clues:
    inquiry = _Inquiry(shown, witness, exam)
    clues = inquiry.at_first_sight(known)
    if asks_again:
        with suppress(OutOfTime):
            clues = (
                inquiry.into_accident(shown.accident, clues)
                if shown.accident
                else inquiry.into_wrong_answer(clues)
            )
    if shown.stand_ins and witness and clues.example:
        clues = replace(clues, example=_with_own_call(clues.example, witness, exam.domain))
    return replace(clues, printed=inquiry.printed_by(clues.example, asks_again))


def _with_own_call(example: Example, own: Mark, domain: InJudge) -> Example:
    """Some faults show only in a further step, such as a look at the argument. Their own run says which.

    A step to one node of a drawing is left out, since it may lead to the other function's fault.
    """
    assert own.outcome
    for failure in own.failures:
        if failure.question == example.question:
            theirs = as_seen(failure, own.outcome, domain).explanation
            if theirs.call and not theirs.tree:
                explanation = replace(example.explanation, call=theirs.call, expected=theirs.expected)
                return replace(example, explanation=explanation)
    return example


def _as_handed_in(mark: Mark, exam: Examination, agree: Callable[[Answer, Answer], bool]) -> Mark | None:
    """The work's own failures, on the cases where they agree with those of the run with stand-ins."""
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
            if agree(sealed.transcript.answers[each.position], answers[each.position])
        }
        if (found := _only(replace(mark, stand_ins=None), outcome, positions)).failures:
            return found
    return None


def _only(mark: Mark, outcome: Outcome | None, positions: Collection[int]) -> Mark:
    """The mark with no other failures than those of ``outcome`` at these positions."""
    assert outcome
    outcome = replace(
        outcome, failures=tuple(each for each in outcome.failures if each.position in positions)
    )
    return replace(mark, outcome=outcome, tried=(outcome,))


def _are_both_wrong(one: Answer, other: Answer) -> bool:
    """Of two answers that both failed: whether neither is a crash or a limit."""
    return all(not each.accident or each.accident.verdict is Verdict.WRONG for each in (one, other))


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

    def __init__(self, mark: Mark, witness: Mark | None, exam: Examination) -> None:
        """``witness`` is the same check with stand-ins if ``mark`` has none, or the other way round."""
        assert mark.outcome
        self._mark, self._witness, self._exam = mark, witness, exam
        self._outcome, self._lead = mark.outcome, mark.outcome.lead
        transcript = mark.outcome.transcript
        self._printed = [(tuple(mark.outcome.body.questions[: len(transcript.answers)]), transcript.printed)]
        """The questions of each run so far, with what was printed in it."""

    def at_first_sight(self, known: Clues) -> Clues:
        frames = self._lead.accident.frames if self._lead.accident else ()
        return replace(known, frames=frames, example=as_seen(self._lead, self._outcome, self._exam.domain))

    def printed_by(self, example: Example | None, asks_again: bool) -> str:
        """What this call printed, and no other. A limit is not worth running into again for it."""
        assert example
        if not self._outcome.transcript.printed:
            return ""
        questions = (*example.earlier, example.question)
        is_known = any(asked == questions for asked, _ in self._printed)
        accident = self._lead.accident
        is_quick = not accident or not accident.hit_limit or accident.kind is CrashKind.ENDLESS
        if asks_again and is_quick and not is_known:
            with suppress(OutOfTime):
                self._ask(questions)
        return next((printed for asked, printed in self._printed if asked == questions), "")

    def into_accident(self, accident: Accident, clues: Clues) -> Clues:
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
            alone = self._ask([self._lead.question])
            example = self._after_earlier_calls() if alone.verdict is Verdict.PASSED else None
        clues = replace(clues, frames=frames, is_endless=is_endless)
        if example:
            return replace(clues, keeps_state=True, example=example)
        if accident.kind is CrashKind.DECLARED and clues.example:
            return replace(clues, example=self._closer(clues.example))
        return clues

    def into_wrong_answer(self, clues: Clues) -> Clues:
        """Which line answered, and is it right when it is asked alone?"""
        comparison, lead = self._outcome.comparison, self._lead
        if not comparison.stands_alone or not (comparison.has_return_line or lead.position):
            return clues
        alone = self._ask([lead.question], TRACED)
        keeps_state = alone.verdict is Verdict.PASSED
        clues = replace(clues, crashes_alone=bool(alone.failures and alone.lead.accident))
        if keeps_state:
            example = self._after_earlier_calls()
        elif example := self._wrong_answer(alone):
            if alone.answered[0][1] == self._outcome.transcript.answers[lead.position].value:
                # The same answer was explained better beside the others.
                example = replace(example, explanation=_explanation(lead) or example.explanation)
            example = self._closer(example)
        returned = example.returned if example and comparison.has_return_line else ()
        frames = tuple(Frame(path, line, "") for path, line in returned[:1])
        return replace(clues, frames=frames, keeps_state=keeps_state, example=example or clues.example)

    def wrong_answers(self, questions: Sequence[Question]) -> tuple[Mapping[int, Explanation], bool]:
        outcome = self._ask(questions)
        wrong = {each.position: found for each in outcome.failures if (found := _explanation(each))}
        return wrong, not outcome.failures and len(outcome.judged) == len(questions)

    def alone(self, question: Question) -> Example | None:
        return self._wrong_answer(self._ask([question], TRACED))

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

    def _ask(self, questions: Sequence[Question], watch: Watch = FRESH) -> Outcome:
        outcome = self._exam.ask_again(self._mark, questions, watch)
        self._printed.append((tuple(questions), outcome.transcript.printed))
        return outcome

    def _closer(self, example: Example) -> Example:
        """A part of the case must go wrong both with the stand-ins and without, as the whole does."""
        part = self._exam.domain.look_closer(example, self)
        if self._witness is None or part.question == example.question:
            return part
        return (
            part if self._exam.ask_again(self._witness, [part.question]).verdict is Verdict.WRONG else example
        )

    def _wrong_answer(self, outcome: Outcome) -> Example | None:
        if not outcome.failures or outcome.lead.accident:
            return None
        return as_seen(outcome.lead, outcome, self._exam.domain)

    def _accident_under(self, watch: Watch) -> Accident | None:
        return self._ask([self._lead.question], watch).transcript.answers[0].accident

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
            outcome = self._ask([*earlier, lead.question])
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
