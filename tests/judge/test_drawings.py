"""A drawing marks the node that the feedback speaks of, and shows what it leaves out."""

from dataclasses import replace

from grader.grading.grader import Grader
from grader.model.result_json import to_json
from grader.reports.formats import render
from grader.selfcheck.frozen import for_students, freeze, thaw
from tests.judge.work import CHILDREN, check, edited, grade, line_of, mistaken, plan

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
    assert b"picks" in freeze(for_students(plan("kalah")))
    assert b"picks" not in freeze(for_students(replace(plan("kalah"), checks=hidden)))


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
