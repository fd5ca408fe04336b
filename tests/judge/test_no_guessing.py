"""What a name looks like decides nothing, and an assignment with no game meets nothing of games."""

from contextlib import closing

import pytest

import grader
from grader.assignment.rubric import load_rubric
from grader.grading.compiling import work_out_plan
from grader.judge.examination import Examination
from grader.judge.marking import mark_work
from grader.judge.stand_ins import as_submission
from grader.model.domain import InJudge, InPlanning
from grader.sandbox.sandbox import Sandbox
from tests.authoring.small import write
from tests.command import grader as command
from tests.judge.own_course import Course, assignment
from tests.judge.work import check, edited, failed, grade

SEARCH = """
    class Queue:
        pass


    def BFS(n):
        return n + 1


    def total(n):
        return BFS(n) * 2
"""
CHECKS = """
    @check("BFS", points=5, cases=[1, 2, 3, 4])
    def steps(student, n):
        return student.BFS(n).bit_length()

    @check("total", points=5, cases=[1, 2, 3, 4])
    def value(student, n):
        return student.total(n)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("search"), SEARCH, CHECKS)) as made:
        yield made


def test_a_function_with_a_capital_is_no_class(course):
    unwritten = check(course.grade(("return n + 1", "pass")), "BFS.steps")
    assert unwritten.function == "BFS"
    assert unwritten.message.startswith("BFS() is not written yet.")
    both = course.grade(("n + 1", "n + 9"), ("* 2", "* 3"))
    assert "with your BFS() put right" in check(both, "total.value").message


def test_a_stand_in_does_not_negate_for_an_extra_false(course):
    result = course.grade(
        ("def BFS(n):", "def BFS(n, verbose=True):"), ("n + 1", "n + 9"), ("BFS(n) * 2", "BFS(n, False) * 2")
    )
    assert (failed(result), result.status.value) == ({"BFS.steps": "wrong"}, "graded")


def test_the_stand_in_for_minimax_still_gives_the_other_sides_view():
    minimax = """
        def minimax(tree, maximizing=True):
            return 0

        def best_move(tree):
            if tree.state.isover() or not tree.moves:
                return None
            return max(tree.moves, key=lambda child: minimax(child, False)).state
    """
    result = grade(edited(minimax=minimax), naming=False)
    assert (failed(result), result.status.value) == ({"minimax.value": "wrong"}, "graded")


def test_so_does_the_stand_in_for_a_search_of_states(tmp_path):
    command("new", "noughts", cwd=tmp_path)
    search = b"""
def value(state, maximizing=True):
    return 0

def best_move(state):
    return max(state.moves(), key=lambda after: value(after, False), default=None)
"""
    game = (tmp_path / "reference/noughts/tictactoe.py").read_bytes()
    with grader.open_grader(tmp_path / "rubrics/noughts.toml", repairs=False) as opened:
        result = opened.grade_files({"tictactoe.py": game, "search.py": search})
    assert {each.function for each in result.checks if not each.passed} == {"value"}
    assert result.status.value == "graded"


def test_the_core_marks_work_with_no_domain_joined(tmp_path):
    plan = work_out_plan(load_rubric(assignment(tmp_path, SEARCH, CHECKS)), "seed", InPlanning)
    work = as_submission(plan, {"work.py": plan.reference["work.py"].replace("n + 1", "n + 9")})
    with (
        Sandbox(entry="grader.runner.main:serve") as sandbox,
        Examination(sandbox, plan, InJudge(), work) as exam,
    ):
        marks = mark_work(exam).marks
    assert (plan.probes, plan.domain) == ({}, {})
    assert {id: mark.passed for id, mark in marks.items()} == {"BFS.steps": False, "total.value": True}


@pytest.mark.parametrize("name", ["notes", "my_draft", "toy_store", "checks"])
def test_a_required_file_may_have_any_name(tmp_path, name):
    write(
        tmp_path,
        {
            "rubrics/own.toml": f'tests = true\n[files]\n"{name}.py" = ["one"]\n"other.py" = ["two"]\n',
            f"reference/own/{name}.py": "def one():\n    return 1\n",
            "reference/own/other.py": "def two():\n    return 2\n",
            "reference/own/test_both.py": f"from {name} import one\nfrom other import two\n\n"
            "def test_one():\n    assert one() == 1\n\ndef test_two():\n    assert two() == 2\n",
            f"student_template/own/{name}.py": "def one():\n    pass\n",
            "student_template/own/other.py": "def two():\n    pass\n",
        },
    )
    rubric = tmp_path / "rubrics/own.toml"
    grader.write_handout(rubric, tmp_path / "work", solution=True)
    result = grader.grade(rubric, tmp_path / "work")
    assert (result.score, result.status.value, result.notes) == (2, "graded", ())
