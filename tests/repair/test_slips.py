"""A slip is mended, proved by grading, and costs what the instructor says."""

import json
from decimal import Decimal

import pytest

import grader
from grader.model.result import Location
from tests.intake.samples import notebook
from tests.judge.own_course import Course
from tests.judge.work import ISOVER, edited, grade, line_of

SOLUTION = """\
import math
from functools import reduce


class Basket:
    def __init__(self, prices):
        self.prices = list(prices)

    @property
    def size(self):
        return len(self.prices)

    def total(self):
        total = 0
        for price in self.prices:
            if price == 0:
                continue
            total += price
        return total

    def is_dear(self):
        if self.total() > 5:
            return True
        return False


def boxes(count):
    needed = math.ceil(count / 3)
    return needed


def label(words):
    words = [word.upper() for word in words]
    return reduce(lambda left, right: left + "-" + right, words)
"""
CHECKS = """
PRICES = [[], [1], [0, 2], [3, 3], [2, 0, 3], [9, 1, 1]]

@check("size", points=10, cases=PRICES, function="Basket")
def size(student, prices):
    return student.Basket(prices).size

@check("total", points=20, cases=PRICES, function="Basket.total")
def total(student, prices):
    return student.Basket(prices).total()

@check("dear", points=20, cases=PRICES, function="Basket.is_dear")
def dear(student, prices):
    return student.Basket(prices).is_dear()

@check("boxes", points=30, cases=range(9))
def boxes(student, count):
    return student.boxes(count)

@check("label", points=20, cases=[["a"], ["a", "b"], ["x", "y", "z"]])
def label(student, words):
    return student.label(words)
"""

