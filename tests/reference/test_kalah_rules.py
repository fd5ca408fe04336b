"""The rules in the students' kalah.py, against published figures, OpenSpiel, and what must always hold."""

import sys
from collections import Counter
from random import Random

import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.kalah_module import kalah, load

A, B = kalah.Player.A, kalah.Player.B
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@st.composite
def states(draw):
    pits = draw(st.integers(1, 8))
    side = st.lists(st.integers(0, 3) | st.integers(0, 40), min_size=pits, max_size=pits)
    stores = st.tuples(st.integers(0, 120), st.integers(0, 120))
    player, capture = st.sampled_from([A, B]), st.sampled_from(kalah.CAPTURES)
    return kalah.position(draw(side), draw(side), draw(stores), draw(player), draw(capture))


def stones(state):
    return sum(side.score + sum(side.pits) for side in (state.a, state.b))


def other(player):
    return B if player is A else A


def mirrored(state):
    return kalah.State(state.b, state.a, other(state.player), state.capture)


def test_loading_leaves_no_bare_name_behind():
    before = sys.modules.get("kalah")
    assert load().initial_state.__module__ == "kalah"
    assert sys.modules.get("kalah") is before


@pytest.mark.parametrize(
    ("capture", "counts"),
    [
        ("opposite", [6, 35, 185, 942, 4690, 23233, 114430, 563055]),
        ("always", [6, 35, 185, 942, 4685, 23169, 113959]),
        ("never", [6, 35, 185, 949, 4782, 23964, 119377]),
    ],
)
def test_the_number_of_positions_at_each_depth(capture, counts):
    paths, found = Counter([kalah.initial_state(A, capture=capture)]), []
    for _ in counts[:-1]:
        found.append(sum(count * len(kalah.legal_moves(state)) for state, count in paths.items()))
        deeper = Counter()
        for state, count in paths.items():
            for after in kalah.next_states(state):
                deeper[after] += count
        paths = deeper
    found.append(sum(count * len(kalah.legal_moves(state)) for state, count in paths.items()))
    assert found == counts


def can_gain(state, wanted, bounds):
    """Whether the player to move can add this much to their lead: alpha-beta with a null window."""
    mine, theirs = state.side(state.player).pits, state.side(other(state.player)).pits
    left = sum(mine) + sum(theirs)
    known = bounds.setdefault((mine, theirs), [-left, left])
    if known[0] < wanted <= known[1]:
        lead = kalah.score(state.player, state)
        moves = [(kalah.score(state.player, after) - lead, after) for after in kalah.next_states(state)]
        moves.sort(key=lambda move: (move[1].player is not state.player, -move[0]))
        if any(
            can_gain(after, wanted - gain, bounds)
            if after.player is state.player
            else not can_gain(after, gain - wanted + 1, bounds)
            for gain, after in moves
        ):
            known[0] = wanted
        else:
            known[1] = wanted - 1
    return wanted <= known[0]


# Irving, Donkers and Uiterwijk, "Solving Kalah" (2000): the first player's result for 1 to 6 stones a pit.
@pytest.mark.parametrize(("pits", "results"), [(1, "DLWLWD"), (2, "WLLLWW"), (3, "DWWWWL")])
def test_the_published_results_of_perfect_play(pits, results):
    found, bounds = "", {}
    for count in range(1, 7):
        start = kalah.initial_state(A, pits, count, "always")
        found += "W" if can_gain(start, 1, bounds) else "D" if can_gain(start, 0, bounds) else "L"
    assert found == results


def spiel_position(spiel):
    """OpenSpiel's board runs: B's store, A's pits, A's store, B's pits. It leaves the last stones unswept."""
    board = [int(count) for count in spiel.observation_tensor(0)[:14]]
    a, b, stores = board[1:7], board[8:], (board[7], board[0])
    if spiel.is_terminal():
        return (stores[0] + sum(a), (0,) * 6), (stores[1] + sum(b), (0,) * 6)
    return (stores[0], tuple(a)), (stores[1], tuple(b))


