"""Proving that a ``while`` loop never ends, so that nobody waits for the time limit.

The proof is that the loop comes round to a state that it has been in. Without one, the limit decides.
"""

import re
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any, NoReturn

from grader.runner.loop_state import state_of

# Seconds of processor time before the first look, and between looks. One takes a few milliseconds at most.
_FIRST_LOOK, _BETWEEN_LOOKS = 0.04, 0.3
_MOST_EVENTS, _MOST_STATES = 4000, 8
# On a heading of several lines, or one with a comprehension, part of the state is in no variable.
_HEADING = re.compile(r"\s*while\b(?!.*\bfor\b)[^#]*:\s*(?:#.*)?")

Stop = Callable[[FrameType], NoReturn]


@contextmanager
def watching_for_endless_loops(texts: Mapping[str, str], stop: Stop) -> Iterator[None]:
    """``texts`` has the student's files by path. ``stop`` is called with the frame of such a loop."""
    if sys.platform == "win32" or not any("while" in text for text in texts.values()):
        yield
        return

    def look(number: int, frame: FrameType | None) -> None:
        # Another thread, or an alarm, could end the loop from outside.
        if len(sys._current_frames()) == 1 and not _has_alarm() and not sys.gettrace():
            _Look(texts, stop).start(frame)

    tracer = sys.gettrace()
    signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, _FIRST_LOOK, _BETWEEN_LOOKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        sys.settrace(tracer)


def _has_alarm() -> bool:
    """The limit of a pytest test is none, since to reach it is to fail."""
    is_limit = hasattr(signal.getsignal(signal.SIGPROF), "is_limit")
    timers = [signal.ITIMER_REAL] if is_limit else [signal.ITIMER_REAL, signal.ITIMER_PROF]
    return any(signal.getitimer(timer)[0] for timer in timers)


class _Look:
    """Follows the calls that are running now for a few thousand steps."""

    def __init__(self, texts: Mapping[str, str], stop: Stop) -> None:
        self._texts, self._stop = texts, stop
        self._events, self._states = _MOST_EVENTS, _MOST_STATES
        self._ran: set[CodeType] = set()
        self._lines: dict[FrameType, list[str]] = {}
        self._seen: dict[FrameType, dict[int, list[object]]] = defaultdict(dict)
        """For each loop that a frame is still inside, by its line: the states in which its rounds began."""

    def start(self, innermost: FrameType | None) -> None:
        lines = {path: text.split("\n") for path, text in self._texts.items()}
        for frame, _ in walk_stack(innermost):
            if frame.f_code.co_filename in lines:
                self._lines[frame], frame.f_trace = lines[frame.f_code.co_filename], self._see
        sys.settrace(self._see)

    def _see(self, frame: FrameType, event: str, argument: object) -> Any:
        self._events -= 1
        try:
            self._ran.add(frame.f_code)
            if frame in self._lines:
                self._follow(frame, event)
        except Exception:
            self._events = 0
        if min(self._events, self._states) <= 0:
            sys.settrace(None)
            # The frames would otherwise keep their variables alive.
            self._lines.clear()
            self._seen.clear()
        return self._see

    def _follow(self, frame: FrameType, event: str) -> None:
        line = frame.f_lineno
        # To come back to a loop that it has left, a frame must go above it, or be resumed after a yield.
        inside = {at: states for at, states in self._seen[frame].items() if at <= line and event != "return"}
        self._seen[frame] = inside
        if event == "line" and _HEADING.fullmatch(self._lines[frame][line - 1]):
            self._states -= 1
            if (state := state_of(frame, self._ran)) in inside.setdefault(line, []):
                self._stop(frame)
            inside[line].append(state)
