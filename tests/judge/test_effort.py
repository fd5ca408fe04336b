"""The savings in grading wrong work change no result. Time is for the benchmarks."""

from contextlib import closing

import pytest

from grader.judge.session import Session
from tests.judge.own_course import Course
from tests.judge.work import ISOVER, check, edited, failed, grade, line_of, mistaken, plan

SOLUTION = """
    def double(n):
        return 2 * n

    def quadruple(n):
        return double(double(n))

    def negate(n):
        return -n

    def twice(n):
        return n + n

    def octuple(n):
        return double(double(double(n)))
"""
CHECKS = "".join(
    f"""
    @check("{name}", points=1, cases=range(4))
    def {name}_(student, n):
        return student.{name}(n)
    """
    for name in ("double", "quadruple", "negate", "twice", "octuple")
)
WRONG_DOUBLE = ("2 * n", "3 * n")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS)) as made:
        yield made


def charged(result):
    return [id.partition(".")[0] for id in failed(result)]


def test_the_functions_after_a_fault_are_not_charged_for_it(course):
    assert charged(course.grade(WRONG_DOUBLE)) == ["double"]


def test_each_of_two_faults_gets_its_edit():
    files = edited(("1 - self.player", "self.player"), (ISOVER, ISOVER + "0"))
    assert len(grade(files, repairs=True).repairs) == 2


def test_a_function_is_told_only_of_the_stand_ins_that_it_used_itself(course):
    result = course.grade(WRONG_DOUBLE, ("return -n", "return n"), ("double(double(double(n)))", "double(n)"))
    assert charged(result) == ["double", "negate", "octuple"]
    assert "put right" not in check(result, "negate.negate_").message
    assert "double() put right" in check(result, "octuple.octuple_").message


def test_a_faulty_function_under_a_second_name_is_charged_once(course):
    result = course.grade(WRONG_DOUBLE, ("def twice(n):\n    return n + n", "twice = double"))
    assert charged(result) == ["double"]


def test_an_edit_that_breaks_another_function_is_not_suggested():
    result = grade(mistaken("nim", "ignores-rows"), repairs=True)
    assert list(failed(result)) == ["nim.rows"]
    assert [edit.after.strip() for edit in result.repairs[0].edits] == ["self.rows = rows"]


def test_a_parameter_is_no_misspelling_of_its_annotation():
    result = grade(plan("kalah").outline.skeleton, "kalah", repairs=True)
    assert (result.score, result.repairs) == (0, ())


@pytest.fixture
def limits_hit(monkeypatch):
    """By edits that were being tried."""
    accidents, ask = [], Session.ask

    def listen(*arguments):
        transcript = ask(*arguments)
        if arguments[-1].trial:
            accidents.extend(a.accident for a in transcript.answers if a.accident and a.accident.hit_limit)
        return transcript

    monkeypatch.setattr(Session, "ask", listen)
    return accidents


def test_an_edit_is_not_tried_on_what_an_earlier_edit_left_in_a_class(limits_hit):
    # `Nim.rows += rows` would leave millions of rows there, and the next edit would fill the memory.
    files = mistaken("nim", "rows-on-the-class")
    marked = grade(files, repairs=True).fix_first.locations
    assert line_of(files, "nim.py", "Nim.rows =") in [each.line for each in marked]
    assert limits_hit == []


def test_the_search_ends_after_three_edits_that_fill_the_memory(limits_hit):
    greedy = edited((ISOVER, "return [bytearray(b'x') * 2**20 for _ in range(2000)]"))
    assert failed(grade(greedy, repairs=True, memory_mb=64)) == {"nim.isover": "memory"}
    assert len(limits_hit) == 3
