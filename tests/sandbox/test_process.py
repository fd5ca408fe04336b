"""What a child can do to itself, on the fork server, on the plain path and in WebAssembly alike."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from grader.sandbox import usage
from grader.sandbox.clock import Clock
from grader.sandbox.confinement import Confinement
from grader.sandbox.portable.spawner import Spawner
from grader.sandbox.process import Cause, Process, Stopped
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import ENTRY, ask, run

BRIEFLY = {"cpu": 0.1, "wall": 0.3}
needs_ps = pytest.mark.skipif(not os.access("/bin/ps", os.X_OK), reason="needs /bin/ps")


@pytest.fixture(scope="module", params=["auto", "plain", "wasm"], ids=["forked", "plain", "wasm"])
def sandbox(request):
    with Sandbox(request.param, entry=ENTRY) as sandbox:
        yield sandbox


def skip_what_wasm_lacks(sandbox, code):
    """tests/sandbox/test_wasm.py has what happens there instead."""
    if sandbox.is_wasm and re.search("ctypes|thread|os.kill|getpid|closerange|'log'", code):
        pytest.skip("WebAssembly has no such thing")


def stop_of(sandbox, code, **limits):
    skip_what_wasm_lacks(sandbox, code)
    with pytest.raises(Stopped) as caught:
        run(sandbox, code, **limits)
    return caught.value


def students_lines(stop):
    return [line for file, line, _ in stop.frames if file == "student.py"]


@pytest.mark.parametrize(
    ("code", "cause", "line"),
    [
        ("x = 1\nwhile True: x += 1", Cause.CPU, 2),
        ("x = 1\nsum(range(10**15))", Cause.CPU, 2),
        ("import time\ntime.sleep(500)", Cause.WALL, 2),
        ("import time\nwhile 1:\n  try: time.sleep(9)\n  except BaseException: pass", Cause.WALL, 3),
        ("import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)", Cause.WALL, 2),
        ("import threading\nlock = threading.Lock()\nlock.acquire(); lock.acquire()", Cause.WALL, 3),
        ("import time\nwhile 1: time.sleep(0.0001)", Cause.WALL, 2),
    ],
)
def test_a_hang_is_stopped_at_its_line(sandbox, code, cause, line):
    # Short sleeps take processor time too, and on a slow machine that could run out first.
    stop = stop_of(sandbox, code, cpu=0.1 if cause is Cause.CPU else 1, wall=0.3)
    assert (stop.cause, students_lines(stop)) == (cause, [line])


def test_frames_run_from_outermost_to_innermost_with_their_own_spelling(sandbox):
    code = "exec(compile('def züge():\\n  while 1: x = 1\\nzüge()', '游戏.py', 'exec'))"
    frames = stop_of(sandbox, code, **BRIEFLY).frames
    assert frames[-3:] == (("student.py", 1, "<module>"), ("游戏.py", 3, "<module>"), ("游戏.py", 2, "züge"))


@pytest.mark.parametrize(
    ("code", "cause", "detail"),
    [
        ("import os; os._exit(0)", Cause.EXITED, "0"),
        ("import os; os._exit(7)", Cause.EXITED, "7"),
        ("exit(4)", Cause.EXITED, "4"),
        ("import ctypes; ctypes.string_at(0)", Cause.SIGNAL, "SIGSEGV"),
        ("import os; os.abort()", Cause.SIGNAL, "SIGABRT"),
        ("import os; os.kill(os.getpid(), 9)", Cause.SIGNAL, "SIGKILL"),
        ("import os; os.kill(os.getpid(), 15)", Cause.SIGNAL, "SIGTERM"),
        ("import os; os.closerange(0, 64)", Cause.CLOSED, ""),
        ("answers.write(b'x' * (2 << 20))", Cause.GARBLED, ""),
        ("while 1: print('again')", Cause.OUTPUT, ""),
        ("import os\nwhile 1: os.write(2, bytes(5000))", Cause.OUTPUT, ""),
        ("with open('log', 'wb') as f:\n  while 1: f.write(bytes(1 << 20))", Cause.FILES, "SIGXFSZ"),
        ("for n in range(5): Path(str(n)).write_bytes(bytes(8 << 20))\nwhile 1: pass", Cause.FILES, ""),
    ],
)
def test_each_death_has_its_own_cause(sandbox, code, cause, detail):
    stop = stop_of(sandbox, code, output=1 << 20)
    assert (stop.cause, stop.detail) == (cause, detail)


def test_a_segfault_has_its_line(sandbox):
    assert students_lines(stop_of(sandbox, "import ctypes\n\nctypes.string_at(0)")) == [3]


def test_closing_its_descriptors_and_going_on_is_still_closing_them(sandbox):
    assert stop_of(sandbox, "import os; os.closerange(0, 64)\nwhile 1: pass", **BRIEFLY).cause is Cause.CLOSED


def test_memory_is_capped(sandbox):
    assert run(sandbox, "result = len(bytes(100 << 20))", memory_mb=128) == 100 << 20
    assert run(sandbox, "result = len(bytes(140 << 20))", memory_mb=128) == "raised MemoryError"


def test_numpy_threads_and_asyncio_work(sandbox):
    code = """
