"""Trying an assignment's states.py, so that its faults are never taken for a student's."""

import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, get_args, get_type_hints

from grader.assignment.importing import blame, describe
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.games.judge.boards import Boards
from grader.model.board import Cell

PLAIN_BOARDS = Path(__file__).with_name("plain_boards.py")

_SHAPES = get_args(get_type_hints(Cell)["shape"])


class StatesFile:
    def __init__(self, names: Mapping[str, Any], file: Path) -> None:
        if not callable(names.get("read")):
            raise RubricError(f"{file} must define the function read(value).")
        if not isinstance(forms := names.get("FORMS", [id]), (list, tuple)) or not forms:
            raise RubricError(f"{file}: FORMS must be a list of one or more functions.")
        self._names = names
        self._file = file
        self._sound_boards: set[str] = set()
        self.read: Callable[[Any], Any] = names["read"]

    def check_reader(self, paths: Collection[Path]) -> None:
        """``read`` is tried on whatever a student's state holds, and a crash there would count as theirs."""
        for value in (None, 3, "?", [], [None], [[1], "x"], {"a": 1}, {1}, object(), len):
            try:
                self.read(value)
            except Exception as error:
                problem = f"read({value!r}) must give None for what is no board, but raised {describe(error)}"
                raise blame(error, paths, str(self._file), problem) from error

    def check_board(self, written: Any, boards: Boards, where: str) -> None:
        """All that the feedback does with a board."""
        rules, file = self._names, self._file
        if file == PLAIN_BOARDS or repr(written) in self._sound_boards:
            return
        self._sound_boards.add(repr(written))
        board = self.read(written)
        if board is None:
            raise RubricError(
                f"{where} gives the board {written!r:.80}, which read() in states.py does not take."
            )
        try:
            hash(board)
            is_plain = isinstance(board, (tuple, str)) and self.read(json.loads(json.dumps(board))) == board
        except TypeError:
            is_plain = False
        if not is_plain:
            raise RubricError(
                f"{file}: read() must give text or nested tuples, and take what it gives: {board!r:.80}."
            )
        for form in rules.get("FORMS", ()):
            hash(form(board))
        if "form_of" in rules and rules["form_of"]([(board, board)]) not in rules.get("FORMS", ()):
            raise RubricError(f"{file}: form_of() must give one of FORMS.")
        if "show" in rules and not isinstance(rules["show"](board), str):
            raise RubricError(f"{file}: show() must give text.")
        if "key" in rules and not all(
            isinstance(rules["key"](text), str) for text in ("", boards.show(board))
        ):
            raise RubricError(f"{file}: key() must give text.")
        if "draw" in rules:
            check_drawing(rules["draw"](board), file)

    def place(self, board: Any, move: Any) -> tuple[int, int] | None:
        """The row and column of a move in the drawing of its board, if the file says."""
        if board is None or not self._names.keys() >= {"place", "draw"}:
            return None
        place, (rows, _) = self._names["place"](board, move), self._names["draw"](board)
        cells = [(row, column) for row, cells in enumerate(rows) for column, _ in enumerate(cells)]
        if place is not None and place not in cells:
            raise RubricError(
                f"{self._file}: place() gives {place!r:.80}, which is no (row, column) of draw()."
            )
        return place  # type: ignore[no-any-return]


def check_drawing(drawing: Any, file: Path) -> None:
    try:
        rows, caption = drawing
        shapes = [shape for row in rows for shape, _ in row]
    except (TypeError, ValueError):
        caption = None
    if not isinstance(caption, str):
        raise RubricError(f"{file}: draw() must give rows of (shape, text) pairs, and a caption.")
    for shape in shapes:
        if shape not in _SHAPES:
            raise RubricError(
                f"{file}: draw() gives the unknown shape {shape!r}. {suggestion(str(shape), _SHAPES)}"
            )
