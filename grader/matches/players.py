"""Whoever moves in a game: a student's work or an instructor's player, each in its own confined child."""

import json
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Protocol

from grader.compare.shapes import freeze, is_shallow, is_text, row
from grader.compare.values import items_of, kind_of, label_of, show
from grader.games.judge.domain import GameInJudge
from grader.intake.scan import scan
from grader.judge.accidents import Accident, declared, enclosing_loop, from_crash, from_stop, steady
from grader.judge.loading import Defined, Loader, Unloadable
from grader.judge.replies import Crash, Frame, Garbled, expect, is_notes, read
from grader.judge.session import OutOfTime, printed_by
from grader.matches.game import Game
from grader.matches.messages import ENTRY, NewGame, Turn
from grader.model.identity_cache import cached_by_identity
from grader.model.messages import CrashKind, Notes, Tag
from grader.model.module_names import module_name
from grader.model.plan import RANDOM, SOLUTION, Opponent, Plan
from grader.model.result import Verdict
from grader.model.submission import Source, Submission
from grader.model.text import one_line
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox

# A counted second may take this many real ones: on a slow machine, or where the work is done in a library.
_SLACK = 5
_REAL_TIMERS = {"threading", "signal", "concurrent", "asyncio"}

_is_reply = row(is_shallow, is_notes)
_domain_of = cached_by_identity(GameInJudge)


@dataclass(frozen=True)
class Forfeit:
    """A player gave no legal move."""

    call: str
    accident: Accident
    printed: str = ""
    caught_refusal: bool = False
    """Whether the code caught an error that came from the sandbox."""

    @property
    def depends_on_machine(self) -> bool:
        """Whether a real limit struck, and not the counted clock. Another machine might have had a move."""
        return self.accident.hit_limit or self.accident.kind is CrashKind.MEMORY


class Player(Protocol):
    def begin(self, seed: int) -> None:
        """A game starts. All chance in it comes from the seed."""

    def move(self, state: Any) -> Any:
        """A legal move, or a Forfeit."""

    def close(self) -> None:
        """The games are over for now."""


class RandomPlayer:
    def __init__(self, game: Game) -> None:
        self._game, self._random = game, Random()

    def begin(self, seed: int) -> None:
        self._random.seed(seed)

    def move(self, state: Any) -> Any:
        return self._random.choice(self._game.moves(state))

    def close(self) -> None:
        """It has no child."""


