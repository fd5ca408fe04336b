"""Points for mended work: what an accepted repair or an edited copy adds, and when their fault is gone."""

from dataclasses import dataclass
from decimal import Decimal

from grader.judge.slip_cost import forgive_slips
from grader.model.result import Result, Status
from grader.results.decisions import SLIPS, Decision
from grader.results.ruling import Ruling
from grader.review.desk import Desk, Seat


@dataclass(frozen=True)
class Offer:
    points: Decimal
    is_final: bool = False
    """True if it is the whole score, and no change."""


class CorrectedWork:
    """One student's work with the corrections that staff have saved. The next correction starts from it."""

    def __init__(self, desk: Desk, seat: Seat) -> None:
        self._records, self._seat = desk.records, seat
        self._ruling = Ruling.of(seat.terms.decisions)
        self.copies: list[str] = []
        """The keys of the saved copies of the version that is graded, oldest first."""
        for each in seat.terms.decisions:
            if each.basis and each.basis.work in seat.terms.works:
                if each.kind == "version":
                    self.copies = []
                elif each.copy:
                    self.copies.append(each.copy)
        self.has_slips_mended = any(each.subject == SLIPS for each in seat.terms.decisions)

    @property
    def key(self) -> str:
        """Of the work in the store."""
        return self.copies[-1] if self.copies else self._records.work_in_force(self._seat.graded)

    def result(self, key: str | None = None) -> Result | None:
        """Its own, or another copy's. None for a copy that the present rubric has not graded."""
        graded = self._seat.graded
        return self._records.store.result(graded.owner, graded.grading, key or self.key)

    def offer_for_slips(self) -> Decimal:
        if self._ruling.final:
            return Decimal(0)
        paid = sum(each.amount or 0 for each in self._ruling.changes if each.subject == SLIPS)
        return max(self.worth_of_slips() - paid, Decimal(0))

    def worth_of_slips(self) -> Decimal:
        start = self.result() if self.copies else self._seat.automatic
        if start is None or start.score is None:
            return Decimal(0)
        return self._gain(self._score(start, False), self._score(start, True))

    def offer_for(self, copy: str) -> Offer | None:
        """None if the copy gains nothing."""
        start, after, final = self.result(), self.result(copy), self._ruling.final
        if start is None or after is None or self._ruling.excusal:
            return None
        before, score = (self._score(each, self.has_slips_mended) for each in (start, after))
        if start.score is None or (start.status is Status.NOT_GRADABLE and final):
            return Offer(self._with_marks_and_penalty(score), is_final=True)
        if start.status is Status.NOT_GRADABLE:  # No late penalty has been taken.
            gain = self._with_marks_and_penalty(score) - self._seat.basis.marks
        else:
            gain = score - before if final else self._gain(before, score)
        # Points for the same fault in work that was handed in before.
        gained = set(self.checks_gained(copy))
        for each in self._ruling.changes:
            if each.copy and each.copy not in self.copies and gained.intersection(each.checks or gained):
                gain -= each.amount or 0
        return Offer(gain) if gain > 0 else None

    def checks_gained(self, copy: str) -> tuple[str, ...]:
        start, after = self.result(), self.result(copy)
        if start is None or after is None:
            raise ValueError("The rubric has changed since that copy was graded. Grade it again.")
        before = {check.id: check.score for check in start.checks}
        return tuple(check.id for check in after.checks if check.score > before.get(check.id, 0))

    def _score(self, result: Result, with_slips_mended: bool) -> Decimal:
        if with_slips_mended:
            return sum((repair.gain for repair in result.slips), result.score or Decimal(0))
        return forgive_slips(result, self._seat.terms.slip_cost).score or Decimal(0)

    def _gain(self, before: Decimal, after: Decimal) -> Decimal:
        """A late penalty that had nothing to take has its part of it."""
        return self._with_marks_and_penalty(after) - self._with_marks_and_penalty(before)

    def _with_marks_and_penalty(self, score: Decimal) -> Decimal:
        basis = self._seat.basis
        return max(score + basis.marks - round(basis.maximum * basis.late / 100, 2), Decimal(0))


def for_faults_that_are_gone(desk: Desk, seat: Seat) -> list[Decision]:
    """The points and comments that need confirming, and whose fault the work no longer has."""
    found = []
    for each in seat.stale:
        if each.kind not in ("change", "comment") or not each.basis or not desk.row(seat).checked:
            continue
        failing, amount = desk.row(seat).failed, each.amount or 0
        if each.subject == SLIPS:
            is_gone = CorrectedWork(desk, seat).worth_of_slips() < amount
        elif each.checks:
            is_gone = any(check not in failing for check in each.checks)
        else:  # It could be for any fault, so all of them must be gone.
            is_gone = amount > 0 and not failing and (each.basis.score or 0) < (seat.basis.score or 0)
        if is_gone:
            found.append(each)
    return found
