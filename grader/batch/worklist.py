"""Deciding for each submission whether to grade it, only redo its page, or keep the last run's files."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from grader.assignment.cache import digest
from grader.batch.adjustments import NOTHING_HANDED_IN, AdjustmentInputs, unadjust
from grader.batch.fingerprint import work_digest
from grader.batch.job import GradingJob, JobOutput
from grader.batch.lateness import assess_lateness
from grader.batch.ledger import LedgerEntry
from grader.batch.results_folder import ResultsFolder
from grader.downloads.merge_uploads import Upload, merge_uploads
from grader.downloads.student_uploads import StudentUploads
from grader.gradebooks.people import label
from grader.judge.grader import grader_error
from grader.model.plan import Plan
from grader.model.result import Result, Status
from grader.model.result_json import from_data


@dataclass(frozen=True, slots=True)
class StudentTask:
    handin: StudentUploads | None
    """None for a student who handed in nothing, and has an override all the same."""
    terms: AdjustmentInputs
    """Without the late penalty, which depends on what each upload holds."""
    page: str


@dataclass
class Worklist:
    plan: Plan
    folder: ResultsFolder
    grading: str
    regrade: bool
    on_done: Callable[[], None]
    checked: int = 0
    """How many submissions went through the checks in this run."""
    notices: list[str] = field(default_factory=list)
    _pending: dict[str, tuple[str, str, Decimal | None]] = field(default_factory=dict)

    def jobs(self, tasks: Sequence[StudentTask]) -> Iterator[GradingJob]:
        """Read one submission at a time, and skip those whose results are up to date."""
        for task in tasks:
            work, automatic = self._read(task)
            terms = self._with_policies(task.terms, work)
            digests = (work_digest(work), digest([repr(terms)]))
            entry = self.folder.entries.get(task.page)
            result, page_is_whole = self.folder.stored(entry) if entry else (None, False)
            if entry and result and automatic is None and self._still_holds(entry, digests[0]):
                if page_is_whole and entry.terms == digests[1]:
                    self.on_done()
                    continue
                automatic = unadjust(from_data(json.loads(result)), entry.status, entry.notes)
            if entry:
                self._check_override(entry, terms, digests[0])
            self.checked += automatic is None
            terms = replace(terms, decided_on=_decided_on(entry, terms))
            self._pending[task.page] = (*digests, terms.decided_on)
            yield GradingJob(terms, task.page, work, automatic)

    def record(self, outcome: JobOutput) -> None:
        work, terms, decided_on = self._pending.pop(outcome.row.page)
        checksums = (zlib.crc32(outcome.json), zlib.crc32(outcome.html))
        entry = LedgerEntry(
            outcome.row,
            self.grading,
            work,
            terms,
            checksums,
            outcome.status,
            outcome.notes,
            outcome.protections,
            decided_on,
        )
        self.folder.record(entry, outcome.json, outcome.html)
        self.on_done()

    def _read(self, task: StudentTask) -> tuple[Upload, Result | None]:
        if task.handin is None:
            return Upload({}, refusal=NOTHING_HANDED_IN), None
        try:
            return merge_uploads(task.handin, self.plan.outline), None
        except Exception as error:
            return Upload({}, refusal="unread"), grader_error(self.plan, f"reading it: {error!r}")

    def _with_policies(self, terms: AdjustmentInputs, work: Upload) -> AdjustmentInputs:
        dated = work.dated_by or terms.student
        student = replace(terms.student, submitted=dated.submitted, late=dated.late)
        student, penalty = assess_lateness(student, self.plan.late)
        return replace(terms, student=student, penalty=penalty, slip_cost=self.plan.slip_cost)

    def _still_holds(self, entry: LedgerEntry, work: str) -> bool:
        is_same = (entry.grading, entry.work) == (self.grading, work)
        return is_same and entry.status is not Status.GRADER_ERROR and not self.regrade

    def _check_override(self, entry: LedgerEntry, terms: AdjustmentInputs, work: str) -> None:
        if any(adjustment.kind == "override" for adjustment in entry.row.adjustments):
            who = label(terms.student.name, terms.student.id)
            if terms.override is None:
                self.notices.append(f"{who} no longer has an override.")
            elif entry.work != work:
                self.notices.append(
                    f"{who} has handed in other work since the override, which still applies."
                )


def _decided_on(entry: LedgerEntry | None, terms: AdjustmentInputs) -> Decimal | None:
    """A change such as +35 makes up for one particular score. This is that score, for an old change."""
    override = terms.override
    if entry is None or override is None or override.is_final:
        return None
    applied = [(each.change, each.reason) for each in entry.row.adjustments if each.kind == "override"]
    if (override.amount, override.reason) not in applied:
        return None
    if entry.decided_on is not None or entry.row.automatic_score is None:
        return entry.decided_on
    return entry.row.automatic_score + entry.row.forgiven