class Program:
    """Code that plays. One child serves its games, until it forfeits one."""

    def __init__(
        self, sandbox: Sandbox, plan: Plan, game: Game, submission: Submission, opponent: str | None = None
    ) -> None:
        """For an instructor's player, ``opponent`` is the expression that makes it, or else empty."""
        self._sandbox, self._plan, self._game, self._opponent = sandbox, plan, game, opponent
        functions = [game.function, *(each.name for each in plan.outline.wanted)]
        self.loader = Loader(sandbox, plan, submission, sandbox.clock.now(), player=functions)
        self._seconds = plan.limits.seconds_in_a_match
        real = plan.limits.cpu_seconds + _SLACK * self._seconds
        self._limits = replace(
            plan.limits, cpu_seconds=real, wall_seconds=real * 1.5, move_seconds=self._seconds
        )
        self._real_seconds_left = plan.limits.total_seconds
        self._process: Process | None = None
        self._seed: int | None = 0
        """That of a game of which the child has not been told yet."""

    def begin(self, seed: int) -> None:
        self._seed = seed

    def move(self, state: Any) -> Any:
        """Raises OutOfTime if a platform is about to end the job."""
        clock = self._sandbox.clock
        self.loader.deadline = min(clock.now() + self._real_seconds_left + _SLACK * self._seconds, clock.end)
        call = self._game.rules.call(state)
        try:
            move = self._move(state, call)
        except Unloadable as failure:
            move = Forfeit(call, failure.accident)
        except (Stopped, Garbled) as stop:
            move = self._forfeit(call, from_stop(stop, self._limits), {})
        if clock.now() >= clock.end:
            raise OutOfTime
        self._real_seconds_left = max(0, self.loader.deadline - clock.now())
        if isinstance(move, Forfeit):
            self.close()
        return move

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _move(self, state: Any, call: str) -> Any:
        if self._process is None or self._process.is_closed:
            self._process = self.loader.load()
        tag, content, notes = self._ask(call)
        if tag is Tag.FAULT:
            return self._forfeit(call, declared(one_line(expect(is_text, content))), notes)
        if tag is Tag.CRASH:
            return self._forfeit(call, from_crash(Crash.read(content), self._limits), notes)
        try:
            return self._game.move_from(state, self._plain(content))
        except ValueError as error:
            answer = show(content, _domain_of(self._plan))
            accident = declared(steady(f"returns {answer}, which is not a legal move. {error}"))
        accident = replace(accident, actual=steady(answer), signature="illegal move")
        forfeit = self._forfeit(call, accident, notes)
        if frames := self._line_that_returns(call, content):
            return replace(forfeit, accident=replace(forfeit.accident, frames=frames))
        return forfeit

    def _ask(self, call: str, trace: str = "") -> tuple[Tag, Any, Notes]:
        assert self._process
        new_game: NewGame | None = None
        if self._seed is not None:
            name = "agent" if self._game.agent else self._game.function
            new_game = {"seed": self._seed, "agent": self._opponent or self._game.agent, "name": name}
        self._seed = None
        turn: Turn = {
            "new_game": new_game,
            "call": call,
            "seconds": self._seconds,
            "may_overrun": self._opponent is not None,
            "trace": trace,
        }
        self.loader.allow(self._process, self._limits)
        self._process.send(json.dumps(turn).encode())
        tag, rest = read(self._process.receive())
        if tag not in (Tag.VALUE, Tag.CRASH, Tag.FAULT):
            raise Garbled
        content, notes = expect(_is_reply, rest if rest[1:] else [*rest, {}])
        return tag, content, notes

    def _line_that_returns(self, call: str, answer: Any) -> tuple[Frame, ...]:
        """Tracing is slow, so the call is made again for it. That counts only if it answers the same."""
        try:
            _, again, notes = self._ask(call, self._game.function)
        except (Stopped, Garbled):
            return ()
        returned = notes.get("returned", []) if again == answer else []
        return tuple(Frame(path, line, "") for path, line in returned[-1:])

    def _forfeit(self, call: str, accident: Accident, notes: Notes) -> Forfeit:
        own = self.loader.functions.get(self._game.function, Defined("written"))
        itself = f"{self._game.function.rpartition('.')[2]}()"
        # An opponent's expression takes the function's place, so the function need not be there.
        is_missing = own.state in ("stub", "absent") and not self._opponent
        if is_missing or (accident.verdict, accident.needs) == (Verdict.UNWRITTEN, itself):
            frames = accident.frames if own.state == "written" else ()
            accident = replace(
                accident, verdict=Verdict.UNWRITTEN, sentence="is not written yet.", frames=frames
            )
        elif accident.hit_limit:
            # Where a real limit strikes is a matter of chance.
            accident = replace(accident, frames=enclosing_loop(accident.frames, self.loader.sources))
        stubs = [name for name, found in self.loader.functions.items() if found.state == "stub"]
        if stubs and accident.verdict is not Verdict.UNWRITTEN:
            accident = replace(accident, sentence=f"{accident.sentence} Not written yet: {', '.join(stubs)}.")
        printed = printed_by(self._process) if self._process else ""
        accident = replace(accident, frames=accident.frames or own.frames)
        return Forfeit(call, accident, printed, notes.get("refused", False))

    def _plain(self, value: Any) -> Any:
        """A state becomes its board, a tuple. No other answer is one."""
        if kind_of(value):
            return [self._plain(item) for item in items_of(value)]
        label = label_of(value, _domain_of(self._plan))
        return freeze(label[1]) if label and label[0] == "board" else value


def may_keep_real_time(submission: Submission) -> bool:
    """Whether the graded files, or any that they import, bring in threads or alarms."""
    names = [home.partition(".")[0] for home in submission.homes.values()]
    for name in names:
        own = submission.aliases.get(name, name)
        for source in (each for each in submission.sources if each.module.partition(".")[0] == own):
            names += {each.module.partition(".")[0] for each in scan(source.text).imports}.difference(names)
    return not _REAL_TIMERS.isdisjoint(names)


def seat(sandbox: Sandbox, number: int) -> Sandbox:
    """The sandbox of one of the two players, which share nothing."""
    return sandbox.companion(ENTRY, number)


def instructors(sandbox: Sandbox, plan: Plan, game: Game, opponent: Opponent) -> Player:
    if opponent.agent == RANDOM:
        return RandomPlayer(game)
    sources = tuple(Source(file, text, file) for file, text in opponent.files.items())
    homes = {each.name: module_name(each.file) for each in plan.outline.wanted if each.file in opponent.files}
    agent = "" if opponent.agent == SOLUTION else opponent.agent
    return Program(sandbox, plan, game, Submission(sources, homes), agent)
