"""One child, seen from its host: the part that a kernel plays for a process."""

import math
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, NoReturn

from grader.sandbox import scratch
from grader.sandbox.channel import CHUNK
from grader.sandbox.clock import TICK
from grader.sandbox.stopped import TIMER_SIGNALS
from grader.sandbox.wasm import SLOWNESS
from grader.sandbox.wasm.frames import USAGE, Kind, frame
from grader.sandbox.wasm.instance import Ended, Machine

_EPOCH = 0.005  # seconds
# Code that computes meets an epoch at once. After this many unmet ones, it is waiting in WASI.
_MOST_UNMET = 100
_SIGALRM = 14  # the only timer that runs on during sleep


class Outbox:
    """Frames for the grader. They are left to collect, since waking it costs more than an answer does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kind = Kind.ANSWERS
        self._open, self._framed = bytearray(), bytearray()

    def add(self, kind: Kind, data: bytes) -> None:
        """Join these bytes to the stream of this kind."""
        with self._lock:
            if kind is not self._kind:
                self._close_frame()
                self._kind = kind
            self._open += data
            if len(self._open) + len(self._framed) >= CHUNK:
                self._flush()

    def send(self, kind: Kind, contents: bytes) -> None:
        """Send this frame now, after all that has collected."""
        with self._lock:
            self._flush(frame(kind, contents))

    def _close_frame(self) -> None:
        for start in range(0, len(self._open), CHUNK):
            self._framed += frame(self._kind, bytes(self._open[start : start + CHUNK]))
        self._open.clear()

    def _flush(self, last: bytes = b"") -> None:
        self._close_frame()
        rest, self._framed = memoryview(self._framed + last), bytearray()
        with suppress(OSError):  # the grader has gone, and the main thread is about to learn that
            while rest:
                rest = rest[os.write(1, rest) :]


class _Timer(NamedTuple):
    due: float
    interval: float


class Child:
    """``request``, ``stop`` and ``keep_time`` are for other threads. The instance's own calls the rest."""

    def __init__(self, machine: Machine, outbox: Outbox, folder: str, lend: Callable[[str], bool]) -> None:
        self._machine, self._outbox, self._folder, self._lend = machine, outbox, folder, lend
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stopping, self._busy, self._over = threading.Event(), threading.Event(), threading.Event()
        self._wants_stack = self._is_asleep = self._is_paused = self._overflows = False
        self._prints_to = Kind.PRINTS
        self._timers: dict[int, _Timer] = {}
        self._status = self._memory = self._unmet = 0
        self._first_date, self._started = time.time(), time.perf_counter()
        self._next_measure = time.monotonic() + TICK
        self._began = self._computed = self._slept = 0.0

    def run(self, entry: str, source: str, memory_mb: int) -> int:
        """Gives the exit status, which is negative for a signal."""
        self._began = time.thread_time()
        self._busy.set()
        try:
            return -self._machine.run(self, entry, source, memory_mb) or self._status
        finally:
            self._report()
            self._over.set()
            self._busy.set()

    def request(self, data: bytes) -> None:
        self._requests.put(data)

    def stop(self, with_stack: bool) -> None:
        self._wants_stack = with_stack
        self._stopping.set()
        self._requests.put(b"")
        self._machine.next_epoch()

    def keep_time(self) -> None:
        while self._busy.wait() and not self._over.wait(_EPOCH):
            if self._busy.is_set():
                self._unmet = 0 if self._is_paused else self._unmet + 1
                self._machine.next_epoch()
                self._report()

    def read(self) -> str:
        self._computed = self.processor_time()
        self._busy.clear()
        self._report()
        data = self._requests.get()
        self._busy.set()
        if self._stopping.is_set():
            raise Ended
        return data.decode("latin-1")

    def answer(self, data: bytes) -> None:
        self._outbox.add(Kind.ANSWERS, data)

    def print(self, data: bytes) -> None:
        self._outbox.add(self._prints_to, data)

    def sleep(self, seconds: float) -> float:
        if seconds > TICK:
            self._measure_scratch()
        start = time.perf_counter()
        self._is_asleep = True
        self._stopping.wait(min(seconds if seconds > 0 else 0, self.timer_left(_SIGALRM) or math.inf, 3600))
        self._is_asleep = False
        slept = time.perf_counter() - start
        self._slept += slept
        self._machine.next_epoch()  # only then can a signal or a stop be delivered
        return slept

    def processor_time(self) -> float:
        return (time.thread_time() - self._began) / SLOWNESS

    def date(self) -> float:
        awake = time.perf_counter() - self._started - self._slept
        return self._first_date + awake / SLOWNESS + self._slept

    def set_timer(self, number: int, seconds: float, interval: float) -> None:
        self._timers.pop(number, None)
        if seconds > 0 and number in TIMER_SIGNALS:
            self._timers[number] = _Timer(self._clock_of(number) + seconds, interval)

    def timer_left(self, number: int) -> float:
        timer = self._timers.get(number)
        return max(timer.due - self._clock_of(number), 1e-6) if timer else 0.0

    def lend(self, name: str) -> bool:
        """Only the first child to ask waits for the copy, so that time is not the child's."""
        with self._free_of_charge():
            return self._lend(name)

    def leave(self, status: int) -> NoReturn:
        self._status = status
        raise Ended

    def on_epoch(self) -> None:
        if self._stopping.is_set():
            if self._wants_stack:
                self._prints_to = Kind.DUMP
                self._machine.dump_stack()
            raise Ended
        self._unmet, self._computed = 0, self.processor_time()
        self._memory = self._machine.memory_taken()
        if time.monotonic() > self._next_measure:
            self._measure_scratch()
        for number, timer in list(self._timers.items()):
            if self._clock_of(number) >= timer.due:
                self.set_timer(number, timer.interval, timer.interval)
                self._status = -number  # in case it has no handler
                self._machine.deliver(number)
                self._status = 0

    def _measure_scratch(self) -> None:
        """The child stands still meanwhile, so it cannot outrun the count, or meet a file that we hold."""
        with self._free_of_charge():
            self._overflows = self._overflows or scratch.overflows(self._folder)
        self._next_measure = time.monotonic() + TICK

    @contextmanager
    def _free_of_charge(self) -> Iterator[None]:
        start, self._is_paused = time.thread_time(), True
        try:
            yield
        finally:
            self._began += time.thread_time() - start
            self._is_paused = False

    def _clock_of(self, timer: int) -> float:
        return self.processor_time() + (self._slept if timer == _SIGALRM else 0)

    def _report(self) -> None:
        is_asleep = self._is_asleep or self._unmet > _MOST_UNMET or not self._busy.is_set()
        self._outbox.send(Kind.USAGE, USAGE.pack(self._computed, self._memory, is_asleep, self._overflows))
