"""Which lines the failing cases run and the passing ones do not, and so where a fault is likeliest."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from math import sqrt

from grader.repair.draft import Line

MOST_LINES = 3
"""That are offered as alternatives."""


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
        return [line for line, count in self._failing.items() if count == self._failures]

    @property
    def has_failing_branch(self) -> bool:
        """Whether some line is run by failing cases alone."""
        return any(line not in self._passing for line in self._failing)


def likeliest(
    pool: Collection[Line], nearness: Mapping[Line, int], weights: Mapping[Line, float]
) -> list[Line]:
    """The few lines to offer, of a pool that holds one fault. A few of many would be a guess.

    ``nearness`` is how many sieves the best edit of each line got through. Among equals the later line comes
    first, since it has more to do with the answer.
    """
    ranked = sorted(pool, key=lambda line: (nearness[line], weights[line], line), reverse=True)
    return ranked[:MOST_LINES] if len(pool) <= 2 * MOST_LINES else []
