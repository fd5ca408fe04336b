"""The call in the feedback can be pasted, and gives what the feedback says."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from grader.games.child import toys
from tests.judge.own_course import Course
from tests.judge.work import CHILDREN, ISOVER, check, edited, grade, mistaken, plan

MOVES = "states = []"


def paste(example, files, folder):
    """The last thing that Python's prompt prints, or the name of the error."""
    for file, text in files.items():
        (folder / file).write_text(text)
    code = f"import sys; sys.ps1 = sys.ps2 = ''\n{example.setup}\n{example.call}\n"
    command = [sys.executable, "-S", "-B", "-q", "-i"]
    run = subprocess.run(command, input=code, cwd=folder, capture_output=True, text=True, check=True)
    if "Traceback" in run.stderr or "SyntaxError" in run.stderr:
        return run.stderr.strip().splitlines()[-1].partition(":")[0]
    return run.stdout.splitlines()[-1] if run.stdout else "None"


def handed_out(name):
    return {"toys.py": Path(toys.__file__).read_text(), **plan(name).given}


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("nim", "always-player-zero"),
        ("nim", "worst-child"),
        ("kalah", "alternates-by-level"),
        ("kalah", "index-plus-one"),
    ],
)
def test_pasting_the_call_gives_each_answer_as_shown(name, mistake, tmp_path):
    files = mistaken(name, mistake)
    example = grade(files, name).fix_first.counterexample
    assert paste(example, handed_out(name) | plan(name).reference, tmp_path) == example.expected
    assert paste(example, files, tmp_path) == example.actual


@pytest.mark.parametrize(
    ("name", "mistake", "actual", "pasted"),
    [
        ("nim", "rows-on-the-class", "[3, 1, 2]", "[3, 1, 2]"),
        ("nim", "shares-the-rows", "it has changed to [0]", "[0]"),
        ("nim", "leaf-without-moves", "A node has no attribute .moves", "AttributeError"),
        ("alphabeta", "never-prunes", "evaluate() is called 4 times", "4"),
    ],
)
def test_the_call_looks_where_the_grader_looked(name, mistake, actual, pasted, tmp_path):
    files = mistaken(name, mistake)
    example = grade(files, name).fix_first.counterexample
    assert (example.actual, paste(example, handed_out(name) | files, tmp_path)) == (actual, pasted)


@pytest.mark.parametrize(
    ("name", "edit"),
    [("nim", (MOVES, f"yield 1 / 0\n{MOVES}")), ("kalah", ("return self._moves", "return 1 / 0"))],
)
def test_a_crash_in_lazy_code(name, edit, tmp_path):
    files = edited(edit, name=name)
    example = grade(files, name).fix_first.counterexample
    assert example.actual == paste(example, handed_out(name) | files, tmp_path) == "ZeroDivisionError"


def test_the_call_uses_the_students_own_file_and_names(tmp_path):
    parts = edited(
        ("range(1, count + 1)", "range(count + 1)"),
        ("min(tree.moves", "max(tree.moves"),
    )
    text = "from __future__ import annotations\n" + "\n".join(
        line for text in parts.values() for line in text.split("\n") if "__future__" not in line
    )
    text = text.replace("from gametree import GameState, GameTree", "")
    files = {"lab.py": text.replace(".rows", ".piles").replace("best_move", "bestMove")}
    result = grade(files)
    pasted = {
        id: paste(check(result, id).counterexample, handed_out("nim") | files, tmp_path)
        for id in ("nim.moves", "minimax.best_move")
    }
    assert pasted["nim.moves"] == "[[1], [0]]"
    assert pasted["minimax.best_move"].endswith("'C')")


def test_a_wrong_node_is_reached_through_children_that_are_no_list(tmp_path):
    moves = "[] if getattr(gamestate, 'rows', 0) == [0, 2] else gamestate.moves()"
    files = edited((CHILDREN, f"self.moves = map(GameTree, {moves})"))
    example = grade(files).fix_first.counterexample
    assert example.call == "tree = GameTree(Nim([1, 2]))\nlen(list(list(tree.moves)[0].moves))"
    assert (example.actual, paste(example, files, tmp_path)) == ("no children there", "0")


@pytest.mark.parametrize(("later", "actual"), [("Nim.first", "True"), ("1 / 0", "ZeroDivisionError")])
def test_a_failure_that_needs_an_earlier_call_comes_with_that_call(later, actual, tmp_path):
    remembering = f"if hasattr(Nim, 'first'): return {later}\nNim.first = sum(self.rows) == 1\n{ISOVER}"
    files = edited((ISOVER, remembering))
    example = grade(files).fix_first.counterexample
    assert example.call == "Nim([1]).isover()\nNim([2]).isover()"
    assert example.actual == paste(example, files, tmp_path) == actual


def test_a_changed_argument_and_a_long_call(tmp_path):
    solution = """
        def items(rows):
            return sorted(rows)

        def least(rows):
            return min(rows)
    """
    checks = """
        @check("keeps", points=1, cases=[[2, 1]], compare=Unchanged())
        def keeps(student, rows):
            return student.items(rows)

        @check("least", points=1, cases=[list(range(100, 130))])
        def long(student, rows):
            return student.least(rows)
    """
    edits = ("return sorted(rows)", "rows.sort()"), ("min(", "max(")
    with closing(Course(tmp_path, solution, checks)) as course:
        changed, long = (each.counterexample for each in course.grade(*edits).checks)
    files = {"work.py": course.text(*edits)}
    assert (changed.actual, paste(changed, files, tmp_path)) == ("it has changed to [1, 2]", "[1, 2]")
    assert long.actual == paste(long, files, tmp_path) == "129"
    assert long.call.endswith("129]\nleast(rows)")
    assert max(map(len, long.call.split("\n"))) <= 80


def test_no_line_of_a_kalah_call_is_long():
    bodies = (body for each in plan("kalah").checks for body in each.bodies)
    calls = [question.call for body in bodies for question in body.questions]
    assert max(len(line) for call in calls for line in call.split("\n")) <= 80
