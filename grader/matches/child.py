"""A player's side of a match: the work is loaded afresh for each game, and asked for one move at a time."""

import os
import re
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from grader.games.child.domain import GameInChild
from grader.matches.messages import NewGame, Turn
from grader.model.messages import CrashKind, Load, Notes, Tag
from grader.runner import counted_clock, repeatable
from grader.runner.conversation import Conversation
from grader.runner.crashes import describe_stop
from grader.runner.definitions import code_of, describe_failure
from grader.runner.loading import load, unload
from grader.runner.student import Student
from grader.runner.tracing import Trace

# Work that takes longer than this to load, on the counted clock, is kept from game to game.
_QUICK_LOAD = 0.1
_WORD = re.compile(r"(?<![\w.])([^\W\d]\w*)(\.?)")


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    _Player(requests, answers, GameInChild).serve()


class _Player(Conversation):
    def converse(self, request: Load) -> None:
        is_quick = counted_clock.elapsed() < _QUICK_LOAD
        while turn := self.hear():
            self.restore()
            notes: Notes = {}
            try:
                if game := turn["new_game"]:
                    self._begin(game, request if is_quick else None)
                tag, content = Tag.VALUE, self._move(turn, notes)
            except BaseException as error:
                tag, content = Tag.CRASH, describe_failure(error, self.importer)
            if self.importer.refusals.take():
                notes["refused"] = True
            self.tell(tag, content, notes)

    def _begin(self, game: NewGame, request: Load | None) -> None:
        """What one game leaves behind, such as a table of values for one side, cannot spoil the next."""
        self._names: dict[str, Any] = {}
        if request:
            unload(self.work, self.importer)
        counted_clock.restart()
        repeatable.restart(game["seed"])
        if request:
            self.work, self.importer, self.stand_ins = load(request, lambda *message: None, GameInChild)
        self._names["work"] = self.work
        self._looked_up = {"time_left"}
        if game["agent"]:
            agent = self._prepared(game["agent"])()
            if isinstance(agent, type):
                raise TypeError(f"{game['agent']} is a class. Make an object of it, as in {game['agent']}()")
            # A copy, since the agent may go on using the solution's function of that name.
            self._names = {**self._names, game["name"]: agent}

    def _move(self, turn: Turn, notes: Notes) -> Any:
        call = self._prepared(turn["call"])
        with counted_clock.turn(turn["seconds"], None if turn["may_overrun"] else self._overrun) as time_left:
            self._names["time_left"] = time_left
            if turn["trace"]:
                with Trace(code_of(self.work, turn["trace"])) as trace:
                    answer = call()
                notes["returned"] = trace.returned
            else:
                answer = call()
            # This may run the student's code too.
            return self.work.plain(answer)

    def _prepared(self, text: str) -> Callable[[], Any]:
        """It may name the graded functions, the modules, and whatever the given files and probes define."""
        work, names = self.work, self._names
        for word, dot in _WORD.findall(text):
            if word in names or word in self._looked_up:
                continue
            self._looked_up.add(word)
            if work.is_wanted(word):
                names[word] = getattr(Student(work), word)
            elif dot and (word in work.helpers or word in self.importer.sources):
                names[word] = sys.modules.get(word) or import_module(word)
            elif module := work.helpers.holder_of(word):
                names[word] = getattr(module, word)
        code = compile(text, "<call>", "eval", dont_inherit=True)
        return lambda: eval(code, names)

    def _overrun(self, frame: FrameType) -> NoReturn:
        """An exception would not do, since the agent might catch it."""
        self.tell(Tag.CRASH, describe_stop(CrashKind.OVERRUN, frame, self.importer.files), {})
        os._exit(0)
