"""Stopping an instructor's code that never returns. To set the answers, it runs in our own process."""

import signal
import sys
import threading
import time
from contextlib import suppress

from grader.model.plan import Limits

_TICK = 0.1
# The cases are made as well as answered, so a step may take several times what a student's check may.
_MARGIN = 4
_LEAST_SECONDS = 3
_LEAST_MEGABYTES = 1024
# Waiting may only mean that the machine is busy, so the clock allows this many times the processor's time.
_PATIENCE = 10


class Stuck(BaseException):
    """Raised inside the code, so that its traceback shows where it was."""


class Watchdog:
    """Watches the thread that enters it. The limits are for one step: call ``restart`` before each."""

    def __init__(
        self,
        cpu_seconds: float = Limits.cpu_seconds,
        memory_mb: int = Limits.memory_mb,
        least_seconds: float = _LEAST_SECONDS,
    ) -> None:
        """The limits are a student's. However short they are, a step may compute for ``least_seconds``."""
        self._usual_seconds = max(least_seconds, cpu_seconds * _MARGIN)
        self._megabytes = max(_LEAST_MEGABYTES, memory_mb * 2)
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True)
        # Only a signal ends a sleep, and only the main thread gets signals.
        self._signals = hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread()
        self.reason = ""
        self.restart()

    def __enter__(self) -> "Watchdog":
        if self._signals:
            self._handler = signal.signal(signal.SIGURG, self._interrupt)
        self._watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._watcher.join()
        if self._signals:
            signal.signal(signal.SIGURG, self._handler or signal.SIG_DFL)

    def restart(self, seconds: float | None = None) -> None:
        """``seconds`` is a student's limit for this step, if it has one of its own."""
        self._seconds = max(self._usual_seconds, (seconds or 0) * _MARGIN)
        self._ticks, self._cpu, self._memory = 0, time.process_time(), _peak_megabytes()

    def _watch(self, thread: int) -> None:
        while not self._done.wait(_TICK):
            # Ticks are counted, not the clock read, so that a suspended laptop is no fault.
            self._ticks += 1
            if _peak_megabytes() - self._memory > self._megabytes:
                self.reason = f"took more than {self._megabytes} MB of memory"
            elif time.process_time() - self._cpu > self._seconds:
                self.reason = f"was still running after {self._seconds:g} s"
            elif self._ticks * _TICK > self._seconds * _PATIENCE:
                self.reason = f"was still waiting after {self._seconds * _PATIENCE:g} s"
            else:
                continue
            self.restart()
            self._stop(thread)

    def _stop(self, thread: int) -> None:
        if self._signals:
            signal.pthread_kill(thread, signal.SIGURG)
        else:
            import ctypes

            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Stuck))

    def _interrupt(self, *signalled: object) -> None:
        if self.reason and not self._done.is_set():
            raise Stuck


def _peak_megabytes() -> int:
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return 0
