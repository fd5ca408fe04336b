"""The grader's side of the portable sandbox: it starts a fresh interpreter for each child."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox import scratch, usage
from grader.sandbox.channel import CHUNK, Channel, Usage
from grader.sandbox.launch import launch, temporary_folder
from grader.sandbox.portable import programs

if sys.platform == "win32":
    from grader.sandbox.portable.windows import JobObject, open_pipe, read_now
else:
    from grader.sandbox.channel import read_now

    def open_pipe() -> tuple[int, int]:
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        return reading, writing


_HAS_SIGNALS = sys.platform != "win32"
_SHORTEST_SLEEP, _LONGEST_SLEEP = 0.0001, 0.004


class Spawner:
    def __init__(self, entry: str, signals: bool = _HAS_SIGNALS) -> None:
        """Without ``signals``, a thread in each child waits to be asked for its stack."""
        self._entry = entry
        self._signals = signals
        self._folder = ""
        pipe = subprocess.PIPE
        self._keeper = launch(
            programs.__name__, "keeper", temporary_folder(), stdin=pipe, stdout=pipe, stderr=pipe
        )

    def prepare(self, private: Sequence[Path]) -> tuple[list[str], dict[str, str]]:
        assert self._keeper.stdout
        self._folder = os.fsdecode(self._keeper.stdout.readline().removesuffix(b"\n"))
        if not self._folder:
            raise GraderError(f"the sandbox's keeper failed: {self.close()}")
        if sys.platform not in ("linux", "win32") and usage.measure(os.getpid()) is None:
            return [], {"limits": "memory cannot be measured here, as /bin/ps does not answer"}
        return ["limits"], {}

    def child(self, memory_mb: int) -> Channel:
        try:
            self._tell_keeper(0)  # fails if the keeper has gone
            scratch.require_room(self._folder)
            folder = Path(self._folder, os.urandom(4).hex())
            (folder / programs.SCRATCH).mkdir(parents=True)
            (folder / programs.DUMP).touch()
            return _SpawnedChannel(self._entry, folder, memory_mb, self._signals, self._tell_keeper)
        except OSError as error:
            raise GraderError(f"cannot start the sandbox's child: {error}") from error

    def close(self) -> str:
        """Wait for the keeper to clean up and exit. Returns the last line of its error output."""
        if self._keeper.returncode is not None:
            return ""
        said = self._keeper.communicate(b"\n")[1]  # a fork of the grader may hold the pipe open
        if self._folder:
            with contextlib.suppress(OSError):
                scratch.remove(self._folder)  # in case the keeper was killed
        return said.decode(errors="replace").strip().rpartition("\n")[2]

    def _tell_keeper(self, pid: int) -> None:
        """Name the process that the keeper must kill if the grader dies. 0 means none."""
        assert self._keeper.stdin
        self._keeper.stdin.write(b"%d\n" % pid)


class _SpawnedChannel:
    def __init__(
        self, entry: str, folder: Path, memory_mb: int, signals: bool, tell_keeper: Callable[[int], None]
    ) -> None:
        self._folder = folder
        self._signals = signals
        self._sleep = _SHORTEST_SLEEP
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        with contextlib.ExitStack() as undo, contextlib.ExitStack() as theirs:
            undo.callback(scratch.remove, str(folder))
            self._dump = undo.enter_context((folder / programs.DUMP).open("rb", buffering=0))
            self._answers, answers = open_pipe()
            self._prints, prints = open_pipe()
            for ours, other in ((self._answers, answers), (self._prints, prints)):
                undo.callback(os.close, ours)
                theirs.callback(os.close, other)
            arguments = ("child", entry, str(folder), "signal" if signals else "thread")
            self._process = launch(
                programs.__name__, *arguments, stdin=subprocess.PIPE, stdout=answers, stderr=prints
            )
            self._pid = self._process.pid
            undo.callback(self._process.wait)
            undo.callback(tell_keeper, 0)
            undo.callback(programs.kill, self._pid)
            undo.callback(self._outbox.put, b"")
            threading.Thread(target=self._deliver, daemon=True).start()
            tell_keeper(self._pid)
            if sys.platform == "win32":
                undo.callback(JobObject(self._pid, memory_mb).close)
            self._undo = undo.pop_all()

    def write(self, data: memoryview) -> int:
        self._outbox.put(bytes(data))
        self._sleep = _SHORTEST_SLEEP
        return len(data)

    def wait(self, seconds: float, writing: bool) -> None:
        # Windows cannot wait on a pipe, so look often at first, and then less often.
        time.sleep(self._sleep)
        self._sleep = min(2 * self._sleep or _SHORTEST_SLEEP, _LONGEST_SLEEP, seconds)

    def read_answers(self) -> bytes | None:
        return self._read(self._answers)

    def read_prints(self) -> bytes | None:
        return self._read(self._prints)

    def read_dump(self) -> bytes | None:
        self._dump.seek(0, os.SEEK_CUR)  # some C libraries remember having met the end
        return self._dump.read(CHUNK)

    def status(self) -> int | None:
        return self._process.poll()

    def usage(self) -> Usage | None:
        return usage.measure(self._pid)

    def overflows(self) -> bool:
        return scratch.overflows(str(self._folder / programs.SCRATCH))

    def interrupt(self) -> None:
        if self._signals:
            self._process.send_signal(signal.SIGUSR2)
            self._process.send_signal(signal.SIGCONT)
        else:
            with contextlib.suppress(OSError):
                (self._folder / programs.DUMP_REQUEST).touch()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # the keeper removes whatever cannot go yet
            self._undo.close()

    def _read(self, pipe: int) -> bytes | None:
        if data := read_now(pipe):
            self._sleep = 0
        return data

    def _deliver(self) -> None:
        """In a thread, since a write to a pipe cannot be given a time limit everywhere."""
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while rest := memoryview(self._outbox.get()):
                while rest:
                    rest = rest[pipe.write(rest) :]
