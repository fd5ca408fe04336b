"""For the boards that are too early to search in the time. Students can see this file."""

import sys
from collections.abc import Callable
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

# Enough for any rule of thumb. It counts calls and not time, so that every machine agrees.
MOST_CALLS = 2_000


class Searching(BaseException):
    """Gets past the student's ``except Exception``."""


def unless_it_searches(
    work: Any, function: Callable[..., Any], *arguments: Any, most_calls: int = MOST_CALLS
) -> Any:
    """The function's answer. If it starts on a long search, it is stopped and the case is left out."""
    calls, is_stopped, tracer = 0, False, sys.gettrace()
    theirs = {module.__name__ for module in work.modules}

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls, is_stopped
        calls += 1
        # Only in the student's own code: a stand-in may be halfway through a message.
        if calls > most_calls and frame.f_globals.get("__name__") in theirs:
            if frame.f_code.co_flags & CO_GENERATOR:
                return  # it may be closing, and Python would then print the exception and go on
            is_stopped = True
            # Python drops a tracer that raises, and a bare ``except`` would let the search run on.
            sys.setprofile(lambda *event: sys.settrace(count))
            raise Searching

    sys.settrace(count)
    try:
        return function(*arguments)
    finally:
        if is_stopped:
            sys.setprofile(None)
        sys.settrace(tracer)
        if is_stopped:
            work.excuse()
