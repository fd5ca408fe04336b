"""The grader's side of the WebAssembly sandbox."""

import io
import json
import os
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.channel import CHUNK, STALLED, Channel, Usage
from grader.sandbox.clock import TICK, Clock
from grader.sandbox.confinement import PROTECTIONS
from grader.sandbox.launch import launch, temporary_folder
from grader.sandbox.wasm.frames import USAGE, Kind, frame, read_frames
from grader.sandbox.wasm.snapshot import CODE, ROOT, ready_snapshot

_MOST_UNREAD = 64  # frames. A child that sends more has to wait.
# A child that is told to end does so at once, unless it is waiting inside WASI. Its host is killed then.
_ENDING_SECONDS = 2

Frame = tuple[int, bytes]


class WasmHost:
    def __init__(self, entry: str) -> None:
        snapshot, pipe = ready_snapshot(), subprocess.PIPE
        arguments = (str(snapshot / CODE), str(snapshot / ROOT), entry, temporary_folder())
        self._process = launch("grader.sandbox.wasm.host", *arguments, stdin=pipe, stdout=pipe, stderr=pipe)
        self._frames: queue.Queue[Frame | None] = queue.Queue(_MOST_UNREAD)
        self._channel: _InstanceChannel | None = None
        self._is_closed = False
        self._scratch = ""
        # In a thread, since Windows cannot wait on a pipe for a limited time.
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def prepare(self, private: Sequence[Path]) -> tuple[list[str], dict[str, str]]:
        self.send(Kind.PRIVATE, json.dumps([os.path.realpath(path) for path in private]).encode())
        self._scratch = os.fsdecode(self._await(Kind.READY, STALLED))
        return list(PROTECTIONS), {}

    def child(self, memory_mb: int) -> Channel:
        if self._channel and self._channel.exit_status is None:
            self._await(Kind.STATUS, _ENDING_SECONDS)
        try:
            scratch.require_room(self._scratch)
        except OSError as error:
            raise GraderError(f"cannot start the sandbox's child: {error}") from error
        self.send(Kind.START, b"%d" % memory_mb)
        self._channel = _InstanceChannel(self)
        return self._channel

    def send(self, kind: Kind, contents: bytes = b"") -> None:
        """The host always listens, so this does not wait for the child."""
        assert self._process.stdin
        rest = memoryview(frame(kind, contents))
        try:
            while rest:
                rest = rest[self._process.stdin.write(rest) :]
        except (OSError, ValueError):
            self._fail()

    def receive(self, seconds: float) -> Frame | None:
        try:
            return self._frames.get(seconds > 0, seconds) or self._fail()
        except queue.Empty:
            return None

    def close(self) -> str:
        """Wait for the host to clean up and exit. Returns the last line of its error output."""
        if self._is_closed:
            return ""
        assert self._process.stdin and self._process.stderr
        with suppress(OSError):
            self._process.stdin.write(frame(Kind.CLOSE))  # a fork of the grader may hold the pipe open
        self._is_closed = True
        self._process.stdin.close()
        with suppress(queue.Empty):
            while self._listener.is_alive() and self._frames.get(timeout=_ENDING_SECONDS):
                pass
        self._process.kill()
        self._process.wait()
        with self._process.stderr as errors:
            said = errors.read()
        if self._scratch:
            with suppress(OSError):
                scratch.remove(str(Path(self._scratch).parent))  # in case the host was killed
        return said.decode(errors="replace").strip().rpartition("\n")[2]

    def _listen(self) -> None:
        with io.BufferedReader(self._process.stdout, CHUNK) as pipe:  # type: ignore[type-var]
            for each in read_frames(pipe):
                self._frames.put(each)
        self._frames.put(None)

    def _await(self, kind: Kind, seconds: float) -> bytes:
        """The contents of the next such frame."""
        clock = Clock()
        while not (each := self.receive(TICK)) or each[0] != kind:
            if clock.now() > seconds:
                self._process.kill()
                self._fail()
        return each[1]

    def _fail(self) -> NoReturn:
        why = self.close() or f"it ended with status {self._process.returncode}"
        raise GraderError(f"the sandbox's host failed: {why}")


class _InstanceChannel:
    def __init__(self, host: WasmHost) -> None:
        self._host = host
        self._streams: dict[int, deque[bytes]] = {
            kind: deque() for kind in (Kind.ANSWERS, Kind.PRINTS, Kind.DUMP)
        }
        self._usage = Usage(0, 0, 0, asleep=False)
        self._is_interrupted = self._overflows = False
        self.exit_status: int | None = None

    def write(self, data: memoryview) -> int:
        self._host.send(Kind.REQUESTS, bytes(data))
        self._usage = self._usage._replace(asleep=False)
        return len(data)

    def wait(self, seconds: float, writing: bool) -> None:
        if not any(self._streams.values()):
            self._collect(seconds)

    def read_answers(self) -> bytes | None:
        answers = self._streams[Kind.ANSWERS]
        if not answers:
            self._collect()
        if answers:
            return answers.popleft()
        return None if self.exit_status is None else b""

    def read_prints(self) -> bytes | None:
        return self._drain(Kind.PRINTS)

    def read_dump(self) -> bytes | None:
        return self._drain(Kind.DUMP)

    def status(self) -> int | None:
        if self._is_interrupted:
            self._collect()
            self._streams[Kind.ANSWERS].clear()
            self._streams[Kind.PRINTS].clear()
        return self.exit_status

    def usage(self) -> Usage:
        return self._usage

    def overflows(self) -> bool:
        return self._overflows

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._host.send(Kind.INTERRUPT)

    def close(self) -> None:
        with suppress(GraderError):  # the next start() replaces a lost host
            self._host.send(Kind.END)

    def _collect(self, seconds: float = 0) -> None:
        """Take the frames that have come, waiting this long for the first."""
        for _ in range(_MOST_UNREAD):
            if self.exit_status is not None or not (each := self._host.receive(seconds)):
                return
            (kind, contents), seconds = each, 0
            if kind == Kind.USAGE:
                cpu, memory, is_asleep, self._overflows = USAGE.unpack(contents)
                self._usage = Usage(cpu, cpu, memory, is_asleep)
            elif kind == Kind.STATUS:
                self.exit_status = int(contents)
            else:
                self._streams[kind].append(contents)

    def _drain(self, kind: Kind) -> bytes | None:
        data = b"".join(self._streams[kind])
        self._streams[kind].clear()
        return data or None
