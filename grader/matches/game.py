"""An assignment's ``play.py``: all that is particular to its game. docs/reference/play.md describes it."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from grader.compare.shapes import freeze
from grader.errors import UsageError
from grader.model.identity_cache import cached_by_identity
from grader.model.plan import Plan
from grader.model.text import listing
from grader.runner.helpers import Helpers

FILE = "play.py"
_LEADING_NAME = re.compile(r"^\s*([\w.]*)")

# The given files are in sys.modules while play.py is imported.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Game:
    rules: ModuleType
    """The loaded ``play.py``."""

    @staticmethod
    def load(files: Mapping[str, CodeType]) -> "Game":
        """From ``play.py`` and the given files."""
        with _ONE_AT_A_TIME, Helpers(files).installed():
            return Game(import_module("play"))

    @property
    def agent(self) -> str:
        """The expression that makes a student's agent for one game, where agents are objects."""
        return str(getattr(self.rules, "AGENT", ""))

    @property
    def opening(self) -> int:
        """How many random moves start each game of a match."""
        return int(getattr(self.rules, "OPENING", 2))

    @cached_property
    def function(self) -> str:
        """What gives the moves, as a check would name it: ``best_move``, or ``Player.get_move``."""
        called = _LEADING_NAME.findall(self.rules.call(self.start(0, {})))[0]
        if not self.agent:
            return str(called)
        kind, (holder, dot, method) = _LEADING_NAME.findall(self.agent)[0], called.partition(".")
        return f"{kind}{dot}{method}" if holder == "agent" else str(kind)

    def start(self, first: int, board: Mapping[str, Any]) -> Any:
        try:
            return self.rules.start(first, **board)
        except ValueError as error:
            raise UsageError(str(error)) from None

    def mover(self, state: Any) -> int:
        if (player := self.rules.mover(state)) not in (0, 1):
            raise ValueError(f"mover() must give 0 or 1, and not {player!r}")
        return int(player)

    def ending(self, state: Any) -> tuple[int | None, str] | None:
        """The winner and a sentence. Any other winner than 0 or 1 would pass for the student's opponent."""
        match self.rules.ending(state):
            case None:
                return None
            case (winner, str(sentence)) if winner in (0, 1, None):
                return None if winner is None else int(winner), sentence
            case other:
                raise ValueError(
                    f"ending() must give None, or the winner (0, 1 or None) and a sentence, and not {other!r}"
                )

    def moves(self, state: Any) -> list[Any]:
        """In a fixed order, although a course's own board may shuffle them."""
        return sorted(self.rules.moves(state), key=repr)

    def show(self, state: Any) -> str:
        """Without the carriage returns that some courses' boards end their lines with."""
        return str(self.rules.show(state)).replace("\r", "")

    def describe(self, state: Any, move: Any) -> str:
        return str(self.rules.describe(state, move) if hasattr(self.rules, "describe") else f"plays {move!r}")

    def move_from(self, state: Any, answer: Any) -> Any:
        """The legal move that an agent's answer means. Otherwise a ValueError says why there is none."""
        if not hasattr(self.rules, "moves"):
            return self.rules.move_from(state, answer)
        try:
            move = self.rules.move_from(state, answer) if hasattr(self.rules, "move_from") else answer
        except (TypeError, LookupError, AttributeError, ArithmeticError):
            move = answer  # of a kind that the game's author did not think of
        legal = self.moves(state)
        for each in legal:
            if freeze(each) == freeze(move):
                return each
        which = "legal moves are" if legal[1:] else "only legal move is"
        raise ValueError(f"The {which} {listing([repr(each) for each in legal], ' and ')}.")

    def too_large(self, state: Any) -> str | None:
        """Why a solution cannot be asked about this state within the limits, if it cannot."""
        reason: str | None = self.rules.too_large(state) if hasattr(self.rules, "too_large") else None
        return reason


@cached_by_identity
def game_of(plan: Plan) -> Game:
    files = {**plan.given, FILE: plan.game}
    return Game.load({file: compile(text, file, "exec", dont_inherit=True) for file, text in files.items()})
