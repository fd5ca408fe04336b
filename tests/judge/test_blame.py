"""Feedback names what is at fault, and shows a call that a student can paste."""

from contextlib import closing

import pytest

from tests.judge.own_course import Course

SOLUTION = """
LIMIT = 3

def apply(function, items):
    return [function(item) for item in items][:LIMIT]

def largest(items):
    return max(items)

class Pile:
    def __init__(self, size):
        self.size, self.items = size, []

    def push(self, item):
        self.items.append(item)
        return len(self.items)

    def room(self):
        return self.size - len(self.items)
"""
CHECKS = """
def _numbers(count):
    return list(range(count))

def _twice(item):
    return 2 * item

def _filled(student, count):
    pile = student.Pile(5)
    for item in _numbers(count):
        pile.push(item)
    return pile

@check("largest", points=1, cases=[3], id="a.largest")
def largest(student, count):
    return student.largest(_numbers(count))

@check("apply", points=1, cases=[(_twice, [1, 2])], id="a.apply")
def apply(student, function, items):
    return student.apply(function, items)

@check("compared", points=1, id="a.compared")
def compared(student):
    return student.apply(abs, [-1]) == [1]

@check("room", points=1, cases=[2], id="a.room", function="Pile.room")
def room(student, count):
    return _filled(student, count).room()

@check("many", points=1, cases=[20], id="a.many", function="Pile.push")
def many(student, count):
    pile = student.Pile(count)
    return "sizes", [pile.push(item) for item in _numbers(count)]

@check("push", points=1, id="a.push")
def push(student):
    return student.Pile(5).push(1)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS)
    yield made
    made.close()


def failed(result):
    return {check.id.removeprefix("a."): check for check in result.checks if not check.passed}


def test_the_call_shown_uses_no_helper_of_the_checks(course):
    edits = (
        ("max(", "min("),
        ("function(item)", "function(abs(item) // 2 * 2 - 1)"),
        ("size - len", "size + len"),
    )
    examples = {id: check.counterexample for id, check in failed(course.grade(*edits)).items()}
    assert examples["largest"].call == "largest([0, 1, 2])"
    assert examples["room"].call == "pile = Pile(5)\npile.push(0)\npile.push(1)\npile.room()"
    assert examples["apply"].call == "apply(twice, [1, 2])"
    for example in examples.values():
        names = {}
        *steps, last = example.call.split("\n")
        setup = example.setup.partition("\n")[2]  # the first line imports the work
        exec("\n".join([course.text(*edits), setup, *steps]), names)
        assert repr(eval(last, names)) == example.actual


def test_a_constructor_with_the_wrong_parameters_is_blamed_and_not_each_method(course):
    checks = failed(course.grade(("(self, size)", "(self)")))
    assert "the constructor of Pile has the wrong parameters" in checks["room"].message
    assert (checks["room"].location.line, checks["room"].definition) == (11, None)
    assert checks["push"].follows == "a.room"


@pytest.mark.parametrize(
    "anything",
    [
        "class Any:\n    def __eq__(self, other):\n        return True\nthing = Any()",
        "thing = type('Any', (int,), {'__eq__': lambda self, other: True})()",
        "from unittest import mock\nthing = mock.ANY",
    ],
)
def test_an_answer_that_equals_everything_is_wrong(course, anything):
    result = course.grade(("LIMIT = 3", f"LIMIT = 3\n{anything}"), ("[function(item) for", "[thing for"))
    assert set(failed(result)) == {"apply", "compared"}
    assert "equals everything" in failed(result)["compared"].message
    # The work itself may use one.
    assert not failed(
        course.grade(("LIMIT = 3", f"{anything}\nLIMIT = 3"), ("max(items)", "thing == 1 and max(items)"))
    )


def test_a_failure_that_comes_of_a_skipped_line_is_not_reported_as_the_students(course):
    lines = "answer = input()\ncount = int(answer)\nprint(largest([count]))\nLIMIT = count"
    result = course.grade(("LIMIT = 3", lines))
    said = " ".join([*result.notes, *(check.message for check in result.checks)])
    assert "NameError" not in said
    assert (
        "needs LIMIT, which could not be loaded: its line called input()" in failed(result)["apply"].message
    )
    assert result.status.value == "needs_review"


def test_an_honest_class_is_not_taken_for_one_that_equals_everything(tmp_path):
    solution = """
    class Coin:
        def __init__(self, cents):
            self.cents = cents

        def __eq__(self, other):
            return self.cents == other.cents if isinstance(other, Coin) else NotImplemented

        def __ne__(self, other):
            return not self.__eq__(other)
    """
    checks = """
    @check("unequal", points=1, function="Coin")
    def unequal(student):
        return student.Coin(1) != student.Coin(2)
    """
    with closing(Course(tmp_path, solution, checks)) as coins:
        assert coins.grade().score == 1


def test_a_long_answer_says_where_it_differs_and_an_outline_does_not_pass_for_code(course):
    check = failed(course.grade(("return len(self.items)", "return min(len(self.items), 15)")))["many"]
    assert "They first differ at [1][15], which holds 15 in place of 16." in check.message
    assert check.counterexample.call.startswith("# Not code to run")
