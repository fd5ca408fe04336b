"""One game to step through, as plain data. It needs nothing of the game's rules to be shown."""

from dataclasses import dataclass

from grader.model.board import Board, Cell


@dataclass(frozen=True)
class Step:
    """A position, and the move that led to it."""

    position: str
    """A line for each row, of places in ``Replay.cells``. Where there are no cells, the board as text."""
    caption: str = ""
    player: int = 0
    move: str = ""
    """Follows the player's name: "takes 2 from row 3". The first step has none."""


@dataclass(frozen=True)
class Lesson:
    """What there is to learn from a lost game."""

    text: str
    move: int | None = None
    """The number of the move that threw the game away, from 1, if one was found."""
    fault: str = ""
    """What that move does: "misses a win"."""
    board: str = ""
    """As text: the position before that move, or the one where no move came."""
    call: str = ""
    """The Python code that asks for a move there."""


@dataclass(frozen=True)
class Replay:
    players: tuple[str, ...]
    """The names of A and B."""
    steps: tuple[Step, ...]
    ending: str
    opening: int = 0
    """How many moves were made at random, before the players took over."""
    skipped: int = 0
    """How many moves came before the first step, in a game that is too long to keep whole."""
    cells: tuple[Cell, ...] = ()
    """Each different cell of the drawings, once."""
    lesson: Lesson | None = None

    def board(self, step: Step) -> Board:
        rows = (tuple(self.cells[int(place)] for place in row.split()) for row in step.position.split("\n"))
        return Board(tuple(rows), step.caption)
