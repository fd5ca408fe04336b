"""Submissions made by editing the reference, and graders that are kept warm between tests."""

import atexit
import textwrap
from dataclasses import replace
from functools import cache

from grader.grading.grader import Grader
from grader.grading.planning import load_plan
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox

plan = cache(load_plan)

ISOVER = "return sum(self.rows) == 1"
CHILDREN = "self.moves = [GameTree(state) for state in gamestate.moves()]"
BEST = "return min(tree.moves, key=minimax).state"

# For work that runs into the limit. It is several times what right code needs in a check of nim or kalah.
BRIEF = 0.3


@cache
def _sandbox(confinement):
    made = Sandbox(confinement)
    atexit.register(made.close)
    return made


@cache
def grader(name="nim", confinement=Confinement.AUTO, hidden=(), repairs=False, naming=True, **limits):
    """Without ``naming`` no known mistake is run, which changes no mark."""
    whole = plan(name) if naming else replace(plan(name), mistakes=())
    checks = tuple(replace(check, hidden=check.id in hidden) for check in whole.checks)
    limits = replace(whole.limits, **limits)
    return Grader(
        replace(whole, checks=checks, limits=limits, repairs=repairs), sandbox=_sandbox(confinement)
    )


def edited(*edits, name="nim", **whole_files):
    """The reference's files. An edit is (old, new), new indented as old is. A keyword replaces a file."""
    files = dict(plan(name).reference)
    for old, new in edits:
        (file,) = [file for file, text in files.items() if old in text]
        line = next(line for line in files[file].split("\n") if old.split("\n")[0] in line)
        margin = " " * (len(line) - len(line.lstrip()))
        files[file] = files[file].replace(old, textwrap.dedent(new).strip("\n").replace("\n", "\n" + margin))
    files.update({f"{stem}.py": textwrap.dedent(text) for stem, text in whole_files.items()})
    return files


def mistaken(name, id):
    """The reference's files, with a known mistake."""
    (files,) = [each.files for each in plan(name).mistakes if each.misconception.id == id]
    return {**plan(name).reference, **files}


def appended(text, file="nim.py", files=None):
    files = files or edited()
    return {**files, file: files[file] + "\n" + textwrap.dedent(text)}


def grade(files, name="nim", **options):
    result = grader(name, **options).grade_files({path: text.encode() for path, text in files.items()})
    assert result.score is not None, result.notes
    return result


def failed(result):
    return {check.id: check.verdict.value for check in result.checks if not check.passed}


def check(result, id):
    return next(check for check in result.checks if check.id == id)


def part(result, name):
    return sum(check.score for check in result.checks if check.part == name)


def line_of(files, file, text):
    (number,) = [number for number, line in enumerate(files[file].split("\n"), 1) if text in line]
    return number
