"""Watching a function, to learn which line returned its answer, whether that varies, or if it is endless."""

import inspect
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any

from grader.runner import counted_clock

# Far more than any loop needs for one case.
MOST_ROUNDS = 10_000


class Trace:
    def __init__(self, subject: CodeType | None) -> None:
        self._subject = subject
        self.returned: list[tuple[str, int]] = []

    def __enter__(self) -> "Trace":
        sys.setprofile(self._see)
        return self

    def __exit__(self, *error: object) -> None:
        sys.setprofile(None)

    def _see(self, frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if event == "return" and code is self._subject:
            # The outermost call of a recursion returns last.
            self.returned = [(code.co_filename, frame.f_lineno or code.co_firstlineno)]


class OwnAnswers(Trace):
    """What the outermost calls of a function return, until two have differed."""

    def __init__(self, subject: CodeType | None, plain: Callable[[Any], Any]) -> None:
        # To the profiler, each item that a generator yields looks like an answer.
        super().__init__(None if subject and subject.co_flags & inspect.CO_GENERATOR else subject)
        self._plain, self._depth = plain, 0
        self.answers: list[Any] = []

    def _see(self, frame: FrameType, event: str, argument: object) -> None:
        if frame.f_code is not self._subject or event not in ("call", "return"):
            return
        self._depth += 1 if event == "call" else -1
        if not self._depth and (answer := self._plain(argument)) not in self.answers:
            self.answers.append(answer)
            if len(self.answers) > 1:
                sys.setprofile(None)


def exit_if_endless(path: str, line: int) -> None:
    """From now on, end the process once the loop at this line has gone round too often, and never sleep.

    An exception would not do, since the loop might catch it.
    """
    visits: Counter[tuple[str, int]] = Counter()

    def count(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_lineno == line:
            visits[event, frame.f_lasti] += 1
            if visits[event, frame.f_lasti] > MOST_ROUNDS:
                os._exit(0)
        return count

    @cache
    def has_loop(code: CodeType) -> bool:
        return any(number == line for _, _, number in code.co_lines())

    def enter(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != path or not has_loop(frame.f_code):
            return None
        # Before Python 3.12, `while True: pass` is one instruction that never starts its line again.
        frame.f_trace_opcodes = True
        return count

    never_sleep()
    sys.settrace(enter)


def never_sleep() -> None:
    if counted_clock.is_installed():
        return  # a sleep takes no real time there, and may be what ends a loop
    sleep = time.sleep
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("sleep") is sleep:
            vars(module)["sleep"] = lambda seconds: None
