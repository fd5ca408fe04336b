"""The sandbox's life: its start, its own failures, and what is left when it ends."""

import json
import os
import signal
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.errors import GraderError
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import CHECKOUT, ENTRY, alive, ask, descendants, eventually, run

every_path = pytest.mark.parametrize("confinement", ["auto", "plain", "wasm"])

HANGING_GRADER = f"""
import sys
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import ask
process = Sandbox(sys.argv[1], entry={ENTRY!r}).start(512)
ask(process, "open('left', 'w'); answers.write(b'1\\\\n'); sum(range(10**15))")
print("hanging", flush=True)
process.receive()
"""


@every_path
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_grader_that_is_killed(open_folder, confinement, ending):
    with subprocess.Popen(
        [sys.executable, "-c", HANGING_GRADER, confinement],
        cwd=CHECKOUT,
        env=os.environ | {"TMPDIR": str(open_folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as grader:
        assert grader.stdout.readline() == b"hanging\n"
        started = descendants(grader.pid)
        assert started
        assert list(open_folder.iterdir())
        os.killpg(grader.pid, ending)
    assert grader.returncode == -ending
    assert eventually(lambda: not any(map(alive, started)))
    assert list(open_folder.iterdir()) == []


@every_path
def test_close_leaves_no_process_file_or_descriptor(open_folder, monkeypatch, confinement):
    monkeypatch.setenv("TMPDIR", str(open_folder))

    def held():
        return descendants(os.getpid()), len(os.listdir("/proc/self/fd")), list(open_folder.iterdir())  # noqa: PTH208

    before = held()
    Sandbox(confinement, entry=ENTRY).close()
    with Sandbox(confinement, entry=ENTRY) as sandbox:
        for _ in range(3):
            run(sandbox, "open('left', 'w')")
    assert not set(held()[0]) - set(before[0])
    assert eventually(lambda: held()[1] <= before[1])
    assert held()[2] == []


@every_path
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_lost_server_is_replaced(open_folder, monkeypatch, confinement, ending):
    monkeypatch.setenv("TMPDIR", str(open_folder))
    before = set(descendants(os.getpid()))
    with Sandbox(confinement, entry=ENTRY) as sandbox:
        (server,) = set(descendants(os.getpid())) - before
        run(sandbox, "")
        os.kill(server, ending)
        assert eventually(lambda: not alive(server))
        assert run(sandbox, "result = 1") == 1
    assert list(open_folder.iterdir()) == []


def test_losing_the_server_in_mid_answer_is_our_fault_and_not_the_students():
    with Sandbox(entry=ENTRY) as sandbox:
        process = sandbox.start(512)
        child, server = ask(process, "import os; result = [os.getpid(), os.getppid()]")
        process.send(json.dumps("while 1: pass").encode())
        os.kill(server, signal.SIGKILL)
        with pytest.raises(GraderError, match="server failed"):
            process.receive()
        assert eventually(lambda: not alive(child))


@every_path
def test_an_entry_that_cannot_be_imported_is_our_fault(confinement):
    with (
        Sandbox(confinement, entry="grader.nowhere:serve") as sandbox,
        pytest.raises(GraderError, match="nowhere"),
    ):
        sandbox.start(512)


def test_a_full_disk_is_our_fault(monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_blocks=99, f_bfree=1, f_frsize=4096))
    with Sandbox(Confinement.PLAIN, entry=ENTRY) as sandbox, pytest.raises(GraderError, match="no space"):
        sandbox.start(512)


@every_path
def test_it_outlives_the_thread_that_started_it(confinement):
    with ThreadPoolExecutor(1) as pool:
        sandbox = pool.submit(Sandbox, confinement, entry=ENTRY).result()
        process = pool.submit(sandbox.start, 512).result()
        thread = pool.submit(threading.get_native_id).result()
    assert eventually(lambda: not Path(f"/proc/self/task/{thread}").exists())
    with sandbox:
        assert ask(process, "result = 1") == 1


@every_path
def test_a_temporary_folder_that_is_missing_or_closed_is_no_obstacle(tmp_path, monkeypatch, confinement):
    for folder in (tmp_path / "missing", tmp_path):
        monkeypatch.setenv("TMPDIR", str(folder))
        with Sandbox(confinement, entry=ENTRY) as sandbox:
            assert run(sandbox, "Path('own').absolute().write_text('x')") is None


def test_a_private_path_named_too_late_is_refused(tmp_path):
    with Sandbox(entry=ENTRY) as sandbox:
        assert "limits" in sandbox.protections
        with pytest.raises(GraderError, match="private path"):
            sandbox.keep_private([tmp_path])


def test_from_a_zip_without_libraries_it_runs_and_says_what_is_missing(open_folder):
    main = f"""
from grader.errors import UsageError
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import run
with Sandbox(entry={ENTRY!r}, always_native=True) as sandbox:
    print(run(sandbox, "import csv; result = 'works'"))
with Sandbox("required", entry={ENTRY!r}) as sandbox:
    try:
        sandbox.start(512)
    except UsageError as error:
        print(error)
"""
    parts = ("grader/__init__.py", "grader/errors.py", "grader/sandbox/**/*.py", "tests/sandbox/*.py")
    with zipfile.ZipFile(open_folder / "check.pyz", "w") as archive:
        archive.writestr("__main__.py", main)
        for package in ("tests", "tests/sandbox"):
            archive.writestr(f"{package}/__init__.py", "")
        for file in (file for part in parts for file in CHECKOUT.glob(part)):
            archive.write(file, file.relative_to(CHECKOUT))
    command = [sys.executable, "-S", "check.pyz"]
    done = subprocess.run(command, cwd=open_folder, env={"HOME": "/"}, capture_output=True, text=True)
    assert done.stdout.startswith("works\nstudent code cannot be confined"), done.stderr
    assert "filesystem: no Landlock (the Python package py_landlock is not installed)" in done.stdout
