"""Extra credit is no part of the maximum, and leaving it undone is no failure and costs nothing."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from grader.model.result import Status
from grader.reports.formats import render
from tests.authoring.small import write
from tests.command import grader
from tests.judge.own_course import Course, assignment

SOLUTION = """
    def count(text):
        text = text.replace("-", " ")
        words = text.split()
        return len(words)


    def longest(text):
        return max(map(len, text.split()))


    def is_short(text):
        return count(text) < 3
"""
CHECKS = """
    TEXTS = ["a", "a bb", "a  ccc b", "one two three four"]


    @check("A hyphen parts words", points=2, cases=["a-b", "a-b-c"], extra=True)
    def hyphens(student, text):
        return student.count(text)


    @check("count() counts", points=6, cases=TEXTS)
    def words(student, text):
        return student.count(text)


    @check("longest() measures", points=3, cases=TEXTS, extra=True)
    def measures(student, text):
        return student.longest(text)


    @check("is_short() knows", points=4, cases=TEXTS)
    def knows(student, text):
        return student.is_short(text)
"""
NO_HYPHENS = ('text = text.replace("-", " ")', "pass")
NO_LONGEST = ("return max(map(len, text.split()))", "raise NotImplementedError")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = Course(tmp_path_factory.mktemp("extra"), SOLUTION, CHECKS, "[slips]\ncost = 1", repairs=True)
    yield made
    made.close()


def test_it_comes_on_top_of_the_maximum_in_every_format(course):
    result = course.grade()
    assert (result.score, result.max_score, result.extra_credit) == (15, 10, 5)
    assert render("text", result, None).startswith("own: 15 / 10, with 5 of 5 for extra credit")
    assert [each["extra"] for each in json.loads(render("json", result, None))["checks"]] == [1, 0, 1, 0]
    gradescope = json.loads(render("gradescope", result, None))
    assert (gradescope["score"], sum(test["max_score"] for test in gradescope["tests"])) == (15, 10)
    assert render("autolab", result, None).endswith('{"count": 8, "longest": 3, "is_short": 4}}\n')
    assert json.loads(render("prairielearn", result, None))["score"] == 1


def test_where_no_score_may_be_over_its_maximum_it_makes_up_for_lost_points(course):
    report = json.loads(render("classroom50", course.grade(NO_LONGEST, ("count(text) < 3", "True")), None))
    assert (report["score"], report["max-score"]) == (80, 100)
    assert sum(test["score"] for test in report["tests"]) == 80
    assert all(test["score"] <= test["max-score"] for test in report["tests"])


def test_unwritten_is_no_failure(course):
    result = course.grade(NO_LONGEST)
    assert (result.score, result.status, result.fix_first) == (12, Status.GRADED, None)
    assert "Every required check passes." in render("html", result, None)
    assert "failed" not in render("gradescope", result, None)
    assert "::error" not in render("github", result, None)
    junit = ElementTree.fromstring(render("junit", result, None))
    assert [junit.get(name) for name in ("failures", "errors", "skipped")] == ["0", "0", "1"]


def test_a_failed_attempt_is_explained_once_nothing_required_fails(course):
    assert "For extra credit: A hyphen parts words" in render("text", course.grade(NO_HYPHENS), None)
    assert course.grade(NO_HYPHENS, ("< 3", "< 4")).fix_first.id == "is_short.knows"


def test_hanging_on_it_costs_nothing_else_and_needs_no_review(course):
    result = course.grade((NO_HYPHENS[0], 'while "-" in text: pass'))
    assert (result.score, result.status) == (13, Status.GRADED)


def test_a_slip_is_forgiven_whether_or_not_it_was_earned(course):
    assert course.grade(NO_HYPHENS, NO_LONGEST, ("words = text.split()", "words = text.split")).score == 9
    assert course.grade(("max(map", "mx(map")).score == 14


def test_its_stand_in_does_no_required_work_unseen(course):
    result = course.grade(NO_LONGEST, ("count(text) < 3", "longest(text) < 3"))
    assert result.status is Status.NEEDS_REVIEW
    assert "is_short passes with a right longest" in result.notes[0]


def test_the_self_check_passes_without_it(course, tmp_path):
    assert grader("handout", course.rubric, "--out", tmp_path / "out").returncode == 0
    assert "| | Total | 10 |" in (tmp_path / "out/README.md").read_text()

    def run(*edits):
        (tmp_path / "out/work.py").write_text(course.text(NO_HYPHENS, NO_LONGEST, *edits))
        return subprocess.run([sys.executable, tmp_path / "out/check.pyz"], capture_output=True, text=True)

    assert (done := run()).returncode == 0
    assert "Every required check here passes." in done.stdout
    # is_short() does not wait for count(), which lacks only its extra credit.
    assert (wrong := run(("< 3", "< 4"))).returncode == 1
    assert "It needs count()" not in wrong.stdout


def test_a_class_raises_no_alarm_over_it(course, tmp_path, no_worker_processes):
    work = {f"class/s{number}/work.py": course.text(NO_LONGEST) for number in range(5)}
    write(tmp_path, {**work, "over.csv": "id,change,reason\ns0,+4,Neat\n"})
    done = grader("batch", course.rubric, "class", "--out", "out", "--overrides", "over.csv", cwd=tmp_path)
    rows = list(csv.DictReader((tmp_path / "out/scores.csv").open()))
    assert [(row["score"], row["max_score"]) for row in rows] == [("16", "10"), *[("12", "10")] * 4]
    assert done.stdout.count("over the maximum") == 1
    assert "another assignment" not in done.stdout


def test_the_rubric_has_the_last_word(tmp_path):
    rubric = assignment(
        tmp_path, SOLUTION, CHECKS, "[checks]\ncount.hyphens.extra = false\nis_short.knows.extra = true"
    )
    listed = grader("list", rubric).stdout.splitlines()
    assert [line.endswith("(extra credit)") for line in listed] == [False, False, True, True]
    rubric.write_text(rubric.read_text().replace("hyphens.extra = false", "words.extra = true"))
    assert "all the points are extra credit" in grader("verify", rubric).stderr
