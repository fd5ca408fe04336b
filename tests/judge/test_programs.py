"""A check with input and expected output, for a script that has no function at all."""

import subprocess
import sys

import pytest

import grader
from grader.reports.text import explain
from tests.authoring.small import write
from tests.command import grader as command

SUMS = """\
import sys
count = int(input("How many? "))
total = 0
for _ in range(count):
    total += int(input("Number? "))
    print("So far:", total)
print("Done", *sys.argv[1:])
"""
CHECKS = """\
from grader.checks import Prints, check

@check("It adds up", points=4, cases=["0", "1\\n5\\n", [2, 3, 4]], id="sums.adds")
def adds(student, typed):
    return student["sums.py"].run(typed)

@check("It greets", points=2, cases=[{"name": "Ada L", "accept": ["Done Ada L"]}], id="sums.greets")
def greets(student, name):
    return student["sums.py"].run("0", name)

@check("It asks", points=1, compare=Prints(prompts=True), id="sums.asks")
def asks(student):
    return student["sums.py"].run("0")
"""


@pytest.fixture(scope="module")
def rubric(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {"rubrics/s.toml": 'programs = ["sums.py"]', "student_template/s/sums.py": "# Write it here.\n"}
    write(root, files | {"reference/s/sums.py": SUMS, "reference/s/checks.py": CHECKS})
    return root / "rubrics/s.toml"


@pytest.fixture(scope="module")
def grade(rubric):
    with grader.open_grader(rubric) as opened:
        yield lambda text, name="sums.py", **others: opened.grade_files(
            {name: text.encode(), **{f"{key}.py": each.encode() for key, each in others.items()}}
        )


RIGHT = """\
import sys
from tally import add

def main():
    print("How many?", end=" ")
    count, *numbers = map(int, open(0).read().split())
    for number in numbers:
        print("Number? So far:", add(number), " ")
    print("Done", *sys.argv[1:], end="\\n\\n")
    exit()

if __name__ == "__main__":
    main()
"""
TALLY = "seen = []\ndef add(number):\n    seen.append(number)\n    return sum(seen)\n"


def test_right_programs_get_full_marks_with_no_note_of_a_skipped_line(grade):
    for result in (grade(SUMS), grade(RIGHT, tally=TALLY)):
        assert (result.score, result.status.value, result.notes) == (7, "graded", ())
    assert grade(RIGHT, "homework 1.py", tally=TALLY).score == 7


def test_prompts_count_only_where_the_check_says_so(grade):
    result = grade(SUMS.replace("How many? ", "Count: "))
    assert [check.passed for check in result.checks] == [True, True, False]


def test_feedback_shows_what_was_typed_and_the_first_line_that_differs(grade):
    text = explain(grade(SUMS.replace("total += int", "total = 0 + int")).checks[0])
    assert (
        "python sums.py, with '2', '3' and '4' typed, prints 'So far: 4' as line 2, not 'So far: 7'." in text
    )
    assert "try       python sums.py\n          2\n          3\n          4\nexpected  So far: 3\n" in text


@pytest.mark.parametrize(
    "text, said, line",
    [
        (SUMS.replace("total = 0", "1 / 0"), "with '0' typed, raised ZeroDivisionError", 3),
        (SUMS + "input()\n", "asks for more input than was typed", 8),
        (SUMS + "def unused(:\n    pass\n", "sums.py has a syntax error", 8),
        ("# Write it here.\n", "sums.py is not written yet", 1),
    ],
)
def test_an_error_ends_a_program_as_it_does_in_python(grade, text, said, line):
    result = grade(text)
    assert (result.score, result.status.value) == (0, "graded")
    assert said in result.checks[0].message
    assert result.checks[0].location.line == line


def test_the_self_check_runs_a_program_with_nothing_installed(rubric, tmp_path):
    assert command("handout", rubric, "--out", tmp_path).returncode == 0
    write(tmp_path, {"sums.py": SUMS})
    done = subprocess.run([sys.executable, "-IS", "check.pyz"], cwd=tmp_path, capture_output=True, text=True)
    assert "7 / 7" in done.stdout
