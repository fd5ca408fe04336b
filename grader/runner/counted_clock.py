"""A clock that advances with the work that code does, so that an agent plays the same moves on any machine.

``grader.runner.counting`` compiles code to take an item from ``STEPS`` at each step. Only such code sees this
clock. The grader, pytest and the standard library call the same functions, and get the real time.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import chain, repeat, starmap
from operator import length_hint
from traceback import walk_stack
from types import FrameType
from typing import Any, NoReturn

STEPS_PER_SECOND = 5_000_000
"""About what an ordinary agent takes in a real second. Every result of a match depends on it."""

counted_files = {"<string>", "<timeit-src>"}
"""Code from these files sees the clock. A dataclass and ``timeit`` write the first two for their caller."""

OnOverrun = Callable[[FrameType], None]

_BATCH = 10_000
_BATCH_BEFORE_A_TURN = 100
_NANOSECONDS_PER_STEP = 10**9 // STEPS_PER_SECOND
# What each function of the time module reads at the start, in seconds. The date is 9 September 2001.
_STARTS = {
    "time": 10**9,
    "monotonic": 1000,
    "perf_counter": 1000,
    "clock_gettime": 1000,
    "process_time": 1,
    "thread_time": 1,
}


class _Turn:
    def __init__(self, steps: int, on_overrun: OnOverrun | None, starts_in: Container[str] | None) -> None:
        self._steps, self._on_overrun, self._starts_in = steps, on_overrun, starts_in
        self._deadline: int | None = None
        """The last step that it allows, once it has started."""
        if starts_in is None:
            self._start()

    def _start(self) -> int:
        self._deadline = _counter.now() + self._steps
        return self._deadline

    def time_left(self) -> float:
        deadline = self._deadline or self._start()
        next(STEPS)
        return (deadline - _counter.now()) / STEPS_PER_SECOND

    def allow(self, frame: FrameType) -> int:
        """How many steps may be taken before it is asked again. ``frame`` is about to take the first."""
        if self._deadline is None and not is_within(frame, self._starts_in or ()):
            return _BATCH_BEFORE_A_TURN
        left = (self._deadline or self._start()) - _counter.now()
        if left > 0:
            return min(left, _BATCH)
        if self._on_overrun:
            self._on_overrun(frame)
        return _BATCH


class _Counter:
    """Hands out steps in batches, so that all but one step in thousands runs no Python code."""

    def __init__(self) -> None:
        self._batch = repeat(True, 0)
        self._waiting: dict[str, Iterator[bool]] = {}
        # The parts of the chain are the batch that waits, or else an empty one that makes the next batch. A
        # chain survives an error in a part, but not in what gives the parts, so that runs no Python code.
        renewing = starmap(self._renew, repeat(()))
        self.steps = chain.from_iterable(starmap(self._waiting.pop, repeat(("batch", renewing))))
        self.turn: _Turn | None = None
        self._handed_out = 0

    def now(self) -> int:
        return self._handed_out - length_hint(self._batch)

    def move_to(self, step: int) -> None:
        """Also ends the batch, so that the next step looks at the deadline."""
        deque(self._batch, maxlen=0)
        self._handed_out = step

    def _renew(self) -> NoReturn:
        frame = sys._getframe(1)
        # A reading of the clock is a step of the code that asked for it.
        while frame.f_globals is globals() and frame.f_back:
            frame = frame.f_back
        size = self.turn.allow(frame) if self.turn else _BATCH
        self._handed_out = self.now() + size
        self._batch = self._waiting["batch"] = repeat(True, size)
        raise StopIteration


_counter = _Counter()
STEPS: Iterator[bool] = _counter.steps


def restart() -> None:
    """Go back to the starting instant."""
    _counter.move_to(0)


def elapsed() -> float:
    """Counted seconds since the starting instant."""
    return _counter.now() / STEPS_PER_SECOND


@contextmanager
def turn(
    seconds: float, on_overrun: OnOverrun | None, starts_in: Container[str] | None = None
) -> Iterator[Callable[[], float]]:
    """Gives ``time_left``. A step after the time is used up calls ``on_overrun`` with its frame.

    If that raises, so does each later step. If it returns, the code runs on for a while before the next call.
    With ``starts_in``, the time runs only once code of those files does, or from the first ``time_left()``.
    """
    _counter.move_to(_counter.now())
    _counter.turn = current = _Turn(max(round(seconds * STEPS_PER_SECOND), 1), on_overrun, starts_in)
    try:
        yield current.time_left
    finally:
        _counter.turn = None


def is_within(frame: FrameType, files: Container[str]) -> bool:
    """Whether it, or any of its callers, runs code of these files."""
    return any(each.f_code.co_filename in files for each, _ in walk_stack(frame))


def wall_time() -> float:
    """What ``time.time()`` gives to counted code."""
    next(STEPS)
    return _STARTS["time"] + elapsed()


class _Replacement:
    """Its methods replace the time module's functions. Like those, they can be a class's attributes."""

    def __init__(self, real: Callable[..., Any], start: int = 0) -> None:
        self._real, self._start = real, start

    def seconds(self, *clock_id: int) -> Any:
        if sys._getframe(1).f_code.co_filename not in counted_files:
            return self._real(*clock_id)
        next(STEPS)
        return self._start + _counter.now() / STEPS_PER_SECOND

    def nanoseconds(self, *clock_id: int) -> Any:
        if sys._getframe(1).f_code.co_filename not in counted_files:
            return self._real(*clock_id)
        next(STEPS)
        return self._start * 10**9 + _counter.now() * _NANOSECONDS_PER_STEP

    def sleep(self, seconds: float) -> None:
        # The real one has the usual words for a bad argument.
        if sys._getframe(1).f_code.co_filename not in counted_files or not _is_duration(seconds):
            self._real(seconds)
            return
        # A turn may have to start before the sleep, and may be over after it.
        for steps in (0, round(seconds * STEPS_PER_SECOND)):
            _counter.move_to(_counter.now() + steps)
            next(STEPS)


def _is_duration(seconds: object) -> bool:
    return isinstance(seconds, (int, float)) and seconds >= 0


def is_installed() -> bool:
    return isinstance(getattr(time.sleep, "__self__", None), _Replacement)


def install() -> None:
    """Make the time module read this clock, for counted code."""
    if is_installed():
        return
    for name, start in _STARTS.items():
        if hasattr(time, name):
            setattr(time, name, _Replacement(getattr(time, name), start).seconds)
            setattr(time, f"{name}_ns", _Replacement(getattr(time, f"{name}_ns"), start).nanoseconds)
    vars(time)["sleep"] = _Replacement(time.sleep).sleep
    sys.modules.pop("timeit", None)  # it takes its timer when it is imported


@contextmanager
def installed() -> Iterator[None]:
    """For the grader's own process, which is left as it was."""
    real, timeit = dict(vars(time)), sys.modules.get("timeit")
    install()
    restart()
    try:
        yield
    finally:
        vars(time).update(real)
        sys.modules.pop("timeit", None)
        if timeit:
            sys.modules["timeit"] = timeit
