"""What each check of Kalah asks. The longer bodies are in probes.py."""

from typing import Any

import cases
from kalah import Player, State
from practice import own_store, rating_by_pit, tree_from
from probes import is_lazy, leaves_alone, rated, shallowly, start

from grader.checks import Game, OneOf, Student, Tree, Work, check

Pits = dict[int, Any]

BEFORE_AND_AFTER = """\
tree = tree_from({state}, {pits}, GameTree)
outline(tree)  # before
pruned = prune({height}, tree)
outline(tree)  # after"""


class Kalah(Game):
    moves = "next_states"


@check(
    "A tree holds its state and a child for every move",
    id="tree.children",
    cases=cases.endgames,
    compare=Tree(),
)
def children(student: Student, state: State) -> Any:
    return student.GameTree(state)


@check(
    "A tree keeps the children that it is given",
    id="tree.given",
    cases=cases.given_trees,
    compare=Tree("shape"),
)
def given(student: Student, state: State, pits: Pits) -> Any:
    return tree_from(state, pits, student.GameTree)


@check(
    "Children are built only when asked for",
    id="tree.lazy",
    function="GameTree",
    cases=cases.openings,
    shown="tree = GameTree({state})\ntree.moves",
)
def lazy(work: Work, state: State) -> bool:
    return is_lazy(work, state)


@check(
    "game_tree() gives the whole game at once",
    id="tree.game_tree",
    function="game_tree",
    cases=cases.first_players,
    shown="tree = game_tree({player})\ntree.state",
)
def game_tree(work: Work, player: Player) -> Any:
    return start(work, player)


@check("prune() cuts a tree to the given height", cases=cases.cuts, compare=Tree())
def height(student: Student, height: int, state: State, pits: Pits) -> Any:
    return student.prune(height, tree_from(state, pits, student.GameTree))


@height.also(cases=cases.real_cuts, shown="prune({height}, GameTree({state}))")
def height_of_a_whole_game(student: Student, work: Work, height: int, state: State) -> Any:
    return shallowly(work, lambda: student.prune(height, student.GameTree(state)))


@check(
    "prune() leaves its argument as it was",
    function="prune",
    cases=cases.deep_cuts,
    shown=BEFORE_AND_AFTER,
)
def unchanged(student: Student, work: Work, height: int, state: State, pits: Pits) -> bool:
    tree = tree_from(state, pits, student.GameTree)
    # Children that can be read only once leave nothing to compare.
    is_used_up = work.walk(tree) != work.walk(tree)
    return leaves_alone(work, height, tree_from(state, pits, work.Node) if is_used_up else tree)


@check("minimax() gives a tree's worth to a player", cases=cases.valued_trees)
def value(student: Student, player: Player, state: State, pits: Pits) -> Any:
    return student.minimax(player, tree_from(state, pits, student.GameTree))


@value.also(cases=cases.valued_positions, shown="minimax({player}, prune({height}, GameTree({state})))")
def value_of_a_pruned_game(student: Student, work: Work, player: Player, height: int, state: State) -> Any:
    return shallowly(work, lambda: student.minimax(player, student.prune(height, student.GameTree(state))))


@value.corners(cases=cases.rare_trees)
def value_of_a_rare_tree(student: Student, player: Player, state: State, pits: Pits) -> Any:
    return student.minimax(player, tree_from(state, pits, student.GameTree))


@check(
    "rating() looks DEPTH moves ahead",
    id="rating.value",
    function="rating",
    cases=cases.ratings,
    shown="rating({player}, {state})",
)
def rating(work: Work, depth: int, player: Player, state: State) -> Any:
    return rated(work, depth, player, state)


@check("best_move() gives the pit that is rated highest", cases=cases.rated_moves, compare=OneOf())
def pit(student: Student, state: State, values: dict[int, float]) -> Any:
    return student.best_move(rating_by_pit(state, values), state)


@pit.also(cases=cases.store_moves)
def pit_by_the_store(student: Student, state: State) -> Any:
    return student.best_move(own_store, state)


@pit.corners(cases=cases.finishing_moves)
def pit_beside_a_win(student: Student, state: State, values: dict[int, float]) -> Any:
    return student.best_move(rating_by_pit(state, values), state)
