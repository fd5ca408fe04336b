"""The reference and the other correct solutions, against sources that share no code with them."""

import importlib
import sys
from functools import cache, reduce
from itertools import product
from operator import xor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

REFERENCE = Path(__file__).parents[2] / "reference" / "nim"
SOLUTIONS = sorted(path for path in (REFERENCE / "solutions").iterdir() if path.name[0] not in "._")
HOMES = {"Nim": "nim", "GameTree": "gametree", "minimax": "minimax", "best_move": "minimax"}

BOARDS = [list(rows) for length in (1, 2, 3) for rows in product(range(5), repeat=length) if any(rows)]
# A whole tree grows too fast to build for every solution on every board.
SMALL_BOARDS = [rows for rows in BOARDS if sum(rows) <= 6]


@cache
def load(path):
    """A solution's four definitions. Its files import each other by bare names, which we then forget."""
    folder = path if path.is_dir() else path.parent
    names = [file.stem for file in folder.glob("*.py")]
    displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    try:
        with mock.patch.multiple(sys, path=[str(folder), *sys.path], dont_write_bytecode=True):
            modules = {
                name: importlib.import_module(home if path.is_dir() else path.stem)
                for name, home in HOMES.items()
            }
    finally:
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(displaced)
    return SimpleNamespace(**{name: getattr(module, name) for name, module in modules.items()})


def bouton(rows):
    """1 if the player to move wins, else -1, by Bouton's rule for the game that the last taker loses."""
    wins = sum(rows) % 2 == 0 if max(rows, default=0) <= 1 else reduce(xor, rows) != 0
    return 1 if wins else -1


def board_of(state):
    name = next(name for name in ("rows", "_rows", "heaps", "_Nim__board") if hasattr(state, name))
    return [int(row) for row in getattr(state, name)]


def heaps(rows):
    """A board without the order of its rows or its empty ones, neither of which a solution need keep."""
    return tuple(sorted(row for row in rows if row))


def count_nodes(tree):
    return 1 + sum(count_nodes(child) for child in tree.moves)


def assert_plays_by_bouton(solution, rows, player=0):
    assert solution.minimax(solution.GameTree(solution.Nim(list(rows), player))) == bouton(rows), rows
    choice = solution.best_move(solution.GameTree(solution.Nim(list(rows), player)))
    if sum(rows) <= 1:
        assert choice is None, rows
    else:
        assert heaps(board_of(choice)) in {heaps(after) for after in spiel_moves(rows)}, rows
        assert bouton(board_of(choice)) == -bouton(rows), rows


def spiel_start(rows):
    return pyspiel.load_game("nim", {"pile_sizes": ";".join(map(str, rows))}).new_initial_state()


def spiel_board(state):
    """OpenSpiel writes a state as "(0): 2 3 4", with the player to move in the brackets."""
    return [int(row) for row in str(state).partition(":")[2].split()]


def spiel_moves(rows):
    start = spiel_start(rows)
    return [spiel_board(start.child(action)) for action in start.legal_actions()]


def spiel_value(state, known):
    """What the first player gets, from OpenSpiel's own moves and payoffs."""
    if state.is_terminal():
        return state.returns()[0]
    if str(state) not in known:
        values = [spiel_value(state.child(action), known) for action in state.legal_actions()]
        known[str(state)] = max(values) if state.current_player() == 0 else min(values)
    return known[str(state)]


def test_loading_leaves_no_bare_name_behind():
    before = {name: sys.modules.get(name) for name in HOMES.values()}
    load.__wrapped__(REFERENCE)
    assert {name: sys.modules.get(name) for name in HOMES.values()} == before
    assert str(REFERENCE) not in sys.path


def test_the_reference_has_the_values_of_bouton_and_openspiel_on_every_board():
    reference = load(REFERENCE)
    assert len(BOARDS) == 152
    trees = {}

    def tree_of(state):
        """Equal boards share a subtree: unshared, 4, 4, 4 alone has over a million nodes."""
        key = tuple(state.rows)
        if key not in trees:
            trees[key] = SimpleNamespace(state=state, moves=[tree_of(after) for after in state.moves()])
        return trees[key]

    values = {}
    minimax = reference.minimax

    def remembered(tree):
        if id(tree) not in values:
            values[id(tree)] = minimax(tree)
        return values[id(tree)]

    with mock.patch.dict(minimax.__globals__, minimax=remembered):
        for rows in BOARDS:
            value = minimax(tree_of(reference.Nim(rows)))
            assert value == bouton(rows) == spiel_value(spiel_start(rows), {}), rows


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.integers(0, 5), max_size=6), st.integers(0, 7), st.integers(0, 1))
def test_the_reference_plays_by_bouton(wanted, objects, player):
    rows = []
    for row in wanted:
        rows.append(min(row, objects - sum(rows)))
    assert_plays_by_bouton(load(REFERENCE), rows, player)


@pytest.mark.parametrize("player", [0, 1])
def test_the_reference_has_the_moves_of_openspiel(player):
    for rows in [*BOARDS, [1, 3, 5, 7], [12, 0, 12, 1, 9]]:
        state = load(REFERENCE).Nim(list(rows), player)
        moves = state.moves()
        assert sorted(after.rows for after in moves) == sorted(spiel_moves(rows))
        assert {after.player for after in moves} == {1 - player}
        assert (state.rows, state.player) == (rows, player)


def test_the_reference_is_over_where_openspiel_leaves_only_a_losing_last_move():
    for rows in BOARDS:
        start = spiel_start(rows)
        endings = [start.child(action) for action in start.legal_actions()]
        lost = all(end.is_terminal() and end.returns()[0] < 0 for end in endings)
        state = load(REFERENCE).Nim(rows)
        assert (state.isover(), state.draw()) == (lost, False), rows


def test_the_empty_board_is_won_and_has_no_moves():
    reference = load(REFERENCE)
    state = reference.Nim([0, 0])
    assert (state.moves(), state.isover(), state.draw()) == ([], False, False)
    assert reference.minimax(reference.GameTree(state)) == 1


@pytest.mark.parametrize(
    ("path", "nodes"),
    [
        pytest.param(".", 20_652, id="every removal is a move"),
        pytest.param("solutions/finished_has_no_moves.py", 13_984, id="a finished state has no moves"),
        pytest.param("solutions/never_empty.py", 12_129, id="no move leads to the empty board"),
    ],
)
def test_each_reading_has_its_number_of_nodes(path, nodes):
    solution = load(REFERENCE / path)
    assert count_nodes(solution.GameTree(solution.Nim([2, 3, 4]))) == nodes


@pytest.mark.parametrize("path", [REFERENCE, *SOLUTIONS], ids=lambda path: path.stem)
def test_each_solution_plays_by_bouton(path):
    for rows in SMALL_BOARDS:
        assert_plays_by_bouton(load(path), rows)


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_each_solution_has_the_moves_of_openspiel_but_for_the_empty_board(path):
    for rows in BOARDS:
        moves = {heaps(board_of(after)) for after in load(path).Nim(list(rows)).moves()}
        assert moves - {()} == {heaps(after) for after in spiel_moves(rows)} - {()}, rows
