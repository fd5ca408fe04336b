"""Mistakes planted in any correct solution cost points in their own functions alone, and hide no other."""

from itertools import combinations
from random import Random

import pytest

from grader.assignment.rubric import load_rubric
from grader.authoring.laws import together
from grader.authoring.mutants import mutants_of
from tests.judge.work import ISOVER, edited, failed, grade, plan

# Every so many of each assignment's solutions, for time.
STEPS = {"nim": 4, "kalah": 6, "alphabeta": 4, "nim-lab": 9, "tictactoe-functions": 5}
SOLUTIONS = [
    (name, path)
    for name, step in STEPS.items()
    for path in sorted(load_rubric(name).references[0].glob("solutions/[a-z]*"))[::step]
]


def files_of(path):
    return {file.name: file.read_text() for file in (path.glob("*.py") if path.is_dir() else [path])}


def graded(files, name="nim"):
    seconds = 1 if name.startswith("nim") else plan(name).limits.cpu_seconds
    return grade(files, name, naming=False, cpu_seconds=seconds)


def losers(result):
    functions = {check.id: check.function for check in plan(result.assignment).checks}
    return {functions[id] for id in failed(result)}


def charged(files):
    result = graded(files)
    assert result.status.value == "graded", result.notes
    return losers(result)


def planted(solution, old, new):
    files = files_of(next(load_rubric("nim").references[0].glob(f"solutions/{solution}*")))
    (file,) = (file for file, text in files.items() if old in text)
    return {**files, file: files[file].replace(old, new)}


@pytest.mark.parametrize(("name", "path"), SOLUTIONS, ids=lambda each: getattr(each, "stem", each))
def test_the_laws_on_a_seeded_pair_of_mutants(name, path):
    files = files_of(path)
    mutants = [
        (each.change.function, {file: each.text})
        for file in sorted(files)
        for each in mutants_of(file, files[file])
        if each.change.function in plan(name).functions
    ]
    pairs = [(one, other) for one, other in combinations(mutants, 2) if one[0] != other[0]]
    pair = Random(path.name).choice(pairs or [mutants[:1] * 2])
    alone = [graded({**files, **changed}, name) for _, changed in pair]
    for (function, changed), result in zip(pair, alone, strict=True):
        # A mutant that searches too deep may be stopped near the end of its cases.
        assert result.status.value == "graded" or "a little too slow" in result.notes[0]
        assert losers(result) <= {function}, changed
    if both := together(files, pair[0][1], pair[1][1]):
        result = graded(both, name)
        assert losers(result) == losers(alone[0]) | losers(alone[1]), both
        assert result.score <= min(each.score for each in alone), both
        # As when a best_move passes a window to a faulty minimax, which the stand-in does not take.
        is_clear = all(each.status.value == "graded" for each in alone)
        assert result.status.value == "graded" or not is_clear or "does not fit this work" in result.notes[0]


@pytest.mark.parametrize(
    ("solution", "old", "new", "function"),
    [
        ("drops_empty_rows", "self.moves = () if ended else", "_ = () if ended else", "GameTree"),
        ("finished_has_no_moves", "if self.isover():", "if not self.isover():", "Nim.moves"),
        ("helper_modules", "max(-minimax", "min(-minimax", "minimax"),
        ("other_names", "self.position = position", "pass", "GameTree"),
    ],
)
def test_a_stand_in_makes_the_choices_that_the_rest_of_the_work_relies_on(solution, old, new, function):
    assert charged(planted(solution, old, new)) == {function}


def test_a_constructor_that_would_have_kept_another_type_is_a_matter_for_review():
    result = grade(planted("numpy_values", "self.rows = np.array", "rows = np.array"), naming=False)
    assert result.status.value == "needs_review"
    assert "needs the student's own Nim" in result.notes[0]


def test_but_not_where_the_faulty_function_shows_that_it_made_another():
    one_at_a_time, last_child = (
        ("count + 1)", "min(count, 1) + 1)"),
        ("gamestate.moves()]", "gamestate.moves()][-1:]"),
    )
    assert charged(edited(one_at_a_time, ("default=1", "default=-1"))) == {"Nim.moves", "minimax"}
    assert charged(edited(last_child, ("tree.state.isover() or not", "not"))) == {"GameTree", "best_move"}


def test_a_fault_of_the_tree_is_not_hidden_by_one_of_the_game():
    lone_rows = ("self.moves = [", "self.moves = [] if len(getattr(gamestate, 'rows', 'ab')) == 1 else [")
    one_row = (ISOVER, "return sum(map(bool, self.rows)) == 1")
    assert charged(edited(lone_rows, one_row)) == {"GameTree", "Nim.isover"}
    assert grade(edited(lone_rows, one_row)).score < grade(edited(lone_rows)).score


def test_a_failed_check_of_no_points_takes_one_from_its_part():
    result = grade(edited(("return False", "return sum(self.rows) == 4")))
    assert (failed(result), result.score, result.automatic_score) == ({"nim.draw": "wrong"}, 99, 99)
    assert [check.id for check in result.checks if "gives up 1" in check.message] == ["nim.moves"]


def test_a_syntax_error_in_a_method_that_is_not_checked_costs_nothing():
    result = grade(
        edited(("def __init__(self, rows", "def __repr__(self)\n    return 'Nim'\ndef __init__(self, rows"))
    )
    assert result.score == 100
    assert "has a syntax error" in result.notes[0]


def test_a_prune_that_cuts_only_the_students_own_kind_of_tree_in_place():
    files = edited(("return GameTree(tree.state, [])", "tree._moves = []\nreturn tree"), name="kalah")
    assert failed(grade(files, "kalah")) == {"prune.unchanged": "wrong"}
