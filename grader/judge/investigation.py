"""Asking a failed case once more, alone, to learn where in the student's code it went wrong."""

from contextlib import suppress
from dataclasses import dataclass

from grader.judge.accidents import enclosing_loop, locate, may_be_endless
from grader.judge.examination import Examination
from grader.judge.loading import Unloadable
from grader.judge.marks import Mark
from grader.judge.narrowing import Example, narrow, narrow_accident
from grader.judge.outcome import Outcome
from grader.judge.replies import Frame
from grader.judge.session import OutOfTime
from grader.model.plan import Plan
from grader.model.result import Misconception, Verdict
from grader.sandbox.process import Cause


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


def investigate(mark: Mark, exam: Examination, plan: Plan) -> Clues:
    if not mark.outcome or not mark.failures:
        return Clues()
    outcome, accident, sources = mark.outcome, mark.outcome.lead.accident, exam.session.loader.sources
    if accident is None:
        with suppress(OutOfTime):
            return _trace(mark, outcome, exam)
        return Clues()
    frames = accident.frames
    if accident.verdict is Verdict.MEMORY and not locate(frames, sources):
        frames = _find_growth(mark, outcome, exam, plan)
    loop = enclosing_loop(frames, sources) if accident.hit_limit else ()
    is_endless = accident.cause == "endless" or (
        may_be_endless(accident, sources)
        and (accident.is_growth or _goes_round(mark, outcome, loop[-1], exam))
    )
    # A sleep is shown where it is, unless the loop round it is to blame.
    if loop and (is_endless or accident.cause != Cause.WALL.name):
        frames = loop
    example = narrow_accident(mark, exam)
    return Clues(frames, keeps_state=example is not None, is_endless=is_endless, example=example)


def _goes_round(mark: Mark, outcome: Outcome, loop: Frame, exam: Examination) -> bool:
    """Counting a loop's rounds tells one that never ends from one whose every round is slow."""
    exam.session.close()
    asked = exam.session.ask(mark.check, outcome.route, [outcome.lead.question], mark.replacements, loop=loop)
    exam.session.close()
    accident = asked.answers[0].accident
    return accident is not None and accident.cause == Cause.EXITED.name


def _trace(mark: Mark, outcome: Outcome, exam: Examination) -> Clues:
    """In a fresh child: which line answered, and is it right this time?"""
    comparison = outcome.comparison
    if not comparison.stands_alone or not (comparison.has_return_line or outcome.lead.position):
        return Clues()
    exam.session.close()
    alone = exam.ask(mark.check, outcome.route, [outcome.lead.question], mark.replacements, trace=True)
    example = narrow(mark, alone, exam)
    returned = example.returned if example and comparison.has_return_line else ()
    frames = tuple(Frame(path, line, "") for path, line in returned[:1])
    return Clues(frames, keeps_state=alone.verdict is Verdict.PASSED, example=example)


def _find_growth(mark: Mark, outcome: Outcome, exam: Examination, plan: Plan) -> tuple[Frame, ...]:
    """The stack of a call that fills the memory, taken half way. At the cap there is no room for one."""
    exam.session.close()
    try:
        exam.session.open().stop_above(plan.limits.memory_mb // 2)
        again = exam.ask(mark.check, outcome.route, [outcome.lead.question], mark.replacements)
    except (Unloadable, OutOfTime):
        return ()
    finally:
        exam.session.close()
    accident = again.transcript.answers[0].accident
    return accident.frames if accident and accident.hit_limit else ()
