"""Counting the student's lines and all calls in one case, and ending it when there have been too many."""

import sys
from collections.abc import Container
from types import CodeType, FrameType
from typing import Any

from grader.runner.signals import Fault

_TOO_MANY = "takes too many steps."


class _Traced:
    def __init__(self, files: Container[str], most: int, notes_lines: bool) -> None:
        self._files, self._most, self._notes_lines = files, most, notes_lines
        self.count = 0
        self.ran: set[tuple[str, int]] = set()

    def __enter__(self) -> "_Traced":
        sys.settrace(self._enter)
        return self

    def __exit__(self, *error: object) -> None:
        sys.settrace(None)

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        self.count += 1
        return self._step if frame.f_code.co_filename in self._files else None

    def _step(self, frame: FrameType, event: str, argument: object) -> Any:
        self.count += 1
        if self.count > self._most:
            raise Fault(_TOO_MANY)
        if self._notes_lines and event == "line":
            self.ran.add((frame.f_code.co_filename, frame.f_lineno))
        return self._step


class _Monitored(_Traced):
    """The same through ``sys.monitoring``, which is much quicker."""

    def __enter__(self) -> "_Monitored":
        events = _monitoring.events
        self._callbacks = {events.PY_START: self._call, events.LINE: self._line, events.JUMP: self._jump}
        # The events stay on between cases, since each change makes Python rewrite every function.
        if not _monitoring.get_tool(_TOOL):
            _monitoring.use_tool_id(_TOOL, "steps")
            _monitoring.set_events(_TOOL, sum(self._callbacks))
        for event, callback in self._callbacks.items():
            _monitoring.register_callback(_TOOL, event, callback)
        return self

    def __exit__(self, *error: object) -> None:
        for event in self._callbacks:
            _monitoring.register_callback(_TOOL, event, None)

    def _call(self, code: CodeType, offset: int) -> None:
        self.count += 2 if code.co_filename in self._files else 1  # a tracer sees the student's returns too

    def _line(self, code: CodeType, line: int) -> Any:
        if code.co_filename not in self._files:
            return _monitoring.DISABLE
        self.count += 1
        if self.count > self._most:
            raise Fault(_TOO_MANY)
        if self._notes_lines:
            self.ran.add((code.co_filename, line))
        return None

    def _jump(self, code: CodeType, start: int, end: int) -> Any:
        """A loop on one line never starts a new line, so each round counts too."""
        if end > start or code.co_filename not in self._files:
            return _monitoring.DISABLE
        self.count += 1
        if self.count > self._most:
            raise Fault(_TOO_MANY)
        return None


_monitoring: Any = getattr(sys, "monitoring", None)  # from Python 3.12
_TOOL = 4  # one that Python keeps for nobody
Steps = _Monitored if _monitoring else _Traced
