"""The boards of each check. Every right way of searching or choosing must agree on them."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

from agent import Evaluate, search
from connect4 import Board
from practice import against_table, by_table

from grader.checks import Case, Drawing

# Nobody wins this game.
DRAWN = "015502320345364356222230416104501114435666"
# With so many discs down, a position can be solved exactly in a moment.
LATE = range(30, 36)


def _case(board: Board, depth: int, evaluate: Evaluate = by_table) -> Case:
    return {"board": board, "depth": depth, "evaluate": evaluate}


def _wins(board: Board) -> list[int]:
    return [column for column in board.legal_moves() if board.play(column).winner() is not None]


def _losing(board: Board) -> list[int]:
    """The moves that the other player can answer with a win."""
    return [column for column in board.legal_moves() if _wins(board.play(column))]


def _boards(random: Random, *discs: int) -> Iterator[Board]:
    """Endless unfinished boards with such a number of discs.

    In their games a player passes up any win, and the other then blocks it.
    """
    while True:
        board, threats = Board(), list[int]()
        for count in range(1, max(discs) + 1):
            winning = _wins(board)
            if not (columns := [column for column in board.legal_moves() if column not in winning]):
                break
            board = board.play(random.choice([each for each in columns if each in threats] or columns))
            threats = winning
            if count in discs:
                yield board


# A search may give a won game any large value. So but for finished(), no case has a win as its answer.
def _is_undecided(board: Board, depth: int) -> bool:
    return abs(search(board, depth, by_table)) < 100


def quiet(random: Random) -> Iterator[Case]:
    """No game ends within the search."""
    for depth in range(4):
        yield from (_case(Board(moves), depth) for moves in ("3", "25", "114"))
    yield _case(Board("40"), 2, against_table)
    for depth, discs in [(1, 5), (2, 4), (3, 3), (4, 2), (4, 1)]:
        yield _case(next(_boards(random, discs)), depth, random.choice([by_table, against_table]))
    # Columns 2 and 6 are full.
    yield from (_case(Board("222222666666"), depth) for depth in (1, 2))


def asked_again() -> Iterator[Case]:
    """One board searched twice, so that a table's key must hold all that a value depends on."""
    for first_depth, first_evaluate, depth in [(2, against_table, 2), (1, by_table, 2), (3, by_table, 1)]:
        yield {**_case(Board("51"), depth), "first_depth": first_depth, "first_evaluate": first_evaluate}


def endings(random: Random) -> Iterator[Case]:
    """Games end within the search: a threat must be met, or the board fills up."""
    yield from (_case(Board(moves), 2) for moves in ("06060", "101061"))
    yield from (_case(Board(DRAWN[:discs]), depth) for discs, depth in [(41, 1), (41, 2), (40, 3)])
    for depth, discs in [(2, 9), (2, 10), (3, 11), (3, 12), (4, 13), (4, 30)]:
        boards = (board for board in _boards(random, discs) if _losing(board) and _is_undecided(board, depth))
        yield _case(next(boards), depth)


def finished() -> Iterator[Case]:
    for moves in ("0101010", "61010101", DRAWN):
        yield from (_case(Board(moves), depth) for depth in (0, 2))


def openings(random: Random) -> Iterator[Case]:
    """Each has 1,120 different boards four moves ahead, and none is finished."""
    for board in (Board("32"), *islice(_boards(random, 2), 3)):
        yield {**_case(board, 4), "drawing": _first_branch(board, 4)}


class _Node(NamedTuple):
    name: str
    state: Board
    depth: int


def _first_branch(board: Board, depth: int) -> Drawing:
    """The whole tree is far too large to draw. Its first branch has cut-offs enough."""

    def maximizing(node: _Node) -> bool:
        return node.state.player == board.player

    def value(node: _Node) -> float:
        return search(node.state, node.depth, by_table) * (1 if maximizing(node) else -1)

    def caption(node: _Node) -> str:
        chooser = "" if not node.depth else "Max " if maximizing(node) else "Min "
        return f"{node.name}: {chooser}{value(node)}"

    def children(node: _Node) -> list[_Node]:
        columns = node.state.legal_moves()[: 1 if node.depth > 2 else None] if node.depth else []
        return [_Node(f"column {each}", node.state.play(each), node.depth - 1) for each in columns]

    key = (
        f"Each box is the board after that move, and its worth to {'XO'[board.player]}, the maximiser. "
        "Of the first two moves, only column 0 is drawn."
    )
    root = _Node("root", board, depth)
    return Drawing(root, caption, children=children, key=key, value=value, maximizing=maximizing)


def unfinished(random: Random) -> Iterator[Case]:
    for board in islice(_boards(random, 1, 6, 14, 24, 34, 39), 18):
        yield from ({"board": board, "player": player} for player in (0, 1))


@cache
def _result(board: Board) -> int:
    """1, 0 or -1: the player to move wins, draws or loses under best play to the end of the game."""
    if board.is_over():
        return 0 if board.winner() is None else -1
    if _wins(board):
        return 1
    best = -1
    for column in board.legal_moves():
        if (best := max(best, -_result(board.play(column)))) == 1:
            break
    return best


def _outcome(board: Board, column: int) -> str:
    if column in _wins(board):
        return "a win at once"
    if column in _losing(board):
        return "a loss on the next move"
    if sum(map(str.isdigit, repr(board))) not in LATE:
        return "a board where the other player cannot win at once"
    return {1: "a forced win", 0: "a draw with best play", -1: "a forced loss"}[-_result(board.play(column))]


def _puzzle(board: Board, column: int, about: str) -> Case:
    return {
        "board": board,
        "accept": [column],
        "about": f"{about}\nYou are {'XO'[board.player]}:\n{board}",
        "outcomes": {each: _outcome(board, each) for each in board.legal_moves()},
    }


def _puzzles(random: Random, is_wanted: Callable[[Board], object], about: str) -> Iterator[Case]:
    """Endless late boards with one best column. It and the player to move change from each to the next.

    Each is solved to the end. So a player that sees further than the puzzle asks finds no other right move,
    and has no reason to give up.
    """
    player, column = None, None
    for board in _boards(random, *LATE):
        if board.player == player or len(board.legal_moves()) < 4 or not is_wanted(board):
            continue
        results = {each: -_result(board.play(each)) for each in board.legal_moves()}
        best = [each for each, result in results.items() if result == max(results.values())]
        if len(best) == 1 and best != [column]:
            player, column = board.player, best[0]
            yield _puzzle(board, column, about)


def wins(random: Random) -> Iterator[Case]:
    about = "One move wins at once."
    # Any other move loses, since the other player has two ways to win.
    for moves, column in [("626364", 6), ("2030406", 0)]:
        yield _puzzle(Board(moves), column, about)
    yield from islice(_puzzles(random, _wins, about), 4)


def blocks(random: Random) -> Iterator[Case]:
    def must_block(board: Board) -> bool:
        return not _wins(board) and len(_losing(board)) == len(board.legal_moves()) - 1

    about = "Every move but one lets the other player win at once."
    for moves, column in [("53535", 5), ("606152", 3)]:
        yield _puzzle(Board(moves), column, about)
    yield from islice(_puzzles(random, must_block, about), 4)


def forced_wins(random: Random) -> Iterator[Case]:
    def wins_in_two(board: Board) -> bool:
        if _wins(board) or len(_losing(board)) > len(board.legal_moves()) - 3:
            return False
        return search(board, 3, lambda board, player: 0) > 0

    about = "One move wins by force, as a search three moves deep shows."
    yield from islice(_puzzles(random, wins_in_two, about), 6)
