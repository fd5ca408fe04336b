"""Faults that only rare cases show, and right callers that reach a faulty function in an unusual way."""

import pytest

from grader.grading.pipeline import Pipeline
from grader.grading.planning import load_plan
from grader.judge.marking import points_of
from grader.judge.stand_ins import as_submission
from grader.sandbox.sandbox import Sandbox
from tests.judge.work import BEST, ISOVER, appended, check, edited, failed, grade, part, plan

NO_DRAWS = ("return 0", "return -1")
CAPPED = """
    def capped(tree, depth=0):
        if depth > 10 or tree.state.draw():
            return 0
        return -1 if tree.state.isover() else max([-capped(c, depth + 1) for c in tree.moves] or [1])
    minimax = capped
"""
PUTS_BACK = """
    def moves(self):
        whole = self.rows
        for at, count in enumerate(whole):
            for left in range(count):
                self.rows = [*whole[:at], left, *whole[at + 1 :]]
                yield Nim(self.rows, 1 - self.player)
        self.rows = whole
    Nim.moves = moves
"""


def kalah(text):
    return appended(text, "strategy.py", edited(name="kalah"))


def alphabeta(text):
    return appended(text, "search.py", edited(name="alphabeta"))


RARE = {
    "digits": (
        "nim",
        edited((ISOVER, "return ''.join(map(str, self.rows)).strip('0') == '1'")),
        "nim.isover",
    ),
    "a cap on depth": ("nim", appended(CAPPED, "minimax.py"), "minimax.value"),
    "a generator that puts its rows back": ("nim", appended(PUTS_BACK), "nim.moves"),
    "0 for no children": (
        "kalah",
        kalah("""
            def minimax(player, tree):
                pick = max if get_player(tree.state) is player else min
                best = pick((minimax(player, child) for child in tree.moves), default=0)
                return best or score(player, tree.state)
        """),
        "minimax.value",
    ),
    "a table without the depth": (
        "alphabeta",
        alphabeta("""
            def expectimax(state, depth, evaluate, known=None):
                known = {} if known is None else known
                if depth == 0 or not state.moves():
                    return evaluate(state)
                if state not in known:
                    values = [expectimax(move, depth - 1, evaluate, known) for move in state.moves()]
                    known[state] = max(values) if state.maximizing else sum(values) / len(values)
                return known[state]
        """),
        "expectimax.whole",
    ),
}


@pytest.mark.parametrize("name", RARE)
def test_a_fault_that_the_usual_cases_miss(name):
    assignment, files, id = RARE[name]
    result = grade(files, assignment)
    assert (result.status.value, failed(result)) == ("graded", {id: "wrong"})


def test_a_corner_costs_a_quarter_of_its_check():
    assert check(grade(RARE["digits"][1]), "nim.isover").score == 9


def test_a_course_with_cases_of_its_own_inherits_no_corners(tmp_path):
    (tmp_path / "rubrics").mkdir()
    (tmp_path / "rubrics/small.toml").write_text('format = 2\nextends = "nim"\ndrop = ["tree", "minimax"]\n')
    (tmp_path / "reference/small").mkdir(parents=True)
    (tmp_path / "reference/small/cases.py").write_text(
        "def boards():\n    return [{'board': [1]}, {'board': [2]}]\n"
    )
    plans = (plan("nim"), load_plan(tmp_path / "rubrics/small.toml"))
    assert [bool(c.corners) for each in plans for c in each.checks if c.id == "nim.isover"] == [True, False]


def test_a_caller_that_reaches_the_fault_through_self():
    solver = """
        class Solver:
            def value(self, tree):
                return -1 if tree.state.isover() else max([-self.value(c) for c in tree.moves] or [1])
            def choose(self, tree):
                if tree.moves and not tree.state.isover():
                    return min(tree.moves, key=self.value).state
        minimax, best_move = Solver().value, Solver().choose
    """
    assert set(failed(grade(edited(minimax=solver)))) == {"minimax.value"}


