from collections import Counter
from random import Random

import pytest
from kalah import Player, get_player, initial_state, legal_moves, next_states, play, score


def random_game(seed):
    random, states = Random(seed), [initial_state(Player.A)]
    while following := next_states(states[-1]):
        states.append(random.choice(following))
    return states


GAME = random_game(0)
POSITIONS = [*GAME[:-1:6], GAME[-2]]
FINISHED = GAME[-1]


def value(player, state, depth):
    if depth == 0 or not next_states(state):
        return score(player, state)
    choose = max if get_player(state) == player else min
    return choose(value(player, after, depth - 1) for after in next_states(state))


def built(strategy, state, depth):
    """A tree that does not depend on prune()."""
    below = [built(strategy, after, depth - 1) for after in next_states(state)] if depth else []
    return strategy.GameTree(state, below)


def size(tree):
    return 1 + sum(map(size, tree.moves))


class TestGameTreeClass:
    @pytest.mark.parametrize("state", [*POSITIONS, FINISHED])
    def test_has_a_child_for_every_move(self, work, state):
        tree = work.strategy.GameTree(state)
        assert tree.state == state
        assert Counter(child.state for child in tree.moves) == Counter(next_states(state))

    def test_goes_on_below_its_children(self, work):
        child = next(iter(work.strategy.GameTree(GAME[0]).moves))
        assert Counter(each.state for each in child.moves) == Counter(next_states(child.state))

    def test_keeps_the_children_that_it_is_given(self, work):
        leaf = work.strategy.GameTree(GAME[1], [])
        assert list(leaf.moves) == []
        assert [child.state for child in work.strategy.GameTree(GAME[0], [leaf]).moves] == [GAME[1]]


class TestGameTreeFunction:
    @pytest.mark.parametrize("player", [Player.A, Player.B])
    def test_starts_the_game(self, work, player):
        tree = work.strategy.game_tree(player)
        assert tree.state == initial_state(player)
        assert len(list(tree.moves)) == 6


class TestPrune:
    @pytest.mark.parametrize(("height", "nodes"), [(0, 1), (1, 7), (2, 42), (3, 227)])
    def test_cuts_to_the_height(self, work, height, nodes):
        pruned = work.strategy.prune(height, work.strategy.GameTree(GAME[0]))
        assert (pruned.state, size(pruned)) == (GAME[0], nodes)

    def test_keeps_an_earlier_cut(self, work):
        assert size(work.strategy.prune(3, built(work.strategy, GAME[0], 1))) == 7

    def test_leaves_its_tree_alone(self, work):
        tree = built(work.strategy, GAME[0], 2)
        work.strategy.prune(1, tree)
        assert size(tree) == 42


class TestMinimax:
    @pytest.mark.parametrize("player", [Player.A, Player.B])
    @pytest.mark.parametrize("state", [*POSITIONS, FINISHED])
    def test_value(self, work, state, player):
        for depth in range(4):
            tree = built(work.strategy, state, depth)
            assert work.strategy.minimax(player, tree) == value(player, state, depth)


class TestRating:
    @pytest.mark.parametrize("player", [Player.A, Player.B])
    @pytest.mark.parametrize("state", POSITIONS)
    def test_looks_ahead(self, work, state, player):
        assert 2 <= work.strategy.DEPTH <= 5
        assert work.strategy.rating(player, state) == value(player, state, work.strategy.DEPTH)


class TestBestMove:
    @pytest.mark.parametrize("rating", [score, lambda player, state: value(player, state, 2)])
    @pytest.mark.parametrize("state", POSITIONS)
    def test_takes_a_best_pit(self, work, state, rating):
        worth = {pit: rating(get_player(state), play(state, pit)) for pit in legal_moves(state)}
        assert worth[work.strategy.best_move(rating, state)] == max(worth.values())
