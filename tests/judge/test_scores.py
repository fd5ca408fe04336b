"""Checks that give a score, and players whose checks all give one answer."""

import json
import re
from contextlib import closing

import pytest

import grader
from grader.errors import RubricError
from grader.model.result_json import from_data, to_json
from grader.reports.formats import FORMATS
from tests.authoring.small import write
from tests.judge.own_course import Course, assignment
from tests.judge.work import check, failed
from tests.reports.test_schema import VALIDATOR

SOLUTION = """
    def bonus(n):
        return n * 10


    def play(n):
        return 600 + bonus(n)


    def nodes(n):
        return 40 + n


    def report(n):
        return f"{play(n) // 10_000} {n}"
"""
CHECKS = """
    @check("bonus", points=4, cases=[1, 2, 3])
    def value(student, n):
        return student.bonus(n)

    @check("Plays well", cases=range(3), compare=Score(levels={500: 5, 1000: 10}), advice="Eat the dots.")
    def mean(student, n):
        return student.play(n)

    @check("Thrifty", cases=range(3), compare=Score({100: 1, 50: 3}, lower_is_better=True, unit="nodes"))
    def few(student, n):
        return student.nodes(n)

    @check("report", points=2, cases=[1, 2, 3])
    def text(student, n):
        return student.report(n)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("scores"), SOLUTION, CHECKS, repairs=True)) as made:
        yield made


def test_the_mean_earns_its_level_and_no_constant_is_hunted_for(course):
    result = course.grade(("600", "989"))
    assert (result.score, result.max_score, result.status.value, result.repairs) == (14, 19, "graded", ())
    assert check(result, "play.mean").message == (
        "The mean of 3 cases is 999. The next level is 1000 or more, for 10 points. "
        "The worst case is play(0), with 989. Eat the dots."
    )
    assert result.fix_first.call_to_action == "For more points"


@pytest.mark.parametrize(
    ("body", "figure", "points"),
    [
        ("1000", "1000", 10),
        ("1000 - n / 1e6", "999.999", 5),
        ("(0.7 + 0.1) * 1250", "1000", 10),
        ("-n", "-1", 0),
    ],
)
def test_the_figure_shown_earns_what_the_mean_does(course, body, figure, points):
    mean = check(course.grade(("600 + bonus(n)", body)), "play.mean")
    assert (str(mean.figure.value), mean.score, mean.passed) == (figure, points, points == 10)


def test_lower_may_be_better(course):
    few = check(course.grade(("40 + n", "50 + n // 2")), "nodes.few")
    assert few.score == 1
    assert few.message.startswith("The mean of 3 cases is 50.3334 nodes. The next level is 50 nodes or less")


def test_every_format_shows_the_figure_of_a_check_that_passes(course):
    result = course.grade()
    for name in FORMATS:
        assert "41 nodes" in grader.render(name, result), name
    data = json.loads(to_json(result))
    VALIDATOR.validate(data)
    assert check(from_data(data), "nodes.few").figure == check(result, "nodes.few").figure


@pytest.mark.parametrize(
    ("last", "verdict", "words"),
    [
        ("float('inf')", "wrong", "play(2) gives inf, which is no finite number."),
        ("'9000'", "wrong", "gives '9000', which is no finite number."),
        ("10**400", "wrong", "which is too large to be a score."),
        ("{}[n]", "crashed", "play(2) raised KeyError"),
    ],
)
def test_one_case_with_no_number_leaves_no_figure(course, last, verdict, words):
    mean = check(course.grade(("600 + bonus(n)", f"9000 if n < 2 else {last}")), "play.mean")
    assert (mean.score, mean.figure, mean.verdict.value) == (0, None, verdict)
    assert words in mean.message
    assert "puts it right" not in mean.message


def test_no_stand_in_plays_and_a_real_fault_comes_first(course):
    result = course.grade(("n * 10", "n * -500"), ("40 + n", "900"))
    assert check(result, "play.mean").figure.value == 100
    assert result.fix_first.id == "bonus.value"


def test_weak_play_excuses_no_caller_but_a_crash_does(course):
    weak = course.grade(("600", "-600"))
    assert failed(weak) == {"play.mean": "wrong", "report.text": "wrong"}
    assert failed(course.grade(("600 + bonus(n)", "[][0]"))) == {"play.mean": "crashed"}


def test_a_typo_is_still_found(course):
    assert [each.gain for each in course.grade(("+ bonus(n)", "+ bonsu(n)")).slips] == [5]


def test_the_skeleton_earns_nothing_until_what_it_uses_is_written(tmp_path):
    solution = "def guess(n):\n    return n\n\ndef search(n):\n    return 5 - guess(n)\n"
    checks = """
        @check("Few", cases=[1, 2], compare=Score({9: 3}, lower_is_better=True))
        def few(student, n):
            return student.search(n)
    """
    rubric = assignment(tmp_path, solution, checks)
    skeleton = solution.replace("return n", "return 0")
    write(tmp_path, {"student_template/own/work.py": skeleton})
    with grader.open_grader(rubric) as opened:
        untouched, written = (opened.grade_files({"work.py": each.encode()}) for each in (skeleton, solution))
    assert (untouched.score, untouched.checks[0].figure, untouched.repairs) == (0, None, ())
    assert written.score == 3


def test_a_rubric_scales_or_replaces_the_levels_and_may_hide_the_figure(tmp_path):
    changes = "[checks]\nplay.mean.points = 25\nnodes.few = { hidden = true, levels = { 45 = 7 } }\n"
    with closing(Course(tmp_path, SOLUTION, CHECKS, changes)) as course:
        result = course.grade().for_student()
    assert check(result, "play.mean").score == 12.5
    assert "for 25 points" in check(result, "play.mean").message
    assert (check(result, "nodes.few").score, check(result, "nodes.few").figure) == (7, None)
    assert "41" not in to_json(result)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("compare=Score([500, 1000])", "levels must give the points for each figure"),
        ("compare=Score({'good': 5})", "the level 'good' must be a finite number"),
        ("compare=Score({500: 0})", "the level 500 must be worth a number of points above 0"),
        ("compare=Score({500: 10, 1000: 5})", "If less is better, add lower_is_better=True"),
        ("compare=Score({5: 1, 9: 2}, lower_is_better=True)", "the level 5 is harder to reach than 9"),
        ("compare=Score({5: 1}), all_or_nothing=True", "give it only one"),
        ("compare=Score({5: 1})", "the reference gives '0 1', but the body of a check with Score()"),
    ],
)
def test_an_authors_mistake_is_named_with_its_line(tmp_path, arguments, problem):
    checks = f"@check('Title', {arguments})\ndef one(student):\n    return student.report(1)\n"
    with pytest.raises(RubricError, match=rf"checks.py, line 2: .*{re.escape(problem)}"):
        grader.open_grader(assignment(tmp_path, SOLUTION, checks))


def test_a_player_that_always_wins_is_no_constant_function(tmp_path):
    solution = "def take(n):\n    return n % 3 or 1 if n < 9 else 2\n"
    checks = """
        @check("Leaves a lost pile", points=4, cases=[1, 4, 10], function="take")
        def wins(student, n):
            return (n - student.take(n)) % 3 == 0

        @check("Takes one or two", points=6, cases=[2, 4, 5], function="take")
        def legal(student, n):
            return student.take(n) in (1, 2)
    """
    with closing(Course(tmp_path, solution, checks)) as course:
        assert check(course.grade((" if n < 9 else 2", "")), "take.legal").passed
        assert course.grade(("n % 3 or 1 if n < 9 else 2", "1")).score == 0
