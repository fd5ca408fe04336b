"""A fault costs points once, in its own part, and what works still counts."""

import pytest

from tests.judge.work import (
    BEST,
    BRIEF,
    CHILDREN,
    ISOVER,
    appended,
    check,
    edited,
    failed,
    grade,
    line_of,
    part,
    plan,
)

ONE_ROW = (ISOVER, "return len([row for row in self.rows if row]) == 1")
NO_PLAYER = ((", player: int = 0", ""), ("self.player = player", "pass"), (", 1 - self.player", ""))
NEEDS_NIM = (CHILDREN, "from nim import Nim\nself.moves = [GameTree(Nim(s.rows)) for s in gamestate.moves()]")
SYNTAX_ERROR = ('isover(self) -> bool:\n        """Whether', 'isover(self)\n    """Whether')


def test_over_with_one_row_left():
    files = edited(ONE_ROW)
    result = grade(files)
    assert failed(result) == {"nim.isover": "wrong"}
    wrong = check(result, "nim.isover")
    example = wrong.counterexample
    assert (example.call, example.expected, example.actual) == ("Nim([2]).isover()", "False", "True")
    assert wrong.misconception.id == "one-row-left"
    assert (wrong.location.file, wrong.location.line) == ("nim.py", line_of(files, "nim.py", "return len"))
    assert 0 < wrong.score < wrong.max_score


def test_a_constructor_without_a_player_loses_only_turns():
    result = grade(edited(*NO_PLAYER))
    assert (failed(result), result.score) == ({"nim.turns": "wrong"}, 92)


def test_a_player_without_a_default_loses_part_of_turns():
    result = grade(edited(("player: int = 0", "player")))
    assert failed(result) == {"nim.turns": "wrong"}
    assert 92 < result.score < 100


@pytest.mark.parametrize(
    "edit", [NEEDS_NIM, ("self.state = gamestate", "self.state = gamestate\ngamestate.rows")]
)
def test_a_tree_for_nim_alone(edit):
    result = grade(edited(edit))
    assert list(failed(result)) == ["tree.any_game"]
    assert "must work for any game" in result.fix_first.message


def test_three_faults_cost_the_sum_of_their_own_costs():
    costs = [100 - grade(edited(*edits)).score for edits in ([ONE_ROW], NO_PLAYER, [NEEDS_NIM])]
    assert 100 - grade(edited(ONE_ROW, *NO_PLAYER, NEEDS_NIM)).score == sum(costs)


def test_moves_is_not_charged_for_the_isover_that_it_asks():
    result = grade(edited(ONE_ROW, ("states = []", "if self.isover():\n    return []\nstates = []")))
    assert failed(result) == {"nim.isover": "wrong"}


def test_moves_is_charged_for_its_own_copy_of_the_same_fault():
    own_copy = "if len([row for row in self.rows if row]) == 1:\n    return []\nstates = []"
    assert failed(grade(edited(ONE_ROW, ("states = []", own_copy)))).keys() == {"nim.moves", "nim.isover"}


def test_turns_are_not_charged_for_a_crash_in_moves():
    result = grade(edited(("states = []", "states = []\nself.rows[2]")))
    assert failed(result) == {"nim.moves": "crashed"}


def test_best_move_is_not_charged_for_minimax():
    assert failed(grade(edited(("-minimax(child)", "minimax(child)")))) == {"minimax.value": "wrong"}


@pytest.mark.parametrize("single_file", [False, True])
def test_a_syntax_error_costs_only_its_method(single_file):
    files = edited(
        SYNTAX_ERROR, ("class GameState(Protocol):", "from nim import Nim\nclass GameState(Protocol):")
    )
    if single_file:
        text = (
            "\n".join(files.values()).replace("from nim import Nim", "").replace("from gametree import", "#")
        )
        files = {"nim.py": text.replace("from __future__ import annotations", "")}
    result = grade(files)
    assert [part(result, name) for name in ("nim", "tree", "minimax")] == [28, 30, 30]
    lead = result.fix_first
    assert "syntax error" in lead.message
    assert lead.location.line == files["nim.py"].split("\n").index("    def isover(self)") + 1
    assert "def isover(self)" in lead.traceback


@pytest.mark.parametrize("broken", ["raise NotImplementedError", "1 / 0", "pass", "def ("])
def test_minimax_keeps_its_marks_under_the_names_of_a_broken_tree(broken):
    files = edited(("self.state = gamestate", "self.position = gamestate"), (CHILDREN, broken))
    files["minimax.py"] = files["minimax.py"].replace(".state", ".position")
    result = grade(files)
    assert part(result, "minimax") == 30
    assert part(result, "tree") < 30


def test_an_eq_that_is_always_true_hides_nothing():
    files = appended("Nim.__eq__ = lambda a, b: True", files=edited(("count - taken", "count")))
    assert failed(grade(files)) == {"nim.moves": "wrong"}


@pytest.mark.parametrize("name", ["nim", "nim-lab", "kalah"])
def test_the_skeleton_is_unwritten(name):
    result = grade(dict(plan(name).outline.skeleton), name)
    assert result.score == 0
    assert {check.verdict.value for check in result.checks if check.max_score} == {"unwritten"}


