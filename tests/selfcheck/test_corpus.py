"""On known mistakes and the other solutions, the self-check fails just what the grader fails."""

import json
import sys
from dataclasses import replace

import pytest

from grader.assignment.rubric import HANDOUT_SEED, load_rubric
from grader.assignment.shipped import ROOT, shipped_names
from grader.grading.grader import Grader
from grader.grading.planning import load_plan
from grader.selfcheck.frozen import for_students
from tests.selfcheck.course import run, write
from tests.selfcheck.looking import handout_of

# Grades each path with the engine and plan in the archive. A solution may import an installed package.
FROM_THE_ARCHIVE = """
import dataclasses, json, sys, zipfile
archive, *paths = sys.argv[1:]
sys.path.insert(0, archive)
from grader.grading import grader as engine
from grader.sandbox.confinement import Confinement
from grader.selfcheck.frozen import thaw
assert engine.__file__.startswith(archive)
plan = thaw(zipfile.ZipFile(archive).read("plan.json")).plan
with engine.Grader(dataclasses.replace(plan, repairs=False), Confinement.OFF) as grader:
    for path in paths:
        print(json.dumps({c.id: [c.verdict.value, str(c.score)] for c in grader.grade(path).checks}))
"""
# An assignment with no solutions of its own only inherits a corpus.
NAMES = [name for name in shipped_names() if (ROOT / "reference" / name / "solutions").is_dir()]


def self_check(assignment, paths, folder):
    write(folder, handout_of(assignment))
    done = run(sys.executable, "-c", FROM_THE_ARCHIVE, folder / "check.pyz", *paths)
    assert done.returncode == 0, done.stderr
    return {path.name: json.loads(line) for path, line in zip(paths, done.stdout.splitlines(), strict=True)}


def assert_agrees(plan, verdicts, paths):
    """A check that needs a faulty function waits for it, where the grader asks it with a right one."""
    # Naming a mistake and repairing it take time, and never change a verdict.
    with Grader(replace(plan, mistakes=(), repairs=False)) as grader:
        for path in paths:
            graded = {
                c.id: [c.verdict.value, str(c.score)] for c in grader.grade(path).checks if not c.hidden
            }
            waiting = {
                id for id, mark in verdicts[path.name].items() if mark[0] == "skipped" and graded[id] != mark
            }
            assert {graded[id][0] for id in waiting} <= {"passed"}, path.name
            assert verdicts[path.name] == graded | {id: ["skipped", "0.0"] for id in waiting}, path.name
            assert any(verdict not in ("passed", "skipped") for verdict, _ in verdicts[path.name].values())


def mistaken_work(plan, mistakes, folder):
    return [write(folder / each.misconception.id, {**plan.reference, **each.files}) for each in mistakes]


@pytest.mark.parametrize("name", NAMES)
def test_other_solutions_and_a_known_mistake_of_each_function(name, tmp_path):
    plan = load_plan(name, HANDOUT_SEED)
    functions = {check.id: check.function for check in plan.checks}
    chosen = list({functions[mistake.check]: mistake for mistake in plan.mistakes}.values())
    folder = load_rubric(name).references[-1] / "solutions"
    right = [write(tmp_path / "reference", plan.reference), *sorted(folder.glob("[!._]*"))[::2]]
    if name == "tictactoe-functions":  # it asks 23,000 cases of each, so one must do
        chosen, right = chosen[-1:], right[1:2]
    if name == "connect-four":  # each plays the ladder, so the quickest must do
        chosen, right = [], [folder / "own_board"]
    wrong = mistaken_work(plan, chosen, tmp_path)
    verdicts = self_check(name, [*right, *wrong], tmp_path / "handout")
    assert len(verdicts) == len(right) + len(wrong)

    # The grader's own verdicts on the solutions are known: 'grader verify' fails unless all pass.
    full = {check.id: "passed" for check in for_students(plan).plan.checks if check.counted}
    for path in right:
        assert {id: verdict for id, (verdict, _) in verdicts[path.name].items()} == full, path.name
    assert_agrees(plan, verdicts, wrong)


def test_visible_checks_beside_hidden_ones(tmp_path):
    rubric = tmp_path / "hiding.toml"
    rubric.write_text(
        'extends = "nim"\n[checks.nim.isover]\nhidden = true\n[checks.tree.any_game]\nhidden = true\n'
    )
    plan = load_plan(rubric)
    one_each = {mistake.check: mistake for mistake in plan.mistakes}
    paths = mistaken_work(
        plan, [one_each[id] for id in ("nim.moves", "tree.shape", "minimax.value")], tmp_path
    )
    assert_agrees(plan, self_check(rubric, paths, tmp_path / "handout"), paths)
