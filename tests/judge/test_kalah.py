"""Each of Kalah's five parts is marked on its own."""

import pytest

from tests.judge import work
from tests.judge.work import check, failed

BODIES = {
    "tree": "self.state = state",
    "prune": "if height == 0:",
    "minimax": "if not tree.moves:",
    "rating": "return minimax(player, prune(",
    "best_move": "mover = get_player(state)",
}
RATING = "minimax(player, prune(DEPTH, GameTree(state)))"


def grade(*edits, **limits):
    return work.grade(work.edited(*edits, name="kalah"), "kalah", **limits)


@pytest.mark.parametrize("part", BODIES)
@pytest.mark.parametrize("fault", ["raise NotImplementedError", "1 / 0", "def (", "while True: pass"])
def test_a_broken_part_costs_its_own_points_only(part, fault):
    result = grade((BODIES[part], f"{fault}\n{BODIES[part]}"), cpu_seconds=work.BRIEF, naming=False)
    assert {id.partition(".")[0] for id in failed(result)} == {part}
    assert work.part(result, part) == (5 if part == "tree" else 0)


def test_an_eager_tree_is_told_so():
    result = grade(("self._moves = moves", "self._moves = moves\nself.moves"))
    assert failed(result) == {"tree.lazy": "wrong"}
    assert "whole game" in result.fix_first.message


@pytest.mark.parametrize(("depth", "passes"), [(1, False), (2, True), (5, True), (9, False)])
def test_depths(depth, passes):
    result = grade(("DEPTH = 4", f"DEPTH = {depth}"))
    assert failed(result) == ({} if passes else {"rating.value": "wrong"})
    assert passes or "DEPTH" in result.fix_first.message


def test_a_rating_built_from_wrong_parts_is_right():
    wrong_minimax = ("else min(values)", "else max(values)")
    # Bound early, so that no stand-in can take their place.
    early = (
        "def rating(player: Player, state: State)",
        "def rating(player, state, minimax=minimax, prune=prune)",
    )
    assert list(failed(grade(wrong_minimax, early))) == ["minimax.value"]


def test_a_wrong_rating_is_still_charged_beside_an_unwritten_minimax():
    unwritten = (BODIES["minimax"], f"raise NotImplementedError\n{BODIES['minimax']}")
    result = grade(unwritten, (RATING, "minimax(player, prune(1, GameTree(state)))"))
    assert failed(result) == {"minimax.value": "unwritten", "rating.value": "wrong"}
    assert "with your minimax() put right" in check(result, "rating.value").message
    assert result.status.value == "graded"


def test_a_constant_rating_beside_a_constant_minimax_earns_nothing():
    result = grade((BODIES["minimax"], f"return 0\n{BODIES['minimax']}"), (RATING, "0"))
    assert (work.part(result, "minimax"), work.part(result, "rating")) == (0, 0)


def test_our_own_rules_are_used():
    files = {**work.edited(name="kalah"), "kalah.py": "raise SystemExit"}
    assert work.grade(files, "kalah").score == 100


def test_moves_as_a_method_is_charged_once_and_not_blamed_on_kept_state():
    files = work.edited(("@property", ""), name="kalah")
    result = work.grade({"strategy.py": files["strategy.py"].replace("tree.moves", "tree.moves()")}, "kalah")
    assert list(failed(result)) == ["tree.children"]
    assert "@property" in result.fix_first.message
    assert "call to call" not in result.fix_first.message


def test_a_misused_right_function_is_not_the_line_to_blame():
    files = work.edited((RATING, "minimax(player, prune(GameTree(state), DEPTH))"), name="kalah")
    line = work.grade(files, "kalah").fix_first.location.line
    assert line == work.line_of(files, "strategy.py", "prune(GameTree")


def test_best_move_may_rate_any_state_by_keyword():
    extra = ("mover = get_player(state)", "mover = get_player(state)\nrating(player=mover, state=state)")
    assert grade(extra).score == 100


def test_a_syntax_error_in_the_tree_still_lends_its_other_methods():
    helper = ("@property", "def is_leaf(self):\n    return not self.moves\n@property")
    result = grade(helper, ("if not tree.moves:", "if tree.is_leaf():"), (BODIES["tree"], "def ("))
    assert {id.partition(".")[0] for id in failed(result)} == {"tree"}


def test_a_rating_may_look_at_the_tree_when_another_part_is_broken():
    peek = (f"return {RATING}", f"print(len(GameTree(state).moves))\nreturn {RATING}")
    assert list(failed(grade(peek, (BODIES["minimax"], f"1 / 0\n{BODIES['minimax']}")))) == ["minimax.value"]
