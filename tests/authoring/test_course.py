"""The rubrics of examples/course, which adapt nim."""

import subprocess
import sys
from pathlib import Path

import pytest

import grader
from grader.assignment.shipped import ROOT
from grader.authoring.verify import verify
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write

COURSE = Path(__file__).parents[2] / "examples/course"
SHORT, WINS, XO = (COURSE / f"rubrics/nim-{name}.toml" for name in ("short", "wins", "xo"))


def test_nim_xo_passes_verify():
    assert verify(XO).faults == ()


def test_nim_wins_passes_verify(tmp_path):
    # Its mutants and most of its known mistakes are those of nim, which "make verify" tries.
    inherited = [each.misconception.id for at, each in enumerate(load_plan("nim").mistakes) if at % 8]
    files = {
        "rubrics/own.toml": f"extends = '{WINS}'",
        "reference/own/mistakes.toml": "".join(f"{id}.drop = true\n" for id in inherited),
    }
    write(tmp_path, files)
    assert verify(tmp_path / "rubrics/own.toml", mutants=False).faults == ()


def test_points_limits_visibility_and_dropped_checks_take_effect():
    plan = load_plan(SHORT)
    counted = {check.id: check for check in plan.checks if check.counted}
    assert (plan.max_score, plan.limits.cpu_seconds, plan.limits.memory_mb) == (50, 3, 256)
    assert [id for id, check in counted.items() if check.hidden] == ["tree.any_game", "minimax.value"]
    assert not counted.keys() & {"nim.turns", "minimax.best_move"}


def test_a_courses_own_names_are_handed_out_and_marked_apart_from_the_constructor(tmp_path):
    files = grader.write_handout(WINS, tmp_path, solution=True)
    assert "minimax.py" not in {path.name for path in files}
    edit(tmp_path / "gametree.py", "self.state = gamestate", "self.state = gamestate / 0")
    result = grader.grade(WINS, tmp_path, repairs=False)
    assert {check.part for check in result.checks if not check.passed} == {"tree"}
    assert result.score == 70


def test_hiding_a_check_costs_a_right_answer_nothing(tmp_path):
    write(tmp_path, {"hides.toml": 'extends = "nim"\nchecks.tree.any_game.hidden = true'})
    assert (
        grader.grade(tmp_path / "hides.toml", ROOT / "reference/nim/solutions/value_in_the_tree.py").score
        == 100
    )


def test_nor_does_dropping_a_part_of_a_file_that_is_still_set(tmp_path):
    write(tmp_path, {"less.toml": 'extends = "kalah"\ndrop = ["tree"]'})
    result = grader.grade(
        tmp_path / "less.toml", ROOT / "reference/kalah/solutions/methods_of_a_dataclass.py"
    )
    assert (result.score, result.max_score) == (75, 75)


@pytest.fixture(scope="module")
def xo_grader():
    with grader.open_grader(XO, repairs=False) as opened:
        yield opened


@pytest.mark.parametrize(
    ("file", "old", "new", "id", "call"),
    [
        ("nim.py", "sum(self.piles) == 1", "len(self.piles) == 1", "nim.isover", "NimState([2]).is_over()"),
        ("nim.py", "piles[pile] -= count", "piles[0] -= count", "nim.moves", "make_move(move) for move in"),
        ("nim.py", 'else "X"', 'else "O"', "nim.turns", "{b.to_move for a in"),
        (
            "gametree.py",
            "get_possible_moves()]",
            "get_possible_moves()[:1]]",
            "tree.shape",
            "SearchTree(NimState(",
        ),
        ("minimax.py", "-solve(child)", "solve(child)", "minimax.value", "solve(SearchTree(Toy("),
    ],
)
def test_an_adapter_brings_every_check_and_the_marking_rule_to_a_courses_own_interface(
    xo_grader, tmp_path, file, old, new, id, call
):
    grader.write_handout(XO, tmp_path, solution=True)
    edit(tmp_path / file, old, new)
    result = xo_grader.grade(tmp_path)
    assert ([check.id for check in result.checks if not check.passed], result.status.value) == (
        [id],
        "graded",
    )
    example = result.fix_first.counterexample
    assert call in example.call
    subprocess.run([sys.executable, "-B", "-c", f"{example.setup}\n{example.call}"], cwd=tmp_path, check=True)
    assert "is_over() is true with one object left" in (tmp_path / "README.md").read_text()
