"""What each student's result was made from, so that the next run knows what it can keep."""

import sys
from dataclasses import dataclass, replace

from grader.cache import digest
from grader.model.result import Result, Submitter
from grader.reports.class_row import ClassRow
from grader.results.adjustments import AdjustmentInputs, basis
from grader.results.database import Database, is_whole, pack, unpack
from grader.results.decisions import Basis
from grader.results.folder_layout import result_of
from grader.results.lateness import LatePenalty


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
    was_cut_short: bool = False
    """Whether the wall clock stopped its grading, so that the next run tries again."""
    group: str = ""
    """For one member of a group, the id of the group."""

    @property
    def owner(self) -> str:
        """The id under which the work was handed in."""
        return self.group or self.student.id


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

    @property
    def files(self) -> dict[str, int]:
        """The checksums by path."""
        return dict(zip((result_of(self.row.page), self.row.page), self.checksums, strict=True))


def entry_for(
    graded: GradedWork, terms: AdjustmentInputs, row: ClassRow, gist: Result, checksums: tuple[int, ...]
) -> LedgerEntry:
    """``gist`` is that of the version in force."""
    decided = digest(f"{each.number} {each.summary}" for each in terms.decisions)
    return LedgerEntry(graded, row, digest([repr(terms)]), decided, basis(gist, terms), checksums)


def gist_of(result: Result) -> Result:
    protections = tuple(map(sys.intern, result.protections))
    return replace(result, checks=(), repairs=result.slips, protections=protections, still_failing=None)


class Ledger:
    """A damaged entry reads as a missing one, which costs one regrade."""

    def __init__(self, database: Database, assignment: str) -> None:
        self._database, self._assignment = database, assignment
        self.entries: dict[str, LedgerEntry] = {}
        """The latest for each student's id."""
        self.finished: dict[str, LedgerEntry] = {}
        """The same, as of the last run that came to its end. This is what people have seen."""
        self._unfinished: set[str] = set()
        rows = database.run(
            "SELECT id, is_finished, data, digest FROM students WHERE assignment = ? "
            "ORDER BY is_finished DESC",
            assignment,
        )
        for key, is_finished, data, stored_digest in rows:
            if not is_whole(data, stored_digest):
                self.entries.pop(key.decode(errors="surrogatepass"), None)
                continue
            entry = self._take(unpack(LedgerEntry, data))
            if is_finished:
                self.finished[entry.graded.student.id] = entry
            else:
                self._unfinished.add(entry.graded.student.id)

    def record(self, entry: LedgerEntry) -> None:
        id = entry.graded.student.id
        self._database.put("students", self._assignment, _key(id), False, data=pack(entry))
        self._take(entry)
        self._unfinished.add(id)

    def finish(self, students: list[str]) -> None:
        """Forget everybody else."""
        kept = {student: self.entries[student] for student in students}
        gone = self.entries.keys() - kept.keys()
        if gone or self._unfinished:
            with self._database.transaction():
                for id in gone:
                    self._database.run(
                        "DELETE FROM students WHERE assignment = ? AND id = ?", self._assignment, _key(id)
                    )
                self._database.run(
                    "UPDATE OR REPLACE students SET is_finished = 1 WHERE assignment = ? AND NOT is_finished",
                    self._assignment,
                )
        self.entries, self.finished, self._unfinished = kept, dict(kept), set()

    def _take(self, entry: LedgerEntry) -> LedgerEntry:
        # Every row has the same long rubric text, so they share one string.
        entry = replace(entry, row=replace(entry.row, rubric=sys.intern(entry.row.rubric)))
        self.entries[entry.graded.student.id] = entry
        return entry


def _key(id: str) -> bytes:
    """An id may come from a file's name that is not valid text, which SQLite takes only as bytes."""
    return id.encode(errors="surrogatepass")
