"""With two faults in the work, every call that is shown does what the feedback says when it is pasted."""

import ast
import random
import re
import subprocess
import sys
from difflib import SequenceMatcher
from itertools import combinations

import pytest

from grader.reports.student_page import render_student_page
from grader.reports.text import render_text
from tests.judge.test_counterexamples import handed_out
from tests.judge.work import check, grade, mistaken, plan

ON_PURPOSE = ("AttributeError", "TypeError", "RecursionError")
PROMPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
try:
    exec(sys.argv[1], names := {})
    print("\\ngives", repr(eval(sys.argv[2], names)))
except Exception as error:
    print("\\nraises", type(error).__name__)
"""


def both(name, *ids):
    """The reference with each of these known mistakes. None if two of them change the same line."""
    files = {}
    for file, text in plan(name).reference.items():
        lines, changes = text.split("\n"), []
        for id in ids:
            new = mistaken(name, id)[file].split("\n")
            edits = SequenceMatcher(None, lines, new, autojunk=False).get_opcodes()
            changes += [(start, end, new[a:b]) for kind, start, end, a, b in edits if kind != "equal"]
        changes.sort(reverse=True)
        if any(end > start for (start, _, _), (_, end, _) in combinations(changes, 2)):
            return None
        for start, end, new in changes:
            lines[start:end] = new
        files[file] = "\n".join(lines)
    return files


def pairs(name):
    """Of known mistakes in different functions, in an order that looks random."""
    function = {each.id: each.function for each in plan(name).checks}
    found = [
        (one.misconception.id, other.misconception.id)
        for one, other in combinations(plan(name).mistakes, 2)
        if function[one.check] != function[other.check]
    ]
    random.Random(0).shuffle(found)
    return found


def pasted(example, name, files, folder):
    for file, text in (handed_out(name) | files).items():
        (folder / file).write_text(text)
    *steps, last = map(ast.unparse, ast.parse(f"{example.setup}\n{example.call}").body)
    command = [sys.executable, "-S", "-B", "-c", PROMPT, "\n".join(steps), last]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        return "hangs"
    *printed, ending = re.sub(r" at 0x\w+", "", run.stdout).splitlines()
    return f"{ending} after {printed}" if ending.startswith("gives") else ending


def untrue_calls(name, ids, folder):
    """Each check whose call does not show its fault, on their own code or once what it names is fixed."""
    files = both(name, *ids)
    function = {each.id: each.function for each in plan(name).checks}
    home = {each.misconception.id: function[each.check] for each in plan(name).mistakes}
    for each in grade(files, name, naming=False).checks if files else ():
        example = each.counterexample
        if not example or each.follows or example.call.startswith("#"):
            continue
        own = [id for id in ids if home[id] == each.function]
        theirs = pasted(example, name, both(name, *own) if example.first else files, folder)
        if example.first and " object>" in theirs:
            continue  # where a stand-in ran, the grader may not say which part of the object it looked at
        if each.verdict.value == "crashed":
            is_true = theirs == f"raises {example.actual}" or (example.first and theirs.startswith("raises"))
        elif each.verdict.value == "wrong" and "never finish" not in example.actual:
            is_true = theirs not in ("hangs", pasted(example, name, plan(name).reference, folder))
            # A missing attribute or parameter, or a tree that holds itself, is shown by running into it.
            is_true &= theirs.startswith("gives") or theirs.split()[-1] in ON_PURPOSE
        else:
            is_true = theirs in ("hangs", "raises MemoryError")
        if not is_true:
            yield each.id, example.call, example.actual, example.first, theirs


@pytest.mark.skipif(sys.platform != "linux", reason="a pasted call is stopped by Linux's limits")
@pytest.mark.parametrize(("name", "count"), [("nim", 5), ("kalah", 1)])
def test_every_call_shown_for_a_sample_of_pairs(name, count, tmp_path):
    assert [found for ids in pairs(name)[:count] for found in untrue_calls(name, ids, tmp_path)] == []


@pytest.mark.skipif(sys.platform != "linux", reason="a pasted call is stopped by Linux's limits")
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("nim", ("first-move-only", "worst-child")),
        ("nim", ("one-list-for-all", "draw-below-is-a-loss")),
        ("tictactoe-functions", ("o-starts", "shallow-copy")),
    ],
)
def test_a_function_that_is_wrong_and_uses_one_that_is_wrong(name, ids, tmp_path):
    assert list(untrue_calls(name, ids, tmp_path)) == []


def test_what_to_fix_first_stands_beside_a_call_that_their_code_cannot_answer():
    result = grade(both("nim", "same-state-again", "worst-child"))
    example = check(result, "minimax.value").counterexample
    assert (example.actual, example.first.partition(".")[0]) == ("", "Fix GameTree")
    assert re.search(r"first +Fix GameTree\.[^:]* try ", render_text(result, everything=True))
    assert "<dt>First</dt><dd>Fix GameTree." in render_student_page(result, None)
