"""The cases of the Nim checks, smallest first. Each function gets a seeded random generator."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise, product
from random import Random
from typing import Any

from grader.checks import Case, Drawing, reference, toy_tables

# Reached by a move, a state must behave as a new one does. The empty board is met only in this way, so a
# student for whom no move leads there is never asked about it.
_REACHED = [([2], [0]), ([2], [1]), ([3], [2]), ([1, 2], [1, 0]), ([1, 3], [1, 1]), ([2, 0, 4], [2, 0, 1])]
# Together, their trees have about 1,300 nodes.
_PLAYED = [
    [1],
    [2],
    [1, 1],
    [3],
    [1, 2],
    [0, 2, 1],
    [1, 1, 1],
    [4],
    [2, 2],
    [3, 1],
    [1, 1, 2],
    [2, 3],
    [4, 2],
    [1, 2, 3],
]
# Fixed, so that a fault which needs a fourth row or a long one still gets a small example.
_JUST_LARGER = [[0, 0, 0, 1], [0, 0, 0, 2], [1, 0, 0, 1], [5], [6], [7], [11]]
_EMPTY = "On the empty board the player to move has won."
_OUTCOMES = {1: "win", 0: "draw", -1: "loss"}
_LEADS_TO = {1: "a forced win", 0: "a draw with best play", -1: "a forced loss"}
_KEY = (
    "Each box is a state, and how it ends for the player to move there: a win is 1, a draw 0 and a loss -1."
)

# Through the adapter, so that a course with other names for all this inherits these cases.
game = reference.game
_value = cache(reference.minimax)


def _tree(state: Any) -> Any:
    return reference.GameTree(state)


def _state(tree: Any) -> Any:
    return getattr(tree, game.node_state)


def _children(tree: Any) -> list[Any]:
    return list(getattr(tree, game.children))


def _small() -> list[list[int]]:
    """The 152 boards with one to three rows of at most four objects, the empty ones aside."""
    every = (list(rows) for length in (1, 2, 3) for rows in product(range(5), repeat=length) if any(rows))
    return sorted(every, key=lambda rows: (sum(rows) + len(rows), len(rows)))


def _large(random: Random) -> list[list[int]]:
    """More rows and longer ones, so that a table of answers fails."""
    drawn = [
        [random.randint(0, 7) for _ in range(length)] + [random.randint(5, 9)]
        for length in (0, 1, 2, 3, 4, 6)
    ]
    nearly_over = [[0] * random.randint(3, 7) + ending for ending in ([1], [1, 0], [2], [1, 0, 1])]
    for rows in drawn:
        random.shuffle(rows)
    return sorted([*drawn, *nearly_over, [random.randint(11, 24), 1]], key=sum)


def _readings(rows: list[int]) -> list[list[list[int]]]:
    """The moves under each of the three readings of how the game ends."""
    moves = [list(game.board_of(state)) for state in game.successors(game.new(rows))]
    return [moves, [] if game.has_lost(game.new(rows)) else moves, [move for move in moves if any(move)]]


def few_boards(random: Random) -> list[Case]:
    return [{"board": rows} for rows in (*_PLAYED, *_large(random))]


def boards(random: Random) -> list[Case]:
    return [{"board": rows} for rows in (*_small(), *_JUST_LARGER, *_large(random))]


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def reached_boards(random: Random) -> Iterator[Case]:
    for via, rows in _REACHED:
        moves = game.interface.code_for_moves(game.interface.code_for(via))
        made = f"next(s for s in {moves} if sum(s.{game.board}) == {sum(rows)})"
        made = made if any(rows) else game.interface.code_for(rows)
        yield {"via": via, "board": rows, "made": _Code(made), "about": "" if any(rows) else _EMPTY}


def boards_with_moves(random: Random) -> list[Case]:
    return [
        {**case, "readings": _readings(case["board"])} for case in (*boards(random), *reached_boards(random))
    ]


def boards_with_players(random: Random) -> list[Case]:
    played = ([2], [1, 1], [1, 2], [3, 0, 2], [1, 2, 1], [1, 1, 1, 1])
    return [{"board": rows, "player": player} for rows in played for player in (*game.players, None)]


def positions(random: Random) -> list[Case]:
    return [{"board": rows} for rows in _PLAYED]


def small_positions(random: Random) -> list[Case]:
    return [{"board": rows} for rows in _PLAYED if sum(rows) <= 4]


def toy_games(random: Random) -> list[Case]:
    """For building trees, the smallest games and the largest show all that those between would."""
    tables = toy_tables(random)
    chosen = [*tables[:12], *tables[12:-6:5], *tables[-6:]]
    return [{"table": table} for table in tables if table in chosen or _rejoins(table)]


def _rejoins(table: dict[str, list[str]]) -> bool:
    """Whether two lines of play lead to one state."""
    return sum(len(row) for row in table.values() if isinstance(row, list)) >= len(table)


def toy_values(random: Random) -> list[Case]:
    return [
        {"table": table, **_valued(_tree(game.toy(table)), partial(_toy_at, table))}
        for table in toy_tables(random)
    ]


def toy_choices(random: Random) -> Iterator[Case]:
    for table in toy_tables(random):
        nodes = [_tree(game.toy(table))]
        for node in nodes:
            nodes.extend(_children(node))
        yield {"table": table, "values": {_name(node): _value(node) for node in nodes}, **_choice(nodes[0])}


def round_rows() -> list[Case]:
    """For code that goes by a board's digits."""
    return [{"board": rows} for rows in ([10], [0, 10], [10, 1], [20])]


