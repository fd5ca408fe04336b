"""A line for each result that was written, so that the next run knows what it can keep.

A line that was cut short, or that this version cannot read, costs one regrade.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from grader.model.codec import decode, encode
from grader.model.result import Status
from grader.reports.class_row import ClassRow


@dataclass(frozen=True)
class LedgerEntry:
    row: ClassRow
    grading: str
    """This, ``work`` and ``terms`` are digests of what the result was made from."""
    work: str
    terms: str
    checksums: tuple[int, ...]
    """Of the result and the page as they were written."""
    status: Status
    """Before any adjustment, as is the number of ``notes``."""
    notes: int
    protections: tuple[str, ...]
    decided_on: Decimal | None = None
    """The score that the row's override was made on, if an earlier run applied it."""

    def compact(self) -> "LedgerEntry":
        """Save memory: every row has the same long rubric text, so they share one string."""
        return replace(self, row=replace(self.row, rubric=sys.intern(self.row.rubric)))


def read_ledger(path: Path) -> tuple[dict[str, LedgerEntry], int]:
    """The last entry for each page, and how many lines there are."""
    entries = {}
    lines = 0
    if path.exists():
        with path.open("rb") as file:
            for line in filter(bytes.strip, file):
                lines += 1
                try:
                    entry = decode(LedgerEntry, json.loads(line)).compact()
                except (ValueError, TypeError, AttributeError, ArithmeticError):
                    continue
                entries[entry.row.page] = entry
    return entries, lines


def ledger_lines(entries: Iterable[LedgerEntry]) -> Iterator[bytes]:
    # The line break comes first, so that a line cut short by a crash never spoils the next one.
    return (b"\n" + json.dumps(encode(entry), separators=(",", ":")).encode() for entry in entries)
