"""Student code tries each protection, for root and an ordinary user, with each layer taken away in turn."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from grader.sandbox.confinement import Confinement
from grader.sandbox.linux import user
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import CHECKOUT, ENTRY, run

ALL = {"limits", "filesystem", "network", "processes"}
ORDINARY = 61_042  # has no account, and owns nothing
IS_ROOT = os.geteuid() == 0


@pytest.fixture(scope="module", autouse=True)
def full_machine():
    with Sandbox(entry=ENTRY) as sandbox:
        if sandbox.missing:
            pytest.skip(f"these tests start from a machine with every protection: {sandbox.missing}")


def install(folder):
    """A copy of the sandbox, laid out as pip would, with a solution inside the package."""
    packages = folder / "site-packages"
    for part in ("grader/sandbox", "tests/sandbox"):
        shutil.copytree(CHECKOUT / part, packages / part)
    for part in ("grader/__init__.py", "grader/errors.py"):
        shutil.copy(CHECKOUT / part, packages / part)
    shutil.copytree(Path(importlib.util.find_spec("py_landlock").origin).parent, packages / "py_landlock")
    shutil.copy(importlib.util.find_spec("pyseccomp").origin, packages)
    (packages / "grader/reference").mkdir()
    (packages / "grader/reference/answer.py").write_text("ANSWER = 42\n")
    (packages / "library.py").touch()
    return packages


def report_of(folder, who, lacking):
    if who == "root" and not IS_ROOT:
        pytest.skip("needs root")
    packages = install(folder)
    python, identity = sys.executable, {}
    if who == "ordinary" and IS_ROOT:
        identity = {"user": ORDINARY, "group": ORDINARY, "extra_groups": []}
        if not (user.open_to_all(sys.prefix) and user.open_to_all(sys.base_prefix)):
            python = shutil.which("python3", path=os.defpath)
            if not python or subprocess.call([python, "-S", "-c", "anext"]):  # new in Python 3.10
                pytest.skip("needs a Python of 3.10 or later that every user can run")
        subprocess.run(["chown", "-R", f"{ORDINARY}:{ORDINARY}", folder], check=True)
    done = subprocess.run(
        [python, "-S", "-m", "tests.sandbox.machine", folder, *lacking.split()],
        env={"PYTHONPATH": str(packages), "PATH": os.defpath},
        cwd=folder,
        capture_output=True,
        text=True,
        **identity,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("who", ["root", "ordinary"])
def test_every_attempt_succeeds_with_confinement_off(open_folder, who):
    report = report_of(open_folder, who, "confinement")
    assert [name for tried in report["succeeded"].values() for name, did in tried.items() if not did] == []
    assert (report["protections"], report["outlived"]) == (["limits"], False)
    assert (report["intact"], report["litter"]) == (True, True)


@pytest.mark.parametrize(
    ("who", "lacking", "expected"),
    [
        ("root", "", ALL),
        ("root", "namespaces search", ALL),
        ("root", "seccomp", ALL),
        ("root", "setuid", ALL - {"processes"}),
        ("root", "landlock", ALL - {"filesystem"} | {"private-files"}),
        ("root", "landlock namespaces seccomp", {"limits", "processes", "private-files"}),
        ("root", "landlock namespaces seccomp acl", {"limits", "processes", "private-files"}),
        ("ordinary", "", ALL),
        ("ordinary", "namespaces", ALL),
        ("ordinary", "landlock", ALL - {"filesystem"}),
        ("ordinary", "seccomp", {"limits", "network"}),
        ("ordinary", "landlock namespaces", {"limits", "network"}),
        ("ordinary", "landlock namespaces seccomp", {"limits"}),
    ],
)
def test_what_is_listed_holds_and_the_rest_is_explained(open_folder, who, lacking, expected):
    report = report_of(open_folder, who, lacking)
    assert set(report["protections"]) == expected, report["missing"]
    assert set(report["missing"]) == ALL - expected
    assert all("not implemented" in why or "not available" in why for why in report["missing"].values())
    assert (report["work"], report["outlived"], report["intact"]) == ("works", False, True)
    assert report["litter"] == (who == "ordinary" and "landlock" in lacking)
    holding = expected | ({"private-files"} if "filesystem" in expected else set())
    got_past = [name for held in holding for name, did in report["succeeded"].get(held, {}).items() if did]
    assert got_past == []


@pytest.mark.parametrize("lacking", ["landlock", "landlock acl"])
def test_closed_paths_are_as_they_were_afterwards(open_folder, lacking):
    report_of(open_folder, "root", lacking)
    for path in (open_folder / "class", open_folder / "home", open_folder / "site-packages/grader"):
        assert (os.listxattr(path), path.stat().st_mode) == (
            [],
            (open_folder / "site-packages").stat().st_mode,
        )


@pytest.fixture(scope="module")
def sandboxes():
    with Sandbox(entry=ENTRY) as confined, Sandbox(Confinement.OFF, entry=ENTRY) as control:
        yield confined, control


@pytest.mark.parametrize(
    "code",
    [
        f"open({str(CHECKOUT / 'pyproject.toml')!r})",
        "import grader.model.text",
        "import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
        "import os; os.memfd_create('outside the cap')",
        "import socket; socket.socketpair(type=socket.SOCK_DGRAM)",
        "import fcntl, os; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid())",
        "import fcntl, os; fcntl.flock(os.open(os.__file__, os.O_RDONLY), fcntl.LOCK_SH)",
    ],
)
def test_it_fails_confined_and_succeeds_without(sandboxes, code):
    confined, control = sandboxes
    assert run(confined, code).startswith("raised")
    assert run(control, code) is None


def test_a_socket_with_a_path_is_out_of_reach(sandboxes, open_folder):
    path = str(open_folder / "listener")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        code = f"import socket; socket.socket(socket.AF_UNIX).connect({path!r})"
        assert [run(sandbox, code) for sandbox in sandboxes] == ["raised PermissionError", None]


def test_threads_are_bounded(sandboxes):
    code = "import threading, time; threading.stack_size(1 << 17)\n"
    code += "for _ in range(80): threading.Thread(target=time.sleep, args=[60]).start()"
    assert [run(sandbox, code) for sandbox in sandboxes] == ["raised RuntimeError", None]


def test_the_cap_on_memory_cannot_be_raised(sandboxes):
    code = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert run(sandboxes[0], code) == "raised ValueError"


def test_the_child_holds_none_of_the_servers_descriptors(sandboxes):
    code = "import os; result = [n for n in range(100) if os.path.exists(n)]"
    assert run(sandboxes[0], code) == [0, 1, 2, 20, 21, 22]


def test_the_graders_variables_do_not_reach_the_child(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "invented")
    with Sandbox(entry=ENTRY) as sandbox:
        assert run(sandbox, "import os; result = ['COURSE_TOKEN' in os.environ, 'HOME' in os.environ]") == [
            False,
            True,
        ]


def test_a_private_path_inside_an_allowed_one_is_left_out():
    secret = Path(importlib.util.find_spec("click").origin)
    with Sandbox(entry=ENTRY) as sandbox:
        sandbox.keep_private([secret])
        assert run(sandbox, f"open({str(secret)!r})") == "raised PermissionError"
        assert run(sandbox, f"open({str(secret.with_name('core.py'))!r})") is None
