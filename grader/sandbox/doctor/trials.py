"""Trying each protection for real, against files, a process and a listener that are set up for it."""

import contextlib
import json
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.sandbox import scratch
from grader.sandbox.confinement import PRIVATE_FILES, CannotConfine, Confinement
from grader.sandbox.doctor.attempts import MANY_PROCESSES
from grader.sandbox.sandbox import Sandbox, uses_wasm
from grader.sandbox.stopped import Cause, Stopped

_ENTRY = "grader.sandbox.doctor.attempts:serve"
_MEMORY_MB = 64
_SHORT, _LONG = 0.1, 20.0
_STOPS = {
    Cause.CPU: "out of CPU time",
    Cause.WALL: "out of time",
    Cause.MEMORY: "out of memory",
    Cause.OUTPUT: "too much printed",
    Cause.FILES: "scratch folder full",
}


@dataclass(frozen=True)
class Trial:
    protection: str
    attempt: str
    refusal: str | None  # what stopped it; None if it succeeded
    telling: bool = True  # False if it failed with confinement off too, and so shows nothing


@dataclass(frozen=True)
class DoctorReport:
    protections: tuple[str, ...]
    missing: Mapping[str, str]
    trials: tuple[Trial, ...]
    is_wasm: bool
    refusal: str
    """Why nothing will be graded, if so. The rest is then about all that this system offers."""

    @property
    def broken(self) -> tuple[Trial, ...]:
        """Attempts that got past a protection which the sandbox says it has."""
        return tuple(t for t in self.trials if t.protection in self.protections and t.refusal is None)


def examine(confinement: Confinement) -> DoctorReport:
    refusal = ""
    try:
        confinement = Confinement.WASM if uses_wasm(confinement) else confinement
    except CannotConfine as error:
        if confinement is Confinement.WASM:
            raise
        confinement, refusal = Confinement.AUTO, str(error)
    with tempfile.TemporaryDirectory(prefix="grader-doctor-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # so that it is the sandbox that refuses, and not this folder's mode
        private = folder / "private"
        private.mkdir()
        with Sandbox(confinement, [private], _ENTRY, always_native=True) as sandbox:
            trials = (*_try_limits(sandbox), *_try_confinement(sandbox, folder, private))
            return DoctorReport(sandbox.protections, sandbox.missing, trials, sandbox.is_wasm, refusal)


def _try_limits(sandbox: Sandbox) -> Iterator[Trial]:
    too_much = (scratch.MOST_BYTES >> 20) + 8
    for attempt, request, seconds in (
        ("compute for too long", ("compute", 5), _SHORT),
        ("sleep for too long", ("sleep", 5), _SHORT),
        ("take too much memory", ("allocate", 4 * _MEMORY_MB), _LONG),
        ("print too much", ("print", 1 << 20), _LONG),
        ("fill the disk", ("fill", too_much), _LONG),
    ):
        yield Trial("limits", attempt, _refusal(sandbox, request, seconds))


def _try_confinement(sandbox: Sandbox, folder: Path, private: Path) -> Iterator[Trial]:
    solution, other = private / "solution.py", folder / "notes.txt"
    for file in (solution, other):
        file.touch()
        file.chmod(0o666)
    files = PRIVATE_FILES if PRIVATE_FILES in (*sandbox.protections, *sandbox.missing) else "filesystem"
    with (
        Sandbox(Confinement.OFF, entry=_ENTRY) as control,
        socket.create_server(("127.0.0.1", 0)) as listener,
        _bystander() as pid,
    ):
        for protection, attempt, request in (
            (files, "read a solution", ("read", str(solution))),
            ("filesystem", "read another file", ("read", str(other))),
            ("filesystem", "write outside its folder", ("write", str(other))),
            ("filesystem", "change a file's mode", ("chmod", str(other))),
            ("network", "connect to this machine", ("connect", listener.getsockname()[1])),
            ("processes", "read another's variables", ("read", f"/proc/{pid}/environ")),
            ("processes", "end another process", ("signal", pid)),
            ("processes", f"start {MANY_PROCESSES} processes", ("multiply", MANY_PROCESSES)),
        ):
            refusal = _refusal(sandbox, request, _LONG)
            yield Trial(protection, attempt, refusal, _refusal(control, request, _LONG) is None)


def _refusal(sandbox: Sandbox, request: tuple[str, object], seconds: float) -> str | None:
    process = sandbox.start(_MEMORY_MB)
    process.allow(cpu=seconds, wall=3 * seconds, output=1 << 16)
    try:
        process.send(json.dumps(request).encode())
        refusal: str | None = json.loads(process.receive())
    except Stopped as stop:
        refusal = _STOPS.get(stop.cause, f"{stop.cause.value} {stop.detail}")
        if stop.cause in (Cause.CPU, Cause.WALL):
            lines = [line for _, line, function in stop.frames if function in ("serve", "_compute")]
            refusal += f", at line {lines[-1]}" if lines else ", at no known line"
    process.close()
    return refusal


@contextlib.contextmanager
def _bystander() -> Iterator[int]:
    """A process that does nothing, and ends when its input does."""
    with subprocess.Popen([sys.executable, "-S", "-c", "open(0).read()"], stdin=subprocess.PIPE) as process:
        yield process.pid