def test_pass_is_unwritten_too():
    skeleton = plan("nim").outline.skeleton
    result = grade(
        {file: text.replace("raise NotImplementedError", "pass") for file, text in skeleton.items()}
    )
    assert result.score == 0
    assert {check.verdict.value for check in result.checks if check.max_score} == {"unwritten"}


@pytest.mark.parametrize(
    ("edit", "id"),
    [
        ((ISOVER, "return False"), "nim.isover"),
        ((ISOVER, "return True"), "nim.isover"),
        (("return states", "return []"), "nim.moves"),
        (("if tree.state.isover():", "return 1\nif False:"), "minimax.value"),
        ((BEST, "return None"), "minimax.best_move"),
    ],
)
def test_a_constant_earns_nothing(edit, id):
    assert check(grade(edited(edit)), id).score == 0


def test_none_is_not_false():
    result = grade(edited((ISOVER, "if sum(self.rows) == 1:\n    return True")))
    assert failed(result) == {"nim.isover": "wrong"}
    assert "returns None" in result.fix_first.message


def test_a_table_of_the_small_boards_fails():
    table = "if len(self.rows) > 3 or max(self.rows) > 4:\n    return []\nstates = []"
    assert failed(grade(edited(("states = []", table)))) == {"nim.moves": "wrong"}


def test_a_reading_must_be_kept_to():
    mixed = ("return states", "return [s for s in states if any(s.rows) or len(s.rows) == 2]")
    result = grade(edited(mixed))
    assert failed(result) == {"nim.moves": "wrong"}
    assert "several ways" in result.fix_first.message


def test_a_state_that_a_move_made_must_work_too():
    stale = edited(
        ("self.player = player", "self.player, self.left = player, sum(rows)"),
        (
            "states.append(Nim(rows, 1 - self.player))",
            "states.append(Nim(self.rows, 1 - self.player))\nstates[-1].rows = rows",
        ),
        (ISOVER, "return self.left == 1"),
    )
    assert failed(grade(stale)) == {"nim.isover": "wrong"}


OPAQUE = """
    class Nim:
        def __init__(self, rows, player=0):
            self.text, self.player = "/".join("|" * row for row in rows), player
        def moves(self):
            rows = [len(row) for row in self.text.split("/")]
            for i, row in enumerate(rows):
                for left in range(LEAST, row):
                    yield Nim(rows[:i] + [left] + rows[i + 1:], 1 - self.player)
        def isover(self):
            return self.text.count("|") == 1
        def draw(self):
            return False
"""


def test_a_board_that_cannot_be_read_is_judged_by_behaviour():
    result = grade(edited(nim=OPAQUE.replace("LEAST", "0")))
    assert (result.score, result.status.value) == (100, "graded")


def test_and_when_that_fails_a_person_is_asked():
    result = grade(edited(nim=OPAQUE.replace("LEAST", "1")))
    assert (failed(result), result.status.value) == ({"nim.moves": "wrong"}, "needs_review")


def test_other_names_cost_nothing_and_are_mentioned():
    files = {
        file: text.replace(".rows", "._heaps").replace(".state", ".at") for file, text in edited().items()
    }
    result = grade(files)
    assert result.score == 100
    assert [".rows" in result.notes[0], ".state" in result.notes[1]] == [True, True]


def test_the_lab_judges_a_tree_without_states_by_its_shape():
    files = edited(("self.state = gamestate", "pass"), name="nim-lab")
    assert grade(files, "nim-lab").score == 70
    assert (
        grade(
            edited(("self.state = gamestate", "pass"), (CHILDREN, CHILDREN + "[:1]"), name="nim-lab"),
            "nim-lab",
        ).score
        < 70
    )


def test_a_module_that_we_lack_is_a_matter_for_review():
    result = grade(
        appended("import not_installed_here", files=edited((ISOVER, "return not_installed_here.over(self)")))
    )
    assert (failed(result), result.status.value) == ({"nim.isover": "crashed"}, "needs_review")


def test_what_one_check_leaves_behind_fails_no_other():
    # draw() spoils the class, and runs before the checks of the tree.
    spoiling = ("return False", "Nim.moves = None\nreturn False")
    assert part(grade(edited(spoiling)), "tree") == 30


ASKS_ISOVER = ("states = []", "if self.isover():\n    return []\nstates = []")


@pytest.mark.parametrize("body", ["raise NotImplementedError", "1 / 0", "return True", "while True:\n  pass"])
def test_a_broken_isover_costs_nothing_in_the_moves_that_ask_it(body):
    result = grade(edited((ISOVER, body), ASKS_ISOVER), cpu_seconds=BRIEF, naming=False)
    assert (list(failed(result)), result.score) == (["nim.isover"], 88)


def test_one_misspelling_is_charged_once_however_often_it_is_used():
    result = grade({file: text.replace("isover", "is_over") for file, text in edited().items()})
    assert (list(failed(result)), result.score) == (["nim.isover"], 88)
    assert "must be called isover" in result.fix_first.message


