import json
from pathlib import Path

import pytest

from grader.authoring.new import new_assignment
from grader.errors import UsageError
from tests.authoring.small import edit, write
from tests.command import grader, grader_process


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_new_assignment_passes_verify_as_it_stands(tmp_path):
    made = grader_process("new", "noughts", cwd=tmp_path)
    assert {tmp_path / line for line in made.stdout.splitlines()} == contents(tmp_path).keys()
    done = grader("verify", "rubrics/noughts.toml", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "The rubric noughts is sound.")
    assert "Mutants: 104 of 107 are caught, 3 listed as equivalent." in done.stdout


def test_a_student_who_forgets_draws_is_told_so(tmp_path):
    new_assignment("noughts", tmp_path)
    grader("handout", "noughts", "--solution", "--out", "work", cwd=tmp_path)
    edit(tmp_path / "work/tictactoe.py", " and not self.isover()", "")
    done = grader("grade", "noughts", "work", "--format", "json", "--no-repairs", cwd=tmp_path)
    result = json.loads(done.stdout)
    (failed,) = (check for check in result["checks"] if check["verdict"] != "passed")
    assert failed["id"] == "game.draw"
    assert failed["message"].endswith("look for a line too.")


@pytest.mark.parametrize(
    "there", ["rubrics/t.toml", "reference/t/mine.py", "student_template/t", "reference"]
)
def test_nothing_is_written_when_anything_is_in_the_way(tmp_path, there):
    write(tmp_path, {there: "mine"})
    before = set(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match=r"is there already|is a file"):
        new_assignment("t", tmp_path)
    assert (set(tmp_path.rglob("*")), (tmp_path / there).read_text()) == (before, "mine")


@pytest.mark.parametrize("name", ["", "../up", "a b", "t.toml", "-t", "t\n", "x" * 300, "nim", "Kalah"])
def test_a_name_that_would_not_work_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match=r"cannot be a name|is a shipped assignment"):
        new_assignment(name, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_nothing_to_block_the_next_try(tmp_path, monkeypatch):
    def read_bytes(path, read=Path.read_bytes):
        if path.name == "states.py":
            raise OSError("No space left on device")
        return read(path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "read_bytes", read_bytes)
        new_assignment("t", tmp_path)
    assert contents(tmp_path) == {}
    assert new_assignment("t", tmp_path)
