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

    faults: tuple[FailedCheck, ...]
    """The first member's, as examples. There are several if the members go wrong alike in several checks."""
    members: tuple[int, ...]
    """Positions among the rows."""
    checks: tuple[tuple[str, int], ...] = ()
    """Each check that it shows on, with the number of members who fail that check in this way."""

    @property
    def fault(self) -> FailedCheck:
        return self.faults[0]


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
    # Where just the same students answer alike in several checks of a function, that is one finding.
    findings: dict[Hashable, list[list[tuple[int, FailedCheck]]]] = {}
    for name, hits in found.items():
        fault, members = hits[0][1], frozenset(position for position, _ in hits)
        is_unnamed = fault.function and fault.has_answers and not fault.named
        findings.setdefault((fault.function, fault.verdict, members) if is_unnamed else name, []).append(hits)
    unsorted = (
        MistakeGroup(
            faults=tuple(hits[0][1] for hits in finding),
            members=tuple(dict.fromkeys(position for position, _ in finding[0])),
            checks=tuple(Counter(fault.check for hits in finding for _, fault in hits).items()),
        )
        for finding in findings.values()
    )
    return sorted(unsorted, key=lambda group: (-len(group.members), not group.fault.named))