import asyncio, tempfile, numpy
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool: squares = sum(pool.map(lambda n: n * n, range(20)))
with tempfile.TemporaryFile() as file: file.write(b"x")
numpy.random.default_rng().random()
result = [squares, asyncio.run(asyncio.to_thread(int, "5")), (numpy.eye(200) @ numpy.eye(200)).sum()]
"""
    skip_what_wasm_lacks(sandbox, code)
    assert run(sandbox, code) == [2470, 5, 200]


def test_another_thread_is_not_charged_to_the_code_that_answers_even_once_it_has_ended(sandbox):
    skip_what_wasm_lacks(sandbox, "threading")
    process = sandbox.start(512)
    ask(process, "import threading, time")
    code = """
begun = time.thread_time()
def spin():
    while time.thread_time() < 0.4: pass
(thread := threading.Thread(target=spin)).start()
thread.join()
while time.thread_time() < begun + 0.06: pass
result = True
"""
    assert ask(process, code, cpu=0.25, wall=20) is True


def test_a_busy_machine_uses_up_no_time(sandbox):
    process = sandbox.start(512)
    if sandbox.is_wasm:
        threads = [int(each.name) for each in Path(f"/proc/{sandbox._source._process.pid}/task").iterdir()]
    else:
        threads = [ask(process, "import os; result = os.getpid()")]
    rivals = [subprocess.Popen([sys.executable, "-S", "-c", "while 1: pass"]) for _ in range(5)]
    try:
        for each in (*threads, *(rival.pid for rival in rivals)):
            os.sched_setaffinity(each, {min(os.sched_getaffinity(0))})
        work = (
            "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass\nresult = 1"
        )
        assert ask(process, work, cpu=0.5, wall=0.3) == 1
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_deadline_ends_a_child_that_still_has_time(sandbox):
    process = sandbox.start(512)
    process.allow(500, 500, 100, deadline=sandbox.clock.now())
    process.send(json.dumps("while 1: pass").encode())
    with pytest.raises(Stopped) as caught:
        process.receive()
    assert caught.value.cause is Cause.WALL


def test_answers_that_came_before_a_death_are_given_first(sandbox):
    process = sandbox.start(512)
    process.allow(20, 60, 100)
    process.send(
        json.dumps("import os\nfor n in range(700): answers.write(b'%d\\n' % n)\nos._exit(1)").encode()
    )
    assert [int(process.receive()) for _ in range(700)] == list(range(700))
    for _ in range(2):
        with pytest.raises(Stopped):
            process.receive()


def test_a_trickle_of_answers_does_not_stop_the_clock(sandbox):
    process = sandbox.start(512)
    process.allow(0.1, 0.3, 100)
    process.send(json.dumps("import time\nwhile 1: answers.write(b'1\\n'); time.sleep(0.001)").encode())
    with pytest.raises(Stopped) as caught:
        while process.receive():
            pass
    assert caught.value.cause is Cause.WALL


def test_megabytes_go_in_and_nearly_one_comes_out(sandbox):
    assert run(sandbox, f"result = '{'ab' * 2_000_000}'[:1_000_000]") == "ab" * 500_000


def test_a_child_that_will_not_read_cannot_hold_up_the_grader(sandbox):
    process = sandbox.start(512)
    ask(process, "import time; answers.write(b'1\\n'); time.sleep(500)")
    with pytest.raises(Stopped) as caught:
        ask(process, "#" * 3_000_000, **BRIEFLY)
    assert caught.value.cause is Cause.WALL


def test_many_prints_cost_nothing_and_belong_to_their_own_allowance(sandbox):
    process = sandbox.start(512)
    assert ask(process, "for n in range(50_000): print(n)\nresult = 1") == 1
    assert process.printed().split("\n")[4:7] == ["4", "... 49,990 lines left out ...", "49995"]
    ask(process, "print('\\ud800 é')")
    assert process.printed() == "\\ud800 é"


def test_the_limit_on_prints_is_exact(sandbox):
    assert run(sandbox, "print('x' * 999)", output=1000) is None
    assert stop_of(sandbox, "print('x' * 1000)", output=1000).cause is Cause.OUTPUT


def test_each_child_starts_clean(sandbox):
    look = """
