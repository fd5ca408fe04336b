"""What holds a solution is closed to other users, and no command writes over an assignment."""

import os
import stat

import pytest

from tests.authoring.small import write
from tests.command import grader
from tests.judge.own_course import assignment

SOLUTION = "def double(n):\n    return 2 * n\n"
CHECKS = """
    @check("doubles", points=1, cases=[1, 2])
    def value(student, n):
        return student.double(n)
"""


@pytest.fixture(scope="module")
def rubric(tmp_path_factory):
    return assignment(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS)


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    assert os.umask(before) == 0o022


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def modes(folder):
    return {mode(path) for path in (folder, *folder.rglob("*"))}


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (0o755, {0o700, 0o600}),
        (0o1777, {0o700, 0o600}),
        (0o750, {0o2750, 0o640}),
        (0o2775, {0o2770, 0o660}),
        (0o2755, {0o2750, 0o640}),
    ],
    ids=["ordinary", "temporary", "group reads", "group writes", "setgid"],
)
def test_a_solved_copy_is_open_only_to_a_group_that_its_folder_was_prepared_for(
    rubric, tmp_path, folder, expected
):
    tmp_path.chmod(folder)
    grader("handout", rubric, "--solution", "--out", tmp_path / "new/solved")
    assert (modes(tmp_path / "new"), mode(tmp_path)) == (expected, folder)


def test_what_is_for_students_stays_readable(rubric, tmp_path):
    grader("handout", rubric, "--out", tmp_path / "handout")
    grader("package", rubric, "--platform", "github", "--out", tmp_path / "github")
    assert modes(tmp_path / "handout") == modes(tmp_path / "github") == {0o755, 0o644}


def test_a_private_bundle_is_closed_even_where_an_open_one_was(rubric, tmp_path):
    write(tmp_path, {"upload.zip": "an earlier one"})
    grader("package", rubric, "--platform", "gradescope", "--out", tmp_path / "upload.zip", "--force")
    grader("package", rubric, "--platform", "prairielearn", "--out", tmp_path / "question")
    assert mode(tmp_path / "upload.zip") == 0o600
    assert (modes(tmp_path / "question"), mode(tmp_path / "question/tests/run.sh")) == ({0o700, 0o600}, 0o700)


@pytest.mark.parametrize("options", [(), ("--from", "mine")], ids=["starter", "own solution"])
def test_a_new_reference_folder_is_closed_and_its_template_is_not(tmp_path, options):
    write(tmp_path, {"mine/m.py": SOLUTION})
    grader("new", "hw", *options, cwd=tmp_path)
    assert (mode(tmp_path / "reference/hw"), modes(tmp_path / "student_template")) == (0o700, {0o755, 0o644})


def test_kept_plans_are_closed(rubric, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    grader("list", rubric)
    assert (mode(tmp_path / "plans"), any((tmp_path / "plans").iterdir())) == (0o700, True)


@pytest.mark.parametrize(
    "command",
    [
        "handout --out reference/own",
        "handout --out link",
        "handout --solution --out student_template/own",
        "handout --solution --out student_template/own/try",
        "package --platform github --out reference/own",
    ],
)
def test_out_may_not_be_among_the_assignments_own_files(tmp_path, command):
    rubric = assignment(tmp_path, SOLUTION, CHECKS)
    (tmp_path / "link").symlink_to("reference/own")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    done = grader(*command.split(), rubric, "--force", cwd=tmp_path)
    assert (done.returncode, contents()) == (2, before)
    assert "which the assignment is made from" in done.stderr


def test_a_rubric_that_a_student_hands_in_is_not_run(tmp_path):
    assignment(tmp_path, SOLUTION, f"open({str(tmp_path / 'ran')!r}, 'w')\n").rename(
        tmp_path / "rubrics/alphabeta.toml"
    )
    (tmp_path / "reference/own").rename(tmp_path / "reference/alphabeta")
    (tmp_path / "student_template/own").rename(tmp_path / "student_template/alphabeta")
    done = grader("grade", "alphabeta", ".", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "ran").exists()) == (2, False)
    assert "may be a student's" in done.stderr
