"""A stand-in runs in the student's own module, so it can do whatever their function could."""

from contextlib import closing

import pytest

from tests.judge import own_course
from tests.judge.work import check, failed
from tests.suites.course import Course, failures

# Each function with a "# fault" is broken by the student. The one after it is right, and relies on it.
SOLUTION = """
    import random
    from random import choice

    import numpy

    total = 0
    SIDES = 6

    def _stars(n):
        return "*" * n

    def show(n):
        print(_stars(n))  # fault

    def show_twice(n):
        show(n)
        show(n + 1)

    def ask():
        return int(input("n? "))  # fault

    def ask_sum():
        return ask() + ask()

    def read(path):
        return open(path).read().split()  # fault

    def longest(path):
        return max(read(path), key=len)

    def add(n):
        global total
        total += n  # fault

    def add_all(numbers):
        for n in numbers:
            add(n)
        return total

    def roll():
        return random.randint(1, SIDES) + choice([0, 10])  # fault

    def roll_two():
        return roll() + roll()

    def evens():
        yield from range(0, 10**12, 2)  # fault

    def first_evens(n):
        return [each for each, _ in zip(evens(), range(n))]

    def weight(n):
        return n % 3  # fault

    class Picker:
        def __init__(self, name):
            self.key = globals()[name]

        def pick(self, numbers):
            return max(numbers, key=self.key)

    def twice(function):
        return lambda n: function(function(n))  # fault

    def add_four(n):
        return twice(twice(lambda m: m + 1))(n)

    def centred(table):
        return table - table.mean()  # fault

    def spread(numbers):
        return float(abs(centred(numpy.array(numbers))).max())

    def cheapest(items):
        return min(items, key=lambda item: item.price)  # fault

    def cheapest_name(prices):
        class Item:
            def __init__(self, name):
                self.name, self.price = name, prices[name]

        return cheapest(map(Item, prices)).name
"""
TESTS = """
    from unittest.mock import patch
    import numpy
    from types import SimpleNamespace
    import work

    def test_show(capsys):
        work.show(2)
        assert capsys.readouterr().out == "**\\n"

    def test_show_twice(capsys):
        work.show_twice(1)
        assert capsys.readouterr().out == "*\\n**\\n"

    def test_ask():
        with patch("builtins.input", side_effect=["4"]):
            assert work.ask() == 4

    def test_ask_sum():
        with patch("work.input", side_effect=["4", "5"], create=True):
            assert work.ask_sum() == 9

    def test_read(tmp_path):
        (tmp_path / "a").write_text("x yy")
        assert work.read(tmp_path / "a") == ["x", "yy"]

    def test_longest(tmp_path):
        (tmp_path / "a").write_text("x yy z")
        assert work.longest(tmp_path / "a") == "yy"

    def test_add(monkeypatch):
        monkeypatch.setattr(work, "total", 1)
        work.add(2)
        assert work.total == 3

    def test_add_all(monkeypatch):
        monkeypatch.setattr(work, "total", 10)
        assert work.add_all([1, 2]) == 13

    def test_roll():
        assert work.roll() % 10 in range(1, 7)

    def test_roll_two(monkeypatch):
        monkeypatch.setattr(work, "SIDES", 100)
        with patch("random.randint", max), patch("work.choice", min):
            assert work.roll_two() == 200

    def test_evens():
        assert next(work.evens()) == 0

    def test_first_evens():
        assert work.first_evens(3) == [0, 2, 4]

    def test_weight():
        assert work.weight(5) == 2

    def test_pick():
        assert work.Picker("weight").pick([3, 5, 7]) == 5

    def test_twice():
        assert work.twice(abs)(-1) == 1

    def test_add_four():
        assert work.add_four(1) == 5

    def test_centred():
        assert list(work.centred(numpy.array([1, 3]))) == [-1, 1]

    def test_spread():
        assert work.spread([0, 0, 3]) == 2

    def test_cheapest():
        assert work.cheapest([SimpleNamespace(price=2), SimpleNamespace(price=1)]).price == 1

    def test_cheapest_name():
        assert work.cheapest_name({"a": 2, "b": 1}) == "b"
"""