import os, sys
here = os.path.samefile(".", os.environ["HOME"]) and os.path.samefile(".", os.environ["TMPDIR"])
result = [os.listdir("."), here, hash("nim"), sys.stdin.read(), hasattr(os, "mark"), "PATH" in os.environ]
"""
    first = run(sandbox, look)
    mess = "import os; os.mark = 1\n"
    mess += "for _ in range(600): os.mkdir('deep' * 4); os.chdir('deep' * 4)\nos.mkdir('locked', 0)"
    with contextlib.suppress(Stopped):  # a tick may find the folder too deep to measure
        run(sandbox, mess)
    assert run(sandbox, look) == first == [[], True, first[2], "", False, False]


@needs_ps
def test_ps_gives_the_readings_that_proc_does():
    with subprocess.Popen([sys.executable, "-c", "print(); input()"], stdin=-1, stdout=-1) as idle:
        idle.stdout.readline()
        by_ps, by_proc = usage.from_ps(idle.pid), usage.from_proc(idle.pid)
        idle.kill()
    assert by_ps.resident == pytest.approx(by_proc.resident, rel=0.2)
    assert by_ps.all_cpu == pytest.approx(by_proc.all_cpu, abs=1)


def test_without_signals_or_readings_as_on_windows_a_hang_still_has_its_line(monkeypatch):
    monkeypatch.setattr(usage, "measure", lambda pid: None)
    with contextlib.closing(Spawner(ENTRY, signals=False)) as spawner:
        spawner.prepare(private=[])
        with (
            contextlib.closing(Process(spawner.child(512), 512, Clock())) as process,
            pytest.raises(Stopped) as caught,
        ):
            ask(process, "x = 1\nwhile True: x += 1", **BRIEFLY)
    assert (caught.value.cause, students_lines(caught.value)) == (Cause.WALL, [2])


@needs_ps
def test_where_memory_has_no_cap_as_on_macos_it_is_watched(monkeypatch):
    monkeypatch.setattr(usage, "measure", usage.from_ps)
    with Sandbox(Confinement.PLAIN, entry="tests.sandbox.uncapped:run_code") as sandbox:
        stop = stop_of(sandbox, "import time; held = b'x' * (120 << 20); time.sleep(500)", memory_mb=16)
    assert stop.cause is Cause.MEMORY
