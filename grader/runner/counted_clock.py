"""A clock that advances with the work that code does, so that an agent plays the same moves on any machine.

``grader.runner.counting`` compiles code to take an item from ``STEPS`` at each step. Only such code sees this
clock. The grader, pytest and the standard library call the same functions, and get the real time.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle, repeat, starmap
from operator import length_hint
from types import FrameType
from typing import Any, NoReturn

STEPS_PER_SECOND = 5_000_000
"""About what an ordinary agent takes in a real second. Every result of a match depends on it."""

counted_files = {"<string>", "<timeit-src>"}
"""Code from these files sees the clock. A dataclass or ``timeit`` writes the first two for its caller."""

OnOverrun = Callable[[FrameType], NoReturn]

_BATCH = 10_000
_NANOSECONDS_PER_STEP = 10**9 // STEPS_PER_SECOND
# What each function of the time module reads at the start, in seconds. The date is 9 September 2001.
_STARTS = {"time": 10**9, "monotonic": 1000, "perf_counter": 1000, "process_time": 1, "thread_time": 1}


class _Counter:
    """Hands out steps in batches, so that all but one step in thousands runs no Python code."""

    def __init__(self) -> None:
        self.batch = repeat(True, 0)
        self.handed_out = 0
        self.between_batches = starmap(self._renew, repeat(()))
        self.deadline = 0
        """The last step that the turn allows."""
        self.on_overrun: OnOverrun | None = None

    def now(self) -> int:
        return self.handed_out - length_hint(self.batch)

    def move_to(self, step: int) -> None:
        """Also ends the batch, so that the next step looks at the deadline."""
        deque(self.batch, maxlen=0)
        self.handed_out = step

    def advance(self, steps: int, frame: FrameType) -> None:
        self.move_to(self.now() + steps)
        if self.on_overrun and self.handed_out > self.deadline:
            self.on_overrun(frame)

    def _renew(self) -> NoReturn:
        self.move_to(self.now())
        size = min(_BATCH, self.deadline - self.handed_out) if self.on_overrun else _BATCH
        if self.on_overrun and size <= 0:
            self.on_overrun(_counted_caller(sys._getframe(1)))
        self.batch = repeat(True, size)
        self.handed_out += size
        raise StopIteration


_counter = _Counter()

# A chain survives an error in one of its parts, but not in the iterator that gives them. So that is all C.
STEPS: Iterator[bool] = chain.from_iterable(
    map(getattr, repeat(_counter), cycle(["between_batches", "batch"]))
)


def restart() -> None:
    """Go back to the starting instant."""
    _counter.move_to(0)


def elapsed() -> float:
    """Counted seconds since the starting instant."""
    return _counter.now() / STEPS_PER_SECOND


@contextmanager
def turn(seconds: float, on_overrun: OnOverrun | None) -> Iterator[Callable[[], float]]:
    """Gives ``time_left``. Each step after the time is used up calls ``on_overrun`` with its frame."""
    deadline = _counter.now() + round(seconds * STEPS_PER_SECOND)

    def time_left() -> float:
        next(STEPS)
        return (deadline - _counter.handed_out + length_hint(_counter.batch)) / STEPS_PER_SECOND

    _counter.move_to(_counter.now())
    _counter.deadline, _counter.on_overrun = deadline, on_overrun
    try:
        yield time_left
    finally:
        _counter.on_overrun = None


def _counted_caller(frame: FrameType) -> FrameType:
    """A reading of the clock is a step of the code that asked for it."""
    while frame.f_globals is globals() and frame.f_back:
        frame = frame.f_back
    return frame


class _Reading:
    """Its methods replace the time module's functions. Like those, they can be kept in a class."""

    def __init__(self, real: Callable[..., Any], start: int = 0) -> None:
        self._real, self._start = real, start

    def seconds(self, *which: int) -> Any:
        if sys._getframe(1).f_code.co_filename not in counted_files:
            return self._real(*which)
        next(STEPS)
        return self._start + (_counter.handed_out - length_hint(_counter.batch)) / STEPS_PER_SECOND

    def nanoseconds(self, *which: int) -> Any:
        if sys._getframe(1).f_code.co_filename not in counted_files:
            return self._real(*which)
        next(STEPS)
        return self._start * 10**9 + _counter.now() * _NANOSECONDS_PER_STEP

    def sleep(self, seconds: float) -> None:
        caller = sys._getframe(1)
        if caller.f_code.co_filename not in counted_files or seconds < 0:
            self._real(seconds)
        else:
            _counter.advance(1 + round(seconds * STEPS_PER_SECOND), caller)


def install() -> None:
    """Make the time module read this clock, for counted code."""
    if isinstance(getattr(time.time, "__self__", None), _Reading):
        return
    for name, start in _STARTS.items():
        if hasattr(time, name):
            setattr(time, name, _Reading(getattr(time, name), start).seconds)
            setattr(time, f"{name}_ns", _Reading(getattr(time, f"{name}_ns"), start).nanoseconds)
    vars(time)["sleep"] = _Reading(time.sleep).sleep
    sys.modules.pop("timeit", None)  # it takes its timer when it is imported
