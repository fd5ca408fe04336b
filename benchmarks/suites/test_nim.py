from functools import reduce
from operator import xor

import pytest
from toys import Toy, toy_tree

BOARDS = [[2], [3], [1, 1], [1, 2], [2, 2], [0, 3, 1], [1, 1, 1], [1, 2, 3]]
GAMES = [
    # The table, its value, and the best moves.
    ({"A": "lost"}, -1, []),
    ({"A": "draw"}, 0, []),
    ({"A": ["B", "C"], "B": "draw", "C": "lost"}, 1, ["C"]),
    ({"A": ["B", "C"], "B": ["D"], "C": "draw", "D": "lost"}, 0, ["C"]),
    ({"A": ["B", "C"], "B": ["D"], "C": ["E", "D"], "D": "lost", "E": "draw"}, -1, ["B", "C"]),
    ({"A": ["B", "C", "D"], "B": ["E"], "C": ["B"], "D": "draw", "E": "lost"}, 1, ["C"]),
]


def position(rows):
    """A state may sort its rows, or drop the empty ones."""
    return tuple(sorted(filter(None, rows)))


def next_positions(rows):
    """Without the empty board, which the handout leaves open."""
    boards = ([*rows[:at], left, *rows[at + 1 :]] for at, count in enumerate(rows) for left in range(count))
    return set(map(position, boards)) - {()}


def is_won(rows):
    return sum(rows) % 2 == 0 if max(rows, default=0) <= 1 else reduce(xor, rows) != 0


def size(tree):
    return 1 + sum(map(size, tree.moves))


class TestNim:
    @pytest.mark.parametrize("rows", [[1], [2, 3, 4], [0, 5]])
    def test_keeps_its_rows(self, work, rows):
        assert position(work.nim.Nim(list(rows)).rows) == position(rows)

    def test_keeps_its_player(self, work):
        assert (work.nim.Nim([2]).player, work.nim.Nim([2], 1).player) == (0, 1)


class TestMoves:
    @pytest.mark.parametrize("rows", [*BOARDS, [2, 3, 4], [1, 3, 5, 7]])
    def test_gives_every_legal_move(self, work, rows):
        moves = [position(state.rows) for state in work.nim.Nim(list(rows)).moves()]
        assert set(moves) - {()} == next_positions(rows)
        assert len(moves) <= sum(rows)

    @pytest.mark.parametrize("player", [0, 1])
    def test_passes_the_turn(self, work, player):
        assert {state.player for state in work.nim.Nim([2, 3], player).moves()} == {1 - player}

    def test_leaves_its_state_alone(self, work):
        state = work.nim.Nim([2, 3, 4])
        list(state.moves())
        assert (position(state.rows), state.player) == ((2, 3, 4), 0)


class TestIsover:
    @pytest.mark.parametrize("rows", [[1], [0, 1], [1, 0, 0], [0, 2], *BOARDS])
    def test_one_object_left(self, work, rows):
        assert work.nim.Nim(list(rows)).isover() == (sum(rows) == 1)


class TestDraw:
    @pytest.mark.parametrize("rows", [[1], [2, 2]])
    def test_never(self, work, rows):
        assert not work.nim.Nim(rows).draw()


class TestGameTree:
    @pytest.mark.parametrize(("game", "nodes"), list(zip(GAMES, [1, 1, 3, 4, 6, 7], strict=True)))
    def test_has_a_node_for_every_line_of_play(self, work, game, nodes):
        assert size(work.gametree.GameTree(Toy(game[0]))) == nodes

    def test_holds_its_states(self, work):
        start = Toy(GAMES[2][0])
        tree = work.gametree.GameTree(start)
        assert tree.state == start
        assert {child.state for child in tree.moves} == set(start.moves())

    def test_works_for_nim(self, work):
        tree = work.gametree.GameTree(work.nim.Nim([2, 3]))
        assert {position(child.state.rows) for child in tree.moves} == next_positions([2, 3])


class TestMinimax:
    @pytest.mark.parametrize(("table", "value", "best"), GAMES)
    def test_on_given_trees(self, work, table, value, best):
        assert work.minimax.minimax(toy_tree(table)) == value

    @pytest.mark.parametrize("rows", [[1], *BOARDS])
    def test_on_nim(self, work, rows):
        tree = work.gametree.GameTree(work.nim.Nim(list(rows)))
        assert work.minimax.minimax(tree) == (1 if is_won(rows) else -1)


class TestBestMove:
    @pytest.mark.parametrize(("table", "value", "best"), GAMES)
    def test_on_given_trees(self, work, table, value, best):
        assert work.minimax.best_move(toy_tree(table)) in ([Toy(table, name) for name in best] or [None])

    @pytest.mark.parametrize("rows", list(filter(is_won, BOARDS)))
    def test_on_nim(self, work, rows):
        after = position(work.minimax.best_move(work.gametree.GameTree(work.nim.Nim(list(rows)))).rows)
        assert after in next_positions(rows)
        assert not is_won(after)
