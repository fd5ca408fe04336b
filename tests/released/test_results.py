"""On the cases of its day, work gets the marks that each release gave it. An exception says why."""

import json
from pathlib import Path

import pytest

import grader
from grader.assignment.rubric import load_rubric
from grader.grading.planning import load_plan

FIRST, SECOND = (Path(__file__).with_name(commit) for commit in ("25ef442", "7fa3c3b"))

# These were charged again in the functions that use the faulty one. Each now costs what its own did.
EXCUSED_IN_FIRST = {
    "mistake ignores-rows": ["nim.moves", "nim.isover"],
    "mistake forgets-self": ["nim.moves", "nim.turns", "nim.isover"],
    "mistake rows-on-the-class": ["nim.moves"],
    "skeleton": ["nim.draw"],
}


def recorded(release, name, every=1):
    """The status and the failed checks of each piece of work in the corpus."""
    corpus = json.loads((release / "corpus" / f"{name}.json").read_text())
    excused = EXCUSED_IN_FIRST if release == FIRST else {}
    return {
        key: (then["status"], {id: m for id, m in then["failed"].items() if id not in excused.get(key, ())})
        for key, then in list(corpus.items())[::every]
    }


def graded(rubric, keys):
    """The same for today's code."""
    loaded = load_rubric(rubric)
    plan = load_plan(rubric, loaded.public_seed)
    work = {"reference": plan.reference, "skeleton": plan.outline.skeleton}
    work |= {f"mistake {each.misconception.id}": {**plan.reference, **each.files} for each in plan.mistakes}
    paths = {f"solution {path.name}": path for each in loaded.references for path in each.glob("solutions/*")}
    found = {}
    with grader.open_grader(rubric, seed=loaded.public_seed, repairs=False) as warm:
        for key in keys:
            if key in paths:
                result = warm.grade(paths[key])
            else:
                result = warm.grade_files({file: text.encode() for file, text in work[key].items()})
            failed = {
                check.id: [
                    check.verdict.value,
                    float(check.score),
                    check.misconception and check.misconception.id,
                ]
                for check in result.checks
                if not check.passed
            }
            found[key] = (result.status.value, failed)
    return found


@pytest.mark.parametrize(("name", "every"), [("nim", 1), ("kalah", 1), ("nim-lab", 14)])
def test_an_assignment_that_both_releases_shipped(name, every):
    then = recorded(SECOND, name, every)
    assert graded(name, then) == then == recorded(FIRST, name, every)


@pytest.mark.parametrize(
    ("release", "rubric", "every"),
    [
        (FIRST, "course/rubrics/nim-short.toml", 14),
        (SECOND, "starter/rubrics/noughts.toml", 1),
        (SECOND, "from-solution/rubrics/sticks.toml", 1),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_assignment_that_a_course_made(release, rubric, every):
    then = recorded(release, Path(rubric).stem, every)
    assert graded(release / rubric, then) == then


@pytest.mark.parametrize(("name", "every"), [("alphabeta", 3), ("tictactoe-functions", 24)])
def test_a_sample_of_each_assignment_that_came_later(name, every):
    then = recorded(SECOND, name, every)
    assert graded(name, then) == then