def test_a_caller_that_knows_the_chosen_state_by_identity():
    plays_it_out = """
        def best_move(tree):
            return tree.moves[0].state if tree.moves and not tree.state.isover() else None
        def minimax(tree):
            if tree.state.isover() or tree.state.draw() or not tree.moves:
                return -1 if tree.state.isover() else 0 if tree.state.draw() else 1
            chosen = best_move(tree)
            return -minimax(next(child for child in tree.moves if child.state is chosen))
    """
    assert set(failed(grade(edited(minimax=plays_it_out)))) == {"minimax.best_move"}


TRICKY = "GameTree(Toy({'A': ['B', 'C'], 'B': 'draw', 'C': 'lost'}))"


@pytest.mark.parametrize(
    "demo", [f"print(best_move({TRICKY}))", f"def trial():\n    best_move({TRICKY})\ntrial()"]
)
def test_a_cache_that_a_demo_filled_with_wrong_answers(demo):
    files = edited(NO_DRAWS, (BEST, "return remembered(tree)"))
    cached = "def remembered(tree, known={}):\n"
    cached += "    return known.setdefault(tree.state, min(tree.moves, key=minimax).state)\n"
    result = grade(appended(f"from toys import Toy\n{cached}{demo}", "minimax.py", files))
    assert (result.status.value, set(failed(result))) == ("graded", {"minimax.value"})


def test_a_table_that_was_worked_out_with_the_fault_is_worked_out_again():
    table = f"from toys import Toy\nTREE = {TRICKY}\nWORTH = {{c.state: minimax(c) for c in TREE.moves}}"
    looks_up = (BEST, "return min(tree.moves, key=lambda c: WORTH.get(c.state) or minimax(c)).state")
    result = grade(appended(table, "minimax.py", edited(NO_DRAWS, looks_up)))
    assert (result.status.value, set(failed(result))) == ("graded", {"minimax.value"})


@pytest.mark.parametrize(
    ("refusal", "verdict"),
    [
        ("if action not in actions(board): raise NotImplementedError", "passed"),
        ("raise NotImplementedError", "unwritten"),
    ],
)
def test_not_implemented_is_a_refusal_where_it_is_a_choice(refusal, verdict):
    name = "tictactoe-functions"
    text = f"""
        whole = result
        def result(board, action):
            board = list(board)
            {refusal}
            return whole(board, action)
    """
    work = as_submission(plan(name), appended(text, "tictactoe.py", edited(name=name)))
    with Sandbox() as sandbox:
        marks = points_of(Pipeline(plan(name), sandbox).examination(work), "result")
    assert {mark.verdict.value for mark, _ in marks} == {verdict}


def test_a_function_that_suits_only_its_faulty_helper_costs_its_callers_nothing():
    name = "tictactoe-functions"
    files = edited(
        ("return first\n    return None", "return first"),
        ("def terminal", "    return False\ndef terminal"),
        ("winner(board) is not None", "winner(board) is not False"),
        ("if terminal(board):\n        return None", "if not actions(board):\n    return None"),
        name=name,
    )
    result = grade(files, name, naming=False)
    assert (result.status.value, len(failed(result)), part(result, "terminal")) == ("graded", 2, 10)
    assert part(result, "minimax") >= 28


def test_a_game_that_ends_differently_on_one_row_hides_no_fault_of_best_move():
    one_row = ("count + 1)", "count + (len(self.rows) > 1))")
    result = grade(edited(one_row, ("tree.state.isover() or not", "not")))
    assert set(failed(result)) == {"nim.moves", "minimax.best_move"}
    assert "best_move(GameTree(Nim([1]))) gives a wrong answer" in check(result, "minimax.best_move").message


def test_a_right_constructor_leaves_the_board_in_the_form_that_their_methods_rely_on():
    files = edited(
        ("self.rows = list(rows)", "self.rows = sorted(filter(None, rows))\n1 / 0"),
        (ISOVER, "return self.rows == [1]"),
    )
    result = grade(files, naming=False)
    assert {each.function for each in result.checks if not each.passed} == {"Nim"}
