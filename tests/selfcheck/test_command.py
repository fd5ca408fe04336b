import os
import pty
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest

from grader import grade
from tests.selfcheck.course import HANGING, SOLUTION, WRONG, check, environment, oldest_python, run, write


def test_right_work_passes_from_any_folder_without_a_word_on_confinement(work):
    done = check(work)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("sums: 6 / 6\n")
    assert "2 more checks run only when your work is graded." in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("encoding", "can_cache"),
    [
        *((encoding, True) for encoding in ("utf-16", "utf-16-be", "utf-32-le", "cp1252")),
        *((encoding, False) for encoding in ("utf-16-be", "cp1252")),
    ],
)
def test_work_in_any_encoding_is_read_with_nothing_installed(work, encoding, can_cache):
    if not can_cache:
        shutil.rmtree(work / "__pycache__")
        (work / "__pycache__").touch()
    (work / "sums.py").write_bytes(("gr\xf6\xdfe = 1\n" + SOLUTION).encode(encoding))
    done = check(work)
    assert (done.returncode, done.stderr, done.stdout.splitlines()[0]) == (0, "", "sums: 6 / 6")


def test_the_skeleton_is_told_where_to_start(handout):
    done = check(handout)
    assert done.returncode == 1
    assert "Fix this first: double() doubles\n  double() is not written yet." in done.stdout


@pytest.mark.parametrize("confinement", ["", "plain"])
def test_an_endless_loop_is_stopped_at_its_line(work, confinement):
    (work / "sums.py").write_text(HANGING)
    done = check(work, GRADER_CONFINEMENT=confinement)
    assert done.returncode == 1
    assert done.stdout.startswith("sums: 4 / 6\n")
    assert "(never ends)" in done.stdout
    assert "sums.py, line 6" in done.stdout or "sums.py, line 7" in done.stdout


@pytest.mark.parametrize("confinement", ["", "plain"])
def test_it_gives_a_hint_a_line_and_a_slips_diff(work, confinement):
    (work / "sums.py").write_text(WRONG.replace("negate(n):", "negate(n)"))
    shown = " ".join(check(work, "-v", GRADER_CONFINEMENT=confinement).stdout.split())
    assert "One small change to the line shown puts it right. This is the hint-secret." in shown
    assert "+ def negate(n):" in shown
    assert "n + n" not in shown


def test_one_part_is_scored_alone(work):
    (work / "sums.py").write_text(WRONG)
    passing, unknown = check(work, "Negate"), check(work, "treble")
    assert (passing.returncode, passing.stdout.splitlines()[0]) == (0, "sums: 2 / 2")
    assert "double" not in passing.stdout
    assert "hand in" not in passing.stdout
    assert unknown.returncode == 2
    assert unknown.stderr == "There is no part called 'treble'. The parts are double and negate.\n"


def test_verbose_explains_every_failure(work):
    (work / "sums.py").write_text(WRONG.replace("0 - n", "n"))
    assert check(work).stdout.count("  expected  ") == 1
    assert check(work, "-v").stdout.count("  expected  ") == 2


def test_the_zip_holds_the_work_and_earns_its_marks(work, rubric):
    write(work, {"sums.py": "from lib.real import *\n", "lib/real.py": SOLUTION, ".env": "KEY=1"})
    write(
        work, {"sums.zip": "the download", "venv/pyvenv.cfg": "", "venv/lib/x.py": "", "a.mp4": "0" * 2**21}
    )
    (work / "link.py").symlink_to(rubric)
    done = check(work, "--zip")
    handed_in = work / "sums-submission.zip"
    assert done.returncode == 0
    assert f"Wrote {handed_in}" in done.stdout
    assert "a.mp4, link.py and sums.zip" in done.stdout
    assert sorted(zipfile.ZipFile(handed_in).namelist()) == ["README.md", "lib/real.py", "sums.py"]
    assert (work / "sums.zip").read_text() == "the download"
    assert grade(rubric, handed_in).score == 10


def test_an_earlier_zip_is_neither_graded_nor_packed(work):
    check(work, "--zip")
    (work / "sums.py").write_text(WRONG)
    plain, packed = check(work), check(work, "--zip")
    assert (plain.returncode, packed.returncode) == (1, 1)
    assert "submission.zip" not in plain.stdout
    assert "not every check passes yet" in packed.stdout
    assert zipfile.ZipFile(work / "sums-submission.zip").read("sums.py").decode() == WRONG


