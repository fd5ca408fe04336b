"""Nim for ``grader play``. It has rules of its own, since a student's Nim cannot be the referee."""

import re
from collections.abc import Iterator
from functools import cache, reduce
from operator import xor
from typing import NamedTuple

OPTIONS = {"rows": "The objects in each row, such as 1,3,5,7."}
RULES = "Take one or more objects from a single row. Whoever takes the last object loses."

# The board still fits a terminal.
MOST_ROWS, MOST_OBJECTS = 12, 30
# A plainly written GameTree builds this many within the time that a check gets.
MOST_NODES = 50_000

Rows = tuple[int, ...]


class Position(NamedTuple):
    rows: Rows
    player: int


class Move(NamedTuple):
    row: int
    """From 1, as on the screen."""
    taken: int


def start(first: int, rows: str = "2,3,4") -> Position:
    counts = _numbers(rows)
    if not counts:
        raise ValueError(f"--rows takes whole numbers with commas between them, like 3,4,5, not {rows!r}.")
    if len(counts) > MOST_ROWS or max(counts) > MOST_OBJECTS:
        raise ValueError(f"--rows takes at most {MOST_ROWS} rows of at most {MOST_OBJECTS} objects.")
    if sum(counts) < 2:
        raise ValueError("--rows needs two objects or more, or the game is over before it begins.")
    return Position(counts, first)


def show(state: Position) -> str:
    width = 2 * max(state.rows)
    return "\n".join(
        f"  row {row:>2}   {'o ' * count:<{width}}  ({count})" for row, count in enumerate(state.rows, 1)
    )


def draw(state: Position) -> tuple[list[list[tuple[str, str]]], str]:
    return [
        [("label", f"row {row}"), *[("token", "")] * count] for row, count in enumerate(state.rows, 1)
    ], ""


def mover(state: Position) -> int:
    return state.player


def moves(state: Position) -> list[Move]:
    return list(_moves(state.rows))


def after(state: Position, move: Move) -> Position:
    return Position(_without(state.rows, move), 1 - state.player)


def describe(state: Position, move: Move) -> str:
    return f"takes {move.taken} from row {move.row}"


def ending(state: Position) -> tuple[int, str] | None:
    to_move, other = "AB"[state.player], "BA"[state.player]
    if sum(state.rows) == 1:
        return 1 - state.player, f"{to_move} must take the last object, so {other} wins."
    if sum(state.rows) == 0:
        return state.player, f"{other} took the last object, so {to_move} wins."
    return None


def ask(state: Position) -> Move | None:
    rows = state.rows
    prompt = f"{'AB'[state.player]}, which row, and how many? (0 quits): "
    while (typed := _typed(prompt)) != (0,):
        if len(typed) not in (1, 2):
            row, taken = list(_moves(rows))[-1]
            print(f"Type two numbers. For example, {row} {taken} takes {taken} from row {row}.")
        elif not 1 <= (row := typed[0]) <= len(rows):
            print(f"There is no row {row}.")
        elif not (count := rows[row - 1]):
            print(f"Row {row} is empty.")
        else:
            wanted = typed[1:] or ((1,) if count == 1 else _typed(f"How many from row {row}? "))
            if wanted == (0,) and len(typed) == 1:
                break
            if len(wanted) == 1 and 1 <= wanted[0] <= count:
                return Move(row, wanted[0])
            print(f"Row {row} has {count}, so take {f'from 1 to {count}' if count > 1 else 1}.")
    return None


def call(state: Position) -> str:
    return f"best_move(GameTree(Nim({list(state.rows)})))"


def move_from(state: Position, answer: object) -> Move:
    """A student's states may sort their rows, or drop the empty ones."""
    if not isinstance(answer, tuple):
        raise ValueError("It must return a Nim, which keeps its board in .rows.")
    boards = {move: _without(state.rows, move) for move in _moves(state.rows)}
    alike = [move for move, rows in boards.items() if _heaps(rows) == _heaps(answer)]
    if not alike:
        raise ValueError("No single move leads there.")
    return min(alike, key=lambda move: boards[move] != answer)


def too_large(state: Position) -> str | None:
    # Every tree has at least 2 ** objects nodes, which spares counting those of a large board.
    if 2 ** sum(state.rows) <= MOST_NODES and _nodes(_heaps(state.rows)) <= MOST_NODES:
        return None
    return (
        f"The tree of {list(state.rows)} has over {MOST_NODES:,} nodes, too many to build in time. "
        "2,3,4 and 1,3,5 are small enough."
    )


def shortcut(state: Position) -> Move:
    """A best move by Bouton's rule, which needs no tree. From a lost position, one that gives away little."""

    def is_lost(rows: Rows) -> bool:
        return sum(rows) % 2 == 1 if max(rows) <= 1 else reduce(xor, rows) == 0

    winning = (move for move in _moves(state.rows) if is_lost(_without(state.rows, move)))
    return next(winning, Move(state.rows.index(max(state.rows)) + 1, 1))


def _moves(rows: Rows) -> Iterator[Move]:
    return (Move(row, taken) for row, count in enumerate(rows, 1) for taken in range(1, count + 1))


def _without(rows: Rows, move: Move) -> Rows:
    return tuple(count - move.taken if row == move.row else count for row, count in enumerate(rows, 1))


def _heaps(rows: Rows) -> Rows:
    return tuple(sorted(filter(None, rows)))


@cache
def _nodes(heaps: Rows) -> int:
    return 1 + sum(_nodes(_heaps(_without(heaps, move))) for move in _moves(heaps))


def _numbers(text: str) -> Rows:
    """The numbers in "3 4", "3,4" or "[3, 4]"; none if it holds anything else."""
    words = re.findall(r"[^\s,;\[\]()]+", text)
    return tuple(map(int, words)) if all(word.isdecimal() and len(word) < 10 for word in words) else ()


def _typed(prompt: str) -> Rows:
    """The numbers typed. Quitting, in any way, reads as 0."""
    try:
        entry = input(prompt).strip().lower()
    except UnicodeError:
        return ()
    except (EOFError, OSError, RuntimeError, ValueError):  # the input has ended, or was closed
        print()
        return (0,)
    return (0,) if entry in ("q", "quit") else _numbers(entry)
