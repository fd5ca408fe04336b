"""Which lines the failing cases run, and the passing ones do not."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from grader.repair.draft import Line


class Spectrum:
    def __init__(self) -> None:
        self._failures = self._passes = 0
        self._failing, self._passing = Counter[Line](), Counter[Line]()

    def add(self, failed: bool, lines: Iterable[Line]) -> None:
        """One case, and the lines that it ran."""
        if failed:
            self._failures += 1
            self._failing.update(set(lines))
        else:
            self._passes += 1
            self._passing.update(set(lines))

    def weights(self) -> dict[Line, float]:
        """Ochiai's measure, from 0 to 1, for each line that a failing case ran."""
        return {
            line: count / sqrt(self._failures * (count + self._passing[line]))
            for line, count in sorted(self._failing.items())
        }

    def always_run(self) -> list[Line]:
        """The lines that every failing case ran."""
        return [line for line, count in sorted(self._failing.items()) if count == self._failures]