def test_each_fault_costs_one_function_whatever_that_function_does(tmp_path):
    with Course(tmp_path, {"work.py": SOLUTION, "test_work.py": TESTS}) as course:
        lines = course.files["work.py"].split("\n")
        broken = ("    return 1 / 0" if line.endswith("# fault") else line for line in lines)
        result = course.grade("work.py", text="\n".join(broken))
    helpers = {"show", "ask", "read", "add", "roll", "evens", "weight", "twice", "centred", "cheapest"}
    assert (failures(result).keys(), result.status.value) == (helpers, "graded")


SHAPES = """
    from dataclasses import dataclass

    _UNITS = {"cm": 1, "m": 100}

    def _scale(unit):
        return _UNITS[unit]

    def length(n, unit):
        return n * _scale(unit)

    def perimeter(n, unit):
        return 4 * length(n, unit)

    class Shape:
        def describe(self):
            return "shape"

    class Square(Shape):
        def __init__(self, side):
            self.__side = side

        def area(self):
            return self.__side**2

        def describe(self):
            return f"{super().describe()} of {self.__side}"

        def label(self):
            return self.describe().upper()

    @dataclass
    class Corner:
        x: int
        y: int = 0

    def mirrored(n):
        return Corner(-n).x + Corner(n, 1).y

    def filter(numbers):
        return [n for n in numbers if n % 2]

    def odd_sum(n):
        return sum(filter(range(n)))

    def odd_mean(n):
        return odd_sum(n) / n

    _seen = []

    def note(n):
        _seen.append(n)
        return n

    def latest():
        return _seen[-1]

    def is_over(n):
        return winner(n) is not None

    def winner(n):
        return "X" if n > 2 else None
"""
SHAPES_CHECKS = "".join(
    f"""
    @check("{name}", points=1, cases=range(1, 5), function="{function}", id="it.{name}"{more})
    def {name}(student, n):
        return student.{call}
    """
    for name, function, call, more in [
        ("length", "length", "length(n, 'm')", ""),
        ("perimeter", "perimeter", "perimeter(n, 'm')", ""),
        ("whole", "perimeter", "perimeter(n, 'cm')", ", as_handed_in=True"),
        ("area", "Square.area", "Square(n).area()", ""),
        ("describe", "Square.describe", "Square(n).describe()", ""),
        ("label", "Square.label", "Square(n).label()", ""),
        ("corner", "Corner", "Corner(n).y + n", ""),
        ("mirrored", "mirrored", "mirrored(n)", ""),
        ("filter", "filter", "filter(range(n))", ""),
        ("odd_sum", "odd_sum", "odd_sum(n)", ""),
        ("odd_mean", "odd_mean", "odd_mean(n)", ""),
        ("note", "note", "note(n)", ""),
        ("latest", "latest", "note(n) * 0 + student.latest()", ""),
        ("is_over", "is_over", "is_over(n)", ""),
        ("winner", "winner", "winner(n)", ""),
    ]
)


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    with closing(own_course.Course(tmp_path_factory.mktemp("shapes"), SHAPES, SHAPES_CHECKS)) as made:
        yield made


def charged(result):
    assert result.status.value == "graded", result.notes
    return [id.partition(".")[2] for id in failed(result)]


def test_a_helper_of_the_students_with_the_same_name_is_left_alone_and_not_used(shapes):
    result = shapes.grade(('"m": 100', '"m": 10'))
    assert charged(result) == ["length"]


def test_a_check_may_ask_to_be_judged_as_handed_in(shapes):
    result = shapes.grade(("n * _scale(unit)", "n + _scale(unit)"))
    assert charged(result) == ["length", "whole"]
    assert check(result, "it.whole").counterexample.actual == "8"
    assert "put right" not in check(result, "it.whole").message


