"""Loading a submission into a child, past any top-level statements that fail, hang or kill it."""

import binascii
import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.compare.shapes import is_count, is_flag, is_text, map_of, row
from grader.judge.accidents import Accident, from_crash, from_stop, locate
from grader.judge.replies import Crash, Frame, Garbled, expect, is_definition, read
from grader.model.codec import encode
from grader.model.messages import CrashKind, CrashReport, Load, SourceFile, StandInSpec, Tag, crash_report
from grader.model.note import Note, NoteKind
from grader.model.plan import Limits, Plan
from grader.model.result import Location
from grader.model.submission import Submission
from grader.runner import bytecode
from grader.sandbox.process import Cause, Process, Stopped
from grader.sandbox.sandbox import Sandbox

MOST_STOPS = 12
MOST_STATEMENTS = 20_000
MOST_NOTES = 8
# A line that only tries the code out gets this share of a check's time.
DEMO_SHARE = 0.25

_is_at = row(is_text, is_count, is_flag)
_is_failed = row(is_text, is_count, lambda crash: True)
_is_loaded = row(map_of(is_definition))


class Unloadable(Exception):
    """No child lived to the end of the submission's top level."""

    def __init__(self, accident: Accident) -> None:
        self.accident = replace(accident, sentence=f"cannot run: loading the file {accident.sentence}")
        """Of any call of the work."""


@dataclass(frozen=True)
class Defined:
    """What the child found under a graded name."""

    state: str = "absent"
    frames: tuple[Frame, ...] = ()
    crash: Crash | None = None
    near: str = ""
    """A method of nearly the right name."""
    setbacks: tuple[tuple[str, int], ...] = ()
    """The top-level statements that it relies on, and that failed or are in doubt."""


