"""The clock that limits a whole submission. It stands still in a pause, and runs slowly on a busy machine."""

import math
import time

TICK = 0.025
#: On a busy machine, a second on this clock may take up to this many real ones.
MOST_STRETCH = 5
_LONGEST_GAP = 0.25


def without_pause(gap: float) -> float:
    """How much to count of the seconds between two looks at a child.

    The grader looks at every tick. A much longer gap means that it was suspended or starved itself.
    """
    return gap if gap <= _LONGEST_GAP else TICK


class Clock:
    """It notices a pause by the gap between two readings, so whoever waits for a child must keep reading."""

    def __init__(self, most_stretch: float = MOST_STRETCH, end: float = math.inf) -> None:
        self.end = end
        """When all must be over. Only a grading platform has such a limit."""
        self._most_stretch = most_stretch
        self._seconds = 0.0
        self._last_read = time.monotonic()

    def now(self) -> float:
        real = time.monotonic()
        self._seconds += without_pause(real - self._last_read)
        self._last_read = real
        return self._seconds

    def excuse(self, seconds: float) -> None:
        """The child spent these seconds waiting for a core or a disk.

        A part of them still counts, so that grading ends even if the child never gets to run.
        """
        self._seconds -= seconds - seconds / self._most_stretch
