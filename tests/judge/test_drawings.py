"""A drawing marks the node that the feedback speaks of, and shows what it leaves out."""

from dataclasses import replace
from pathlib import Path

import pytest

from grader.grading.grader import Grader
from grader.model.result_json import to_json
from grader.reports.formats import render
from grader.selfcheck.frozen import for_students, freeze, thaw
from tests.judge.work import CHILDREN, check, edited, grade, line_of, mistaken, plan

REFERENCE = Path(__file__).parents[2] / "reference"
# Wrong only for a lost state of two rows, which no case asks about on its own.
WRONG_LEAF = ("return -1", 'return 1 if len(getattr(tree.state, "rows", ())) == 2 else -1')


def outline(node, indent=""):
    text = " ".join(filter(None, ["..." * node.cut, node.label, node.mark and node.mark.upper(), node.note]))
    return [indent + text, *(line for child in node.children for line in outline(child, indent + "  "))]


def test_the_deepest_wrong_node_is_marked_named_and_traced():
    files = edited(WRONG_LEAF)
    wrong = grade(files).fix_first
    example = wrong.counterexample
    assert outline(example.tree) == [
        "[1, 1]: win yours: -1, right: 1",
        "  [0, 1]: loss WRONG yours: 1, right: -1",
        "  [1, 0]: loss yours: 1, right: -1",
    ]
    assert wrong.message == (
        "minimax(GameTree(Nim([0, 1]))) returns 1, not -1. In this state isover() is true. "
        "This is the deepest node that goes wrong in a larger tree, 1 level below its root. "
        "For the whole tree, your code returns -1, not 1. "
        "The fault is somewhere in minimax(): no one line stands out. This answer was returned from line 11."
    )
    assert (example.call, example.actual) == ("minimax(GameTree(Nim([0, 1])))", "1")
    assert example.board.caption == "The board [0, 1]"
    assert wrong.location is None and line_of(files, "minimax.py", "getattr") == 11


def test_the_self_check_finds_the_same_node():
    files = mistaken("alphabeta", "best-starts-at-zero")
    with Grader(replace(thaw(freeze(for_students(plan("alphabeta")))).plan, repairs=False)) as public:
        result = public.grade_files({"search.py": files["search.py"].encode()})
    example = check(result, "pruning.calls").counterexample
    assert example.call == "alphabeta(Max(-2, -9), 1, worth)"
    assert "      Max: -2 WRONG yours: 0, right: -2" in outline(example.tree)


def test_a_hidden_check_shows_no_node():
    result = grade(edited(WRONG_LEAF), hidden=("minimax.value",))
    assert check(result, "minimax.value").counterexample.tree
    assert "[0, 1]" not in to_json(result.for_student()) + render("html", result)
    hidden = tuple(replace(each, hidden=each.id == "minimax.value") for each in plan("kalah").checks)

    def drawings(whole):
        public = thaw(freeze(for_students(whole))).plan
        return [case.drawing for each in public.checks for body in each.bodies for case in body.questions]

    assert any(drawings(plan("kalah")))
    assert not any(drawings(replace(plan("kalah"), checks=hidden)))


def test_the_root_is_marked_when_all_below_it_are_right():
    example = grade(mistaken("kalah", "always-the-most"), "kalah").fix_first.counterexample
    assert outline(example.tree) == [
        "root: A picks -6 WRONG yours: -3, right: -6",
        "  pit 1: -6",
        "  pit 6: -3",
    ]
    assert example.tree_key.startswith("Each box is the state after that pit is sown, and its worth to B.")
    assert example.tree_key.endswith("Asked about any other node on its own, your code is right.")


def test_a_wrong_choice_is_marked_beside_the_right_one():
    tree = grade(mistaken("nim", "best-for-the-opponent")).fix_first.counterexample.tree
    assert outline(tree) == ["A: win", "  B: loss a right choice", "  C: draw WRONG your choice"]


def test_a_child_that_is_a_state_and_a_wrong_leaf_are_drawn():
    state, leaf = (
        grade(mistaken("nim", mistake)).fix_first for mistake in ("children-are-states", "none-at-the-leaves")
    )
    assert outline(state.counterexample.tree) == ["[1]", "  [0] WRONG a state, not a tree"]
    assert outline(leaf.counterexample.tree) == ["[1]", "  [0] WRONG A node's .moves is None"]
    assert "at the node for [0], 1 level down" in leaf.message


