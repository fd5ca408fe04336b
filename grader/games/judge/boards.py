"""What the judge knows of the game's boards, from the assignment's ``states.py``."""

import json
import marshal
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from grader.compare.shapes import freeze, is_shallow, is_text
from grader.games.interface import Interface
from grader.model.board import Board, board_from
from grader.model.domain import InJudge
from grader.model.text import listing, one_line

Form = Callable[[Any], Any]

MOST_REMEMBERED = 20_000


@dataclass
class Choices:
    """What a student's answers show of the choices that were theirs to make."""

    held: list[tuple[Any, Any]] = field(default_factory=list)
    """Boards, and how a new state of the student's holds each."""
    moves: dict[Any, Any] = field(default_factory=dict)
    """The boards that follow each board, once the student's moves are known to be right."""
    reading: int | None = None
    """The reading of the rules that their moves follow best, if they show one."""
    grows_past_the_end: bool = False
    """Whether their tree was seen to go on below a state that is lost or drawn."""


class Boards(InJudge):
    def __init__(self, source: str, game: Interface) -> None:
        self.game = game
        self._names: dict[str, Any] = {}
        exec(compile(source, "<states.py>", "exec", dont_inherit=True), self._names)
        self._known: set[bytes] = set()
        self.forms: list[Form] = self._names.get("FORMS", [lambda board: board])
        self.essence: Form = lru_cache(MOST_REMEMBERED)(self.forms[-1])
        """Two boards with the same essence are the same position, however they are written."""

    def form_of(self, moves: list[tuple[Any, Any]]) -> Form:
        """The form in which the student's states hold boards, given pairs of a board and one that follows."""
        form: Form = self._names["form_of"](moves) if "form_of" in self._names else self.forms[0]
        return form

    def is_board(self, value: Any) -> bool:
        """Whether the child could have read this from a state, so that the assignment's code can take it."""
        if type(value) not in (list, str):
            return False
        with suppress(Exception):
            key = marshal.dumps(value, 2)
            if key in self._known:
                return True
            if is_shallow(value, 3) and json.dumps(self._names["read"](value)) == json.dumps(value):
                if len(self._known) < MOST_REMEMBERED and len(key) < 200:
                    self._known.add(key)
                return True
        return False

    def is_label(self, value: Any) -> bool:
        if type(value) is not list or len(value) != 2:
            return False
        return (
            self.is_board(value[1])
            if value[0] == "board"
            else value[0] in ("toy", "other", "unreadable") and is_text(value[1])
        )

    def identity(self, label: Any) -> Any:
        """A label as a value that is equal for the same state."""
        if label is None:
            return None
        return (label[0], self.essence(freeze(label[1])) if label[0] == "board" else label[1])

    def show(self, board: Any) -> str:
        board = freeze(board)
        text = self._names["show"](board) if "show" in self._names else json.dumps(board)
        return one_line(text, 120)

    def show_all(self, boards: Iterable[Any], last: str = ", ") -> str:
        return listing([self.show(board) for board in boards], last)

    def show_label(self, label: Any) -> str:
        if label is None:
            return "?"
        return self.show(label[1]) if label[0] == "board" else one_line(label[1], 120)

    def show_answer(self, label: Any) -> str:
        name = self.show_label(label)
        return f"the state {name}" if label[0] in ("board", "toy") else name

    def new_choices(self) -> Choices:
        return Choices()

    def key(self, text: str) -> str:
        """How to read the boards that ``show`` has written into this text."""
        return one_line(self._names["key"](text), 400) if "key" in self._names else ""

    def draw(self, board: Any) -> Board | None:
        if board is None or "draw" not in self._names:
            return None
        return board_from(*self._names["draw"](freeze(board)))
