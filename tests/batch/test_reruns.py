"""What a second run on the same folder keeps, redoes and sets aside."""

import json
import shutil
from dataclasses import replace

import pytest

from grader.batch import run, runners, worklist
from grader.batch.run import grade_batch
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.model.result import Status
from grader.sandbox.confinement import Confinement
from tests.batch.classes import NO_MINIMAX, RIGHT, contents, results, scores, write_class
from tests.sites.layouts import write_folder, write_zip

ADA = "Lab_ada_attempt_2026-10-07-10-00-00_"
BASIL = "Lab_basil_attempt_2026-10-05-10-00-00_"
FILES = {ADA + n: text for n, text in RIGHT.items()} | {BASIL + n: text for n, text in NO_MINIMAX.items()}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    home = tmp_path_factory.mktemp("first")
    assert grade_batch("nim", write_folder(home / "class", FILES), home / "out", jobs=2).checked == 2
    return home


@pytest.fixture
def home(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "copy")


def again(home, assignment="nim", **options):
    return grade_batch(assignment, home / "class", home / "out", jobs=1, **options)


def final(home):
    return {identity: row["score"] for identity, row in scores(home / "out").items()}


def test_nothing_changed(home):
    before, calls = contents(home / "out"), []
    summary = grade_batch(
        "nim", write_zip(home / "class.zip", FILES), home / "out", progress=lambda *done: calls.append(done)
    )
    assert (summary.checked, summary.notices, calls) == (0, (), [(0, 2), (1, 2), (2, 2)])
    assert contents(home / "out") == before
    assert final(home) == {"ada": "100", "basil": "70"}


def test_one_worker_writes_the_same_as_two(home):
    before = contents(home / "out")
    assert again(home, regrade=True).checked == 2
    assert contents(home / "out") == before


def test_a_changed_submission_alone_is_graded(home):
    (home / "class" / f"{BASIL}minimax.py").write_text(RIGHT["minimax.py"])
    assert again(home).checked == 1
    assert final(home) == {"ada": "100", "basil": "100"}


@pytest.mark.parametrize("change", ["seed", "confinement", "code"])
def test_anything_behind_the_scores_regrades_everybody(home, monkeypatch, change):
    if change == "code":
        monkeypatch.setattr(run, "code_digest", lambda: "another")
    options = {"seed": {"seed": "private"}, "confinement": {"confinement": Confinement.OFF}}.get(change, {})
    assert again(home, **options).checked == 2


def test_overrides_and_lateness_run_no_student_code_and_can_be_taken_back(home):
    before = contents(home / "out")
    (home / "o.csv").write_text("id,score,reason\nbasil,75,=Well argued\nnobody,1,x\n")
    summary = again(home, overrides=home / "o.csv", due="2026-10-05", late_penalty_per_day=10)
    assert (summary.checked, final(home)) == (0, {"ada": "80", "basil": "75"})
    assert "no student matches nobody" in summary.notices[0]
    assert scores(home / "out")["basil"]["reason"] == "'=Well argued"
    assert results(home / "out")["ada"]["student"]["late"] is True

    (home / "o.csv").unlink()
    summary = again(home, regrade=True)
    assert (summary.kept, final(home)) == (("overrides", "policy"), {"ada": "80", "basil": "75"})

    summary = again(home, forget=["overrides", "policy"])
    assert (summary.checked, summary.notices) == (0, ("basil no longer has an override.",))
    assert "Well argued" in next(home.glob("out/earlier/*/.grader/overrides.csv")).read_text()
    again(home)
    assert contents(home / "out") == before


def test_an_override_can_score_somebody_who_handed_in_nothing(home):
    write_folder(home, {"r.csv": "username\nada\nbasil\ncleo\ndario\n", "o.csv": "username,score\ncleo,50\n"})
    summary = again(home, roster=home / "r.csv", overrides=home / "o.csv")
    assert [student.id for student in summary.missing] == ["dario"]
    assert final(home) == {"ada": "100", "basil": "70", "cleo": "50", "dario": ""}


def test_a_faulty_file_changes_nothing(home):
    before = contents(home / "out")
    (home / "o.csv").write_text("id,score\nbasil,lots\n")
    with pytest.raises(UsageError, match="line 2"):
        again(home, overrides=home / "o.csv")
    assert again(home).kept == ()
    assert contents(home / "out") == before


def test_a_student_who_left_the_download_is_set_aside(home):
    for path in home.glob("class/*basil*"):
        path.unlink()
    assert again(home).notices[0].startswith("No longer in the download: basil.")
    assert list(results(home / "out")) == list(final(home)) == ["ada"]
    assert json.loads(next(home.glob("out/earlier/*/results/basil.json")).read_text())["score"] == 70


def test_edited_and_missing_files_are_written_anew_and_the_edits_saved(home):
    before = contents(home / "out")
    write_folder(home / "out", {"results/ada.json": "mine", "scores.csv": "mine"})
    (home / "out/feedback/basil.html").unlink()
    (home / "out/index.html").unlink()
    summary = again(home)
    assert (summary.checked, len(summary.notices)) == (0, 2)
    assert [path.read_text() for path in home.glob("out/earlier/*/**/*.*")] == ["mine", "mine"]
    assert again(home).checked == 0
    assert contents(home / "out") == before


def test_our_own_failure_is_no_zero_and_is_not_kept(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worklist, "merge_uploads", lambda *_: 1 / 0)
        assert {standing.status for standing in again(home).standings} == {Status.GRADER_ERROR}
    assert final(home) == {"ada": "", "basil": ""}
    assert again(home).checked == 2


def test_a_result_that_the_clock_cut_short_is_graded_again(home, monkeypatch):
    graded = Grader.grade_upload

    def in_a_pause(*arguments, **options):
        result, work = graded(*arguments, **options)
        return replace(result, was_cut_short=True) if result.score == 100 else result, work

    monkeypatch.setattr(runners, "WorkerPool", lambda worker: worker)
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade_upload", in_a_pause)
        again(home, regrade=True)
    assert [again(home).checked for _ in range(2)] == [1, 0]


def test_a_newer_format_is_left_alone(home):
    (home / "out/.grader/state.json").write_text('{"format": 4}')
    with pytest.raises(UsageError, match="newer version"):
        again(home)


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("class", "download itself"),
        ("class/ada", "part of the"),
        ("site", "index.html"),
        ("site/index.html", "file"),
    ],
)
def test_somebody_elses_files_are_not_overwritten(tmp_path, out, message):
    write_class(tmp_path / "class", ada=RIGHT, basil=RIGHT)
    write_folder(tmp_path / "site", {"index.html": "mine"})
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match=message):
        grade_batch("nim", tmp_path / "class", tmp_path / out)
    assert sorted(tmp_path.rglob("*")) == before


def test_results_inside_the_source_as_the_current_folder(tmp_path, monkeypatch):
    # A worker that imported from the current folder would run this outside the sandbox.
    write_folder(tmp_path, {"ada/nim.py": RIGHT["nim.py"], "pickle.py": "raise SystemExit(9)"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    assert grade_batch("nim", ".", "out", jobs=1).checked == 2
    assert grade_batch("nim", ".", "out", jobs=1).checked == 0
    assert scores(tmp_path / "out")["ada"]["score"] == "40"