class Loader:
    """Remembers the statements that stopped a child, so that each costs its time once."""

    def __init__(
        self,
        sandbox: Sandbox,
        plan: Plan,
        submission: Submission,
        deadline: float,
        player: Sequence[str] = (),
    ) -> None:
        """For work that plays a game, ``player`` has the functions to look for.

        That always runs on the counted clock, and without the lines that only try the code out.
        """
        is_counted = bool(player) or plan.limits.is_counted
        self._sandbox, self._limits, self.deadline = sandbox, plan.limits, deadline
        self.sources = {source.path: source for source in submission.sources}
        self.functions: dict[str, Defined] = {}
        self._failed: dict[tuple[str, int], Accident] = {}
        self._doubted: dict[tuple[str, int], Accident] = {}
        self._stopped: list[tuple[str, int, CrashReport]] = []
        self._hopeless: Unloadable | None = None
        self._request: Load = {
            "sources": source_files(submission),
            "data": {path: binascii.b2a_base64(data).decode() for path, data in submission.data.items()}
            | dict(plan.data),
            "homes": dict(submission.homes),
            "aliases": dict(submission.aliases),
            "wanted": encode(plan.outline.wanted),
            "withdrawn": plan.withdrawn,
            "functions": [*player] or [*plan.functions, *plan.unjudged_classes],
            "helpers": {
                file: bytecode.pack(text, file, is_counted)
                for file, text in {**plan.given, **plan.probes}.items()
            },
            "probes": list(plan.probes),
            "domain": plan.domain,
            "adapter": bytecode.pack(plan.adapter, "checks.py") if plan.adapter else "",
            "renamed": plan.renamed,
            "stopped": self._stopped,
            "demo_seconds": 0 if player else plan.limits.cpu_seconds * DEMO_SHARE * 2,
            "is_counted": is_counted,
            "stand_ins": (),
        }

    @property
    def is_wasm(self) -> bool:
        return self._sandbox.is_wasm

    def allow(self, process: Process, limits: Limits) -> None:
        process.allow(limits.cpu_seconds, limits.wall_seconds, int(limits.output_mb * 2**20), self.deadline)

    def with_stand_ins(self, specs: Sequence[StandInSpec]) -> "Loader":
        """One that starts from what this one knows. Nothing that its sealed children say comes back here."""
        sealed = copy.copy(self)
        sealed._failed, sealed._doubted, sealed._stopped = {}, {}, self._stopped.copy()
        # A demo is a top-level line that only tries the code out, which would count as a use of a stand-in.
        sealed._request = {**self._request, "stopped": sealed._stopped, "demo_seconds": 0, "stand_ins": specs}
        return sealed

    def load(self) -> Process:
        """Raises Unloadable."""
        while not self._hopeless:
            process = self._sandbox.start(self._limits.memory_mb)
            try:
                if self._converse(process):
                    return process
            except BaseException:
                process.close()
                raise
            process.close()
        raise self._hopeless

    def _converse(self, process: Process) -> bool:
        """Whether this child lived to the end of the top level."""
        at: tuple[str, int] | None = None
        limits = self._limits
        try:
            self.allow(process, limits)
            process.send(json.dumps(self._request).encode())
            for _ in range(MOST_STATEMENTS):
                tag, rest = read(process.receive())
                if tag is Tag.AT:
                    path, line, is_demo = expect(_is_at, rest)
                    at, limits = (path, line), self._limits_for(is_demo)
                    if self._sandbox.clock.now() > self.deadline:
                        raise Stopped(Cause.WALL)
                    self.allow(process, limits)
                elif tag is Tag.FAILED:
                    path, line, crash = expect(_is_failed, rest)
                    accident = from_crash(Crash.read(crash), limits)
                    if accident.hit_limit:
                        self._skip((path, line), accident)
                        return False
                    self._note((path, line), accident)
                elif tag is Tag.DOUBTED:
                    path, line, crash = expect(_is_failed, rest)
                    self._doubted[path, line] = from_crash(Crash.read(crash), limits)
                elif tag is Tag.LOADED:
                    self.functions = {
                        name: _function(data) for name, data in expect(_is_loaded, rest)[0].items()
                    }
                    return True
                else:
                    raise Garbled
            raise Garbled
        except (Stopped, Garbled) as stop:
            self._skip(at, from_stop(stop, limits))
        return False

    def _limits_for(self, is_demo: bool) -> Limits:
        limits = self._limits
        if not is_demo and len(self._stopped) < 2:
            return limits
        return replace(
            limits, cpu_seconds=limits.cpu_seconds * DEMO_SHARE, wall_seconds=limits.wall_seconds * DEMO_SHARE
        )

    def _skip(self, at: tuple[str, int] | None, accident: Accident) -> None:
        """Leave this statement out in the next child. Give up if that cannot help, or takes too long."""
        can_skip = at is not None and at[0] in self.sources and all(at != done[:2] for done in self._stopped)
        is_too_late = len(self._stopped) >= MOST_STOPS or self._sandbox.clock.now() > self.deadline
        if at is None or not can_skip or is_too_late:
            self._hopeless = Unloadable(accident)
            return
        self._note(at, accident)
        crash = crash_report(CrashKind.RAISED, f"it {accident.sentence}", "Stopped")
        crash["frames"] = [(at[0], max(at[1], 1), "<module>", 1)]
        self._stopped.append((*at, crash))
        if len(self._stopped) >= 3:
            self._request["demo_seconds"] = 0

    def _note(self, at: tuple[str, int], accident: Accident) -> None:
        if at[0] in self.sources and len(self._failed) < 1000:
            self._failed.setdefault(at, accident)

    def found(self, function: str) -> Defined:
        """Absent, unless a child has reported it."""
        return self.functions.get(function, Defined())

    def setbacks(self, function: str) -> list[tuple[Location, Accident]]:
        """What went wrong in the top-level statements that a graded function relies on."""
        return [
            (self.sources[path].locate(max(line, 1)), accident)
            for path, line in self.found(function).setbacks
            if path in self.sources
            and (accident := self._doubted.get((path, line)) or self._failed.get((path, line)))
        ]

    @property
    def has_waited(self) -> bool:
        """Whether the wall clock stopped a top-level statement."""
        return any(accident.kind is CrashKind.WAITING for accident in self._failed.values())

    def notes(self) -> list[Note]:
        notes = []
        for (path, line), accident in self._failed.items():
            start = self.sources[path].locate(max(line, 1))
            inner = locate(accident.frames, self.sources)
            if accident.kind is CrashKind.SYNTAX and not accident.needs:
                notes.append(f"{inner or start} {accident.sentence} The code that holds it was skipped.")
            else:
                inside = (
                    f" (That was at {inner}.)" if inner and inner != start and not accident.hit_limit else ""
                )
                notes.append(f"{start} was skipped: it {accident.sentence}{inside}")
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [
                f"{len(notes) - MOST_NOTES} more top-level statements failed and were skipped."
            ]
        return [Note(NoteKind.SKIPPED_LINE, text) for text in notes]


def source_files(submission: Submission) -> list[SourceFile]:
    return [
        {"path": each.path, "module": each.module, "text": each.text, "cells": [n for n, _ in each.cells]}
        for each in submission.sources
    ]


def _function(data: dict[str, Any]) -> Defined:
    frames = tuple(Frame(path, line, "") for path, line in data["at"][:1])
    crash = Crash.read(data["crash"]) if "crash" in data else None
    setbacks = tuple((path, line) for path, line in data.get("setbacks", [])[:100])
    return Defined(data["state"], frames, crash, "".join(data.get("near", [])[:1]), setbacks)
