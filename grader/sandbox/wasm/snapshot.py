"""The snapshot: CPython with the runner imported, compiled for this machine and kept in the cache."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from grader.cache import NOT_CODE, cache_folder, code_digest, digest
from grader.errors import GraderError, UsageError
from grader.sandbox.launch import launch
from grader.sandbox.wasm import packages
from grader.sandbox.wasm.patience import patiently

#: In a snapshot's folder: its machine code, and all that an instance sees under "/".
CODE, ROOT = "child.cwasm", "root"

_SIZES = "sizes"
_PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "pytest_timeout")
_PACKAGE = Path(__file__).parents[2]
# An installed package also holds the assignments, with their solutions.
_NOT_COPIED = shutil.ignore_patterns(*NOT_CODE, "starter")
_MOST_KEPT, _IN_USE_SECONDS = 2, 86_400
_RUN = "import sys, componentize_py; sys.exit(componentize_py.script())"


def ready_snapshot() -> Path:
    """Its folder. It is built if need be, by one grader at a time."""
    kept = cache_folder("snapshots")
    if kept is None:
        raise UsageError(
            "the WebAssembly sandbox needs a cache folder that only you can use. Name one in GRADER_CACHE."
        )
    folder = kept / fingerprint()
    try:
        if not _is_whole(folder):
            with _turn_to_build(kept):
                if not _is_whole(folder):
                    _build(folder)
                    _remove_old(kept)
        os.utime(folder)
    except (OSError, sqlite3.Error) as error:
        raise GraderError(f"cannot build the WebAssembly sandbox in {kept}: {error}") from error
    return folder


@cache
def fingerprint() -> str:
    """Of all that goes into a snapshot."""
    from importlib.metadata import version

    from wasmtime import Module

    from grader.sandbox.wasm.engine import make_engine

    # Even an empty module names the version of wasmtime, and the processor that it was compiled for.
    machine = bytes(Module(make_engine(), "(module)").serialize())
    versions = map(version, ("componentize-py", "pytest", "pluggy", "pytest-timeout"))
    return digest([code_digest(), machine, *versions])


def _sizes(folder: Path) -> str:
    """On Windows a listing has the sizes already, and asking for each would open its file."""
    sizes, waiting = [], [str(folder)]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir():
                    waiting.append(entry.path)
                elif entry.name != _SIZES:
                    sizes.append(entry.stat().st_size)
    return digest(map(str, sorted(sizes)))


def _is_whole(folder: Path) -> bool:
    """A program that cleans caches may have taken some of its files."""
    with suppress(OSError):
        return (folder / _SIZES).read_bytes() == _sizes(folder).encode()
    return False


@contextmanager
def _turn_to_build(kept: Path) -> Iterator[None]:
    """A transaction is a lock on every system, and ends when its process does."""
    with closing(sqlite3.connect(kept / "lock", timeout=0.2)) as lock:
        while True:
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise
        yield


def _build(folder: Path) -> None:
    work = folder.with_name(f"unfinished-{os.urandom(4).hex()}")
    try:
        with _progress(1):
            _stage(work)
            _start_python(work)
        with _progress(2):
            _finish(
                launch(
                    __name__,
                    str(work),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                )
            )
        finished = _arrange(work)
        shutil.rmtree(folder, ignore_errors=True)
        patiently(finished.rename, folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)


@contextmanager
def _progress(step: int) -> Iterator[None]:
    """On a terminal the line is wiped afterwards, so it must fit a narrow one."""
    line = f"grader: one-time set-up of the sandbox, step {step} of 2"
    is_terminal = sys.stderr.isatty()
    print(line, end="" if is_terminal else "\n", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        if is_terminal:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)


def _stage(work: Path) -> None:
    from wasmtime import wat2wasm

    ours = work / "ours"
    shutil.copytree(_PACKAGE, ours / "grader", ignore=_NOT_COPIED, copy_function=shutil.copyfile)
    for name in _PYTEST:
        packages.copy(packages.files_of(name), ours)
    native = wat2wasm((_PACKAGE / "sandbox/wasm/guest/native.wat").read_text("utf-8"))
    (ours / "native.cpython-314-wasm32-wasi.so").write_bytes(native)
    (work / "empty/lib/site-packages").mkdir(parents=True)


def _start_python(work: Path) -> None:
    wit = "ours/grader/sandbox/wasm/guest/child.wit"
    arguments = [
        "-d",
        wit,
        "componentize",
        "-p",
        "ours",
        "-o",
        "child.wasm",
        "grader.sandbox.wasm.guest.main",
    ]
    # componentize-py would add the packages of whatever environment it finds.
    environment = os.environ | {"VIRTUAL_ENV": str(work / "empty"), "RUST_BACKTRACE": "0"}
    command = [sys.executable, "-c", _RUN, *arguments]
    _finish(
        subprocess.Popen(command, cwd=work, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    )


def main(work: str) -> None:
    """Compile it. That is done in a process of its own, since it takes much memory and ignores Ctrl-C."""
    from wasmtime.component import Component

    from grader.sandbox.wasm.engine import make_engine

    Path(work, CODE).write_bytes(Component(make_engine(), Path(work, "child.wasm").read_bytes()).serialize())


def _finish(step: "subprocess.Popen[bytes]") -> None:
    with step:
        try:
            said = step.communicate()[0].decode(errors="replace")
        finally:
            step.kill()
    if step.returncode:
        raise OSError(" ".join(said.split())[-600:] or f"a step ended with status {step.returncode}")


def _arrange(work: Path) -> Path:
    """Put the library and pytest where the build saw them. The grader's own code is in the snapshot."""
    finished = work / "finished"
    (finished / ROOT).mkdir(parents=True)
    shutil.rmtree(work / "ours/grader")
    patiently(os.rename, work / "ours/python", finished / ROOT / "python")
    patiently(os.rename, work / "ours", finished / ROOT / "0")
    patiently(os.rename, work / CODE, finished / CODE)
    (finished / _SIZES).write_bytes(_sizes(finished).encode())
    return finished


def _remove_old(kept: Path) -> None:
    """One that was used lately may be in use by another version of the grader."""
    folders = sorted(filter(Path.is_dir, kept.iterdir()), key=os.path.getmtime, reverse=True)
    for number, folder in enumerate(folders):
        is_old = number >= _MOST_KEPT and time.time() - folder.stat().st_mtime > _IN_USE_SECONDS
        if is_old or folder.name.startswith("unfinished"):
            shutil.rmtree(folder, ignore_errors=True)
