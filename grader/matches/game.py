"""An assignment's ``play.py``: all that is particular to its game. docs/reference/play.md describes it."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.assignment.importing import blame, compiled
from grader.assignment.rubric import Rubric
from grader.assignment.sources import every
from grader.errors import GraderError, RubricError, UsageError
from grader.grading.planning import sources_of
from grader.runner.helpers import Helpers

FUNCTIONS = ("start", "show", "mover", "ask", "after", "describe", "ending", "call", "move_from")


@dataclass(frozen=True)
class Option:
    """A keyword of the game's ``start``, offered on the command line."""

    name: str
    default: Any
    help: str


@dataclass(frozen=True)
class PlayableGame:
    rubric: Rubric
    rules: ModuleType
    """The loaded ``play.py``."""
    paths: tuple[Path, ...]
    """The modules that were loaded for it, and last itself."""

    @property
    def options(self) -> list[Option]:
        helps = getattr(self.rules, "OPTIONS", {})
        keywords = list(inspect.signature(self.rules.start).parameters.values())[1:]
        return [
            Option(each.name, None if each.default is each.empty else each.default, helps.get(each.name, ""))
            for each in keywords
        ]

    def start(self, first: int, options: Mapping[str, Any]) -> Any:
        try:
            return self.rules.start(first, **options)
        except ValueError as error:
            raise UsageError(str(error)) from None

    def too_large(self, state: Any) -> str | None:
        """Why a solution cannot be asked about this state within the limits, if it cannot."""
        reason: str | None = self.rules.too_large(state) if hasattr(self.rules, "too_large") else None
        return reason


def load_game(rubric: Rubric) -> PlayableGame:
    found = every(rubric.references, "play.py")
    if not found:
        missing = rubric.references[-1] / "play.py"
        raise UsageError(
            f"{rubric.name} cannot be played, since there is no file {missing}. "
            "docs/reference/play.md says what goes in it."
        )
    sources = sources_of(rubric)
    paths = (*sources.given.values(), found[-1])
    with blaming(paths), Helpers(compiled({**sources.given, "play.py": found[-1]})).installed():
        rules = import_module("play")
    if lacking := [name for name in FUNCTIONS if not callable(getattr(rules, name, None))]:
        raise RubricError(f"{found[-1]} must define {', '.join(f'{name}()' for name in lacking)}.")
    return PlayableGame(rubric, rules, paths)


@contextmanager
def blaming(paths: tuple[Path, ...]) -> Iterator[None]:
    """What the instructor's code raises inside the block becomes a RubricError with its line."""
    try:
        yield
    except (UsageError, GraderError, OSError):
        raise
    except Exception as error:
        raise blame(error, paths, str(paths[-1])) from error
