"""One fault is told once, to the student and to staff. Two faults are both told."""

from contextlib import closing
from dataclasses import replace

import pytest

from grader.grading.grader import Grader
from grader.grading.pipeline import Pipeline
from grader.judge.examination import Examination
from grader.reports.class_figures import groups
from grader.reports.class_page import render_class_page, summarise
from grader.reports.text import render_text
from grader.reports.wording import feedback
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox
from tests.judge.own_course import Course
from tests.judge.test_second_faults import both
from tests.judge.work import ISOVER, check, edited, grade, grader, mistaken

SOLUTION = """
    def clamp(n):
        if n < 0:
            return 0
        if n > 9:
            return 9
        return n
"""
CHECKS = "".join(
    f"""
    @check("{name} numbers", points=1, cases={cases}, id="a.{name}")
    def {name}(student, n):
        return student.clamp(n)
    """
    for name, cases in {"low": [-1, -2], "small": [1, 2, 3], "middle": [4, 5], "high": [10, 11]}.items()
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS, repairs=True)) as made:
        yield made


def tellers(result):
    return {each.id: each.follows for each in result.checks if not each.passed}


def test_a_known_mistake_is_told_under_the_check_that_names_it(monkeypatch):
    asked, ask_again = set(), Examination.ask_again
    monkeypatch.setattr(
        Examination,
        "ask_again",
        lambda exam, mark, *rest: asked.add(mark.check.id) or ask_again(exam, mark, *rest),
    )
    result = grade(mistaken("alphabeta", "ignores-depth"), "alphabeta")
    followers = ("value.whole", "value.turns", "pruning.calls")
    assert tellers(result) == {"value.depth": None, **dict.fromkeys(followers, "value.depth")}
    assert asked == {"value.depth"}
    same = f'The same fault as in "{result.fix_first.title}".'
    assert feedback(check(result, "value.whole"), result) == same
    assert render_text(result, width=200, everything=True).count(same) == 3
    (group,) = groups([summarise(result, "page.html")])
    assert (group.fault.check, group.fault.followers) == ("value.depth", followers)


def test_that_no_line_stands_out_is_said_once():
    files = mistaken("alphabeta", "turns-alternate")
    result = grade(files, "alphabeta", naming=False)
    assert len(tellers(result)) > 1
    assert sum("no one line stands out" in each.message for each in result.checks) == 1


def test_a_hidden_check_tells_no_visible_one_its_fault():
    result = grade(mistaken("alphabeta", "ignores-depth"), "alphabeta", hidden=("value.depth",))
    assert set(tellers(result).values()) == {None}


def test_two_known_mistakes_in_one_function_are_both_told():
    result = grade(both("alphabeta", "small-infinity", "never-prunes"), "alphabeta")
    assert tellers(result) == {"value.whole": None, "pruning.calls": None}


def test_checks_that_one_repair_puts_right_are_one_fault_and_another_is_told_too(course):
    result = course.grade(("return n", "return n + 1"))
    assert tellers(result) == {"a.small": None, "a.middle": "a.small"}
    result = course.grade(("return n", "return n + 1"), ("return 9", "return len(str(n)) * 31 % 7"))
    assert tellers(result)["a.high"] is None


def test_a_crash_is_the_same_whatever_value_it_names(course):
    result = course.grade(("return n", "raise KeyError(n)"), ("return 9", "raise KeyError(n)"))
    assert tellers(result) == {"a.small": None, "a.middle": "a.small", "a.high": None}


def test_students_who_answer_alike_in_several_checks_are_one_group(course):
    result = course.grade(("return n", "n = 31\n    n = 77\n    return 99"))
    assert tellers(result) == {"a.small": None, "a.middle": None}
    rows = [summarise(result, "one.html"), summarise(result, "two.html")]
    (group,) = groups(rows)
    assert group.checks == (("a.small", 2), ("a.middle", 2))
    assert "<td>small numbers: wrong" in render_class_page("Clamp", rows)


@pytest.mark.parametrize(
    "ending", ["return n + (n == 2)", "return n // (n != 2)", "while n == 2: pass\n    return n"]
)
def test_only_what_the_call_shown_printed_is_shown(course, ending):
    first = course.grade(("return n", f"print('got', n, flush=True)\n    {ending}")).fix_first
    assert (first.counterexample.call, first.printed) == ("clamp(2)", "got 2")


def test_a_loop_that_is_proved_endless_is_not_called_slow():
    result = grade(edited((ISOVER, "while True:\n    pass")), naming=False)
    first = result.fix_first
    assert (first.label, first.counterexample.actual) == ("never ends", "it never ends")
    page = render_class_page("Nim", [summarise(result, f"{n}.html") for n in range(3)])
    assert "3 students have a loop that never ends" in page
    assert "too slow" not in page + render_text(result) and "too tight" not in page


def test_the_self_check_knows_one_fault_without_the_mistakes_code():
    warm = grader("alphabeta")
    (mistake,) = (each for each in warm.plan.mistakes if each.misconception.id == "sum-for-mean")
    with Sandbox(Confinement.OFF) as sandbox:
        public = replace(warm.plan, mistakes=(Pipeline(warm.plan, sandbox).diagnoser.without_code(mistake),))
        files = {file: text.encode() for file, text in mistaken("alphabeta", "sum-for-mean").items()}
        result = Grader(public, sandbox=sandbox).grade_files(files)
    assert tellers(result) == {"expectimax.whole": None, "expectimax.depth": "expectimax.whole"}
