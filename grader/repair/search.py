"""The search for one submission's repairs: slips first, and then mistakes of logic in what remains."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from grader.judge.marking import Marking
from grader.judge.review_reasons import review_reasons
from grader.judge.session import OutOfTime
from grader.model.result import Edit, Repair
from grader.model.submission import Submission
from grader.repair.draft import Draft, Line
from grader.repair.logic import LogicSearch
from grader.repair.slips import MOST_SLIPS, SlipSearch
from grader.repair.workshop import MOST_CHARACTERS, Version, Workshop

Evidence = Literal["slip", "logic", "trials", "spectrum"]
"""A repair of either kind, edits that came near to one, or the lines that the cases ran."""


@dataclass(frozen=True)
class Suspect:
    """The lines of the work as handed in that are to blame for a failed check, and how that is known."""

    evidence: Evidence
    lines: tuple[Line, ...]
    slips: tuple[str, ...] = ()


@dataclass
class Discoveries:
    repairs: list[Repair] = field(default_factory=list)
    suspects: dict[str, Suspect] = field(default_factory=dict)
    """By the check's id."""
    is_finished: bool = True
    mended: Version | None = None
    """The work with its slips mended, if it had any."""


def find_repairs(workshop: Workshop, submission: Submission, marking: Marking) -> Discoveries:
    search = _Search(workshop, Version(Draft(submission), marking))
    try:
        if sum(len(source.text) for source in submission.sources) <= MOST_CHARACTERS:
            # What students are shown is settled before any hidden check is looked at.
            for with_hidden in sorted({check.hidden for check in workshop.plan.checks} | {False}):
                search.mend_slips(with_hidden)
                search.find_mistakes(with_hidden)
    except OutOfTime:
        search.found.is_finished = False
    finally:
        search.current.marking.exam.session.close()
        workshop.close()
    return search.found


class _Search:
    def __init__(self, workshop: Workshop, start: Version) -> None:
        self._workshop = workshop
        self.current = start
        """With every slip that has been mended so far."""
        self.found = Discoveries()
        self._explained: set[str] = set()
        """The functions whose mistake has been repaired."""

    def _is_open(self, function: str, with_hidden: bool) -> bool:
        """A function that fails a visible check has had its turn by the time that the hidden ones count."""
        failed = self.current.marking.failed(function, with_hidden)
        has_had_its_turn = with_hidden and not all(mark.check.hidden for mark in failed)
        return bool(failed) and not has_had_its_turn and function not in self._explained

    def mend_slips(self, with_hidden: bool) -> None:
        for function in self._workshop.plan.functions:
            room = MOST_SLIPS - sum(len(repair.slips) for repair in self.found.repairs)
            if room and self._is_open(function, with_hidden):
                mended = SlipSearch(self._workshop, self.current, function, with_hidden).run(room)
                if mended and self._record(mended.version, with_hidden, mended.slips):
                    self.current = self.found.mended = mended.version

    def find_mistakes(self, with_hidden: bool) -> None:
        for function in self._workshop.plan.functions:
            if not self._is_open(function, with_hidden):
                continue
            search = LogicSearch(self._workshop, self.current, function, with_hidden)
            if repaired := search.run():
                self._record(repaired, with_hidden, ())
                self._explained |= {
                    name for name in repaired.marking.runs if not repaired.marking.failed(name, True)
                }
            elif lines := search.most_promising():
                self._suspect(function, with_hidden, "trials", lines)
            elif lines := search.standing_out():
                self._suspect(function, with_hidden, "spectrum", lines)

    def _suspect(self, function: str, with_hidden: bool, evidence: Evidence, lines: list[Line]) -> None:
        suspect = Suspect(evidence, tuple(self.current.draft.origin(*line) for line in lines))
        for mark in self.current.marking.failed(function, with_hidden):
            if mark.failures:
                self.found.suspects.setdefault(mark.check.id, suspect)

    def _record(self, version: Version, with_hidden: bool, slips: tuple[str, ...]) -> bool:
        """Note where the fault is. The repair itself counts only if no hidden check loses by it either."""
        before, after = self.current.marking, version.marking
        edits = version.draft.edits_since(self.current.draft)
        # A missing import shows best where the name is used.
        lines = tuple(line for line, edit in edits.items() if not _adds_an_import(edit))
        kind: Literal["slip", "logic"] = "slip" if slips else "logic"
        for id, points in before.scores.items():
            mark = before.marks[id]
            is_better = after.marks[id].passed or after.scores[id].points > points.points
            if is_better and not mark.passed and mark.check.hidden >= with_hidden:
                self.found.suspects.setdefault(id, Suspect(kind, lines, slips))
        if not after.improves_on(before):
            return False
        gain = sum(after.gains(before), Decimal(0))
        seen = Decimal(0) if with_hidden else sum(after.gains(before, with_hidden=False), Decimal(0))
        old, new = (review_reasons(self._workshop.plan, each.runs, each.exam, ()) for each in (before, after))
        doubts = tuple(reason for reason in new if reason not in old)
        self.found.repairs.append(Repair(kind, gain, tuple(edits.values()), slips, gain - seen, doubts))
        return True


def _adds_an_import(edit: Edit) -> bool:
    return (edit.after or "").count("import ") > edit.before.count("import ")
