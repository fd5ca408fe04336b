"""Loading ``play.py`` from an assignment's folder, so that any fault in it is reported with its line."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.assignment.importing import blame, compiled
from grader.assignment.rubric import Rubric
from grader.assignment.sources import every, gather
from grader.errors import GraderError, RubricError, UsageError
from grader.games.planning.domain import GameInPlanning
from grader.matches.game import FILE, Game

_FUNCTIONS = ("start", "show", "mover", "after", "ending", "call")


@dataclass(frozen=True)
class Option:
    """A keyword of the game's ``start``."""

    name: str
    default: Any
    help: str


@dataclass(frozen=True)
class GameFile:
    rubric: Rubric
    game: Game
    paths: tuple[Path, ...]
    """The modules that were loaded for it, and last itself."""

    @property
    def options(self) -> list[Option]:
        helps = getattr(self.game.rules, "OPTIONS", {})
        keywords = list(inspect.signature(self.game.rules.start).parameters.values())[1:]
        return [
            Option(each.name, None if each.default is each.empty else each.default, helps.get(each.name, ""))
            for each in keywords
        ]

    def require(self, *functions: str) -> None:
        if lacking := [name for name in functions if not callable(getattr(self.game.rules, name, None))]:
            raise RubricError(f"{self.paths[-1]} must define {', '.join(f'{name}()' for name in lacking)}.")


def path_of_game(rubric: Rubric) -> Path | None:
    return next(reversed(every(rubric.references, FILE)), None)


def load_game(rubric: Rubric) -> GameFile:
    if not (path := path_of_game(rubric)):
        raise UsageError(
            f"{rubric.name} cannot be played, since there is no file {rubric.references[-1] / FILE}. "
            "docs/reference/play.md says what goes in it."
        )
    sources = gather(rubric, GameInPlanning)
    paths = (*sources.given.values(), path)
    with blaming(paths):
        found = GameFile(rubric, Game.load(compiled({**sources.given, FILE: path})), paths)
    # The terminal needs no list of moves from a game that reads a person's and an agent's by itself.
    reads_moves = hasattr(found.game.rules, "ask") and hasattr(found.game.rules, "move_from")
    found.require(*_FUNCTIONS, *(() if reads_moves else ("moves",)))
    return found


@contextmanager
def blaming(paths: tuple[Path, ...]) -> Iterator[None]:
    """What the instructor's code raises inside the block becomes a RubricError with its line."""
    try:
        yield
    except (UsageError, GraderError, OSError):
        raise
    except Exception as error:
        raise blame(error, paths, str(paths[-1])) from error