def test_levels_that_are_left_out_are_shown_as_cut():
    header = ("def __init__(self, gamestate: GameState) -> None:", "def __init__(self, gamestate, depth=0):")
    stops = "self.moves = [GameTree(state, depth + 1) for state in gamestate.moves() if depth < 12]"
    wrong = grade(edited(header, (CHILDREN, stops))).fix_first
    assert "at the node for M, 12 levels down" in wrong.message
    assert outline(wrong.counterexample.tree) == [
        "A",
        "  O",
        "  ... 9 levels",
        "    K",
        "      L",
        "        M WRONG no children, not 1",
        "          N MISSING",
    ]


def test_children_that_are_left_out_are_shown_as_cut():
    many = "self.moves = [tree for state in gamestate.moves() for tree in [GameTree(state)] * 20]"
    lines = outline(grade(edited((CHILDREN, many))).fix_first.counterexample.tree)
    assert lines == ["[1] WRONG 20 children, not 1", *["  [0] EXTRA"] * 12, "  ... 8 more"]


def test_kalah_has_a_key_and_shows_where_the_grader_stopped_looking():
    result = grade(mistaken("kalah", "never-cuts"), "kalah")
    example = result.fix_first.counterexample
    assert outline(example.tree)[1:4] == [
        "  <A 000001 (26) B 000100 (20), B next> WRONG 1 child, not 0",
        "    <A 000001 (26) B 000010 (20), A next> EXTRA",
        "      ... not looked at",
    ]
    assert example.key == (
        "<A 000001 (26) B 000100 (20), B next> is a state. A's pits 1 to 6 hold 0, 0, 0, 0, 0, 1 stones, "
        "and A's store holds 26. B's pits and store follow in the same way, and B is to move."
    )
    assert all("pits 1 to 6 hold" in render(form, result) for form in ("text", "html"))


def solution(name, *edits):
    """One of the unusual right solutions of alphabeta. An edit is (old, new)."""
    text = (REFERENCE / "alphabeta" / "solutions" / f"{name}.py").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def first_wrong(text):
    return check(grade({"search.py": text}, "alphabeta", naming=False), "value.whole")


def test_a_node_that_is_right_on_its_own_is_marked_where_it_goes_wrong_within_the_call():
    wrong = grade(mistaken("kalah", "alternates-by-level"), "kalah", naming=False).fix_first
    assert [line for line in outline(wrong.counterexample.tree) if "yours" in line] == [
        "root: B picks -2 yours: -1, right: -2",
        "  pit 6: B picks -2 WRONG yours: -1, right: -2",
    ]
    assert (
        'It first goes wrong 1 level down, at the node "pit 6: B picks -2". There minimax() is called with '
        "player=Player.A and mine=True, and returns -1, where the value is -2. On its own that node"
    ) in wrong.message


def test_the_self_check_marks_the_call_that_got_swapped_bounds():
    files = edited(("evaluate, alpha, beta)", "evaluate, beta, alpha)"), name="alphabeta")
    with Grader(replace(thaw(freeze(for_students(plan("alphabeta")))).plan, repairs=False)) as public:
        wrong = check(public.grade_files({"search.py": files["search.py"].encode()}), "value.whole")
    assert wrong.counterexample.call == "alphabeta(Max(Min(2, 9), Min(6, 4)), 2, worth)"
    assert "  Min: 4 WRONG yours: 6, right: 4" in outline(wrong.counterexample.tree)
    assert "is called with depth=1, alpha=inf and beta=2, and returns 6" in wrong.message


