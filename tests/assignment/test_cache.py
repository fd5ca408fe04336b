"""A kept plan is used only while everything behind it is the same, and student code cannot get at it."""

import subprocess
import sys

import pytest

import grader
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write
from tests.judge.own_course import assignment

CHECKS = """
    from pathlib import Path

    print("compiled", file=__import__("sys").stderr)

    def numbers(random):
        return [int(Path(__file__).parents[2].joinpath("n.txt").read_text()), random.randrange(10**9)]

    @check("t", points=1, cases=numbers)
    def value(student, n):
        return student.double(n)
"""


@pytest.fixture
def rubric(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    write(tmp_path, {"n.txt": "1"})
    return assignment(tmp_path, "def double(n):\n    return 2 * n\n", CHECKS)


def answers(rubric, seed=None):
    return [question.expected[0] for question in load_plan(rubric, seed).checks[0].body.questions]


def test_a_second_run_neither_compiles_nor_validates(rubric):
    code = f"import sys, grader.grading.planning as m; m.load_plan({str(rubric)!r})\n"
    code += "print('jsonschema' in sys.modules, 'grader.grading.compiling' in sys.modules)"
    runs = [subprocess.run([sys.executable, "-c", code], capture_output=True, text=True) for _ in range(2)]
    assert [(run.stdout, run.stderr) for run in runs] == [
        ("True True\n", "compiled\n"),
        ("False False\n", ""),
    ]


def test_any_change_gives_a_new_plan(rubric, tmp_path):
    assert answers(rubric)[0] == 2
    assert answers(rubric, "other")[1] != answers(rubric)[1]
    write(tmp_path, {"n.txt": "5"})
    assert answers(rubric)[0] == 10
    edit(tmp_path / "reference/own/work.py", "2 *", "3 *")
    assert answers(rubric)[0] == 15


def test_a_damaged_entry_or_no_folder_at_all_changes_nothing(rubric, tmp_path, monkeypatch):
    first = load_plan(rubric)
    for entry in (tmp_path / "cache/plans").iterdir():
        entry.write_bytes(entry.read_bytes()[:50])
    assert load_plan(rubric) == first
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "n.txt"))
    assert load_plan(rubric) == first


def test_student_code_cannot_read_it(rubric, tmp_path):
    load_plan(rubric)
    entry = max((tmp_path / "cache/plans").iterdir(), key=lambda path: path.stat().st_size)
    write(tmp_path, {"spy/work.py": f"def double(n):\n    return len(open({str(entry)!r}, 'rb').read())"})
    result = grader.grade(rubric, tmp_path / "spy")
    if not {"filesystem", "private-files"} & set(result.protections):
        pytest.skip("this system cannot keep files from student code")
    assert "PermissionError" in result.fix_first.message
