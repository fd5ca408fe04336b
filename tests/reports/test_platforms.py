"""Each platform's own contract."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from grader.reports.formats import render
from grader.reports.markdown import render_markdown
from tests.reports.samples import (
    ADJUSTED,
    BROKEN,
    CHECKS,
    MIXED,
    PERFECT,
    REVIEW,
    SECRET,
    UNREADABLE,
    hostile,
    result_of,
)


@pytest.fixture(autouse=True)
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def report(format, result):
    return json.loads(render(format, result))


def test_gradescope_shows_a_hidden_check_to_staff_alone():
    data = report("gradescope", MIXED)
    *visible, hidden = data.pop("tests")
    assert hidden["visibility"] == "hidden"
    assert SECRET in hidden["output"]
    assert {test["visibility"] for test in visible} == {"visible"}
    assert SECRET not in json.dumps([data, visible])


def test_gradescope_reads_everything_as_text():
    data = report("gradescope", hostile()[0])
    assert [data[key] for key in ("output_format", "test_output_format", "test_name_format")] == ["text"] * 3


def test_gradescope_fails_a_check_that_carries_no_points():
    [test] = report("gradescope", result_of([replace(CHECKS[2], verdict=CHECKS[0].verdict)]))["tests"]
    assert (test["score"], test["max_score"], test["status"]) == (0, 0, "failed")


def test_gradescope_lists_a_review_among_the_tests_at_no_cost():
    data = report("gradescope", REVIEW)
    assert data["tests"][-1]["name"] == "Needs review by course staff"
    assert sum(test["max_score"] for test in data["tests"]) == 100


@pytest.mark.parametrize("result", [UNREADABLE, BROKEN])
def test_prairielearn_takes_no_attempt_without_a_grade(result):
    data = report("prairielearn", result)
    assert data["gradable"] is False
    assert "score" not in data
    assert result.notes[0] in data["format_errors"]


@pytest.mark.parametrize("result", [MIXED, PERFECT, ADJUSTED, UNREADABLE])
def test_classroom50_totals_are_whole_sums_on_one_scale(result):
    data = report("classroom50", result)
    assert data["max-score"] == 1000
    for key in ("score", "max-score"):
        assert all(type(test[key]) is int and test[key] >= 0 for test in data["tests"])
        assert data[key] == sum(test[key] for test in data["tests"])


def test_classroom50_has_no_key_that_its_schema_forbids():
    data = report("classroom50", UNREADABLE)
    identity = {"schema", "classroom", "assignment", "submission", "commit", "release", "review", "datetime"}
    assert set(data) == identity | {"score", "max-score", "tests"}
    first = data["tests"][0]
    assert (first["points-scale"], first["status"]) == (10, "not_gradable")
    assert UNREADABLE.notes[0] in first["overview"]


def test_classroom50_takes_its_identity_from_the_runner(monkeypatch):
    names = {"CLASSROOM": "cs2", "ASSIGNMENT": "lab-4", "SUBMISSION_TAG": "submit/1", "COMMIT_URL": "c"}
    for name, value in {**names, "RELEASE_URL": "r", "REVIEW_URL": ""}.items():
        monkeypatch.setenv(name, value)
    data = report("classroom50", MIXED)
    keys = ("schema", "classroom", "assignment", "submission", "commit", "release", "review")
    assert [data[key] for key in keys] == ["classroom50/result/v1", "cs2", "lab-4", "submit/1", "c", "r", "c"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", data["datetime"])


def test_autolab_reads_a_part_whose_name_has_a_colon():
    last = render("autolab", result_of([replace(CHECKS[0], part="Part 1: Nim"), CHECKS[3]])).splitlines()[-1]
    as_autolab_quotes_it = re.sub(r"([a-zA-Z0-9]+):", r'"\1":', last)
    assert json.loads(as_autolab_quotes_it) == {"scores": {"Part 1: Nim": 7.3, "tree": 0.1}}


def test_junit_tells_a_wrong_answer_from_a_crash():
    root = ElementTree.fromstring(render("junit", MIXED))
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["7", "4", "1", "0"]
    assert [(suite.get("name"), suite.get("tests")) for suite in root.iter("testsuite")] == [
        ("nim", "3"),
        ("tree", "2"),
        ("minimax", "2"),
    ]
    assert "ZeroDivisionError" in root.find(".//testcase[@classname='minimax.value']/error").text
    assert root.find(".//testcase[@classname='nim.moves']").get("line") == "9"


@pytest.mark.parametrize("result", [UNREADABLE, BROKEN])
def test_junit_is_not_green_when_nothing_was_graded(result):
    assert ElementTree.fromstring(render("junit", result)).get("errors") == "1"


def test_github_annotates_the_line_but_not_a_line_of_a_cell():
    lines = render("github", MIXED).splitlines()
    assert lines[0].startswith("::error file=nim (2).py,line=9,title=moves() lists every legal move::")
    assert lines[2].startswith("::error file=lab.ipynb,title=")
    assert lines[-1].startswith("::notice title=nim::Score: 22.6 / 100%0A")


def test_github_lets_no_student_text_become_a_command():
    error, closing = render("github", hostile()[0]).splitlines()
    assert closing.startswith("::warning ")
    properties, text = error.removeprefix("::error ").split("::", 1)
    assert [pair.split("=")[0] for pair in properties.split(",")] == ["file", "line", "title"]
    assert "%250A" in text
    assert "##[" not in error + closing


def test_github_keeps_to_ten_errors_and_the_summary_has_the_rest(summary):
    summary.write_text("an earlier step\n")
    many = result_of([replace(CHECKS[0], id=f"nim.{n}", title=f"check {n}") for n in range(14)])
    assert render("github", many).count("::error ") == 10
    text = summary.read_text(encoding="utf-8")
    assert text.startswith("an earlier step\n")
    assert "| check 13 | **wrong** | 7.3 / 30 |" in text


def test_markdown_keeps_student_text_inside_its_fences():
    fence, outside = None, []
    for line in render_markdown(hostile()[0]).splitlines():
        if fence:
            fence = None if line.strip().startswith(fence) else fence
        elif line.startswith("```"):
            fence = line.removesuffix("text")
        else:
            outside.append(line)
    assert fence is None
    assert not re.search("script|forged|heading", "\n".join(outside))
    assert SECRET not in render_markdown(MIXED)