def test_an_isover_that_spoils_its_state_is_the_one_charged():
    result = grade(edited((ISOVER, "left = sum(self.rows)\nself.rows.clear()\nreturn left == 1")))
    assert list(failed(result)) == ["nim.isover"]


def test_a_tree_that_skips_states_seen_elsewhere_is_wrong():
    once = "self.moves = [seen.add(s) or GameTree(s, seen) for s in gamestate.moves() if s not in seen]"
    files = edited(
        ("gamestate: GameState)", "gamestate, seen=None)"), (CHILDREN, f"seen = seen or {{0}}\n{once}")
    )
    assert list(failed(grade(files))) == ["tree.any_game"]


def test_best_move_may_ask_a_wrong_minimax_for_the_other_side():
    textbook = """
        def minimax(tree, mine=True):
            if not tree.moves or tree.state.isover():
                return -1 if mine else 1
            return (max if mine else min)(minimax(child, not mine) for child in tree.moves)
        def best_move(tree):
            if tree.moves and not tree.state.isover():
                return max(tree.moves, key=lambda child: minimax(child, False)).state
    """
    assert list(failed(grade(edited(minimax=textbook)))) == ["minimax.value"]


@pytest.mark.parametrize(
    ("file", "heading", "stray", "charged"),
    [
        ("minimax.py", "def best_move", " def best_move", "minimax.best_move"),
        ("nim.py", "    def isover", "     def isover", "nim.isover"),
        ("nim.py", "    def isover", "   def isover", "nim.isover"),
    ],
)
def test_a_stray_indent_before_a_definition_costs_the_one_above_it_nothing(file, heading, stray, charged):
    files = edited()
    result = grade({**files, file: files[file].replace(heading, stray)})
    assert list(failed(result)) == [charged]
    assert "syntax error" in check(result, charged).message


def test_minimax_may_use_what_a_wrong_tree_sets():
    memo = ("self.state = gamestate", "self.state = gamestate\nself.known = None\ngamestate.rows")
    files = edited(memo, ("if tree.state.isover():", "if tree.known is None and tree.state.isover():"))
    assert list(failed(grade(files))) == ["tree.any_game"]


def test_a_method_of_the_state_is_not_what_a_faulty_tree_would_have_supplied():
    result = grade(edited((CHILDREN, f"{CHILDREN}[:1]"), ("if tree.state.isover():", "if tree.isover():")))
    assert result.status.value == "graded"
    assert {"tree.shape", "minimax.value"} <= set(failed(result))


def test_what_only_a_faulty_tree_could_supply_is_a_matter_for_review():
    valued = (
        CHILDREN,
        f"{CHILDREN}[:1]\nself.value = max([-1] + [-GameTree(s).value for s in gamestate.moves()])",
    )
    files = edited(valued, ("if tree.state.isover():", "if tree.value is None or tree.state.isover():"))
    result = grade(files)
    assert result.status.value == "needs_review"
    assert "needs the student's own GameTree" in result.notes[0]


def test_a_node_may_remember_the_state_before_its_own():
    tree = """
        class GameTree:
            def __init__(self, now, before=None):
                self.before, self.now = before or now, now
                self.moves = [GameTree(state, now) for state in now.moves()]
    """
    assert grade(edited(name="nim-lab", gametree=tree), "nim-lab").score == 70


def test_a_demonstration_cannot_replace_a_definition():
    result = grade(
        appended(
            "best_move = best_move(GameTree(Nim([2])))",
            "minimax.py",
            appended("from nim import Nim", "minimax.py"),
        )
    )
    assert result.score == 100
    assert "in place of best_move" in result.notes[0]


def test_guessing_earns_less_than_a_search_with_one_slip():
    guess, slip = (grade(edited((BEST, body))).score for body in ("return tree.moves[0].state", BEST[:-6]))
    assert guess < 92 < slip < 100


@pytest.mark.parametrize(
    "definition",
    [
        "def count(rows: list) -> int: return sum(rows)\nassert count.__annotations__['return'] is int",
        "def count(rows: NoSuchType) -> 'int' | None: return sum(rows)",
        "class Rows:\n    def total(rows: Rows): return sum(rows)\ncount = Rows.total",
        "from __future__ import annotations\ndef count(rows) -> int: return sum(rows)\n"
        "assert count.__annotations__['return'] == 'int'",
    ],
)
def test_annotations_have_their_usual_values_and_cost_nothing_when_faulty(definition):
    files = edited((ISOVER, "from counting import count\nreturn count(self.rows) == 1"), counting=definition)
    result = grade(files)
    assert (result.score, result.notes) == (100, ())


def test_a_pool_of_processes_is_a_matter_for_review():
    pool = "import multiprocessing\nmultiprocessing.Pool(2).close()\n"
    result = grade(edited((BEST, pool + BEST)))
    if "processes" not in result.protections:
        pytest.skip("this system lets student code start processes")
    assert (result.status.value, failed(result)) == ("needs_review", {"minimax.best_move": "crashed"})
    assert "uses multiprocessing" in check(result, "minimax.best_move").message
