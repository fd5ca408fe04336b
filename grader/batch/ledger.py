"""A line for each result that was written, so that the next run knows what it can keep.

A line that was cut short, or that this version cannot read, costs one regrade.
"""

import sys
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from grader.batch.decisions import Basis
from grader.batch.journal import Journal, line_of
from grader.batch.lateness import LatePenalty
from grader.batch.safe_writes import replace_files
from grader.model.codec import decode
from grader.model.result import Result, Submitter
from grader.reports.class_row import ClassRow

_FINISHED = {"finished": True}


@dataclass(frozen=True)
class GradedWork:
    """What is known of one student before any decision."""

    student: Submitter
    page: str
    gist: Result
    """The automatic result without its checks, which is enough to work out the score and the status."""
    penalty: LatePenalty | None = None
    grading: str = ""
    """This and ``work`` find the whole result in the store. Both are empty if nothing was handed in."""
    work: str = ""
    files: str = ""
    """A digest of the work without the notes on it."""
    arrived: str = ""
    """A digest of the work as the download had it, before an earlier attempt filled it in."""


@dataclass(frozen=True)
class LedgerEntry:
    graded: GradedWork
    row: ClassRow
    terms: str
    """A digest of the policies and decisions that went into the result."""
    decided: str
    """A digest of the decisions alone."""
    basis: Basis
    checksums: tuple[int, ...]
    """Of the result and the page as they were written."""


def gist_of(result: Result) -> Result:
    protections = tuple(map(sys.intern, result.protections))
    return replace(result, checks=(), repairs=result.slips, protections=protections)


class Ledger:
    def __init__(self, path: Path) -> None:
        self._journal = Journal(path)
        self.entries: dict[str, LedgerEntry] = {}
        """The latest for each student's id."""
        self.finished: dict[str, LedgerEntry] = {}
        """The same, as of the last run that came to its end. This is what people have seen."""
        self._unfinished: dict[str, LedgerEntry] = {}
        self._lines = 0
        for data in self._journal.unread():
            self._read(data)

    def record(self, entry: LedgerEntry) -> None:
        self._journal.append(entry)
        self._take(entry)

    def finish(self, students: list[str]) -> None:
        """Forget everybody else."""
        kept = {student: self.entries[student] for student in students}
        if len(kept) < len(self.entries) or self._lines > 2 * len(kept):
            lines = map(line_of, chain(kept.values(), [_FINISHED]))
            replace_files({self._journal.path: lines})
            self._journal.skip_to_end()
            self._lines = len(kept)
        elif self._unfinished:
            self._journal.append(_FINISHED)
        self.entries, self.finished, self._unfinished = kept, dict(kept), {}

    def _read(self, data: object) -> None:
        if data == _FINISHED:
            self.finished |= self._unfinished
            self._unfinished = {}
            return
        try:
            self._take(decode(LedgerEntry, data))
        except (ValueError, TypeError, AttributeError, ArithmeticError):
            self._lines += 1

    def _take(self, entry: LedgerEntry) -> None:
        # Every row has the same long rubric text, so they share one string.
        entry = replace(entry, row=replace(entry.row, rubric=sys.intern(entry.row.rubric)))
        self.entries[entry.graded.student.id] = self._unfinished[entry.graded.student.id] = entry
        self._lines += 1