SLIPS = {
    "colon": ("def total(self):", "def total(self)"),
    "bracket": ("ceil(count / 3)", "ceil(count / 3"),
    "quote": ('"-"', '"-'),
    "= for ==": ("price == 0", "price = 0"),
    "tab": ("            total += price", "\t\t\ttotal += price"),
    "stray indent": ("    return needed", "     return needed"),
    "method outside its class": (
        "    def is_dear(self):\n        if self.total() > 5:\n            return True\n        return False",
        "def is_dear(self):\n    if self.total() > 5:\n        return True\n    return False",
    ),
    "curly quotes": ('"-"', "\u201c-\u201d"),
    "hard space": ("needed = math", "needed\xa0= math"),
    "print statement": ("    return needed", "    print needed\n    return needed"),
    "name": ("return needed", "return neded"),
    "name that is added to": ("total += price", "ttoal += price"),
    "attribute": ("in self.prices:", "in self.pirces:"),
    "method": ("word.upper()", "word.uper()"),
    "import": ("import math", "import maths"),
    "_init_": ("__init__", "_init_"),
    "false": ("return False", "return false"),
    "self in a call": ("self.total()", "total()"),
    "self as a parameter": ("def total(self)", "def total()"),
    "missing import": ("from functools import reduce\n", ""),
    "property": ("    @property\n", ""),
    "final return": ("    return needed\n", ""),
    "print for return": ("return needed", "print(needed)"),
    "raise left in": ("def boxes(count):\n", "def boxes(count):\n    raise NotImplementedError\n"),
    "brackets left out": ("self.total() >", "self.total >"),
    "brackets added": ("in self.prices:", "in self.prices():"),
}
MISTAKES = {
    "comparison": ("> 5", ">= 5"),
    "constant": ("count / 3", "count / 4"),
    "sign": ("total += price", "total -= price"),
    "swapped": ("lambda left, right", "lambda right, left"),
    "return in a loop": ("        return total", "            return total"),
    "slice": ("in self.prices:", "in self.prices[1:]:"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS, repairs=True)
    yield made
    made.close()


def mended(text, repairs):
    lines = text.split("\n")
    for edit in (edit for repair in repairs for edit in repair.edits):
        assert lines[edit.line - 1] == edit.before
        lines[edit.line - 1] = edit.after
    return "\n".join(lines)


def priced(course, folder, *edits, **options):
    (folder / "work.py").write_text(course.text(*edits))
    return grader.grade(course.rubric, folder, **options)


@pytest.mark.parametrize("name", SLIPS)
def test_each_kind_of_slip_is_mended_and_changes_no_score(course, name):
    result = course.grade(SLIPS[name])
    (repair,) = result.repairs
    assert (repair.kind, len(repair.slips), result.adjustments) == ("slip", 1, ())
    assert result.score == result.automatic_score == 100 - repair.gain
    text = mended(course.text(SLIPS[name]), [repair])
    assert course.grader.grade_files({"work.py": text.encode()}).score == 100
    assert result.for_student().repairs == (repair,)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_of_logic_is_marked_at_its_line_and_its_repair_kept_from_students(course, name):
    result = course.grade(MISTAKES[name])
    (repair,) = result.repairs
    place = Location("work.py", line_of({"": course.text(MISTAKES[name])}, "", MISTAKES[name][1]))
    assert (repair.kind, repair.gain, result.fix_first.location) == ("logic", 100 - result.score, place)
    (edit,) = json.loads(grader.to_json(result.for_student()))["repairs"][0]["edits"]
    assert edit.keys() == {"file", "line", "cell", "before"}


def test_a_slip_in_a_notebook_is_given_by_its_cell(course):
    first, rest = course.text(SLIPS["name"]).split("def boxes")
    result = course.grader.grade_files({"lab.ipynb": notebook(first, "def boxes" + rest).encode()})
    (edit,) = result.repairs[0].edits
    assert (edit.location, edit.after) == (Location("lab.ipynb", 3, 2), "    return needed")


def test_each_slip_costs_the_cost_and_a_mistake_is_never_forgiven(course, tmp_path):
    edits = (SLIPS["colon"], SLIPS["bracket"], SLIPS["name"], MISTAKES["comparison"])
    result = priced(course, tmp_path, *edits, slip_cost=3)
    assert [(each.kind, each.change) for each in result.adjustments] == [("slip", 17), ("slip", 24)]
    assert result.score == course.grade(MISTAKES["comparison"]).score - 9
    assert result.automatic_score == result.score - 41
    assert result.status.value == "graded"


def test_a_slip_costs_no_more_than_it_lost(course, tmp_path):
    result = priced(course, tmp_path, SLIPS["colon"], slip_cost=25)
    assert (result.score, result.adjustments) == (80, ())


def test_a_slip_beside_a_mistake_gives_back_only_what_the_slip_lost(course, tmp_path):
    result = priced(course, tmp_path, SLIPS["name"], MISTAKES["constant"], slip_cost=Decimal("0.5"))
    assert result.score == course.grade(MISTAKES["constant"]).score - Decimal("0.5")


def test_a_fourth_slip_is_not_mended(course):
    result = course.grade(SLIPS["colon"], SLIPS["false"], SLIPS["name"], SLIPS["method"])
    assert sum(len(repair.slips) for repair in result.slips) == 3


def test_the_search_can_be_turned_off_but_not_beside_a_cost(course, tmp_path):
    assert priced(course, tmp_path, SLIPS["colon"], repairs=False).repairs == ()
    with pytest.raises(grader.UsageError, match="only one of them"):
        priced(course, tmp_path, repairs=False, slip_cost=3)
    with pytest.raises(grader.UsageError, match="0 or more"):
        priced(course, tmp_path, slip_cost=-1)


def test_a_stub_is_no_slip(course):
    stub = ("    needed = math.ceil(count / 3)\n    return needed", "    raise NotImplementedError")
    assert course.grade(stub).repairs == ()


def test_the_rubrics_cost_forgives_a_hidden_slip_without_showing_it(tmp_path):
    policy = "[slips]\ncost = 2\n[checks.boxes.boxes]\nhidden = true\n"
    course = Course(tmp_path, SOLUTION, CHECKS, policy, repairs=True)
    result = course.grade(SLIPS["name"], MISTAKES["swapped"])
    course.close()
    assert [repair.kind for repair in result.repairs] == ["logic", "slip"]
    assert [each.change for each in result.adjustments] == [28]
    shown = result.for_student()
    assert [repair.kind for repair in shown.repairs] == ["logic"]
    for text in (grader.to_json(shown), grader.render("autolab", result)):
        assert "neded" not in text
        assert "line 29" not in text


def test_a_syntax_error_is_called_one():
    files = edited(("def moves(self) -> list[Nim]:", "def moves(self) -> list[Nim]"))
    text = grader.render("text", grade(files, repairs=True))
    assert f"Fix this first: A syntax error in nim.py, line {line_of(files, 'nim.py', 'def moves')}" in text
    assert "def moves(self) -> list[Nim]:" in text
    assert "crashed" not in text


def test_a_crash_ends_with_no_hint_about_something_else():
    files = edited(("return None", "raise RuntimeError('no move')"))
    assert grade(files, repairs=True).fix_first.message.count("The game has ended") == 0


def test_only_a_function_that_fell_off_its_end_is_asked_about_its_paths():
    fell, returned = (
        grade(edited((ISOVER, code))).fix_first.message
        for code in ("self.rows.copy()", "return None or None")
    )
    assert "every path" in fell
    assert "every path" not in returned


def test_a_fault_in_a_property_is_not_shown_in_the_constructor():
    files = edited(("in next_states(self.state)]", "in next_states(self.state)[1:]]"), name="kalah")
    location = grade(files, "kalah", repairs=True).fix_first.location
    assert location.line == line_of(files, "strategy.py", "[1:]")


def test_the_same_work_gets_the_same_repairs_whatever_came_before():
    files = edited(("count + 1", "count"), ("return False", "return false"))
    first, _, again = (grade(each, repairs=True) for each in (files, edited(("-minimax", "minimax")), files))
    assert [repair.kind for repair in first.repairs] == ["slip", "logic"]
    assert grader.to_json(first) == grader.to_json(again)
