"""The real command on real files."""

import json
import os
import pty
import subprocess

import pytest

import grader
from grader import UsageError, write_handout
from tests.command import GRADER, grader_process
from tests.command import grader as run
from tests.judge.work import ISOVER, edited


@pytest.fixture(scope="module")
def wrong(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wrong")
    for name, text in edited((ISOVER, "return sum(self.rows) == 0")).items():
        (folder / name).write_text(text)
    return folder


def test_text_leads_with_the_thing_to_fix(wrong):
    done = grader_process("grade", "nim", wrong)
    assert done.returncode == 0
    lines = done.stdout.splitlines()
    assert lines[2] == "Fix this first: isover() is true with one object left"
    assert lines[3].startswith("  Nim([1]).isover() returns False, not True. One small change to the line")
    assert "the last object loses" in lines[4]
    assert lines[6:11] == [
        "  try       from nim import Nim",
        "            Nim([1]).isover()",
        "  expected  True",
        "  actual    False",
        "  at        nim.py, line 27",
    ]
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(wrong, no_color, coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(
        [*GRADER, "grade", "nim", wrong, "--no-repairs"], stdout=theirs, env=environment, check=True
    )
    shown = os.read(ours, 200)
    os.close(ours)
    os.close(theirs)
    assert (b"\x1b[" in shown) == coloured


def test_json_equals_the_library(wrong, tmp_path):
    done = run("grade", "nim", wrong, "--format", "json", "--out", tmp_path / "new" / "result.json")
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "new" / "result.json").read_text() == grader.to_json(grader.grade("nim", wrong))


@pytest.mark.parametrize(("percent", "status"), [("50", 0), ("100%", 1)])
def test_fail_under(wrong, percent, status):
    assert run("grade", "nim", wrong, "--fail-under", percent, "--no-repairs").returncode == status


def test_a_single_file(wrong):
    result = json.loads(run("grade", "nim", wrong / "gametree.py", "--format", "json", "--no-repairs").stdout)
    assert (result["score"], result["max_score"]) == (30, 100)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nim", "nowhere"], "nowhere"),
        (["nin", "."], "'nin'. Did you mean 'nim'?"),
        (["missing.toml", "."], "missing.toml"),
        (["typo.toml", "."], "cpu_secnds"),
        (["nim", ".", "--fail-under", "nan"], "--fail-under"),
        (["nim", "typo.toml", "--out", "typo.toml"], "replace the submission"),
    ],
)
def test_wrong_usage_is_one_line(arguments, words, tmp_path):
    (tmp_path / "typo.toml").write_text('extends = "nim"\n[limits]\ncpu_secnds = 1\n')
    done = run("grade", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert words in line


def test_our_own_failure_is_no_zero(wrong, monkeypatch):
    def fail(*arguments):
        raise OSError("the disk is full")

    monkeypatch.setattr("grader.sandbox.sandbox.Sandbox.start", fail)
    result = grader.grade("nim", wrong)
    assert (result.status, result.score) == (grader.Status.GRADER_ERROR, None)
    assert "the disk is full" in result.notes[0]


def test_list():
    assert [line.split()[:2] for line in grader_process("list").stdout.splitlines()] == [
        ["alphabeta", "100"],
        ["connect-four", "100"],
        ["kalah", "100"],
        ["nim", "100"],
        ["nim-lab", "70"],
        ["tictactoe-functions", "100"],
    ]


def test_a_handout_is_a_submission_and_replaces_no_work(tmp_path):
    assert grader_process("handout", "nim-lab", "--out", tmp_path).returncode == 0
    assert not (tmp_path / "minimax.py").exists()
    assert "| Total | 70 |" in (tmp_path / "README.md").read_text()
    skeleton = grader.grade("nim-lab", tmp_path, repairs=False)
    assert (skeleton.score, skeleton.status, skeleton.notes) == (0, grader.Status.GRADED, ())

    refused = run("handout", "nim-lab", "--out", tmp_path, "--solution")
    assert (refused.returncode, "nim.py" in refused.stderr) == (2, True)
    grader.write_handout("nim-lab", tmp_path, solution=True, force=True)
    assert grader.grade("nim-lab", tmp_path).score == 70


def test_every_public_name_is_there():
    assert all(callable(getattr(grader, name)) for name in grader.__all__)


def test_the_handout_says_which_python_grades(tmp_path):
    write_handout("nim-lab", tmp_path, python="3.10")
    assert "graded with Python 3.10." in (tmp_path / "README.md").read_text()
    with pytest.raises(UsageError, match="Write it as 3"):
        write_handout("nim-lab", tmp_path, python="latest")
