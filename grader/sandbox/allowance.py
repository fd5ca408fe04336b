"""The time that a child may take, counted so that a busy machine changes nothing.

The clocks move only at ticks, and the first tick takes the starting readings: code that answers sooner
is never measured at all. Wall time is what the child would have taken with a core to itself, that is,
its CPU time plus the ticks at which it was found asleep. Waiting in the run queue, under a cgroup's
quota or for a disk is free.
"""

from grader.sandbox.channel import Usage
from grader.sandbox.clock import without_pause
from grader.sandbox.stopped import Cause

# However little of the machine the child gets, it ends after this many times its wall time.
_PATIENCE = 20
# A child that runs out of time after using this much is told of its memory or prints: the likelier cause.
_GROWING_MEMORY = 64 << 20
_ENDLESS_PRINTS = 1 << 20


class Allowance:
    def __init__(self, cpu: float, wall: float) -> None:
        self._cpu = cpu
        self._wall = wall
        self._waited = self._charged = 0.0
        self._first: Usage | None = None
        self._latest: Usage | None = None
        self.share = 0.0  # of the processor time or the wall time, whichever is nearer its end
        self.grown = 0  # bytes at the peak, since code that has run out of memory may be freeing it by now

    @property
    def starved(self) -> float:
        """The seconds that have passed free of charge."""
        return self._waited - self._charged

    def tick(self, elapsed: float, usage: Usage | None, printed: int) -> Cause | None:
        """Charge for ``elapsed`` seconds, and give the cause if the time is up."""
        cause = self._charge(without_pause(elapsed), usage)
        if cause is None:
            return None
        if self.grown > _GROWING_MEMORY:
            return Cause.MEMORY
        return Cause.OUTPUT if printed > _ENDLESS_PRINTS else cause

    def _charge(self, elapsed: float, usage: Usage | None) -> Cause | None:
        self._waited += elapsed
        backstop = max(self._wall, 3 * self._cpu)
        if usage is None:
            self._charged += elapsed
            self.share = self._charged / backstop
            return Cause.WALL if self._charged > backstop else None
        self._first = self._first or usage
        computing = usage.all_cpu - (self._latest or usage).all_cpu
        self._latest = usage
        self.grown = max(self.grown, usage.resident - self._first.resident)
        self._charged += computing if usage.asleep is False else max(computing, elapsed)
        # Only the answering thread counts here, so that a thread left spinning costs no points.
        cpu = usage.main_cpu - self._first.main_cpu
        wall = backstop if usage.asleep is None else self._wall
        self.share = max(cpu / self._cpu, self._charged / wall)
        if cpu > self._cpu:
            return Cause.CPU
        if self._charged > wall or self._waited > _PATIENCE * backstop:
            return Cause.WALL
        return None
