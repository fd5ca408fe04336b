"""Which sandbox ``auto`` takes on a machine that lacks something, and that it never goes without."""

import json
import sys

import pytest

from grader.api import write_handout
from grader.sandbox import wasm
from grader.sandbox.confinement import PROTECTIONS, CannotConfine
from grader.sandbox.linux.client import ForkServer
from grader.sandbox.sandbox import Sandbox
from tests.command import grader
from tests.matches import duel
from tests.sandbox.helpers import ENTRY, run

pytestmark = pytest.mark.usefixtures("no_worker_processes")


@pytest.fixture
def machine(monkeypatch):
    """The fork server says that it has only these protections. It has none beyond limits."""

    def set_up(held, has_wasm):
        prepare, start = ForkServer.prepare, ForkServer.__init__

        def report(server, private):
            prepare(server, private)
            missing = {name: "taken away" for name in PROTECTIONS if name not in ("limits", *held.split())}
            return ["limits", *held.split()], missing

        monkeypatch.setattr(ForkServer, "__init__", lambda self, entry, confine: start(self, entry, False))
        monkeypatch.setattr(ForkServer, "prepare", report)
        monkeypatch.setattr(wasm, "is_installed", lambda: has_wasm)

    return set_up


def system_of(confinement):
    try:
        with Sandbox(confinement, entry=ENTRY) as sandbox:
            own = run(sandbox, "import sys; result = sys.platform")
            assert run(sandbox.companion(ENTRY), "import sys; result = sys.platform") == own
            return own
    except CannotConfine:
        return None


@pytest.mark.parametrize(
    ("held", "has_wasm", "auto", "required"),
    [
        ("filesystem network processes", True, "linux", "linux"),
        ("filesystem network", True, "linux", "wasi"),
        ("filesystem network", False, "linux", None),
        ("filesystem processes", True, "wasi", "wasi"),
        ("network processes", True, "wasi", "wasi"),
        ("network processes", False, None, None),
        ("private-files network processes", True, "wasi", "wasi"),
        ("private-files network processes", False, "linux", None),
        ("private-files processes", False, None, None),
    ],
)
def test_on_linux(machine, held, has_wasm, auto, required):
    machine(held, has_wasm)
    assert (system_of("auto"), system_of("required")) == (auto, required)


@pytest.mark.parametrize(("has_wasm", "expected"), [(True, "wasi"), (False, None)])
def test_on_another_system(monkeypatch, has_wasm, expected):
    system_of("wasm")  # imports wasmtime, which looks at the system's name
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(wasm, "is_installed", lambda: has_wasm)
    assert [system_of(each) for each in ("auto", "required", "wasm", "off")] == [*[expected] * 3, "linux"]


@pytest.fixture
def course(tmp_path):
    """A class whose work leaves a mark outside its folder, if it can."""
    mark = f"try: open({str(tmp_path / 'mark')!r}, 'w')\nexcept OSError: pass\n"
    for name in ("ann", "bob"):
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "agent.py").write_text(mark + duel.SOLUTION)
    write_handout("nim", tmp_path / "nim", solution=True)
    with (tmp_path / "nim/nim.py").open("a") as file:
        file.write(mark)
    rubric = duel.duel(tmp_path)
    assert (
        grader("batch", rubric, "class", "--out", "graded", "--confinement", "off", cwd=tmp_path).returncode
        == 0
    )
    (tmp_path / "mark").unlink()
    return {
        "grade": ("grade", rubric, "class/ann"),
        "batch": ("batch", rubric, "class", "--out", "new"),
        "tournament": ("tournament", "graded", "--games", 2),
        "play": ("play", "nim", "--submission", "nim", "--people", 0),
    }


@pytest.mark.parametrize("has_wasm", [True, False])
def test_no_command_runs_work_unconfined(machine, course, tmp_path, has_wasm):
    machine("", has_wasm)
    for arguments in (*course.values(), ("doctor",)):
        done = grader(*arguments, cwd=tmp_path)
        assert done.returncode == (0 if has_wasm else 2), (arguments, done.stderr)
        assert (wasm.INSTALL in done.stderr) == (not has_wasm)
        assert not (tmp_path / "mark").exists()
    assert (tmp_path / "new").exists() == has_wasm
    if has_wasm:
        results = (json.loads(path.read_text()) for path in (tmp_path / "new/results").glob("*.json"))
        assert [result["protections"] for result in results] == [list(PROTECTIONS)] * 2


def test_the_authors_own_code_needs_no_sandbox(machine, tmp_path):
    machine("", has_wasm=False)
    assert grader("handout", "nim", "--out", tmp_path).returncode == 0
    assert grader("play", "nim", "--people", 0).returncode == 0


def test_the_packages_that_are_named_are_those_that_are_installed():
    from importlib.metadata import requires

    pins = {each.partition(";")[0].strip() for each in requires("game-grader") if 'extra == "wasm"' in each}
    assert pins == set(wasm.INSTALL.split('"')[1::2])
