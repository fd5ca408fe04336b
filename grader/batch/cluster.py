"""The same jobs on a Dask cluster. Each Dask thread hands its job to a worker process of ours."""

import logging
import pickle
import threading
import time
import uuid
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from grader.batch.worker import Job, Output, Worker
from grader.batch.worker_pool import WorkerPool
from grader.cache import code_digest
from grader.errors import GraderError, UsageError

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_IDLE_SECONDS = 5
_OTHER_VERSION = "has another version of the grader than this machine, or none. Install the same one there."


@contextmanager
def connect(address: str, code: str) -> Iterator[Any]:
    """A client of a cluster whose workers all run this ``code``."""
    try:
        import distributed
    except ImportError:
        raise UsageError('--scheduler needs Dask. Run: pip install "distributed>=2024.1"') from None
    new_client: Any = distributed.Client
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            client = new_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{address!r} is not a scheduler's address, such as tcp://host:8786: {error}"
        ) from None
    except OSError:
        raise GraderError(f"no Dask scheduler answered at {address} within {CONNECT_SECONDS} s.") from None
    with _quiet(), client:
        for worker, theirs in client.run(code_digest, on_error="return").items():
            # An OSError means that the worker died just now. The batch can go on without it.
            if theirs != code and not isinstance(theirs, OSError):
                raise GraderError(f"the Dask worker at {worker} {_OTHER_VERSION}")
        yield client


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs pages of tracebacks when it loses its scheduler, which we report in a line."""
    logger = logging.getLogger("distributed")
    loggers = (logger, logger.getChild("client"))
    levels = [each.level for each in loggers]
    try:
        for each in loggers:
            each.setLevel(logging.CRITICAL)
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)


def do_on_cluster(
    jobs: Iterator[Job], worker: Worker[Job, Output], client: Any, code: str
) -> Iterator[list[Output]]:
    """Yield each output when it is ready. Dask itself gives a lost worker's jobs to the others."""
    # The worker goes with every job, so that losing a machine never loses the only copy of it.
    packed = zlib.compress(pickle.dumps(worker))
    batch = uuid.uuid4().hex
    finished: SimpleQueue[Any] = SimpleQueue()
    waiting: dict[Any, Job] = {}
    capacity = _Capacity(client)
    while True:
        while len(waiting) < 3 * max(capacity.threads(), 1) and (job := next(jobs, None)):
            future = client.submit(do_remotely, batch, code, packed, pickle.dumps(job), pure=False)
            waiting[future] = job
            future.add_done_callback(finished.put)
        if not waiting:
            return
        try:
            future = finished.get(timeout=1)
        except Empty:
            continue
        yield [_outcome(future, waiting.pop(future), worker)]
        future.release()


def _outcome(future: Any, job: Job, worker: Worker[Job, Output]) -> Output:
    try:
        outcome: Output = pickle.loads(future.result())
    except (UsageError, GraderError):
        raise
    except (CancelledError, OSError):
        raise _lost("the connection to the Dask scheduler was lost") from None
    except Exception as error:
        return worker.failed(job, f"on the cluster: {type(error).__name__}")
    return outcome


def _lost(what: str) -> GraderError:
    return GraderError(f"{what}. Finished results are kept, and the same command carries on from them.")


class _Capacity:
    """How many jobs the cluster can do at once, asked anew each second since workers come and go."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 0
        self._next_look = self._last_seen = time.monotonic()

    def threads(self) -> int:
        now = time.monotonic()
        if now >= self._next_look:
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception:
                raise _lost("the connection to the Dask scheduler was lost") from None
            self._next_look = now + 1
            if self._threads:
                self._last_seen = now
            elif now - self._last_seen > NO_WORKER_SECONDS:
                raise _lost(f"the Dask cluster has had no worker for {NO_WORKER_SECONDS} s")
        return self._threads


# The rest runs in a Dask worker, which outlives the batch.
_lock = threading.Lock()
_pools: dict[str, WorkerPool[Any, Any]] = {}
_running: Counter[str] = Counter()
_timers: dict[str, threading.Timer] = {}


def do_remotely(batch: str, code: str, worker: bytes, job: bytes) -> bytes:
    """Takes bytes, so that a worker that joined late can check its version before it unpickles anything."""
    with _lock:
        if batch not in _pools:
            if code_digest() != code:
                raise GraderError(f"a Dask worker that joined during the batch {_OTHER_VERSION}")
            _pools[batch] = WorkerPool(pickle.loads(zlib.decompress(worker)))
        if timer := _timers.pop(batch, None):
            timer.cancel()
        _running[batch] += 1
        pool = _pools[batch]
    try:
        return pickle.dumps(pool.do(pickle.loads(job)))
    finally:
        with _lock:
            _running[batch] -= 1
            if not _running[batch]:
                # A Dask worker is never told that a batch has ended, so close the pool once it is idle.
                timer = _timers[batch] = threading.Timer(_IDLE_SECONDS, _retire, [batch])
                timer.daemon = True
                timer.start()


def _retire(batch: str) -> None:
    with _lock:
        if _timers.get(batch) is not threading.current_thread():
            return
        del _timers[batch], _running[batch]
        pool = _pools.pop(batch)
    pool.close()
