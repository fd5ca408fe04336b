"""The marking rule on an assignment whose author says nothing of what uses what."""

import sys
from contextlib import closing

import pytest

import grader
from tests.judge.own_course import Course
from tests.judge.work import check, failed
from tests.selfcheck.course import run
from tests.selfcheck.looking import all_text

SOLUTION = """
    def digits(n):
        if n < 0:
            raise ValueError("reference-secret")
        return {int(each) for each in str(n)}

    def largest(n):
        return max(digits(n))

    def score(n):
        try:
            return largest(n) + 1
        except ValueError:
            return 0

    def push(items, item):
        items.append(item)

    def count_up(n):
        items = []
        for each in range(n):
            push(items, each)
        return items

    def even(n):
        return n == 0 or odd(n - 1)

    def odd(n):
        return n != 0 and even(n - 1)

    class Bag:
        def __init__(self):
            self.items = []

        def add(self, item):
            self.items.append(item)

        def size(self):
            return len(self.items)

        def is_empty(self):
            return self.size() == 0

    def filled(n):
        bag = Bag()
        for each in range(n):
            bag.add(each)
        return bag.size()
"""
CHECKS = """
    NUMBERS = [3, 21, 405, 77]

    @check("digits", points=10, cases=NUMBERS, compare=AnyOrder())
    def a(student, n):
        return student.digits(n)

    @check("score", points=10, cases=[-1, *NUMBERS])
    def c(student, n):
        return student.score(n)

    @check("largest", points=10, cases=NUMBERS)
    def b(student, n):
        return student.largest(n)

    @check("push", points=10, cases=[[], [1]])
    def d(student, items):
        student.push(items, 7)
        return items

    @check("count_up", points=10, cases=range(4))
    def e(student, n):
        return student.count_up(n)

    @check("even", points=10, cases=range(5))
    def f(student, n):
        return student.even(n)

    @check("odd", points=10, cases=range(5))
    def g(student, n):
        return student.odd(n)

    @check("size", points=10, cases=range(3), function="Bag.size")
    def size(student, n):
        bag = student.Bag()
        for each in range(n):
            bag.add(each)
        return bag.size()

    @check("is_empty", points=10, cases=range(3), function="Bag.is_empty")
    def is_empty(student, n):
        bag = student.Bag()
        for each in range(n):
            bag.add(each)
        return bag.is_empty()

    @check("filled", points=10, cases=range(4))
    def h(student, n):
        return student.filled(n)
"""
DIGITS, LARGEST = "return {int(each) for each in str(n)}", "return max(digits(n))"
WRONG_DIGITS = (DIGITS, "return {int(each) for each in str(n)[1:]} or {0}")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    rubric = "[limits]\ncpu_seconds = 0.3"
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS, rubric)) as made:
        yield made


def charged(result):
    assert result.status.value == "graded", result.notes
    return [id.partition(".")[0] for id in failed(result)]


@pytest.mark.parametrize(
    "fault", ["return {0}", "1 / 0", "raise NotImplementedError", "def (", "while True: pass"]
)
def test_a_faulty_helper_costs_nothing_in_a_chain_of_its_users(course, fault):
    assert charged(course.grade((DIGITS, fault))) == ["digits"]


def test_nor_does_one_that_is_not_there(course):
    assert charged(course.grade(("def digits", "def figures"))) == ["digits"]


def test_a_user_that_is_checked_before_its_helper_is_told_why_it_passes(course):
    result = course.grade((LARGEST, "return min(digits(n))"))
    assert charged(result) == ["largest"]
    assert 'charged under "largest"' in check(result, "score.c").message


def test_a_fault_costs_the_same_beside_a_faulty_helper(course):
    own = (LARGEST, "return sorted(digits(n))[:2][-1]")
    alone, both = course.grade(own), course.grade(own, WRONG_DIGITS)
    assert charged(both) == ["digits", "largest"]
    assert 0 < check(alone, "largest.b").score == check(both, "largest.b").score
    assert "with your digits() put right" in check(both, "largest.b").message


def test_work_that_is_right_as_handed_in_passes_though_it_suits_only_its_own_wrong_helper(course):
    result = course.grade((DIGITS, "return set(str(n))"), (LARGEST, "return int(max(digits(n)) + '')"))
    assert charged(result) == ["digits"]


def test_a_stand_in_gives_the_students_own_type_of_collection(course):
    as_list = (DIGITS, "return [int(each) for each in str(n)[1:]] or [0]")
    assert charged(
        course.grade(as_list, (LARGEST, "found = digits(n)\n    found.sort()\n    return found[-1]"))
    ) == ["digits"]


