"""A fault in one member of a class, or in its base, is charged and named once."""

import pytest

from tests.suites.course import Course, failures

SHAPES = """
from abc import ABC, abstractmethod
from enum import Enum

class Unit(Enum):
    CM = 1
    M = 100

    def is_small(self):
        return self.value < 10

class Shape(ABC):
    made = 0

    def __init__(self, name):
        self.name = name
        Shape.made += 1

    @abstractmethod
    def area(self): ...

class Square(Shape):
    def __init__(self, side):
        super().__init__("square")
        self.side = side

    def area(self):
        return self.side**2

    @property
    def edge(self):
        return 4 * self.side

    def label(self):
        return f"{self.name} {Shape.made}"
"""
TESTS = """
from shapes import Shape, Square, Unit

class Dot(Shape):
    def area(self): return 0

def test_is_small(): assert Unit.CM.is_small() and not Unit.M.is_small()
def test_init(): assert Dot("dot").name == "dot"
def test_area(): assert Square(3).area() == 9
def test_edge(): assert Square(3).edge == 12

def test_label():
    Shape.made = 0
    assert Square(3).label() == "square 1"
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with Course(tmp_path_factory.mktemp("shapes"), {"shapes.py": SHAPES, "test_shapes.py": TESTS}) as made:
        yield made


@pytest.mark.parametrize(
    "old, new, test",
    [
        ("def area(self):\n", "def get_area(self):\n", "area"),
        ("class Shape(ABC):", "class Shape(ABC)", "init"),
        ("self.name = name", "self.name = name.upper()", "init"),
    ],
    ids=["an abstract method is missing", "the base cannot be loaded", "a constructor counts its objects"],
)
def test_a_fault_costs_one_test(course, old, new, test):
    result = course.grade("shapes.py", (old, new))
    assert (list(failures(result)), result.status.value) == ([test], "graded")


def test_a_cached_property_is_not_taken_for_a_missing_one(course):
    edits = (
        ("@property", "@cached_property"),
        ("from enum", "from functools import cached_property\nfrom enum"),
    )
    assert "assert 9 == 12" in failures(course.grade("shapes.py", *edits, ("4 *", "3 *")))["edge"]


def test_a_constructor_that_no_test_judges_is_named_once(course):
    result = course.grade("shapes.py", ("self.side = side", "self.side = side + 1"))
    first, second = (check for check in result.checks if not check.passed)
    assert first.message.endswith("It passes with a right Square.__init__(), so start there.")
    assert first.location is None and "self.side = side + 1" in first.code
    assert (first.follows, second.follows) == (None, first.id)


def test_a_stand_in_leaves_a_namesake_in_another_file_alone(tmp_path):
    files = {
        "money.py": "def parse(text, *, sign=1):\n    return sign * int(text[1:])\n"
        "def owed(text):\n    return parse(text, sign=-1)\n",
        "order.py": "import money\ndef parse(text):\n    return [*map(money.parse, text.split())]\n",
        "test_shop.py": "import money, order\n"
        "def test_price(): assert money.parse('$12') == 12\n"
        "def test_owed(): assert money.owed('$12') == -12\n"
        "def test_parse(): assert order.parse('$1 $2') == [1, 2]\n",
    }
    # This student also passes by position what the solution takes only by name.
    own = files["money.py"].replace("*, ", "").replace("sign=-1", "-1").replace("sign *", "2 * sign *")
    with Course(tmp_path, files) as course:
        result = course.grader.grade_files({"money.py": own.encode(), "order.py": files["order.py"].encode()})
    assert (list(failures(result)), result.status.value) == (["price"], "graded")
    assert not result.notes
