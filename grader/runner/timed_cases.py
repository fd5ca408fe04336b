"""Giving ``time_left`` to the body of a check, and failing a case whose time runs out."""

import random
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType
from typing import NamedTuple

from grader.runner import counted_clock, repeatable
from grader.runner.signals import Overrun, add_advice

TIME_LEFT = "time_left"
"""The parameter of a body that makes its cases timed."""

_ADVICE = "Do less, or look at the clock more often and stop with some time to spare."


class Timing(NamedTuple):
    seconds: float
    files: Collection[str]
    """Those of the work. What a body does before it calls the work, or afterwards, is not held against it."""


@contextmanager
def timed_case(timing: Timing) -> Iterator[Callable[[], float]]:
    """Gives ``time_left``. Raises Overrun if the time ran out, whatever the work did about that."""
    overruns: list[Overrun] = []

    def stop(frame: FrameType) -> None:
        if not overruns and counted_clock.is_within(frame, timing.files):
            overruns.append(Overrun(list(walk_stack(frame))[::-1]))
        if overruns:
            # Every later step raises too, and no handler can repeat anything without taking one.
            raise Overrun

    # Python would print an overrun that it meets in ``__del__``, or in closing a generator.
    report = sys.unraisablehook
    sys.unraisablehook = lambda found: None if found.exc_type is Overrun else report(found)
    # A case that is asked again alone must get the same answer from an agent that uses chance.
    chance = random.getstate()
    repeatable.restart()
    counted_clock.restart()
    try:
        with counted_clock.turn(timing.seconds, stop, starts_in=timing.files) as time_left:
            yield time_left
    finally:
        sys.unraisablehook = report
        random.setstate(chance)
        if overruns:
            add_advice(overruns[0], _ADVICE)
            raise overruns[0]
