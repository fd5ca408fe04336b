"""The search for one submission's repairs: slips first, and then mistakes of logic in what remains."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from grader.judge.investigation import Suspect
from grader.judge.marking import Marking
from grader.judge.outcomes import Mark
from grader.judge.review_reasons import review_reasons
from grader.judge.session import OutOfTime
from grader.judge.untouched import is_untouched
from grader.model.result import Edit, Repair, Verdict
from grader.repair.draft import Draft, Line
from grader.repair.logic import LogicSearch
from grader.repair.slips import MOST_SLIPS, SlipSearch
from grader.repair.spectrum import MOST_LINES
from grader.repair.workshop import MOST_CHARACTERS, Version, Workshop
from grader.sandbox.sandbox import Sandbox

_REPAIRED = "One small change to {} puts it right."
_LIKELIEST = "The line shown is the likeliest place."
_AMONG = "The fault is likely to be in one of the lines marked."


@dataclass
class Discoveries:
    repairs: list[Repair] = field(default_factory=list)
    suspects: dict[str, Suspect] = field(default_factory=dict)
    """By the check's id."""
    is_finished: bool = True
    mended: Version | None = None
    """The work with its slips mended, if it had any."""


def find_repairs(marking: Marking, sandbox: Sandbox, named: Collection[str]) -> Discoveries:
    """``named`` has the functions whose wrong answers are exactly those of a known mistake."""
    plan, submission = marking.exam.plan, marking.exam.submission
    if sum(len(source.text) for source in submission.sources) > MOST_CHARACTERS:
        return Discoveries()
    with closing(Workshop(plan, sandbox)) as workshop:
        search = _Search(workshop, Version(Draft(submission), marking), named)
        try:
            # What students are shown is settled before any hidden check is looked at.
            search.mend_slips(with_hidden=False)
            search.find_mistakes(with_hidden=False)
            if any(check.hidden for check in plan.checks):
                search.mend_slips(with_hidden=True)
                search.find_mistakes(with_hidden=True)
        except OutOfTime:
            search.found.is_finished = False
    return search.found


class _Search:
    def __init__(self, workshop: Workshop, start: Version, named: Collection[str]) -> None:
        self._workshop, self._named = workshop, named
        self.current = start
        """With every slip that has been mended so far."""
        self.found = Discoveries()
        self._explained: set[str] = set()
        """The functions whose mistake has been repaired."""

    def _is_open(self, function: str, with_hidden: bool) -> bool:
        """A function that fails a visible check has had its turn by the time that the hidden ones count."""
        failed = self.current.failed(function, with_hidden)
        has_had_its_turn = with_hidden and not all(mark.check.hidden for mark in failed)
        if not failed or has_had_its_turn or function in self._explained:
            return False
        # A course's own stub, such as util.not_defined(), only looks like code that could be mended.
        exam = self.current.marking.exam
        is_course_stub = exam.defined(function).state == "written" and failed[0].verdict is Verdict.UNWRITTEN
        return not (is_course_stub and is_untouched(function, exam.plan, exam.submission))

    def mend_slips(self, with_hidden: bool) -> None:
        for function in self._workshop.plan.functions:
            room = MOST_SLIPS - sum(len(repair.slips) for repair in self.found.repairs)
            if room and self._is_open(function, with_hidden):
                mended = SlipSearch(self._workshop, self.current, function, with_hidden).run(room)
                if mended and self._record(function, mended.version, with_hidden, mended.slips):
                    self.current = self.found.mended = mended.version

    def find_mistakes(self, with_hidden: bool) -> None:
        for function in self._workshop.plan.functions:
            if not self._is_open(function, with_hidden):
                continue
            search = LogicSearch(self._workshop, self.current, function, with_hidden)
            with self.current.marking.exam:
                repaired = search.run()
                lines = [] if repaired else search.suspects(is_one_fault=function in self._named)
            if repaired:
                version = repaired.version
                self._record(function, version, with_hidden, (), repaired.sentence, repaired.lines[1:])
                self._explained |= {name for name in version.marking.runs if not version.failed(name, True)}
            elif lines:
                self._suspect(function, with_hidden, lines)

    def _origins(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        return tuple(self.current.draft.origin(*line) for line in lines)

    def _suspect(self, function: str, with_hidden: bool, lines: list[Line]) -> None:
        sentences = (_LIKELIEST if len(lines) == 1 else _AMONG,)
        suspect = Suspect(self._origins(lines), sentences, is_repair=False, is_one_of=len(lines) > 1)
        for mark in self.current.failed(function, with_hidden):
            if mark.failures:
                self.found.suspects.setdefault(mark.check.id, suspect)

    def _record(
        self,
        function: str,
        version: Version,
        with_hidden: bool,
        slips: tuple[str, ...],
        sentence: str = "",
        rivals: Sequence[Line] = (),
    ) -> bool:
        """Note where the fault is. The repair itself counts only if no hidden check loses by it either."""
        before, after = self.current.marking, version.marking
        edits = version.draft.edits_since(self.current.draft)
        # A missing import shows best where the name is used.
        lines = tuple(line for line, edit in edits.items() if not _adds_an_import(edit))
        kind: Literal["slip", "logic"] = "slip" if slips else "logic"
        told = (sentence or _REPAIRED).replace(
            "{}", "one of the lines marked" if rivals else "the line shown"
        )
        suspect = Suspect(lines, slips or (told,), True, bool(slips))
        if rivals:
            offered = (*lines[:1], *self._origins(rivals))[:MOST_LINES]
            suspect = Suspect(offered, (told,), True, is_one_of=True)
        for id, points in before.scores.items():
            mark = before.marks[id]
            # A slip is one even if a mistake of logic lies behind it.
            has_changed = after.scores[id].points > points.points or _ends_a_crash(mark, after.marks[id])
            is_helped = bool(slips) and mark.check.function == function and has_changed
            # What a hidden check led to is never shown under a visible one.
            is_in_view = mark.check.hidden or not with_hidden
            if (after.marks[id].passed or is_helped) and not mark.passed and is_in_view:
                self.found.suspects.setdefault(id, suspect)
        if not version.improves_on(self.current):
            return False
        gain = sum(version.gains(self.current), Decimal(0))
        seen = Decimal(0) if with_hidden else sum(version.gains(self.current, with_hidden=False), Decimal(0))
        known = review_reasons(before)
        doubts = tuple(str(reason) for reason in review_reasons(after) if reason not in known)
        self.found.repairs.append(Repair(kind, gain, tuple(edits.values()), slips, gain - seen, doubts))
        return True


def _ends_a_crash(before: Mark, after: Mark) -> bool:
    """Unlike its line, the text of an error stays the same when an edit moves the code."""
    crash, later = before.accident, after.accident
    return bool(crash and not crash.hit_limit and (later is None or later.error != crash.error))


def _adds_an_import(edit: Edit) -> bool:
    return (edit.after or "").count("import ") > edit.before.count("import ")
