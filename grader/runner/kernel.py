"""What works in a notebook as its author ran it, and not when it runs once from top to bottom."""

import builtins
from collections.abc import Iterator, Mapping
from typing import Any

from grader.model.messages import CrashKind, CrashReport, crash_report
from grader.runner.parsing import Statement
from grader.source.names import globals_read
from grader.source.statements import DEFINITIONS

Doubt = tuple[Statement, CrashReport]


class Kernel:
    """Follows a notebook's statements as they run."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        self._relied_on: dict[str, Any] = {}
        """The functions that the definitions so far use, builtins among them."""
        self._rebound: dict[str, Statement] = {}
        self._lacking: list[Doubt] = []

    def ran(self, statement: Statement, crash: CrashReport | None) -> None:
        for name, function in self._relied_on.items():
            now = self._names.get(name, function)
            # A student may improve a function of their own, but a builtin's name is taken by accident.
            is_redefined = callable(now) and function is not vars(builtins).get(name)
            if now is function or is_redefined:
                self._rebound.pop(name, None)
            else:
                self._rebound.setdefault(name, statement)
        if crash and crash["type"] == "NameError":
            self._lacking.append((statement, crash))
        if isinstance(statement, DEFINITIONS):
            for name in sorted(globals_read(statement)):
                if callable(function := self._names.get(name, vars(builtins).get(name))):
                    self._relied_on.setdefault(name, function)

    def doubts(self) -> Iterator[Doubt]:
        """Each statement that took a name from a definition above it, or needed one from below it."""
        for name, statement in self._rebound.items():
            yield statement, crash_report(CrashKind.REBOUND, name)
        for statement, crash in self._lacking:
            name = crash["text"].partition("'")[2].partition("'")[0]  # name 'x' is not defined
            if name in self._names:
                yield statement, {**crash, "text": name, "kind": CrashKind.ORDER}