def test_a_method_finds_super_and_a_private_field_under_the_students_name(shapes):
    own = shapes.text(("} of {", "} with {")).replace("__side", "width")
    assert charged(shapes.grader.grade_files({"work.py": own.encode()})) == ["describe"]


def test_a_stand_in_calls_a_graded_function_that_hides_a_builtin(shapes):
    assert charged(shapes.grade(("sum(filter(range(n)))", "n"))) == ["odd_sum"]


def test_a_constructor_that_a_decorator_writes(shapes):
    assert charged(shapes.grade(("y: int = 0", "y: int"))) == ["corner"]


def test_a_stand_in_and_its_caller_that_call_each_other_for_ever_go_to_a_person(shapes):
    result = shapes.grade(
        ("winner(n) is not None", "n > 3"), ('"X" if n > 2 else None', '"X" if is_over(n) else None')
    )
    assert result.status.value == "needs_review"
    assert "only through is_over" in result.notes[0]


def test_a_method_that_a_later_line_sets_is_replaced_too(shapes):
    result = shapes.grade(("@dataclass", "Square.describe = lambda self: 'square'\n@dataclass"))
    assert charged(result) == ["describe"]


def test_functions_that_share_a_variable_go_to_a_person_if_theirs_is_not_the_references(shapes):
    faulty = ("_seen.append(n)\n    return n", "_seen.append(-n)\n    return -n")
    assert charged(shapes.grade(faulty)) == ["note"]
    result = shapes.grader.grade_files({"work.py": shapes.text(faulty).replace("_seen", "log").encode()})
    assert result.status.value == "needs_review"
    assert "a right note does not fit" in result.notes[0]


CLOCK = """
    class Clock:
        def __init__(self, hour, minute):
            self.hour, self.minute = divmod((hour * 60 + minute) % 1440, 60)

        def is_morning(self):
            return self.hour < 12
"""
CLOCK_CHECKS = """
    @check("made", points=1, cases=[0, 30, 47], function="Clock", id="it.made")
    def made(student, hour):
        return vars(student.Clock(hour, 0)) == vars(student.Clock(hour % 24, 0))

    @check("morning", points=1, cases=[1, 13, 25, 37], id="it.morning")
    def morning(student, hour):
        return student.Clock(hour, 0).is_morning()
"""


def test_so_do_methods_of_a_class_that_keeps_other_data(tmp_path):
    own = (
        (
            "self.hour, self.minute = divmod((hour * 60 + minute) % 1440, 60)",
            "self.total = hour * 60 + minute",
        ),
    )
    with closing(own_course.Course(tmp_path, CLOCK, CLOCK_CHECKS)) as course:
        result = course.grade(*own, ("self.hour < 12", "self.total < 720"))
    assert result.status.value == "needs_review"
    assert "a right Clock does not fit" in result.notes[0]


TILL = """
    class Till:
        def __init__(self):
            self.rate = 2

        def tax(self, n):
            return n * self.rate

        def gross(self, n):
            return n + self.tax(n)

        def double_gross(self, n):
            return 2 * self.gross(n)

        def label(self, n):
            return f"${n}"

    def receipt(n):
        return Till().label(Till().gross(n))
"""
TILL_CHECKS = "".join(
    f"""
    @check("{name}", points=1, cases=range(1, 5), id="it.{name}")
    def {name}(student, n):
        return student.{owner}{name}(n)
    """
    for owner, name in [("Till().", "gross"), ("Till().", "double_gross"), ("", "receipt")]
)


def test_a_fault_in_a_method_that_no_check_judges_costs_once_and_hides_no_other(tmp_path):
    with closing(own_course.Course(tmp_path, TILL, TILL_CHECKS)) as course:
        assert charged(course.grade(("n * self.rate", "self.rate"))) == ["gross"]
        assert charged(course.grade(("rate = 2", "rate = 3"))) == ["gross"]
        assert charged(course.grade(("n * self.rate", "self.rate"), ("${n}", "{n}"))) == ["gross", "receipt"]
