import pytest

from grader.suites.judged_function import GradedFunctions
from tests.suites.course import Course, failures

ANGLES = """\
def quadrant(degrees):
    return degrees // 90


class Angle:
    def __init__(self, degrees):
        self.degrees = degrees % 360
        self.quadrant = quadrant(self.degrees)

    def __repr__(self):
        return f"Angle({self.degrees})"

    def __str__(self):
        return f"{self.degrees} deg"

    def __sub__(self, degrees):
        '''The angle that is so much less.'''
        return Angle(self.degrees - degrees)

    def __neg__(self):
        return Angle(-self.degrees)

    def turns(self):
        return self.degrees / 360
"""
TESTS = """\
import unittest
from angles import Angle, quadrant

def test_second(): assert quadrant(100) == 1
def test_made(): assert Angle(460).quadrant == quadrant(100)
def test_repr(): assert repr(Angle(5)) == "Angle(5)"
def test_shown(): assert str(Angle(5)) == "5 deg"
def test_less(): assert str(Angle(5) - 6) == "359 deg"
DIAL = "Not half of:\\n     |\\n\\n- -- o"
def test_half(): assert Angle(180).turns() == 0.5, DIAL
class TestDial(unittest.TestCase):
    def test_turns(self): self.assertEqual(Angle(180).turns(), 0.5, DIAL)
def test_negation(): assert (-Angle(90)).turns() == 0.75
def test_public(): assert not [name for name in vars(Angle) if name.startswith("get")]
"""


def test_a_function_with_a_capital_letter_is_not_taken_for_a_constructor():
    solution = "def near(g): return g[0]\ndef BFS(g): return near(g)"
    graded = GradedFunctions({"search.py": solution}, {}, ["near", "BFS"])
    assert graded.judged_by("test_search.py::test_bfs", ["BFS", "near"]) == "BFS"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with Course(tmp_path_factory.mktemp("angles"), {"angles.py": ANGLES, "test_angles.py": TESTS}) as made:
        yield made


def test_a_test_judges_what_it_does_and_not_how_it_looks_at_the_answer(course):
    result = course.grade("angles.py", ("__sub__", "minus"), ("__neg__", "opposite"))
    judged = {check.id: check.function for check in result.checks}
    assert (judged["angles.made"], judged["angles.less"]) == ("Angle", "Angle.__sub__")
    assert failures(result) == {
        "less": "Angle.__sub__() is not written yet. Its docstring says what it must do.",
        "negation": "Angle.__neg__() is not written yet.",
    }


def test_a_method_that_python_does_without_is_not_unwritten_when_another_is_faulty(course):
    edits = (
        ('def __repr__(self):\n        return f"Angle({self.degrees})"\n\n    ', ""),
        ("__str__", "__repr__"),
    )
    assert [*failures(course.grade("angles.py", *edits))] == ["repr"]


def test_a_function_that_did_not_run_is_not_blamed(course):
    getter = "    def get_degrees(self):\n        return self.degrees\n\n    def turns"
    result = course.grade("angles.py", ("    def turns", getter))
    [public] = (check for check in result.checks if check.id == "angles.public")
    assert "get_degrees" in public.message and "somewhere" not in public.message
    assert public.location is None


def test_a_diagram_in_the_message_of_a_test_keeps_its_lines(course):
    checks = {check.id: check for check in course.grade("angles.py", ("/ 360", "/ 180")).checks}
    for check in (checks["angles.half"], checks["angles.Dial_turns"]):
        assert check.counterexample.about == "     |\n\n- -- o"
        assert "Not half of (shown below)" in check.message and "1.0" in check.message
