"""The grader's side of the fork server, on Linux."""

import _socket
import contextlib
import os
import select
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from grader.errors import GraderError
from grader.sandbox import scratch, usage
from grader.sandbox.channel import STALLED, Channel, Usage, read_now
from grader.sandbox.launch import launch, temporary_folder
from grader.sandbox.linux import libc, wire

# Answers are left to collect for this long, since waking for each one costs more than computing it.
_NAP_MS = 4


class ForkServer:
    def __init__(self, entry: str, confine: bool) -> None:
        self._folder: str | None = None
        self._socket, theirs = _socket.socketpair()
        self._socket.settimeout(STALLED)
        try:
            with libc.fixed_addresses():
                self._process = launch(
                    "grader.sandbox.linux.server",
                    entry,
                    "confine" if confine else "limit",
                    temporary_folder(),
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                )
        except BaseException:
            self._socket.close()
            raise
        finally:
            theirs.close()

    def prepare(self, private: Sequence[Path]) -> tuple[list[str], dict[str, str]]:
        """The protections that hold, and why each other one does not."""
        home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user without an account)
        self.send(([os.path.realpath(path) for path in private], os.path.realpath(home)))
        self._folder = self._receive()[0]
        held, missing = self._receive()[0] or ([], {})
        return ["limits", *held], missing

    def child(self, memory_mb: int) -> Channel:
        pid, pipes = self._receive()
        if len(pipes) != 4:
            for pipe in pipes:
                os.close(pipe)
            raise GraderError("cannot reach the sandbox's child: too many open files")
        return _ForkedChannel(self, pid, pipes)

    def send(self, message: object) -> None:
        try:
            wire.send(self._socket, message)
        except OSError as error:
            self._fail(error)

    def ask(self, question: str) -> Any:
        self.send(question)
        return self._receive()[0]

    def close(self) -> str:
        """Wait for the server to clean up and exit. Returns the last line of its error output."""
        if self._process.stderr is None or self._process.stderr.closed:
            return ""
        with contextlib.suppress(OSError):
            self._socket.shutdown(_socket.SHUT_RDWR)  # a fork of the grader may hold a copy
        self._socket.close()
        with self._process.stderr as errors:
            # The pipe closes as the server exits. Popen.wait with a timeout would notice late.
            if not _wait_for(errors.fileno(), select.POLLHUP):
                self._process.kill()
            self._process.wait()
            os.set_blocking(errors.fileno(), False)
            said = read_now(errors.fileno()) or b""
        if self._folder and self._process.returncode:
            with contextlib.suppress(OSError):
                scratch.remove(self._folder)
        return said.decode(errors="replace").strip().rpartition("\n")[2]

    def _receive(self) -> tuple[Any, list[int]]:
        try:
            if not _wait_for(self._socket.fileno(), select.POLLIN):
                raise TimeoutError
            return wire.receive(self._socket)
        except (OSError, EOFError, ValueError) as error:  # the last is for a socket that we closed
            self._fail(error)

    def _fail(self, error: Exception) -> NoReturn:
        if isinstance(error, TimeoutError):
            self._process.kill()
        why = self.close() or f"it ended with status {self._process.returncode}"
        raise GraderError(f"the sandbox's server failed: {why}") from error


def _wait_for(descriptor: int, event: int) -> bool:
    """False if the server has stalled. It waits a second at a time, so that a long pause counts as one."""
    poll = select.poll()
    poll.register(descriptor, event)
    return any(poll.poll(1000) for _ in range(int(STALLED)))


class _ForkedChannel:
    def __init__(self, server: ForkServer, pid: int, pipes: list[int]) -> None:
        self._pid = pid
        self._server = server
        self._pipes = pipes
        self._requests, self._answers, self._prints, self._dump = pipes
        for pipe in pipes:
            os.set_blocking(pipe, False)
        self._poll = select.poll()
        self._poll.register(self._prints, select.POLLIN)
        self._poll.register(self._dump, select.POLLIN)  # the child also writes here when it is idle
        self._long_answer = False

    def write(self, data: memoryview) -> int:
        try:
            return os.write(self._requests, data)
        except BlockingIOError:
            return 0

    def wait(self, seconds: float, writing: bool) -> None:
        poll = self._poll
        if writing:
            poll.register(self._requests, select.POLLOUT)
        poll.register(self._answers, select.POLLHUP)
        events = [] if self._long_answer else poll.poll(_NAP_MS)
        if not events:
            poll.register(self._answers, select.POLLIN)
            events = poll.poll(seconds * 1000)
        if writing:
            poll.unregister(self._requests)
        for pipe, event in events:
            if event == select.POLLHUP and pipe != self._answers:
                poll.unregister(pipe)  # closed and empty, it would end every wait at once

    def read_answers(self) -> bytes | None:
        answers = read_now(self._answers)
        self._long_answer = bool(answers and not answers.endswith(b"\n"))  # the pipe was full
        return answers

    def read_prints(self) -> bytes | None:
        return read_now(self._prints)

    def read_dump(self) -> bytes | None:
        return read_now(self._dump)

    def status(self) -> int | None:
        status: int | None = self._server.ask("status")
        return status

    def usage(self) -> Usage | None:
        return usage.measure(self._pid)

    def overflows(self) -> bool:
        return bool(self._server.ask("overflows"))

    def interrupt(self) -> None:
        self._server.send("interrupt")

    def close(self) -> None:
        with contextlib.suppress(GraderError):  # the next start() replaces a lost server
            self._server.send("next")
        for pipe in self._pipes:
            os.close(pipe)
