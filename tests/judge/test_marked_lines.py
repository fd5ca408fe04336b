"""A line is marked only on evidence. Without any, the student is shown the whole function."""

import json
import re
from contextlib import closing

import pytest

from grader.grading import pipeline
from grader.judge.investigation import Suspect
from grader.model.result_json import to_json
from grader.repair.search import Discoveries
from grader.reports.student_page import render_student_page
from grader.reports.text import render_text
from tests.judge.own_course import Course
from tests.judge.work import BRIEF, ISOVER, edited, grade, grader, line_of, mistaken


def shown(files, name, folder, **options):
    """The result, its text, and the numbers of the marked and of the plain lines at the top of its page."""
    for file, text in files.items():
        (folder / file).write_text(text)
    result, submission = grader(name, **options).read_and_grade(folder)
    top = render_student_page(result, submission).partition('id="first"')[2].partition("</section>")[0]
    marked, plain = ([int(n) for n in re.findall(rf'<{tag} data-n="(\d+)"', top)] for tag in ("mark", "span"))
    return result, render_text(result), marked, plain


@pytest.mark.parametrize(
    ("name", "mistake"),
    [("alphabeta", "best-starts-at-zero"), ("kalah", "cuts-in-place")],
)
def test_a_wrong_answer_marks_no_line_and_shows_the_function(name, mistake, tmp_path):
    files = mistaken(name, mistake)
    result, text, marked, plain = shown(files, name, tmp_path)
    first = result.fix_first
    rows = files[first.definition.file].split("\n")
    changed = next(
        n for n, row in enumerate(rows, 1) if row not in grader(name).plan.reference[first.definition.file]
    )
    assert (first.location, marked) == (None, [])
    assert "which it uses" not in first.message
    assert plain[0] == first.definition.line and changed in plain
    assert rows[changed - 1].strip() in text


def test_the_only_line_of_a_function_is_marked(tmp_path):
    files = edited((ISOVER, ISOVER + "0"))
    _, text, marked, _ = shown(files, "nim", tmp_path)
    assert marked == [line_of(files, "nim.py", ISOVER)]
    assert f"at        nim.py, line {marked[0]}" in text


def test_but_not_if_it_uses_something_that_may_hold_the_fault():
    files = edited((ISOVER, "return sum(self.rows) == LAST"))
    first = grade({**files, "nim.py": files["nim.py"] + "\nLAST = 2\n"}).fix_first
    assert first.location is None
    assert "somewhere in Nim.isover(), or in LAST, which it uses" in first.message


def test_the_line_that_was_running_at_a_limit_is_not_marked():
    files = edited((ISOVER, f"for _ in range(10**10):\n    pass\n{ISOVER}"))
    first = grade(files, cpu_seconds=BRIEF).fix_first
    assert (first.label, first.location) == ("too slow", None)
    assert "range(10**10)" in first.code


@pytest.mark.parametrize(
    ("is_repair", "words"),
    [(False, "one of    search.py, line 14 or 19"), (True, "search.py, lines 14 and 19")],
)
def test_each_of_several_lines_is_marked(is_repair, words, tmp_path, monkeypatch):
    suspect = Suspect(
        (("search.py", 19), ("search.py", 14)), ("Look there.",), is_repair, is_one_of=not is_repair
    )
    monkeypatch.setattr(pipeline, "find_repairs", lambda *_: Discoveries(suspects={"pruning.calls": suspect}))
    result, text, marked, _ = shown(
        mistaken("alphabeta", "zero-is-no-bound"), "alphabeta", tmp_path, repairs=True
    )
    assert marked == [14, 19]
    assert words in text and " 14 | " in text and " 19 | " in text
    (check,) = [each for each in json.loads(to_json(result))["checks"] if each["location"]]
    assert [each["line"] for each in (check["location"], *check["other_locations"])] == [19, 14]
    assert check["is_one_of"] is not is_repair


def test_a_long_function_loses_its_docstring_first_and_then_its_end(tmp_path):
    solution = "def total(items):\n    return sum(items)\n"
    checks = (
        '@check("total", points=1, cases=[[1]])\ndef total(student, items):\n    return student.total(items)'
    )
    body = '"""' + "Words.\n" * 50 + '"""\n' + "    items = items + [1]\n" * 45 + "    return sum(items)"
    with closing(Course(tmp_path, solution, checks)) as course:
        code = course.grade(("return sum(items)", body)).fix_first.code.split("\n")
    assert code[:2] == ["  1 | def total(items):", " 53 |     items = items + [1]"]
    assert (len(code), code[-1]) == (41, "... and 7 more lines")
