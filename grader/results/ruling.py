"""Which of a student's decisions are in force, and which of them a person must look at again.

A decision replaces only those that its marker could see: at the desk all of them, and in a sheet from the
desk those made before it was downloaded. Where it disagrees with any other, a person is asked.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from grader.model.result import Criterion, points
from grader.results.decisions import Basis, Decision


@dataclass
class Ruling:
    finals: list[Decision] = field(default_factory=list)
    """Scores and excusals. The first holds."""
    changes: list[Decision] = field(default_factory=list)
    """With the comments that carry points."""
    reasons: list[Decision] = field(default_factory=list)
    """The confirmations that came with words for the student."""
    comments: list[Decision] = field(default_factory=list)
    marks: dict[str, list[Decision]] = field(default_factory=dict)
    """By criterion. The first holds."""
    extension: Decision | None = None
    version: Decision | None = None
    confirmation: Decision | None = None
    """The last time that a person looked at the whole, and accepted it."""
    clashes: list[tuple[Decision, Decision]] = field(default_factory=list)
    """A decision at the desk, and a later row of a file that may be meant to replace it."""

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> "Ruling":
        ruling = cls()
        for decision in decisions:
            ruling._take(decision)
        return ruling

    def _take(self, decision: Decision) -> None:
        at_desk = decision.origin == "desk"
        if not at_desk:
            self.clashes += ((old, decision) for old in self._overlapping(decision) if old.origin == "desk")
        if decision.is_final:
            if at_desk:
                self.finals, self.reasons, self.confirmation = [], [], decision
                # A member's own changes are not on the group's screen.
                self.changes = [
                    each for each in self.changes if each.is_personal and not decision.is_personal
                ]
            self.finals.append(decision)
        elif decision.kind == "confirm":
            self.confirmation = decision
            if decision.text:
                self.reasons.append(decision)
        elif decision.kind == "mark":
            self._take_mark(decision)
        elif decision.is_extension:
            # An override file leaves the desk's decisions alone.
            if at_desk or not self.extension or self.extension.origin != "desk":
                self.clashes = [pair for pair in self.clashes if pair[0] is not self.extension]
                self.extension = decision
        elif decision.kind == "version":
            self.version = decision
        else:
            if decision.amount:
                self.changes.append(decision)
            if decision.kind == "comment":
                self.comments.append(decision)

    def _take_mark(self, mark: Decision) -> None:
        unseen = []
        if mark.origin != "desk":
            unseen = [old for old in self.marks.get(mark.subject, ()) if old.number >= mark.downloaded_at]
        if any(is_same_sheet(old, mark) for old in unseen):
            self.marks[mark.subject] = [mark if is_same_sheet(old, mark) else old for old in unseen]
        else:
            self.marks[mark.subject] = [*unseen, mark]

    def _overlapping(self, row: Decision) -> Sequence[Decision]:
        if row.kind in ("score", "change"):
            return self.changes if row.kind == "score" else self.finals
        if row.is_extension and self.extension and self.extension.summary != row.summary:
            return [self.extension]
        return []

    @property
    def final(self) -> Decision | None:
        return next(iter(self.finals), None)

    @property
    def excusal(self) -> Decision | None:
        return self.final if self.final and self.final.kind == "excuse" else None

    def mark(self, criterion: Criterion) -> Decision | None:
        return next(iter(self.marks.get(criterion.name, ())), None)

    def undisputed_mark(self, criterion: Criterion, stale: Container[Decision]) -> Decision | None:
        """The mark in force, unless it has a rival, is out of other points, or is ``stale``."""
        mark = self.mark(criterion)
        if mark is None or mark in stale:
            return None
        given = {(each.amount, each.out_of) for each in self.marks[criterion.name]}
        return mark if given == {(mark.amount, criterion.max_score)} else None

    @property
    def settles(self) -> bool:
        """Whether a person has answered the grader's own doubts. A mark or a comment does not."""
        overridden = any(each.origin == "overrides" for each in self.changes)
        return bool(self.finals or self.confirmation or overridden)

    def in_force(self, criteria: Sequence[Criterion]) -> list[Decision]:
        marks = map(self.mark, criteria)
        found = (
            self.final,
            *self.changes,
            *self.reasons,
            *self.comments,
            *marks,
            self.extension,
            self.version,
        )
        return list({each.number: each for each in (*found, self.confirmation) if each}.values())

    def doubts(self, now: Basis, works: Sequence[str], criteria: Sequence[Criterion]) -> list[str]:
        """``works`` are the digests by which the present work is known."""
        sentences = []
        for decision, moved in self.stale(now, works, criteria).items():
            decided = "excused this student" if decision.kind == "excuse" else "decided on this"
            sentences.append(f"Since course staff {decided}, {moved}. The decision needs confirming.")
        return list(dict.fromkeys((*sentences, *self._disagreements(criteria))))

    def stale(self, now: Basis, works: Sequence[str], criteria: Sequence[Criterion]) -> dict[Decision, str]:
        """Those in force that were made on something else, each with what has changed."""
        return {
            each: moved for each in self.in_force(criteria) if (moved := self._what_moved(each, now, works))
        }

    def is_confirmed(self, decision: Decision) -> bool:
        return self.confirmation is not None and self.confirmation.number >= decision.number

    def _what_moved(self, decision: Decision, now: Basis, works: Sequence[str]) -> str | None:
        then = (
            self.confirmation.basis if self.confirmation and self.is_confirmed(decision) else decision.basis
        )
        if then is None or decision.kind == "due" or self._is_outdated(decision):
            return None
        is_about_score = decision.kind in ("score", "confirm") or decision in self.changes
        if then.work not in works:
            return "other work has been handed in"
        if is_about_score and then.score != now.score:
            return f"the automatic score has gone from {_shown(then.score)} to {_shown(now.score)}"
        if is_about_score and then.late != now.late and not self._is_apart_from_extension(decision):
            return f"the late penalty has gone from {points(then.late)}% to {points(now.late)}%"
        if decision.kind == "score" and then.maximum != now.maximum:
            return f"the maximum has gone from {points(then.maximum)} to {points(now.maximum)}"
        if decision.kind == "score" and then.marks != now.marks:
            return "the marks by hand have changed, which a final score leaves out"
        return None

    def _is_apart_from_extension(self, decision: Decision) -> bool:
        """Points that a whole group gets hold whatever one member's own extension is."""
        is_own_extension = self.extension is not None and self.extension.is_personal
        return is_own_extension and not decision.is_personal and not decision.is_final

    def _is_outdated(self, decision: Decision) -> bool:
        """A bare confirmation has done its work once an override comes after it."""
        later = (each for each in (*self.finals, *self.changes) if each.number > decision.number)
        return decision.kind == "confirm" and any(each.origin == "overrides" for each in later)

    def _disagreements(self, criteria: Sequence[Criterion]) -> Iterator[str]:
        for old, new in self.clashes:
            if not self.is_confirmed(new):
                yield f"Course staff decided both '{old.summary}' and '{new.summary}'. It needs confirming."
        rivals = {"the final score": self.finals}
        for criterion in criteria:
            rivals[criterion.title] = self.marks.get(criterion.name, [])
            mark = self.mark(criterion)
            if mark and mark.out_of != criterion.max_score:
                yield (
                    f"{criterion.title} was marked out of {_shown(mark.out_of)}, and is now out of "
                    f"{points(criterion.max_score)}. It needs marking again."
                )
        for what, decisions in rivals.items():
            values = dict.fromkeys("EX" if each.amount is None else points(each.amount) for each in decisions)
            if len(values) > 1 and not all(map(self.is_confirmed, decisions)):
                yield f"Course staff gave {what} as {' and as '.join(values)}. One needs choosing."


def is_same_sheet(old: Decision, cell: Decision) -> bool:
    """Whether a cell is its marker's correction of what the same sheet said before."""
    is_alike = (old.origin, old.who, old.downloaded_at) == ("marks", cell.who, cell.downloaded_at)
    return is_alike and old.source in ("", cell.source)


def _shown(score: Decimal | None) -> str:
    return "none" if score is None else points(score)
