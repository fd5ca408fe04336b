"""A batch whose processes are killed, whose disk fills, or whose students are hostile."""

import errno
import io
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from grader.batch import worker_pool
from grader.batch.export import export_grades
from grader.batch.run import grade_batch
from grader.errors import GraderError, UsageError
from tests.batch.classes import (
    RIGHT,
    contents,
    is_gone,
    results,
    scores,
    wait_for,
    write_class,
)
from tests.command import GRADER, grader_process
from tests.sandbox.helpers import cpu_ticks, descendants

# A batch that stands still once two students are done.
PAUSING = """
import sys, grader.batch.worker_pool
grader.batch.worker_pool.GATHERING_SECONDS = 0
pause = lambda done, total: done == 2 and (print(flush=True), sys.stdin.read())
grader.grade_batch("nim", *sys.argv[1:], jobs=1, progress=pause)
"""


def right_class(tmp_path, size):
    return write_class(tmp_path / "class", **{f"s{number}": RIGHT for number in range(size)})


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_process_and_resumes(tmp_path, how):
    source, out = right_class(tmp_path, 4), tmp_path / "out"
    command = [sys.executable, "-c", PAUSING, source, out]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as batch:
        assert batch.stdout.readline()
        with pytest.raises(UsageError, match="another run is using"):
            grade_batch("nim", source, out)
        family = batch.children(recursive=True)
        batch.send_signal(how)
        batch.wait()
    assert len(family) >= 2
    wait_for(lambda: all(map(is_gone, family)), 10)

    with pytest.raises(UsageError, match="did not finish"):
        export_grades(out, "canvas", tmp_path / "upload.csv")
    assert grade_batch("nim", source, out).checked == 2
    assert [result["score"] for result in results(out).values()] == [100] * 4


def test_ctrl_c_ends_the_command_without_a_traceback(tmp_path):
    endless = RIGHT | {"nim.py": RIGHT["nim.py"] + "\nNim.isover = lambda self: any(iter(int, 1))\n"}
    command = [
        *GRADER,
        "batch",
        "nim",
        write_class(tmp_path / "class", ada=endless),
        "--out",
        tmp_path / "out",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as batch:
        wait_for(lambda: any(cpu_ticks(pid) > 20 for pid in descendants(batch.pid)[1:]))
        batch.send_signal(signal.SIGINT)
        assert "Traceback" not in batch.communicate()[1]
    assert batch.returncode == 130


def test_a_finished_job_is_handed_over_while_another_hangs_and_before_a_failure():
    may_end = threading.Event()

    def do(job):
        if job == "slow":
            may_end.wait()
        if job == "fatal":
            raise GraderError("no sandbox")
        return job

    outputs = worker_pool.do_locally(iter(["quick", "slow"]), SimpleNamespace(do=do), 1)
    assert next(outputs) == ["quick"]
    may_end.set()
    assert list(outputs) == [["slow"]]

    outputs = worker_pool.do_locally(iter(["quick", "fatal"]), SimpleNamespace(do=do), 1)
    assert next(outputs) == ["quick"]
    with pytest.raises(GraderError, match="no sandbox"):
        next(outputs)


def test_a_killed_worker_costs_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(worker_pool, "GATHERING_SECONDS", 0)
    others = set(psutil.Process().children())

    def kill_the_worker(done, total):
        if done == 1:
            [worker] = set(psutil.Process().children()) - others
            worker.kill()

    grade_batch("nim", right_class(tmp_path, 4), tmp_path / "out", jobs=1, progress=kill_the_worker)
    assert [result["score"] for result in results(tmp_path / "out").values()] == [100] * 4


def test_a_submission_whose_worker_dies_twice_fails_alone(tmp_path, monkeypatch):
    python = tmp_path / "python"
    dying = 'for n in 1 2; do mkdir "$0.$n" 2>/dev/null && exit 7; done'
    python.write_text(f'#!/bin/sh\n{dying}\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    grade_batch("nim", right_class(tmp_path, 2), tmp_path / "out", jobs=1, confinement="off")
    first, second = results(tmp_path / "out").values()
    assert (first["status"], first["score"], second["score"]) == ("grader_error", None, 100)
    assert "status 7" in first["notes"][0]


def test_a_script_needs_no_main_guard_and_nothing_is_imported_from_the_current_folder(tmp_path):
    source, out = write_class(tmp_path / "class", ada=RIGHT, basil=RIGHT), tmp_path / "out"
    for name in ("random", "pickle", "signal"):
        (source / f"{name}.py").write_text("print('imported'); raise SystemExit(9)")
    script = tmp_path / "script.py"
    script.write_text(
        f"import grader\nprint('started')\ngrader.grade_batch('nim', '.', {str(out)!r}, jobs=1)"
    )
    run = subprocess.run([sys.executable, script], cwd=source, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "started\n", "")
    assert [results(out)[name]["score"] for name in ("ada", "basil")] == [100, 100]


def test_a_full_disk_spoils_no_earlier_result(tmp_path, monkeypatch):
    source, out = write_class(tmp_path / "class", ada=RIGHT, basil=RIGHT), tmp_path / "out"
    grade_batch("nim", source, out, jobs=1)
    before, opened = contents(out), Path.open
    (source / "ada/minimax.py").unlink()

    class FillsUp(io.FileIO):
        def write(self, data):
            super().write(data[:1000])
            if b"schema_version" in data:
                raise OSError(errno.ENOSPC, "No space left on device")
            super().write(data[1000:])

    def open_file(path, mode="r", *args, **keywords):
        return FillsUp(path, "w") if mode == "wb" else opened(path, mode, *args, **keywords)

    with monkeypatch.context() as patch, pytest.raises(GraderError, match=r"disk that holds .* is full"):
        patch.setattr(Path, "open", open_file)
        grade_batch("nim", source, out, jobs=1)
    assert contents(out) == before
    assert not list(out.rglob(".draft*"))
    assert grade_batch("nim", source, out, jobs=1).notices == ()
    assert results(out)["ada"]["score"] == 70


def test_a_hostile_student_stays_text_and_reads_nobody_elses_work(tmp_path):
    source, out = tmp_path / "class", tmp_path / "out"
    thief = {"nim.py": f"exec(open({str(source / 'ada/nim.py')!r}).read())\nclass Nim(Nim): pass\n"}
    name = "=cmd|<img src=x>\u202e"
    write_class(source, ada=RIGHT, thief=thief, **{name: {}})
    (source / name).mkdir()
    run = grader_process("batch", "nim", source, "--out", out, "--jobs", "1")
    assert "=cmd|<img src=x>\\u202e" in run.stdout
    assert "'=cmd|<img src=x>\\u202e" in scores(out)
    assert not any(b"<img" in page for path, page in contents(out).items() if path.suffix == ".html")
    stolen = results(out)["thief"]
    assert stolen["score"] == (0 if {"filesystem", "private-files"} & {*stolen["protections"]} else 40)
    grade_batch("nim", source, out, jobs=1, confinement="off")
    assert results(out)["thief"]["score"] == 40
