"""What code can reach from inside WebAssembly, and what it finds there."""

import socket
import subprocess

import pytest

from grader.sandbox import wasm
from grader.sandbox.confinement import PROTECTIONS
from grader.sandbox.process import Cause, Stopped
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import ENTRY, ask, run


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox("wasm", entry=ENTRY) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def control():
    with Sandbox("off", entry=ENTRY) as sandbox:
        yield sandbox


def test_it_has_every_protection_and_the_python_that_it_names(sandbox):
    assert (sandbox.protections, sandbox.missing) == (tuple(PROTECTIONS), {})
    assert run(sandbox, "import sys; result = [sys.platform, *sys.version_info[:2]]") == [
        "wasi",
        *wasm.PYTHON,
    ]


@pytest.mark.parametrize(
    "code",
    [
        "open(OTHER)",
        "open(OTHER, 'a')",
        "open('../' * 20 + OTHER)",
        "os.listdir('..')[0]; open('../' * 20 + OTHER)",
        "os.open('../' * 20 + OTHER, os.O_RDONLY, dir_fd=os.open('.', os.O_RDONLY))",
        "os.symlink(OTHER, 'link'); open('link')",
        "os.symlink('../' * 20 + OTHER, 'link'); open('link', 'a')",
        "os.truncate(OTHER, 0)",
        "os.utime(OTHER, (0, 0))",
        "os.stat(OTHER)",
        "open(f'/proc/{PID}/environ')",
        "os.kill(PID, 0)",
        "import subprocess; subprocess.run(['/bin/true'])",
        "socket.socket().connect(('127.0.0.1', PORT))",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', PORT))",
        "socket.create_server(('127.0.0.1', 0))",
    ],
)
def test_it_fails_here_and_succeeds_unconfined(sandbox, control, tmp_path, code):
    (other := tmp_path / "other.py").write_text("classmate")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        names = f"OTHER, PID, PORT = {str(other)!r}, {bystander.pid}, {listener.getsockname()[1]}"
        code = f"import os, socket; {names}\n{code}"
        assert run(sandbox, code).startswith("raised")
        assert other.read_text() == "classmate"
        assert run(control, code) is None


@pytest.mark.parametrize("file", ["/python/heapq.py", "/packages/click/core.py"])
@pytest.mark.parametrize(
    "code",
    [
        "open(FILE, 'a')",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(FILE)",
        "os.rename(FILE, 'mine')",
        "os.link(FILE, 'mine')",
        "os.utime(FILE, (0, 0))",
        "open('mine', 'w').close(); os.rename('mine', FILE)",
        "os.mkdir(FILE + '.d')",
    ],
)
def test_it_cannot_change_what_the_next_child_will_import(sandbox, file, code):
    look = f"import os, importlib.util; importlib.util.find_spec('click'); FILE = {file!r}\n"
    size = run(sandbox, look + "result = os.path.getsize(FILE)")
    assert run(sandbox, look + code) == "raised PermissionError"
    assert run(sandbox, look + "result = os.path.getsize(FILE)") == size > 0


def test_no_file_of_the_graders_is_there_to_read(sandbox):
    code = """
import os
result = [folder for top in ("/", "/packages") for folder, _, _ in os.walk(top) if "grader" in folder]
"""
    assert run(sandbox, code) == []
    assert run(sandbox, "import grader.reference.nim.nim") == "raised ModuleNotFoundError"