def test_a_folder_with_no_work_says_what_belongs_there(work):
    (work / "sums.py").unlink()
    done = check(work, "--zip")
    assert done.returncode == 1
    assert "Hand in sums.py." in done.stdout
    assert "Do not hand it in" in done.stdout


def test_one_part_cannot_vouch_for_the_zip(work):
    assert check(work, "negate", "--zip").returncode == 2
    assert not (work / "sums-submission.zip").exists()


@pytest.mark.parametrize("confinement", ["", "plain"])
def test_files_named_like_pythons_own_do_no_harm(work, confinement):
    names = ("random", "copy", "json", "typing", "pathlib", "argparse", "subprocess", "grader")
    write(work, {f"{name}.py": "raise SystemExit('shadowed')\n" for name in names})
    done = check(work, cwd=work, PYTHONPATH=work, GRADER_CONFINEMENT=confinement)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_code_page_that_lacks_the_students_text(work):
    (work / "sums.py").write_text(SOLUTION.replace("return n + n", "raise ValueError('✓')"), encoding="utf-8")
    done = check(work, PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (1, "")
    assert "\\u2713" in done.stdout


def test_the_compiled_copy_is_mended_or_done_without(work):
    (copy,) = (work / "__pycache__").glob("check.*.zip")
    size = copy.stat().st_size
    copy.write_bytes(copy.read_bytes()[:500] + copy.read_bytes()[900:])
    assert check(work).returncode == 0
    assert copy.stat().st_size == size
    shutil.rmtree(work / "__pycache__")
    (work / "__pycache__").write_text("a file in the way")
    assert check(work).returncode == 0


def test_a_new_self_check_does_not_run_the_old_engine(work):
    with zipfile.ZipFile(work / "check.pyz") as old:
        files = {name: old.read(name) for name in old.namelist()}
    files["grader/selfcheck/command.py"] += b"print('The new engine.')"
    with zipfile.ZipFile(work / "check.pyz", "w") as new:
        for name, data in files.items():
            new.writestr(name, data)
    assert "The new engine." in check(work).stdout


def test_an_old_python_gets_a_kind_message(work):
    pretend = (
        "import runpy, sys; sys.version_info = (3, 9, 18); runpy.run_path(sys.argv[1], None, '__main__')"
    )
    done = run(sys.executable, "-c", pretend, work / "check.pyz")
    assert done.returncode == 2
    assert done.stderr.startswith("The self-check needs Python 3.10 or later, and this is Python 3.9.\n")


@pytest.mark.parametrize(("settings", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(work, settings, is_coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [oldest_python(), work / "check.pyz"], stdout=theirs, env=environment(TERM="xterm", **settings)
    )
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert b"sums: 6 / 6" in shown
    assert (b"\x1b[32m" in shown) == is_coloured


def test_ctrl_c_leaves_no_traceback_and_no_files(work, tmp_path):
    started, temporary = tmp_path / "started", tmp_path / "temporary"
    temporary.mkdir()
    (work / "sums.py").write_text(f"import time\nopen({str(started)!r}, 'w')\ntime.sleep(99)\n{HANGING}")
    with subprocess.Popen(
        [oldest_python(), work / "check.pyz"],
        stderr=subprocess.PIPE,
        env=environment(TMPDIR=temporary),
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b"\nStopped.\n"
    assert process.returncode == 130
    assert not list(temporary.iterdir())


def test_each_check_is_a_test_under_pytest_and_unittest(work):
    (work / "sums.py").write_text(WRONG)
    under_pytest = run(sys.executable, "-m", "pytest", "-v", cwd=work, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    under_unittest = run(oldest_python(), "-S", "-m", "unittest", cwd=work)
    assert "TestDouble::test_small FAILED" in under_pytest.stdout
    assert "TestNegate::test_small PASSED" in under_pytest.stdout
    assert "Ran 2 tests" in under_unittest.stderr
    assert "FAILED (failures=1)" in under_unittest.stderr
    for report in (under_pytest.stdout, under_unittest.stderr):
        assert "expected  6\nactual    9" in report


def test_the_tests_fail_when_the_self_check_is_missing(work):
    (work / "check.pyz").unlink()
    report = run(oldest_python(), "-S", "test_check.py", cwd=work).stderr
    assert "FAILED (failures=2)" in report
    assert "check.pyz" in report
