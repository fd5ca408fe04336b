"""A worker process: it reads a setup and then jobs from its input, and exits when that input closes.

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
from typing import Any, BinaryIO

from grader.batch.job import GradingJob, JobOutput, WorkerSetup, render_output
from grader.errors import GraderError, UsageError
from grader.grading.grader import Grader, grader_error
from grader.sandbox.clock import MOST_STRETCH


class Worker:
    """Does one job after another. The sandbox starts with the first."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self._grader: Grader | None = None

    def do(self, job: GradingJob) -> JobOutput:
        """Raises only for a failure that would hit every submission, such as a missing protection."""
        # Outside the try, because a sandbox that cannot start must stop the whole batch.
        grader, upload = self._ready_grader(), job.upload
        try:
            result, submission = grader.grade_upload(
                upload.files, notes=upload.notes, doubts=upload.doubts, refusal=upload.refusal
            )
            return render_output(job, result, submission)
        except UsageError:
            raise
        except Exception as error:
            # The error's own text could quote a hidden case.
            return render_output(job, grader_error(self._setup.plan, type(error).__name__), None)

    def close(self) -> None:
        if self._grader:
            self._grader.close()

    def _ready_grader(self) -> Grader:
        if self._grader is None:
            self._grader = Grader(self._setup.plan, self._setup.confinement, self._setup.private)
            _ = self._grader.protections
        return self._grader


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()
    busy = threading.Event()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, inbox, busy), daemon=True).start()
    if (setup := inbox.get()) is None:
        return
    worker = Worker(setup)
    gc.freeze()  # the modules and the plan are here to stay, and need not be searched for garbage
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            while (job := inbox.get()) is not None:
                busy.set()
                # If the grader itself hangs, this ends the process, even inside a C call.
                seconds = (MOST_STRETCH + 1) * setup.plan.limits.total_seconds + 120
                faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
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


def _reply(worker: Worker, job: GradingJob) -> JobOutput | Exception:
    try:
        return worker.do(job)
    except (UsageError, GraderError) as error:
        return error
    except Exception as error:
        return GraderError(f"a worker cannot grade: {error}")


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