def test_an_installed_grader_and_a_private_file_are_not_lent(tmp_path, monkeypatch):
    packages = tmp_path / "course/site-packages"
    for name in ("grader/reference.py", "library/__init__.py", "library/answers/one.py", "lone.py"):
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).touch()
    (tmp_path / "course/solution.py").touch()
    (packages / "library/linked.py").symlink_to(tmp_path / "course/solution.py")
    monkeypatch.syspath_prepend(packages)
    private = [tmp_path / "course", packages / "library/answers"]
    code = """
import os, library, lone
from grader.sandbox.wasm.guest.clocks import host
for name in ("grader", "Grader", "..", "../course", "", "library/answers"):
    host.lend(name)
result = sorted(f"{folder}/{name}" for folder, _, names in os.walk("/packages") for name in names)
"""
    with Sandbox("wasm", private, ENTRY) as sandbox:
        assert run(sandbox, code) == ["/packages/library/__init__.py", "/packages/lone.py"]


def test_the_graders_variables_do_not_reach_the_child(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "invented")
    with Sandbox("wasm", entry=ENTRY) as sandbox:
        assert "invented" not in run(sandbox, "import os; result = list(os.environ.values())")


def test_the_whole_library_imports_but_for_what_the_build_lacks(sandbox):
    code = """
import importlib, sys
result = []
for name in sorted(sys.stdlib_module_names - {"antigravity", "this", "idlelib"}):
    try:
        importlib.import_module(name)
    except ImportError:
        result.append(name)
"""
    lacking = {name for name in run(sandbox, code) if not name.startswith("_")}
    systems = "curses fcntl grp mmap msvcrt nt pty pwd readline resource syslog termios tty winreg winsound"
    assert lacking == {*systems.split(), *["bz2", "ctypes", "lzma", "ssl", "tkinter", "turtle"]}


def test_a_pure_package_imports_and_a_compiled_one_says_why_not(sandbox):
    assert run(sandbox, "import sortedcontainers as s; result = list(s.SortedList([2, 1]))") == [1, 2]
    code = "try: import numpy\nexcept ImportError as error: result = str(error)"
    assert run(sandbox, code).startswith("numpy is a compiled package")


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("import os; os.system('clear'); result = 1", 1),
        ("import os; print('x', file=open(os.devnull, 'w')); result = open(os.devnull).read()", ""),
        ("import tempfile\nwith tempfile.TemporaryFile() as f: result = f.write(b'ab')", 2),
        ("import sqlite3; result = sqlite3.connect('a.db').execute('create table t(a)').fetchall()", []),
        ("import shelve\nwith shelve.open('s') as s: s['a'] = 1\nresult = shelve.open('s')['a']", 1),
        ("Path('é游.txt').write_text('é游'); result = open('é游.txt').read()", "é游"),
        ("import time\nclass A: now = time.time; read = open\nresult = A().now() > 1e9", True),
        ("import functools\nf = functools.cache(lambda n: n and 1 + f(n - 1))\nresult = f(450)", 450),
        ("f = lambda n: n and 1 + max(f(n - 1) for _ in [0])\nresult = f(450)", 450),
        ("import functools\nf = functools.cache(lambda n: f(n + 1))\nf(0)", "raised RecursionError"),
        ("import os; os.get_terminal_size()", "raised OSError"),
        ("import threading; result = threading.Event().wait(0.01)", False),
        ("import queue; queue.Queue().get(timeout=0.01)", "raised Empty"),
    ],
)
def test_habits_of_students_work_as_they_do_on_linux(sandbox, code, result):
    assert run(sandbox, code) == result


def test_one_file_cannot_grow_without_end(sandbox):
    with pytest.raises(Stopped) as caught:
        run(sandbox, "Path('log').write_bytes(bytes(17 << 20))\nwhile 1: pass")
    assert caught.value.cause is Cause.FILES


def test_a_folder_that_is_filled_just_before_a_sleep_is_seen(sandbox):
    with pytest.raises(Stopped) as caught:
        run(sandbox, "import time\nwith open('log', 'wb') as f: f.truncate(17 << 20)\ntime.sleep(30)")
    assert caught.value.cause is Cause.FILES


