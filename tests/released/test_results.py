"""A score differs from that of release 25ef442 only where the marking rule says that it was wrong."""

import json

import pytest

import grader
from grader.assignment.planning import load_plan
from grader.assignment.rubric import load_rubric
from tests.released.fixtures import RELEASED

RUBRICS = {
    "noughts": RELEASED / "starter/rubrics/noughts.toml",
    "nim-short": RELEASED / "course/rubrics/nim-short.toml",
    "nim-wins": RELEASED / "course/rubrics/nim-wins.toml",
}

# These were charged again in the functions that use the faulty one. Each now costs what its own did.
EXCUSED = {
    "mistake ignores-rows": ["nim.moves", "nim.isover"],
    "mistake forgets-self": ["nim.moves", "nim.turns", "nim.isover"],
    "mistake rows-on-the-class": ["nim.moves"],
    "mistake needs-every-move": ["outcome.loses"],
    "mistake not-winning-is-losing": ["outcome.wins"],
    "mistake no-change-of-side": ["search.best_move"],
    "mistake draw-is-a-loss": ["search.best_move"],
    "skeleton": ["nim.draw"],
}


def differences(name, rubric, chosen):
    plan, recorded = load_plan(rubric), json.loads((RELEASED / "corpus" / f"{name}.json").read_text())
    work = {"reference": plan.reference, "skeleton": plan.outline.skeleton}
    work |= {f"mistake {each.misconception.id}": {**plan.reference, **each.files} for each in plan.mistakes}
    paths = {
        f"solution {path.name}": path
        for each in load_rubric(rubric).references
        for path in each.glob("solutions/*")
    }
    found = {}
    with grader.open_grader(rubric, repairs=False) as warm:
        for key in list(recorded)[chosen]:
            files = {file: text.encode() for file, text in work.get(key, {}).items()}
            result = warm.grade(paths[key]) if key in paths else warm.grade_files(files)
            failed = {
                check.id: [
                    check.verdict.value,
                    float(check.score),
                    check.misconception and check.misconception.id,
                ]
                for check in result.checks
                if not check.passed
            }
            then = {
                id: mark for id, mark in recorded[key]["failed"].items() if id not in EXCUSED.get(key, ())
            }
            if (result.status.value, failed) != (recorded[key]["status"], then):
                found[key] = (result.status.value, failed, then)
    return found


@pytest.mark.parametrize("name", ["nim", "kalah", "noughts"])
def test_the_whole_corpus(name):
    assert differences(name, RUBRICS.get(name, name), slice(None)) == {}


@pytest.mark.parametrize("name", ["nim-lab", "nim-short", "nim-wins"])
def test_a_sample_of_each_extension(name):
    assert differences(name, RUBRICS.get(name, name), slice(None, None, 14)) == {}


@pytest.mark.parametrize("name", ["nim", "nim-lab", "kalah"])
def test_an_extension_that_sets_a_key_of_format_1_for_every_check(name, tmp_path):
    keys = "".join(f"checks.{check.id}.uses = []\n" for check in load_plan(name).checks)
    (tmp_path / "own.toml").write_text(f'extends = "{name}"\n{keys}')
    assert {route.body for check in load_plan(tmp_path / "own.toml").checks for route in check.routes} == {
        "body"
    }
    assert differences(name, tmp_path / "own.toml", slice(1, None, 13)) == {}
