"""Running commands on chosen cores, and measuring their time and memory."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil  # type: ignore[import-untyped]

SAMPLE_SECONDS = 0.1

Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """The figures would mean nothing, so the run stops."""


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Whatever is started inside the block inherits the affinity, and so do its descendants."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < cores:
        raise BenchmarkError(f"this measurement needs {cores} cores, and only {len(allowed)} can be used.")
    # The first core takes most of the interrupts.
    os.sched_setaffinity(0, sorted(allowed)[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed(cores: int, work: Callable[[], object]) -> float:
    with pinned(cores):
        started = time.perf_counter()
        work()
        return time.perf_counter() - started


def run(
    command: Command,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    accept: Collection[int] = (0,),
    watch: Callable[[int], None] | None = None,
) -> str:
    """What the command printed. ``watch`` is called with its process id, again and again while it runs."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "PYTEST"))}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as printed,
        subprocess.Popen(
            command,
            cwd=cwd,
            env={**inherited, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.STDOUT,
        ) as process,
    ):
        while watch and process.poll() is None:
            watch(process.pid)
            time.sleep(SAMPLE_SECONDS)
        status = process.wait()
        printed.seek(0)
        text = printed.read()
    if status not in accept:
        raise BenchmarkError(f"{shlex.join(map(str, command))} ended with status {status}:\n{text[-3000:]}")
    return text


class PeakMemory:
    """A ``watch`` that keeps the largest sum of PSS over a process tree, so a shared page counts once."""

    def __init__(self) -> None:
        self.bytes = 0

    def __call__(self, pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(pid)
            self.bytes = max(self.bytes, sum(map(_share, [root, *root.children(recursive=True)])))


def _share(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        try:
            return int(process.memory_full_info().pss)
        except psutil.AccessDenied:
            # A confined process may hide its PSS. Its RSS is never less.
            return int(process.memory_info().rss)
    return 0
