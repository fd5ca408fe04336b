"""One child, seen from the grader: lines go in and come out, within an allowance."""

import math
import time
from collections import deque
from typing import NoReturn

from grader.errors import GraderError
from grader.sandbox.allowance import Allowance
from grader.sandbox.channel import STALLED, Channel
from grader.sandbox.clock import TICK, Clock
from grader.sandbox.printed import Printed
from grader.sandbox.stopped import Cause, Stopped, cause_of_exit, read_frames

__all__ = ["Cause", "Process", "Stopped"]

_LONGEST_LINE = 1 << 20
_MOST_ANSWERS = 32 << 20  # bytes in one allowance
_MOST_UNREAD = 500_000  # lines
_LONGEST_DUMP = 1 << 17
_DUMP_SECONDS = 1.5
# The cap on memory is on top of what the interpreter itself needs.
_INTERPRETER_MB = 64


class Process:
    """Made by ``Sandbox.start``. Stopped is the child's doing; GraderError is ours."""

    def __init__(self, channel: Channel, memory_mb: int, clock: Clock) -> None:
        self._channel = channel
        self._clock = clock
        self._memory = memory_mb << 20
        self._most_resident = (memory_mb + _INTERPRETER_MB) << 20
        self._lines: deque[bytes] = deque()
        self._unfinished = b""
        self._hung_up = False
        self._closed = False
        self._stopped: Stopped | None = None
        try:
            self._greet(memory_mb)
        except BaseException:
            self.close()
            raise

    def allow(self, cpu: float, wall: float, output: int, deadline: float = math.inf) -> None:
        """Start afresh with these seconds of CPU and wall time, and bytes of prints.

        The ``deadline`` is a reading of the sandbox's clock.
        """
        if not self._closed:
            self._channel.read_prints()  # they belong to the allowance before, which may be a hidden check
        self._allowance = Allowance(cpu, wall)
        self._ticked = time.monotonic()
        self._deadline = deadline
        self._spent: Cause | None = None
        self._printed = Printed()
        self._most_printed = output
        self._answered = 0
        self._dump = b""
        self.spent = 0.0
        """The share of its time or its prints that had gone before the latest lines came."""

    def stop_above(self, memory_mb: int) -> None:
        """Stop the child, and so learn its stack, once it is seen to hold this much."""
        self._most_resident = memory_mb << 20

    def send(self, line: bytes) -> None:
        """Send one request. Raises Stopped if the child does not take it within the allowance."""
        rest = memoryview(line + b"\n")
        while True:
            self._check_open()
            try:
                rest = rest[self._channel.write(rest) :]
            except BrokenPipeError:
                self._hung_up = True
            if not rest:
                return
            self._advance(writing=True)

    def receive(self) -> bytes:
        """The next line, without its newline. Lines that came before the child stopped are still given."""
        while not self._lines:
            self._check_open()
            self._advance(writing=False)
        return self._lines.popleft()

    def printed(self) -> str:
        """The first and last few lines printed since ``allow``."""
        if not self._closed:
            self._read_prints()
        return self._printed.text()

    @property
    def is_closed(self) -> bool:
        return self._closed

    def close(self) -> None:
        """Kill the child. It is cleared away in the background, before the next one starts."""
        if not self._closed:
            self._closed = True
            self._channel.close()

    def _greet(self, memory_mb: int) -> None:
        """No student code has run yet, so whatever goes wrong here is our fault."""
        self.allow(STALLED, STALLED, 1 << 20)
        try:
            self.send(b"%d" % memory_mb)
            if (greeting := self.receive()) != b"ready":
                raise GraderError(f"the sandbox's child began with {greeting[:80]!r}")
        except Stopped as stop:
            why = self.printed().rpartition("\n")[2] or f"{stop.cause.value} {stop.detail}"
            raise GraderError(f"the sandbox's child did not start: {why}") from None

    def _check_open(self) -> None:
        if self._stopped:
            raise self._stopped
        if self._closed:
            raise GraderError("the sandbox's child was used after it was closed")

    def _advance(self, writing: bool) -> None:
        self.spent = max(self._allowance.share, self._printed.size / max(self._most_printed, 1))
        # A spent allowance ends the child only once the caller needs more from it. Ended sooner, a
        # child whose last answer came just in time would be found dead by the next, innocent, check.
        if self._spent:
            self._stop(Cause.CLOSED if self._hung_up else self._spent)
        if self._hung_up:
            time.sleep(0.001)
        else:
            self._channel.wait(TICK, writing)
        # Answers first: then every print that came before them is counted, on every run.
        answers = self._channel.read_answers()
        self._read_prints()
        self._read_dump()
        if self._printed.size > self._most_printed:
            self._stop(Cause.OUTPUT)
        if answers:
            self._split(answers)
        elif answers == b"":
            self._hung_up = True
        self._clock.now()  # a clock that is not read takes the gap for a pause
        now = time.monotonic()
        due = now - self._ticked >= TICK
        if (due or self._hung_up) and not answers and (status := self._channel.status()) is not None:
            self._died(status)
        elif due:
            self._spent = self._spent or self._tick(now - self._ticked)
            self._ticked = now

    def _tick(self, elapsed: float) -> Cause | None:
        used = self._channel.usage()
        if used and used.resident > self._most_resident:
            return Cause.MEMORY  # where the kernel has no cap to offer, as on macOS
        if self._channel.overflows():
            return Cause.FILES
        if self._clock.now() > self._deadline:
            return Cause.WALL
        starved = self._allowance.starved
        cause = self._allowance.tick(elapsed, used, self._printed.size)
        self._clock.excuse(max(0, self._allowance.starved - starved))
        return cause

    def _split(self, answers: bytes) -> None:
        self._answered += len(answers)
        lines = (self._unfinished + answers).split(b"\n")
        # One read is shorter than the longest line, so only the first line can be too long.
        too_long = len(lines[0]) > _LONGEST_LINE
        if too_long or self._answered > _MOST_ANSWERS or len(self._lines) > _MOST_UNREAD:
            self._stop(Cause.GARBLED)
        self._unfinished = lines.pop()
        self._lines += lines

    def _read_prints(self) -> None:
        if prints := self._channel.read_prints():
            self._printed.add(prints)

    def _read_dump(self) -> None:
        if dump := self._channel.read_dump():
            self._dump = (self._dump + dump)[-_LONGEST_DUMP:]

    def _died(self, status: int) -> None:
        if answers := self._channel.read_answers():
            self._split(answers)  # its last words, written since the read before
            return
        self._read_prints()
        cause, detail = cause_of_exit(status)
        # Python 3.13.0, for one, can crash where it should raise MemoryError.
        if cause is Cause.SIGNAL and self._allowance.grown > self._memory // 2:
            self._end(Cause.MEMORY, "", with_stack=False)  # it had begun to unwind
        self._end(cause, detail)

    def _stop(self, cause: Cause) -> NoReturn:
        self._channel.interrupt()
        deadline = self._clock.now() + _DUMP_SECONDS
        while self._channel.status() is None and self._clock.now() < deadline:
            time.sleep(0.001)
        self._end(cause, "")

    def _end(self, cause: Cause, detail: str, with_stack: bool = True) -> NoReturn:
        self._read_dump()
        self._stopped = Stopped(cause, detail, read_frames(self._dump) if with_stack else ())
        self.close()
        raise self._stopped