def test_random_games_go_as_in_openspiel():
    game, random, results = pyspiel.load_game("mancala"), Random("kalah"), Counter()
    for _ in range(500):
        spiel, state = game.new_initial_state(), kalah.initial_state(A)
        while not spiel.is_terminal():
            mover = spiel.current_player()
            assert kalah.get_player(state) is (A, B)[mover]
            assert kalah.legal_moves(state) == sorted(action - 7 * mover for action in spiel.legal_actions())
            pit = random.choice(kalah.legal_moves(state))
            spiel.apply_action(pit + 7 * mover)
            state = kalah.play(state, pit)
            assert (state.a, state.b) == spiel_position(spiel)
        lead = kalah.score(A, state)
        assert kalah.next_states(state) == []
        assert spiel.returns()[0] == (lead > 0) - (lead < 0)
        results[spiel.returns()[0]] += 1
    assert set(results) == {1, 0, -1}


@pytest.mark.parametrize(
    ("capture", "opposite", "store", "landed"),
    [
        ("opposite", 5, 6, 0),
        ("opposite", 0, 0, 1),
        ("always", 5, 6, 0),
        ("always", 0, 1, 0),
        ("never", 5, 0, 1),
    ],
)
def test_a_last_stone_in_an_empty_pit(capture, opposite, store, landed):
    after = kalah.play(kalah.position([1, 0, 2], [1, opposite, 1], capture=capture), 1)
    assert after.a == (store, (0, landed, 2))
    assert after.b == (0, (1, 0 if store else opposite, 1))


def test_a_full_lap_skips_the_opponents_store_and_captures_from_the_pit_that_it_left():
    after = kalah.play(kalah.position([5, 1], [1, 1], (10, 20)), 1)
    assert after == kalah.position([0, 2], [2, 0], (14, 20), B)


@seeded
@given(states())
def test_every_move_keeps_the_stones_and_takes_none_from_a_store(state):
    for after in kalah.next_states(state):
        assert stones(after) == stones(state)
        assert after.a.score >= state.a.score and after.b.score >= state.b.score
        assert after.capture == state.capture


@seeded
@given(states())
def test_the_rules_are_the_same_for_both_players(state):
    assert kalah.next_states(mirrored(state)) == [mirrored(after) for after in kalah.next_states(state)]
    assert kalah.score(A, state) == state.a.score - state.b.score == -kalah.score(B, state)


@seeded
@given(states())
def test_a_player_moves_again_exactly_after_ending_in_their_store(state):
    pits = state.side(state.player).pits
    for pit, after in zip(kalah.legal_moves(state), kalah.next_states(state), strict=True):
        assert after == kalah.play(state, pit)
        ends_in_store = (pit + pits[pit - 1]) % (2 * len(pits) + 1) == len(pits) + 1
        assert (after.player is state.player) == ends_in_store


@seeded
@given(states(), st.integers())
def test_every_game_ends_with_all_the_stones_stored(state, seed):
    total, random = stones(state), Random(seed)
    while moves := kalah.next_states(state):
        state = random.choice(moves)
    assert state.a.score + state.b.score == total


@seeded
@given(states())
def test_a_state_is_a_value_whose_repr_pastes_back(state):
    text = repr(state)
    for after in kalah.next_states(state):
        assert eval(repr(after), vars(kalah)) == after
    assert {state: "found"}[eval(text, vars(kalah))] == "found"
    assert repr(state) == text


def test_a_state_cannot_be_changed():
    pits = [1, 2]
    state = kalah.position(pits, pits)
    pits[0] = 9
    assert state.a.pits == (1, 2)
    for thing, name in ((state, "player"), (state.a, "score"), (state.a, "pits"), (state, "extra")):
        with pytest.raises(AttributeError):
            setattr(thing, name, 0)


@pytest.mark.parametrize("pit", [0, 2, 4, -1, None, "1"])
def test_a_pit_that_cannot_be_played_is_refused(pit):
    with pytest.raises(ValueError, match=r"cannot be played; the legal moves are \[1, 3\]"):
        kalah.play(kalah.position([1, 0, 2], [1, 1, 1]), pit)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        ("initial_state('A')", TypeError, "Player.A or Player.B, not str"),
        ("score(0, initial_state(Player.A))", TypeError, "Player.A or Player.B, not int"),
        ("initial_state(Player.A, capture='sometimes')", ValueError, "opposite, always, never"),
        ("initial_state(Player.A, pits=0)", ValueError, "one or more"),
        ("initial_state(Player.A, stones=-1)", ValueError, "negative"),
        ("position([1], [1, 1])", ValueError, "the same number of pits"),
    ],
)
def test_a_wrong_argument_is_explained(call, error, words):
    with pytest.raises(error, match=words):
        eval(call, vars(kalah))
