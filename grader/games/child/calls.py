"""Recording the calls that a search makes of itself and its helpers, each with the state that it is for."""

import inspect
import sys
from collections.abc import Collection
from contextlib import suppress
from enum import Enum
from numbers import Integral, Real
from types import FrameType
from typing import Any

from grader.games.child.domain import GameInChild
from grader.games.interface import OPAQUE
from grader.runner.attributes import sketch
from grader.runner.signals import Fault

MOST_CALLS = 20_000


class Recorder:
    def __init__(self, domain: GameInChild, states: Collection[str]) -> None:
        self._domain, self._states = domain, states
        self._modules = {module.__name__ for module in domain.work.modules}
        self._state_name = domain.names.get("node_state", domain.interface.node_state)
        self._room = MOST_CALLS
        self._running: list[tuple[FrameType, dict[str, Any]]] = []
        self.outermost: list[dict[str, Any]] = []

    def __enter__(self) -> "Recorder":
        sys.setprofile(self._see)
        return self

    def __exit__(self, *error: object) -> None:
        sys.setprofile(None)

    def _see(self, frame: FrameType, event: str, answer: Any) -> None:
        if event == "call" and self._is_theirs(frame):
            self._room -= 1
            if self._room < 0:
                sys.setprofile(None)
                self.outermost.clear()
            elif call := self._call(frame):
                self._running.append((frame, call))
        elif event == "return" and self._running and self._running[-1][0] is frame:
            _, call = self._running.pop()
            items = answer[:4] if isinstance(answer, (tuple, list)) else [answer]
            call["answer"] = list(map(_written, items))
            (self._running[-1][1]["within"] if self._running else self.outermost).append(call)

    def _is_theirs(self, frame: FrameType) -> bool:
        """A function with a name. To the profiler, each item that a generator yields looks like an answer."""
        code = frame.f_code
        is_plain = code.co_name.isidentifier() and not code.co_flags & inspect.CO_GENERATOR
        return is_plain and frame.f_globals.get("__name__") in self._modules

    def _call(self, frame: FrameType) -> dict[str, Any] | None:
        code, held = frame.f_code, frame.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = {name: held.get(name) for name in names}
        # A method's own object is the node only if no other argument is. It may be a searcher with a root.
        for name in sorted(names, key=lambda name: name == "self"):
            if state := self._state_in(arguments[name]):
                del arguments[name]
                given = {key: _written(value) for key, value in arguments.items() if not callable(value)}
                return {"function": code.co_name, "state": state, "given": given, "within": []}
        return None

    def _state_in(self, thing: Any) -> str:
        """The fingerprint of one of the states, or of the one that this node holds."""
        with suppress(Exception, Fault):  # an object may be only half made
            for each in (thing, getattr(thing, self._state_name, None)):
                if (found := self._domain.fingerprint(each)) in self._states:
                    return found
        return ""


def _written(value: Any) -> str:
    """A number or another simple value, as Python writes it."""
    if value is None or isinstance(value, (bool, str)):
        return sketch(value)
    if isinstance(value, Real):
        with suppress(Exception):
            return sketch(int(value) if isinstance(value, Integral) else float(value))
    return f"{type(value).__name__}.{value.name}" if isinstance(value, Enum) else OPAQUE
