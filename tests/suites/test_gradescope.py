"""gradescope-utils is not installed here, as it need not be for anybody."""

import subprocess
import sys
from decimal import Decimal

import pytest

from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit
from tests.command import grader
from tests.suites.moving import SUMS, all_that_students_get, failed, graded, new

TESTS = '''\
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from sums import double, sign

class T(unittest.TestCase):
    @weight(2)
    @number("1.10")
    @tags("easy")
    def test_double(self):
        """Doubling two"""
        self.assertEqual(double(2), 4)

    @weight(0.5)
    @number("1.2")
    @visibility("after_due_date")
    def test_large(self):
        """Doubling 617"""
        self.assertEqual(double(617), 1234)

    @weight(1)
    @hide_errors("Try again")
    def test_quiet(self):
        self.assertEqual(double(404), 808)

    @partial_credit(6)
    def test_signs(self, set_score=None):
        earned = 0
        for n, expected, worth in [(5, 1, 3.25), (0, 0, 2.25), (-5, -1, 0.5)]:
            earned += worth * (sign(n) == expected)
            set_score(earned)

    def test_unweighted(self):
        self.assertEqual(sign(-1), -1)

    @weight(0)
    def test_files(self):
        self.assertEqual(check_submitted_files(["sums.py"]), [])

    @leaderboard("speed")
    def test_speed(self, set_leaderboard_value=None):
        set_leaderboard_value(99887)
'''
RUNNER = """\
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner(visibility="hidden", stream=open("/autograder/results/results.json", "w"))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new(tmp_path_factory.mktemp("course"), {"sums.py": SUMS, "tests/test_sums.py": TESTS})


def test_the_decorators_give_the_points_the_order_and_what_is_hidden(course):
    rubric, advice = course
    assert [(check.title, check.points, check.hidden) for check in load_plan(rubric).checks] == [
        ("1.2) Hidden test", 0.5, True),
        ("1.10) Doubling two", 2, False),
        ("T: files", 0, False),
        ("T: quiet", 1, True),
        ("T: signs", 6, False),
        ("T: unweighted", 0, False),
    ]
    assert "T::test_speed: it is for Gradescope's leaderboard" in advice
    sent = all_that_students_get(rubric)
    assert [word for word in ("617", "test_large", "808", "99887", "Doubling two") if word in sent] == [
        "Doubling two"
    ]


def test_a_test_earns_exactly_what_it_sets_and_one_of_no_weight_costs_nothing(course):
    bodies = ("int(n > 0)", "n // abs(n)", "n")
    right, *others = graded(course[0], SUMS, *(SUMS.replace("(n > 0) - (n < 0)", each) for each in bodies))
    assert failed(right) == []
    assert [checks["sums.T_signs"].score for checks in others] == [
        Decimal("5.5"),
        Decimal("3.25"),
        Decimal("2.25"),
    ]
    assert sum(check.score for check in others[0].values()) == 9
    assert "ZeroDivisionError" in others[1]["sums.T_signs"].message


def test_the_self_check_needs_no_gradescope_utils(course, tmp_path):
    grader("handout", course[0], "--solution", "--out", tmp_path)
    ran = subprocess.run([sys.executable, "check.pyz"], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.splitlines()[0]) == (0, "hw: 8 / 8")


def test_the_runners_visibility_is_that_of_a_test_with_none(tmp_path):
    tests = TESTS.replace('@tags("easy")', '@visibility("visible")')
    rubric, _ = new(tmp_path, {"sums.py": SUMS, "tests/test_sums.py": tests, "run_tests.py": RUNNER})
    assert [check.id for check in load_plan(rubric).checks if not check.hidden] == ["sums.T_double"]

    edit(rubric, "T_double = {}", "T_double = { hidden = true }")
    grader("handout", rubric, "--out", tmp_path / "work")
    ran = subprocess.run([sys.executable, "check.pyz"], cwd=tmp_path / "work", capture_output=True, text=True)
    assert (ran.returncode, ran.stdout[:45]) == (0, "All the checks of this assignment are hidden,")


def test_a_hidden_test_that_a_visible_one_would_take_along_is_refused(tmp_path):
    loop = """
for n, seen in [(1, "visible"), (617, "hidden")]:
    setattr(T, f"test_{seen}", visibility(seen)(lambda self, n=n: self.assertEqual(double(n), n + n)))
"""
    tests = TESTS.partition("    @weight(2)")[0] + "    pass" + loop
    rubric, _ = new(tmp_path, {"sums.py": SUMS, "test_sums.py": tests})
    with pytest.raises(RubricError, match=r"sums\.T_visible has the same source and would give it away"):
        load_plan(rubric)


def test_a_fault_that_only_a_test_of_no_weight_catches_is_paid_for_by_the_callers(tmp_path):
    solution = SUMS + "def quadruple(n):\n    return double(double(n))\n"
    tests = """\
    def test_double(self): self.assertEqual(double(3), 6)
    @weight(4)
    def test_quadruple(self): self.assertEqual(quadruple(3), 12)
"""
    tests = TESTS.partition("    @weight(2)")[0].replace("double, sign", "double, quadruple") + tests
    rubric, _ = new(tmp_path, {"sums.py": solution, "test_sums.py": tests})
    [wrong] = graded(rubric, solution.replace("2 * n", "2 + n"))
    assert failed(wrong) == ["sums.T_double", "sums.T_quadruple"]