PAIRS = """
def best(state, depth, evaluate, low, high):
    if not depth or not state.moves():
        return None, evaluate(state)
    choice = None
    for at, move in enumerate(state.moves()):
        value = best(move, depth - 1, evaluate, low, high)[1]
        if choice is None or (value > choice[1] if state.maximizing else value < choice[1]):
            choice = at, value
        low, high = (max(low, value), high) if state.maximizing else (low, min(high, value))
        if low >= high:
            break
    return choice

def alphabeta(state, depth, evaluate):
    return best(state, depth, evaluate, -float("inf"), float("inf"))[1]
"""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            solution("negamax", ("-beta, -alpha", "-alpha, -beta")),
            "alpha=inf and beta=-inf, and returns inf, where the value is 3 (or -3 for the other side).",
        ),
        (
            solution("two_helpers_strict", ("if found < low", "if found > low > -99")),
            "either() is called with left=1, low=2 and high=inf, and returns 6, where the value is 4.",
        ),
        (
            PAIRS.replace("1, evaluate, low, high", "1, evaluate, high, low"),
            "best() is called with depth=1, low=inf and high=2, and returns (0, 6), where the value is 4.",
        ),
    ],
    ids=["negamax", "nested", "pairs"],
)
def test_the_wrong_call_is_found_through_helpers(text, said):
    assert said in first_wrong(text).message


DOUBLED = """
def doubled(state, depth, evaluate):
    values = [doubled(move, depth - 1, evaluate) for move in state.moves() if depth]
    return (max if state.maximizing else min)(values or [2 * evaluate(state)])

def alphabeta(state, depth, evaluate):
    return doubled(state, depth, evaluate) / 2
"""
SPOILT_AT_THE_ROOT = """
def alphabeta(state, depth, evaluate):
    return right(state, depth, evaluate) + (depth == 4)
"""


@pytest.mark.parametrize(
    "text",
    [solution("fail_hard"), solution("memoised"), solution("negamax"), PAIRS, DOUBLED],
    ids=["fail-hard", "no-bound-is-none", "negamax", "pairs", "other-scale"],
)
def test_no_call_is_blamed_for_a_bound_or_for_an_answer_in_its_own_terms(text):
    wrong = first_wrong(text.replace("alphabeta(", "right(") + SPOILT_AT_THE_ROOT)
    assert "It first goes wrong" not in wrong.message
    assert wrong.counterexample.call.endswith((", 4, worth)", ", 4, negated)"))


def test_the_leaves_that_can_be_skipped_are_drawn_with_the_reason():
    wrong = grade(mistaken("alphabeta", "only-the-minimiser-stops"), "alphabeta", naming=False).fix_first
    assert outline(wrong.counterexample.tree) == [
        "Min: 4",
        "  Max: 4",
        "    4",
        "    1",
        "  Max: 6 can stop, as 6 > 4",
        "    6",
        "    2 SKIP",
    ]
    assert "the maximiser finds one worth 6. The minimiser is already sure of 4 higher up" in wrong.message


def test_the_terminal_draws_what_is_marked():
    tree, board = (
        render("text", grade(mistaken("kalah", mistake), "kalah", naming=False))
        for mistake in ("alternates-by-level", "always-moves-for-a")
    )
    assert "|  pit 6: B picks -2  <- WRONG  (yours: -1, right: -2)\n            |  |  pit 1: -2\n" in tree
    assert (
        "  board     23 0  2! 0  0  1* 0  19\n"
        "               0  1  0  2  0  0\n"
        "            ! is your move, and * is a best move.\n"
    ) in board


def test_a_leaf_that_the_search_did_skip_is_not_marked():
    wrong = grade(mistaken("alphabeta", "evaluates-every-state"), "alphabeta", naming=False).fix_first
    assert "calls evaluate() 6 times" in wrong.message
    assert "can be skipped" not in wrong.message


@pytest.mark.parametrize(
    ("mistake", "spots"),
    [("always-moves-for-a", [(0, 2, "yours"), (0, 5, "best")]), ("index-for-pit", [(1, 0, "best")])],
)
def test_kalah_marks_the_pits_and_none_for_an_answer_that_is_no_move(mistake, spots):
    wrong = check(grade(mistaken("kalah", mistake), "kalah", naming=False), "best_move.pit")
    assert [(spot.row, spot.column, spot.kind) for spot in wrong.counterexample.board.spots] == spots
    assert ("Your move leads to" in wrong.message) is (len(spots) == 2)


def test_nothing_that_was_seen_beside_a_stand_in_is_drawn():
    files = mistaken("kalah", "alternates-by-level")
    files["strategy.py"] = files["strategy.py"].replace(
        "self._moves = moves", "self._moves = moves and 1 / 0"
    )
    wrong = check(grade(files, "kalah", naming=False), "minimax.value")
    assert "put right" in wrong.message
    assert "It first goes wrong" not in wrong.message
    assert wrong.counterexample.tree is None
