"""Nothing in the lab reads a node's state, so a tree that keeps none is judged by its shape."""

from typing import Any

import cases

from grader.checks import Game, Student, Tree, check


@check(
    "Each node holds its child trees",
    id="tree.nodes",
    cases=cases.small_positions,
    compare=Tree("nodes", needs_states=False, own_game=True),
)
def nodes(student: Student, game: Game, board: list[int]) -> Any:
    return student.GameTree(game.new(board))


@nodes.fallback(cases=cases.toy_games, compare=Tree("nodes", needs_states=False))
def nodes_of_a_toy(student: Student, game: Game, table: dict[str, Any]) -> Any:
    return student.GameTree(game.toy(table))
