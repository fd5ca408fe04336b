"""Time as an instance sees it: it runs slowly while the code computes, and as usual while it sleeps.

So work that times itself, or a test that times it, sees about what it would outside WebAssembly. The host
slows the date that ``datetime`` reads in the same way. These are worked out here, since asking it is slow.
"""

import signal
import time
from types import SimpleNamespace

import wit_world as host

from grader.sandbox.wasm import SLOWNESS

# The signal that each kind of timer sends, by the timer's number.
_TIMERS = {"ITIMER_REAL": signal.SIGALRM, "ITIMER_VIRTUAL": signal.SIGVTALRM, "ITIMER_PROF": signal.SIGPROF}
_SIGNALS = list(_TIMERS.values())

_real = SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=time.sleep)


class _Clocks:
    """Its methods replace built-in functions. Like those, they can be a class's attributes."""

    def __init__(self) -> None:
        self._intervals = dict.fromkeys(_SIGNALS, 0.0)
        self.start()

    def start(self) -> None:
        self._date, self._began, self._slept = _real.time(), _real.monotonic(), 0.0

    def _elapsed(self) -> float:
        return float(_real.monotonic() - self._began - self._slept) / SLOWNESS + self._slept

    def process_time(self) -> float:
        return float(host.processor_time())

    def monotonic(self) -> float:
        return 1000 + self._elapsed()

    def time(self) -> float:
        return float(self._date) + self._elapsed()

    def process_time_ns(self) -> int:
        return int(self.process_time() * 1e9)

    def monotonic_ns(self) -> int:
        return int(self.monotonic() * 1e9)

    def time_ns(self) -> int:
        return int(self.time() * 1e9)

    def clock_gettime(self, clock: int) -> float:
        return self.time() if clock == time.CLOCK_REALTIME else self.monotonic()

    def clock_gettime_ns(self, clock: int) -> int:
        return int(self.clock_gettime(clock) * 1e9)

    def sleep(self, seconds: float) -> None:
        if not isinstance(seconds, (int, float)) or not seconds >= 0:
            _real.sleep(seconds)  # it has the usual words for a bad argument
            return
        end = self._slept + seconds
        while self._slept < end:
            # The host returns early after a signal, so that its handler can run.
            self._slept += host.sleep(float(end - self._slept))

    def getitimer(self, which: int) -> tuple[float, float]:
        return host.timer_left(_SIGNALS[which]), self._intervals[_SIGNALS[which]]

    def setitimer(self, which: int, seconds: float, interval: float = 0.0) -> tuple[float, float]:
        before = self.getitimer(which)
        self._intervals[_SIGNALS[which]] = float(interval)
        host.set_timer(_SIGNALS[which], float(seconds), float(interval))
        return before

    def alarm(self, seconds: int) -> int:
        return round(self.setitimer(0, seconds)[0])


_clocks = _Clocks()
start = _clocks.start


def install() -> None:
    """Before anything is imported that would keep the real functions."""
    same_as = {"perf_counter": "monotonic", "thread_time": "process_time"}
    for name in ("time", "monotonic", "process_time", "clock_gettime", *same_as):
        for unit in ("", "_ns"):
            setattr(time, name + unit, getattr(_clocks, same_as.get(name, name) + unit))
    vars(time).update(sleep=_clocks.sleep)
    vars(signal).update({name: number for number, name in enumerate(_TIMERS)})
    vars(signal).update(getitimer=_clocks.getitimer, setitimer=_clocks.setitimer, alarm=_clocks.alarm)