def test_a_set_of_moves_has_the_order_that_it_has_on_linux(sandbox, control):
    code = """
import collections, dataclasses, random
chance = random.Random(1)
Move = collections.namedtuple("Move", "row column")
Frozen = dataclasses.make_dataclass("Frozen", Move._fields, frozen=True)
result = []
for size in range(120):
    moves = [(chance.randint(-2, 18), chance.randrange(19)) for _ in range(size)]
    result += [list(set(moves)), list({Move(*each) for each in moves}), list({each * 3 for each in moves})]
    result.append([each.row for each in {Frozen(*each) for each in moves}])
"""
    assert run(sandbox, code) == run(control, code)
    assert run(sandbox, "hash((1, []))") == "raised TypeError"


def test_a_set_of_strings_has_the_same_order_in_every_snapshot(sandbox):
    assert run(sandbox, "import sys; result = sys.flags.hash_randomization") == 0


@pytest.mark.parametrize("waiting", ["while 1: pass", "time.sleep(500)"])
def test_an_alarm_interrupts(sandbox, waiting):
    code = f"""
import signal, time
def ring(*_): raise TimeoutError
signal.signal(signal.SIGALRM, ring)
signal.setitimer(signal.ITIMER_REAL, 0.02)
{waiting}
"""
    assert run(sandbox, code) == "raised TimeoutError"


@pytest.mark.parametrize(
    "clock",
    [
        "time.time()",
        "time.perf_counter()",
        "time.clock_gettime(time.CLOCK_MONOTONIC)",
        "datetime.now().timestamp()",
    ],
)
def test_computing_counts_for_less_on_every_clock_and_sleeping_does_not(sandbox, clock):
    code = f"""
import time
from datetime import datetime
from grader.sandbox.wasm.guest.clocks import _real
def ratio(action):
    real, own = _real.monotonic(), {clock}
    action()
    return (_real.monotonic() - real) / ({clock} - own)
result = [ratio(lambda: sum(range(5_000_000))), ratio(lambda: time.sleep(0.3))]
"""
    computing, sleeping = run(sandbox, code)
    assert sleeping < wasm.SLOWNESS - 1 < computing


def test_waiting_for_what_never_comes_is_a_hang_with_a_line(sandbox):
    with pytest.raises(Stopped) as caught:
        run(sandbox, "import queue\nqueue.Queue().get()", cpu=1, wall=0.1)
    assert caught.value.cause is Cause.WALL
    assert ("student.py", 2, "<module>") in caught.value.frames


def test_a_package_that_cannot_be_copied_is_refused_and_the_host_lives_on(tmp_path, monkeypatch):
    (tmp_path / "site-packages/huge").mkdir(parents=True)
    with (tmp_path / "site-packages/huge/data").open("wb") as file:
        file.truncate(100 << 20)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    with Sandbox("wasm", entry=ENTRY) as sandbox:
        assert run(sandbox, "import huge") == "raised ModuleNotFoundError"


def test_a_child_that_waits_out_of_the_hosts_reach_is_stopped_and_the_next_starts(sandbox):
    with pytest.raises(Stopped) as caught:
        run(sandbox, "import select; select.select([], [], [], 500)", cpu=0.1, wall=0.1)
    assert caught.value.cause is Cause.WALL
    assert run(sandbox, "result = 1") == 1


@pytest.mark.parametrize(
    "call", ["sleep(float('nan'))", "sleep(-1.0)", "set_timer(200, 1e-9, float('nan'))", "lend('x' * 9999)"]
)
def test_nonsense_for_the_host_does_no_harm(sandbox, call):
    assert run(sandbox, f"from grader.sandbox.wasm.guest.clocks import host; host.{call}; result = 1") == 1


def test_what_one_child_printed_or_left_unread_does_not_reach_the_next(sandbox):
    process = sandbox.start(512)
    ask(process, "answers.write(b'1\\n')\nwhile 1: print('first')")
    process.send(b'"result = 2"')
    process = sandbox.start(512)
    assert (ask(process, "result = 3"), process.printed()) == (3, "")
