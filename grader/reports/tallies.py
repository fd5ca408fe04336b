"""Won, drawn, lost and forfeited, as every report puts them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from grader.model.result import CheckResult, Tally

ENDS = ("Won", "Drawn", "Lost", "Forfeited")


@dataclass(frozen=True)
class Rung:
    """A row in the table of matches."""

    name: str
    counts: tuple[int, ...]
    """One for each of ``ENDS``."""
    check: CheckResult


def ladder(checks: Sequence[CheckResult]) -> list[Rung]:
    """A match goes by its opponent's name, or by its title where that opponent is played twice."""
    times = Counter(check.tally.opponent for check in checks if check.tally)
    return [
        Rung(tally.opponent if times[tally.opponent] == 1 else check.title, _counts(tally), check)
        for check in checks
        if (tally := check.tally)
    ]


def tally_words(*tallies: Tally) -> str:
    """Their sum: "won 7, drawn 1, lost 2, forfeited 0"."""
    totals = map(sum, zip(*map(_counts, tallies), strict=True))
    return ", ".join(f"{end.lower()} {total:,}" for end, total in zip(ENDS, totals, strict=True))


def _counts(tally: Tally) -> tuple[int, ...]:
    return tally.won, tally.drawn, tally.lost, tally.forfeited
