"""A worker process: it reads a ``Worker`` and then jobs from its input, and exits when that input closes.

Both ends of its pipes are the grader's own processes, so the messages are pickles. Student code runs in the
sandbox below it, which inherits neither pipe.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from queue import SimpleQueue
from typing import Any, BinaryIO, Protocol, TypeVar

from grader.errors import GraderError, UsageError

Job = TypeVar("Job", contravariant=True)
Output = TypeVar("Output", covariant=True)


class Worker(Protocol[Job, Output]):
    """Does one kind of job. Each process gets a copy, which is pickled before it has done any."""

    def do(self, job: Job) -> Output:
        """Raises only for a failure that would hit every job."""

    def failed(self, job: Job, cause: str) -> Output:
        """The output of a job that the grader itself could not do."""

    def most_seconds(self, job: Job) -> float:
        """A job that takes longer than this has hung the grader itself."""

    def close(self) -> None: ...


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        worker = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return
    inbox: SimpleQueue[Any] = SimpleQueue()
    busy = threading.Event()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, inbox, busy), daemon=True).start()
    gc.freeze()  # the modules and the plan are here to stay, and need not be searched for garbage
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            while (job := inbox.get()) is not None:
                busy.set()
                # If the grader itself hangs, this ends the process, even inside a C call.
                faulthandler.dump_traceback_later(worker.most_seconds(job), file=nowhere, exit=True)
                reply = _reply(worker, job)
                faulthandler.cancel_dump_traceback_later()
                busy.clear()
                replies.write(pickle.dumps(reply))
                replies.flush()
    except BrokenPipeError:
        pass
    finally:
        worker.close()
    os._exit(0)


def _reply(worker: Worker[Job, Output], job: Job) -> Output | Exception:
    try:
        return worker.do(job)
    except (UsageError, GraderError) as error:
        return error
    except Exception as error:
        return GraderError(f"a worker cannot do its job: {error}")


def _listen(source: BinaryIO, inbox: "SimpleQueue[Any]", busy: threading.Event) -> None:
    """Queue the parent's messages. If the pipe closes during a job, the parent is gone, so exit at once."""
    try:
        while True:
            inbox.put(pickle.load(source))
    except (EOFError, OSError, pickle.UnpicklingError):
        inbox.put(None)
    while not busy.is_set():
        time.sleep(0.05)
    os._exit(1)
