"""Staff grade on other cases than the handout holds, and on the same ones wherever the course is copied."""

import json
import shutil

import pytest

from grader.assignment.rubric import HANDOUT_SEED, load_rubric
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write
from tests.command import grader
from tests.judge.own_course import assignment

CHECKS = """
    from grader.checks import unseen

    def drawn(random):
        return [random.randrange(10**9) for _ in range(3)]

    def fixed(random):
        return [1, 2] + unseen(random, range(3, 10**6), 3)

    @check("drawn", points=1, cases=drawn)
    def first(student, n):
        return student.double(n)

    @check("fixed", points=1, cases=fixed)
    def second(student, n):
        return student.double(n)
"""


@pytest.fixture
def rubric(tmp_path):
    return assignment(tmp_path / "course", "def double(n):\n    return 2 * n\n", CHECKS)


def calls(rubric, seed=None):
    checks = load_plan(rubric, seed).checks
    return [question.call for check in checks for question in check.body.questions]


def test_a_table_of_the_self_checks_answers_passes_no_check(rubric, tmp_path):
    numbers = [eval(call, {"double": int}) for call in calls(rubric, HANDOUT_SEED)]
    write(tmp_path, {"work.py": f"def double(n):\n    return { ({n: 2 * n for n in numbers}) }[n]\n"})

    def verdicts(*options):
        done = grader("grade", rubric, tmp_path / "work.py", "--format", "json", "--no-repairs", *options)
        return [check["verdict"] for check in json.loads(done.stdout)["checks"]]

    assert verdicts("--seed", load_rubric(rubric).public_seed) == ["passed", "passed"]
    assert verdicts() == ["crashed", "crashed"]


def test_a_copy_saved_on_windows_with_other_points_has_the_same_cases(rubric, tmp_path):
    copy = shutil.copytree(tmp_path / "course", tmp_path / "copy")
    solution = copy / "reference/own/work.py"
    solution.write_bytes(solution.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    edit(copy / "reference/own/checks.py", '"drawn", points=1', '"drawn", points=5')
    assert calls(copy / "rubrics" / rubric.name) == calls(rubric)


def test_the_cases_follow_the_solution_unless_the_seed_is_kept(rubric, tmp_path):
    seed, before = load_rubric(rubric).default_seed, calls(rubric)
    edit(tmp_path / "course/reference/own/work.py", "2 * n", "n + n")
    assert calls(rubric) != before == calls(rubric, seed)


def test_a_rubrics_own_seed_stays_in_force(rubric):
    rubric.write_text('seed = "ours"\n' + rubric.read_text())
    assert calls(rubric) == calls(rubric, "ours") == calls(rubric, load_rubric(rubric).public_seed)


@pytest.mark.parametrize(
    ("name", "functions"),
    [
        ("alphabeta", {"alphabeta", "expectimax"}),
        ("connect-four", {"search", "choose_move"}),
        ("kalah", {"prune", "minimax", "rating", "best_move"}),
        ("nim", {"Nim", "Nim.moves", "Nim.isover", "Nim.draw", "GameTree", "minimax", "best_move"}),
        ("tictactoe-functions", {"result", "minimax"}),
    ],
)
def test_a_shipped_assignment_asks_what_its_handout_does_not(name, functions):
    def asked(seed):
        bodies = ((check, body) for check in load_plan(name, seed).checks for body in check.bodies)
        return {(check.function, each.call) for check, body in bodies for each in body.questions}

    assert {function for function, _ in asked(None) - asked(HANDOUT_SEED)} >= functions