def long_games() -> Iterator[Case]:
    """Thirteen forced moves, for code that gives up at some depth. Any more would be too slow for right code
    that works each child out several times."""
    line: dict[str, Any] = {name: [after] for name, after in pairwise("BCDEFGHIJKLMN")}
    table = {"A": ["O", "B"], **line, "N": "lost", "O": "draw"}
    yield {"table": table, "drawing": _drawing(_tree(game.toy(table)), partial(_toy_at, table))}


def rare_choices() -> Iterator[Case]:
    """A game that has ended beside an empty row, and a long one."""
    made = _Code(game.interface.code_for([0, 1]))
    yield {"table": None, "board": [0, 1], "made": made, **_choice(_tree(game.new([0, 1])))}
    for case in long_games():
        made = _Code(f"Toy({case['table']})")
        shown = "best_move(GameTree(Toy({table})))"
        yield {**case, "board": [], "made": made, "shown": shown, **_choice(_tree(game.toy(case["table"])))}


def position_values(random: Random) -> Iterator[Case]:
    # First, since a fault on the empty board shows in every tree that reaches it.
    yield {"via": [2], "board": [0], "about": _EMPTY, "drawing": _drawing(_tree(game.new([0])))}
    for rows in _PLAYED:
        yield {"via": None, "board": rows, **_valued(_tree(game.new(rows)), _position_at)}


def position_choices(random: Random) -> Iterator[Case]:
    for rows in _PLAYED[:-2]:
        yield {"via": None, "board": rows, **_choice(_tree(game.new(rows)))}
    yield {"via": [2], "board": [0], **_choice(_tree(game.new([0])))}


def _choice(tree: Any) -> Case:
    """Every move that keeps the position's value is a best one."""
    value = _value(tree)
    best = (
        []
        if game.has_lost(_state(tree))
        else [_state(child) for child in _children(tree) if -_value(child) == value]
    )
    drawing = Drawing(tree, _caption, key=_KEY)
    if not best:
        return {"accept": [None], "drawing": drawing, "about": "The game has ended."}
    outcomes = [(_state(child), _LEADS_TO[-_value(child)]) for child in _children(tree)]
    return {"accept": best, "drawing": drawing, "outcomes": outcomes}


def _valued(tree: Any, case_at: Callable[[Any], Case]) -> Case:
    return {"accept": [_value(tree)], "drawing": _drawing(tree, case_at), "about": _about(tree)}


def _drawing(tree: Any, case_at: Callable[[Any], Case] | None = None) -> Drawing:
    """A lost state is a leaf to minimax, whatever moves are left."""
    return Drawing(
        tree, _caption, case_at, lambda node: [] if game.has_lost(_state(node)) else _children(node), _KEY
    )


def _toy_at(table: dict[str, Any], tree: Any) -> Case:
    """The game that starts at this node."""
    names = [_name(tree)]
    for name in names:
        names += [] if isinstance(table[name], str) else table[name]
    return {"table": {name: table[name] for name in names}, "about": _about(tree)}


def _position_at(tree: Any) -> Case:
    rows = list(game.board_of(_state(tree)))
    if any(rows):
        return {"via": None, "board": rows, "about": _about(tree)}
    return {"via": [*rows[:-1], 2], "board": rows, "about": _EMPTY}


def _about(tree: Any) -> str:
    if game.has_lost(_state(tree)) or game.is_drawn(_state(tree)):
        return f"In this state {'isover' if game.has_lost(_state(tree)) else 'draw'}() is true."
    outcomes = ", ".join(f"a {_OUTCOMES[_value(child)]} at {_name(child)}" for child in _children(tree))
    return f"After the move, the other player has {outcomes}." if len(_children(tree)) <= 4 else ""


def _name(tree: Any) -> str:
    return str(getattr(_state(tree), "_name", None) or list(game.board_of(_state(tree))))


def _caption(tree: Any) -> str:
    return f"{_name(tree)}: {_OUTCOMES[_value(tree)]}"
