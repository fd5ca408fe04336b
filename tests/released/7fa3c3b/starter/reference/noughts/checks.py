"""What each check asks. A body runs on the reference for the right answer, and then on the student's code.

Students get only the bodies, with the helpers that they name. The cases are in cases.py.
"""

from typing import Any

from cases import best_moves, boards, endgames, toy_games, wide_wins

from grader.checks import Game, OneOf, Student, Successors, check, fail

Table = dict[str, Any]


class Noughts(Game):
    """The class of a position, and two boards with which to find where a student's state keeps its own."""

    state = "TicTacToe"
    samples = ("X...O....", "XO..X...O")


@check("isover() is true when a line is complete", id="game.isover", cases=boards)
def isover(student: Student, board: str) -> Any:
    return student.TicTacToe(board).isover()


# A student who calls their own faulty isover() here pays for it only once. That needs no word from you.
@check("draw() is true on a full board with no line", id="game.draw", cases=boards)
def draw(student: Student, board: str) -> Any:
    return student.TicTacToe(board).draw()


@check(
    "moves() lists every legal move",
    id="game.moves",
    function="TicTacToe.moves",
    cases=boards,
    compare=Successors(),
)
def moves(student: Student, board: str) -> Any:
    return student.TicTacToe(board)


@check("value() says who wins with best play", id="search.value", cases=toy_games)
def value(student: Student, game: Game, table: Table) -> Any:
    return student.value(game.toy(table))


@value.also(cases=endgames)
def value_of_a_real_game(student: Student, board: str) -> Any:
    return student.value(student.TicTacToe(board))


@check(
    "best_move() gives the state after a best move",
    id="search.best_move",
    cases=toy_games,
    compare=OneOf(best_moves),
)
def best_move(student: Student, game: Game, table: Table) -> Any:
    return student.best_move(game.toy(table))


class Watched:
    """A game state that remembers being looked at. With no moves, it is lost."""

    def __init__(self, moves: list["Watched"]) -> None:
        self._moves, self.seen = moves, False

    def moves(self) -> list["Watched"]:
        self.seen = True
        return list(self._moves)

    def isover(self) -> bool:
        self.seen = True
        return not self._moves

    def draw(self) -> bool:
        return False


# A body may be any Python. Students cannot paste this one, so the feedback shows the same game as a toy.
@check(
    "value() stops at the first winning move", id="search.early", cases=wide_wins, shown="value(Toy({table}))"
)
def early(student: Student, width: int) -> bool:
    """Every move wins, so whichever the student tries first is the only one that they need."""
    winning = [Watched([]) for _ in range(width)]
    student.value(Watched(winning))
    looked_at = sum(move.seen for move in winning)
    if looked_at != 1:
        fail(f"looks at {looked_at} winning moves. Nothing beats a win, so one is enough.")
    return True
