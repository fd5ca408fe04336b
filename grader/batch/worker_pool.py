"""Worker processes on this machine, started when they are first needed and replaced when they die.

The library pools do not fit. loky starts its workers and helpers with ``python -m`` and ``-c``, which import
from the current folder, and that may hold a student's ``random.py``. pebble relies on multiprocessing, which
without fork runs the caller's script again. Both leave a busy worker running when the parent is killed.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Generic

from grader.batch.worker import Job, Output, Worker
from grader.errors import GraderError

# Start-up makes many objects and no garbage, so the collector is slowed before the imports.
_BOOT = """\
import gc, sys
gc.set_threshold(50_000)
sys.path[:] = sys.argv[1:]
from grader.batch.worker import main
main()
"""
_TRIES = 2
# An output waits this long for others, since to save several at once costs little more than to save one.
GATHERING_SECONDS = 0.25


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
        with suppress(OSError, ValueError):
            # A container may see every core of its host and be allowed two.
            quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
            return min(cores, math.ceil(quota / period))
        return cores
    return os.cpu_count() or 1


class WorkerPool(Generic[Job, Output]):
    """Each thread that calls ``do`` gets a process to itself, with a copy of the ``original`` worker."""

    def __init__(self, original: Worker[Job, Output]) -> None:
        self._original = original
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def do(self, job: Job) -> Output:
        for _ in range(_TRIES):
            worker, first = self._take()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write((pickle.dumps(self._original) if first else b"") + pickle.dumps(job))
                worker.stdin.flush()
                reply: Output | Exception = pickle.load(worker.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self._stop([worker])
                continue
            with self._lock:
                self._idle.append(worker)
            if isinstance(reply, Exception):
                raise reply
            return reply
        return self._original.failed(job, f"its worker died twice, last with status {worker.returncode}")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        self._stop(workers)

    def _take(self) -> tuple["subprocess.Popen[bytes]", bool]:
        with self._lock:
            if self._closed:
                raise GraderError("the run was stopped")
            while self._idle:
                worker = self._idle.pop()
                if worker.poll() is None:
                    return worker, False
            worker = subprocess.Popen(
                [sys.executable, "-c", _BOOT, *_import_path()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            self._workers.add(worker)
            return worker, True

    def _stop(self, workers: list["subprocess.Popen[bytes]"]) -> None:
        for worker in workers:
            assert worker.stdin
            with suppress(OSError):
                worker.stdin.close()
        for worker in workers:
            assert worker.stdout
            try:
                worker.wait(10)
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()
            worker.stdout.close()
            with self._lock:
                self._workers.discard(worker)


def _import_path() -> list[str]:
    """``sys.path`` without the current folder, which may be a download that holds a ``random.py``."""
    here, home = Path.cwd(), Path(__file__).absolute().parents[2]
    folders = (Path(entry).absolute() for entry in sys.path)
    return [str(folder) for folder in folders if folder != here or folder == home]


def do_locally(
    jobs: Iterator[Job], pool: WorkerPool[Job, Output], workers: int
) -> Generator[list[Output], None, None]:
    """Yield the outputs that are ready. Jobs are read just ahead of the workers, to bound memory."""
    threads = ThreadPoolExecutor(workers)
    waiting: set[Future[Output]] = set()
    ready: list[Output] = []
    due = 0.0  # when the oldest that is ready must be handed over
    try:
        while True:
            while len(waiting) < 2 * workers and (job := next(jobs, None)):
                waiting.add(threads.submit(pool.do, job))
            if ready and (not waiting or time.monotonic() >= due):
                yield ready
                ready = []
            if not waiting:
                return
            done, waiting = wait(waiting, due - time.monotonic() if ready else None, FIRST_COMPLETED)
            if not ready:
                due = time.monotonic() + GATHERING_SECONDS
            ready += (future.result() for future in done if not future.exception())
            for error in filter(None, map(Future.exception, done)):
                yield ready
                raise error
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
