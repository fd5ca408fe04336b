"""What users stored with a release still opens, and what they wrote against it still runs."""

import csv
import shutil
from functools import partial
from pathlib import Path

import pytest

import grader
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write
from tests.released.fixtures import RELEASED, copy_released_starter
from tests.review.markers import Marker

pytestmark = pytest.mark.usefixtures("no_worker_processes")

EXAMPLES = Path(__file__).parents[2] / "examples"


def scores(folder):
    with (folder / "scores.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: (row["score"], row["status"]) for row in csv.DictReader(file)}


def test_a_results_folder_exports_and_keeps_its_roster_and_overrides_in_a_rerun(tmp_path):
    folder = Path(shutil.copytree(RELEASED / "results", tmp_path / "results"))
    grader.export_grades(folder, "canvas", tmp_path / "upload.csv", template=EXAMPLES / "gradebook.csv")
    assert "4021" in (tmp_path / "upload.csv").read_text(encoding="utf-8-sig")
    rerun = partial(grader.grade_batch, "nim", EXAMPLES / "class", folder, repairs=False)
    rerun()
    moved = {id: now for id, now in scores(folder).items() if now != scores(RELEASED / "results")[id]}
    assert moved == {
        "4026": ("70.1", "graded"),  # minimax() is asked about real positions too, with a right isover()
        "4028": ("123", "needs_review"),  # a syntax error costs its method, so +35 no longer fits
        "4029": ("88", "graded"),  # answers before a timeout earn nothing
    }
    rerun(regrade=True)
    assert scores(folder)["4028"] == ("123", "needs_review")
    (tmp_path / "overrides.csv").write_text("id,change,reason\n4028,+7,A colon\n")
    rerun(overrides=tmp_path / "overrides.csv")
    assert scores(folder)["4028"] == ("95", "graded")


def test_a_results_folder_opens_whole_at_the_desk(tmp_path):
    folder = Path(shutil.copytree(RELEASED / "results", tmp_path / "results"))
    export = partial(grader.export_grades, folder, "canvas", template=EXAMPLES / "gradebook.csv")
    export(tmp_path / "before.csv")
    lin = Marker(folder)
    assert list(lin.queue()) == ["4032", "4033"]
    assert "one missing colon" in lin.get(lin.student("4028"))
    export(tmp_path / "after.csv")
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()
    lin.act("4032", "confirm")
    export(tmp_path / "after.csv")
    before = scores(RELEASED / "results")
    assert scores(folder) == before | {"4032": (before["4032"][0], "graded")}
    assert not (folder / "earlier").exists()


def test_overrides_that_the_release_moved_to_earlier_come_back(tmp_path):
    shutil.copytree(RELEASED / "results", tmp_path / "earlier/2026-10-06T10-00-00")
    state = (RELEASED / "results/.grader/state.json").read_text().replace('"nim"', '"kalah"')
    write(tmp_path, {".grader/state.json": state})
    write(tmp_path / "in", {path.name: path.read_text() for path in EXAMPLES.glob("class/snicker*")})
    grader.grade_batch("nim", tmp_path / "in", tmp_path)
    assert scores(tmp_path)["4031"] == ("80", "graded")


def test_the_starter_is_still_sound(tmp_path):
    report = grader.verify(copy_released_starter("t", tmp_path))
    assert (report.faults, report.warnings) == ((), ())


def extension(root, rubric, **files):
    write(
        root,
        {"rubrics/own.toml": rubric} | {f"reference/own/{name}.py": text for name, text in files.items()},
    )
    return root / "rubrics/own.toml"


def calls(rubric, id):
    (check,) = (check for check in load_plan(rubric).checks if check.id == id)
    return [question.call for question in check.body.questions]


def failed(rubric, folder, *change):
    write(folder, load_plan(rubric).reference)
    if change:
        edit(folder / change[0], *change[1:])
    return [check.id for check in grader.grade(rubric, folder, repairs=False).checks if not check.passed]


def test_an_extension_replaces_a_function_of_the_cases_and_can_call_the_first_one(tmp_path):
    cases = "import cases\n\ndef boards(random):\n    return [*cases.boards(random)[:2], {'board': [9, 9]}]\n"
    rubric = extension(tmp_path, 'extends = "nim"', cases=cases)
    assert calls(rubric, "nim.isover") == ["Nim([1]).isover()", "Nim([2]).isover()", "Nim([9, 9]).isover()"]


def test_an_extension_replaces_a_check_and_names_other_cases(tmp_path):
    checks = """import cases
from grader.checks import check

@check("Not over", id="nim.isover", function="Nim.isover", cases=cases.positions, shown="not over: {board}")
def goes_on(student, board):
    return not student.Nim(board).isover()
"""
    rubric = extension(tmp_path, 'extends = "nim"', checks=checks)
    assert calls(rubric, "nim.isover")[:2] == ["not over: [1]", "not over: [2]"]
    assert failed(rubric, tmp_path / "work") == []
    assert failed(rubric, tmp_path / "work", "nim.py", "sum(self.rows)", "len(self.rows)") == ["nim.isover"]


def test_an_extension_replaces_a_check_and_can_call_the_first_ones_probe(tmp_path):
    checks = """import cases
from probes import is_lazy
from grader.checks import check, fail

@check("Lazy", id="tree.lazy", function="GameTree", cases=cases.openings, shown="GameTree({state}).moves")
def lazy(student, work, state):
    if not isinstance(student.GameTree(state).moves, list):
        fail("must have a list in .moves.")
    return is_lazy(work, state)
"""
    rubric = extension(tmp_path, 'extends = "kalah"', checks=checks)
    assert failed(
        rubric, tmp_path / "work", "strategy.py", "return self._moves", "return tuple(self._moves)"
    ) == ["tree.lazy"]


def test_an_extension_without_the_game_is_graded_on_toys(tmp_path):
    rubric = extension(tmp_path, 'extends = "nim"\ndrop = ["nim"]')
    assert failed(rubric, tmp_path / "work") == []
    assert "nim.py" not in load_plan(rubric).outline.skeleton
    assert failed(rubric, tmp_path / "work", "minimax.py", "-minimax", "minimax") == ["minimax.value"]


@pytest.mark.parametrize("name", ["alphabeta", "tictactoe-functions"])
def test_a_courses_own_rubric_wins_over_a_newly_shipped_name(tmp_path, monkeypatch, name):
    copy_released_starter(name, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert grader.grade(name, f"reference/{name}/solutions/one_file.py").checks[0].id == "game.isover"
