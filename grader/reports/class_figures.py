"""What can be said of a whole class: the spread of scores, each check's pass rate, and shared faults."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from grader.model.result import Submitter
from grader.reports.class_row import ClassRow, FailedCheck
from grader.reports.tallies import tally_words

BINS = 11
"""Ten tenths of the maximum, and full marks on their own."""


@dataclass(frozen=True)
class PassRate:
    id: str
    part: str
    title: str
    passed: int
    total: int

    @property
    def percent(self) -> int:
        """Rounded, but 100 only when everyone passes."""
        return 100 if self.passed == self.total else min(99, round(100 * self.passed / self.total))


@dataclass(frozen=True)
class MistakeGroup:
    """Students who went wrong in the same way."""

    fault: FailedCheck
    """The first member's, as an example."""
    members: tuple[int, ...]
    """Positions among the rows."""
    checks: tuple[tuple[str, int], ...] = ()
    """Each check that it shows on, with the number of members who fail that check in this way."""


def name_order(student: Submitter) -> tuple[str, str]:
    return unicodedata.normalize("NFKD", student.name).casefold(), student.id


def score_bin(row: ClassRow) -> int | None:
    """None for work that nobody has scored: an unreadable upload says nothing about the class."""
    if row.score is None or not (row.checked or any(a.kind == "override" for a in row.adjustments)):
        return None
    return max(0, min(BINS - 1, int(row.score * 10 / row.max_score))) if row.max_score else BINS - 1


def rubric_lines(rubric: str) -> list[list[str]]:
    return [line.split("\t") for line in rubric.split("\n") if line]


def pass_rates(rows: Sequence[ClassRow]) -> list[PassRate]:
    names: dict[str, tuple[str, str]] = {}
    totals: Counter[str] = Counter()
    for rubric, students in Counter(row.rubric for row in rows).items():
        for check, part, title in rubric_lines(rubric):
            names[check] = part, title
            totals[check] += students
    failures = Counter(check for row in rows for check in row.failed)
    return [PassRate(id, *names[id], total - failures[id], total) for id, total in totals.items()]


def match_totals(rows: Sequence[ClassRow]) -> dict[str, str]:
    """How all the class's games ended, by the id of each match."""
    ids = dict.fromkeys(id for row in rows for id in row.tallies)
    return {id: tally_words(*(row.tallies[id] for row in rows if id in row.tallies)) for id in ids}


def groups(
    rows: Sequence[ClassRow], key: Callable[[FailedCheck], Hashable] = lambda fault: fault.group
) -> list[MistakeGroup]:
    """The largest first, and a named mistake before an unnamed one of the same size."""
    found: dict[Hashable, list[tuple[int, FailedCheck]]] = {}
    for position, row in enumerate(rows):
        for fault in row.faults:
            found.setdefault(key(fault), []).append((position, fault))
    unsorted = (
        MistakeGroup(
            fault=hits[0][1],
            members=tuple(dict.fromkeys(position for position, _ in hits)),
            checks=tuple(Counter(fault.check for _, fault in hits).items()),
        )
        for hits in found.values()
    )
    return sorted(unsorted, key=lambda group: (-len(group.members), not group.fault.named))