def test_a_stand_in_is_found_under_any_alias_and_parameter_name(course):
    edits = (
        ("def digits(n):", "def digits(number):\n    n = number"),
        (LARGEST, "return max(TABLE[0](number=n))"),
    )
    assert charged(course.grade(WRONG_DIGITS, *edits, ("def score", "TABLE = [digits]\ndef score"))) == [
        "digits"
    ]


def test_a_stand_in_changes_its_argument_as_the_reference_does(course):
    assert charged(course.grade(("items.append(item)\n\ndef", "items.insert(0, item)\n\ndef"))) == ["push"]


@pytest.mark.parametrize(
    ("edits", "names"),
    [
        ([("n != 0 and", "n > 1 and")], ["odd"]),
        ([("n == 0 or", "n <= 1 or")], ["even"]),
        ([("n != 0 and", "n > 1 and"), ("n == 0 or", "n <= 1 or")], ["even", "odd"]),
        ([("n == 0 or odd(n - 1)", "not odd(n)"), ("n != 0 and even(n - 1)", "not even(n)")], ["even"]),
    ],
    ids=["second", "first", "both", "each-excuses-the-other"],
)
def test_functions_that_call_each_other(course, edits, names):
    assert charged(course.grade(*edits)) == names


WRONG_SIZE = ("len(self.items)", "len(self.items[1:])")


def test_a_method_is_replaced_on_the_students_own_objects(course):
    assert charged(course.grade(WRONG_SIZE)) == ["Bag"]


def test_also_when_they_name_its_fields_otherwise(course):
    own = course.text(WRONG_SIZE).replace("self.items", "self._held")
    assert list(failed(course.grader.grade_files({"work.py": own.encode()}))) == ["Bag.size"]


@pytest.mark.parametrize("start", ["self.n = 0", "self.n = self.spare = 0"])
def test_and_the_whole_class_when_they_keep_other_data(course, start):
    edits = (
        ("self.items = []", start),
        ("self.items.append(item)", "self.n += 1"),
        ("len(self.items)", "self.n // 2"),
    )
    result = course.grade(*edits)
    assert (list(failed(result)), result.status.value) == (["Bag.size"], "graded")


def test_a_stand_in_takes_an_object_of_the_students_own(course):
    odd = (
        LARGEST,
        "return max(digits(type('Odd', (), {'__str__': lambda _: str(n), '__lt__': lambda *_: n < 0})()))",
    )
    assert charged(course.grade(WRONG_DIGITS, odd)) == ["digits"]


def test_the_self_check_says_what_to_fix_first_and_fails_no_user(course, tmp_path):
    files = grader.write_handout(course.rubric, tmp_path)
    assert "reference-secret" not in all_text({path.name: path.read_bytes() for path in files})
    (tmp_path / "work.py").write_text(course.text(WRONG_DIGITS))
    shown = run(sys.executable, tmp_path / "check.pyz", "-v").stdout
    assert [line.split()[-1] for line in shown.splitlines() if "FAIL" in line] == ["digits"]
    assert 'It needs digits(). Fix "digits" first.' in shown
    tests = run(sys.executable, tmp_path / "test_check.py").stderr
    assert "FAILED (failures=1, skipped=2)" in tests


KINDS = """
    from collections import Counter, defaultdict, deque, namedtuple
    from dataclasses import dataclass
    from enum import Enum

    Point = namedtuple("Point", "x y")
    Side = Enum("Side", "LEFT RIGHT")

    def helper(n):
        return MADE

    def user(n):
        return USED
"""
KINDS_CHECKS = """
    @check("helper", points=1, cases=[1, 2], function="helper")
    def made(student, n):
        return [n] * (student.helper(n) is not None)

    @check("user", points=1, cases=[1, 2])
    def used(student, n):
        return student.user(n)
"""


@pytest.mark.parametrize(
    ("made", "used"),
    [
        ("Point(n, 2)", "helper(n).x * isinstance(helper(n), Point)"),
        ("(each for each in [n, 5])", "next(helper(n))"),
        ("defaultdict(list, a=[n])", "helper(n)['a'] + helper(n)['b']"),
        ("Counter(a=n)", "helper(n)['a'] + helper(n)['b']"),
        ("deque([n, 5])", "helper(n).popleft()"),
        ("Side(n)", "helper(n) is Side.LEFT"),
        ("Box(n)", "helper(n) == Box(1)"),
    ],
)
def test_a_stand_in_gives_a_value_of_the_references_own_type(tmp_path, made, used):
    solution = KINDS.replace("MADE", made).replace("USED", used)
    solution += "\n    if True:\n        @dataclass\n        class Box:\n            n: int\n"
    with closing(Course(tmp_path, solution, KINDS_CHECKS)) as own:
        assert charged(own.grade((f"return {made}", "1 / 0"))) == ["helper"]
