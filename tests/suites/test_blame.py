"""A failed test names what is at fault."""

import pytest

from grader.errors import UsageError
from tests.suites.course import Course, failures

TOLLS = """\
RATE = 3
FREE_AXLES = 2


class Overweight(ValueError):
    pass


def toll(axles):
    if axles > 9:
        raise Overweight(axles)
    return max(axles - FREE_AXLES, 0) * RATE


def tolls(trucks):
    return [toll(axles) for axles in trucks]
"""
TESTS = """\
import unittest
from tolls import RATE, Overweight, toll, tolls

class Tolls(unittest.TestCase):
    def test_rate(self):
        self.assertEqual(RATE, 3)

    def test_toll(self):
        for axles, due in [(1, 0), (4, 6)]:
            with self.subTest("by axles", axles=axles):
                self.assertEqual(toll(axles), due)

    def test_toll_refuses(self):
        self.assertRaises(Overweight, toll, 10)
        self.assertRaises(ValueError, toll, 10)

    def test_tolls(self):
        self.assertEqual(tolls([1]), [0])
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with Course(tmp_path_factory.mktemp("tolls"), {"tolls.py": TOLLS, "test_tolls.py": TESTS}) as made:
        yield made


@pytest.mark.parametrize(
    "old, new, test, said",
    [
        ("RATE = 3\n", "", "rate", "RATE is missing"),
        ("RATE = 3", "RATE = 4", "rate", "4 != 3"),
        ("RATE = 3", "RATE = 3 / 0", "rate", "RATE could not be loaded: ZeroDivisionError"),
        ("FREE_AXLES = 2", "FREE_AXLES = 1", "toll", "FREE_AXLES is 1, but it was handed out as 2"),
        ("(ValueError)", "", "toll_refuses", "Overweight is not an exception"),
        ("(ValueError)", "(Exception)", "toll_refuses", "Overweight must inherit from ValueError"),
        ("Overweight", "Heavy", "toll_refuses", "Overweight is missing"),
    ],
)
def test_a_constant_or_an_exception_is_blamed_and_no_function(course, old, new, test, said):
    [(failed, message)] = failures(course.grade("tolls.py", (old, new))).items()
    assert failed == f"Tolls_{test}"
    assert said in message
    assert "toll()" not in message and "tolls()" not in message and "grader" not in message


def test_a_constant_that_a_test_judges_is_not_handed_out(course):
    skeleton = (course.root / "student_template/hw/tolls.py").read_text()
    assert skeleton.startswith("# Define RATE here.\nFREE_AXLES = 2\n")


@pytest.mark.parametrize("wrong", ["0) * 4", "0) * RATE // (axles - 4)"])
def test_the_failing_subtest_is_named(course, wrong):
    said = failures(course.grade("tolls.py", ("0) * RATE", wrong)))["Tolls_toll"]
    assert "in the subtest with 'by axles', axles=4." in said


def test_an_answer_that_equals_everything_is_wrong_also_in_a_list(course):
    anything = "class Any:\n    __eq__ = lambda self, other: True\nRATE = 3"
    said = failures(course.grade("tolls.py", ("RATE = 3", anything), ("[toll(axles) for", "[Any() for")))
    assert list(said) == ["Tolls_tolls"]
    assert "equals everything" in said["Tolls_tolls"]


def test_a_test_that_fails_only_because_it_was_cut_out_of_its_file_says_so(tmp_path):
    test = "from one import f\nDUE = 1\ndef test_f():\n    assert f() == eval('D' + 'UE')\n"
    with pytest.raises(UsageError, match="it passes in its whole file"):
        Course(tmp_path, {"one.py": "def f():\n    return 1\n", "test_one.py": test})


def test_a_constructor_with_the_wrong_parameters_costs_one_test(tmp_path):
    solution = """
    class Tank:
        def __init__(self, litres):
            self.litres = litres

        @property
        def is_empty(self):
            return not self.litres

        def drain(self):
            self.litres = 0
    """
    tests = """
    from tank import Tank
    def test_dry(): assert Tank(0).is_empty
    def test_wet(): assert not Tank(1).is_empty
    def test_drain(): (tank := Tank(1)).drain(); assert tank.is_empty
    """
    with Course(tmp_path, {"tank.py": solution, "test_tank.py": tests}) as course:
        said = failures(course.grade("tank.py", ("(self, litres)", "(self)")))
        assert list(said) == ["dry"]
        assert said["dry"].startswith("This fails because the constructor of Tank has the wrong parameters")


def test_the_lines_that_two_texts_share_are_left_out_of_the_message(tmp_path):
    files = {
        "work.py": "def poem():\n    return 'same\\nend\\n'\n",
        "test_work.py": "from work import poem\ndef test_poem():\n    assert poem() == 'same\\nend\\n'\n",
    }
    with Course(tmp_path, files) as course:
        message = failures(course.grade("work.py", ("end", "odd")))["poem"]
    assert "; same" not in message
    assert "differ first in line 2" in message
