"""What every search for a repair needs: edits to try, a way to grade them, and a budget for both."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from grader.judge.accidents import Accident, from_crash
from grader.judge.examination import Examination
from grader.judge.loading import source_files
from grader.judge.marking import Marking, StopAt, StoppedAt, mark_again, mark_work
from grader.judge.outcomes import Mark, Outcome
from grader.judge.replies import Garbled, expect, is_suggestions, read
from grader.judge.rules import with_rules
from grader.judge.session import OutOfTime
from grader.model.messages import CrashKind, Rewrite, Suggest
from grader.model.plan import Check, Plan, Question
from grader.model.text import one_line
from grader.repair.draft import Draft, Line
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox
from grader.source.functions import statements_of

# These are for one submission. They are counts, so that the search ends at the same point on every run.
FEWEST_GRADINGS, MOST_GRADINGS, CASES_IN_ALL = 12, 60, 300_000
MOST_LIMITS_HIT = 4

MOST_CHARACTERS = 200_000
"""Of all the student's files. Larger work is not searched."""
# Suggesting runs no student code, so only a file that is made to be slow to parse meets this limit.
_SECONDS_TO_SUGGEST = 20
_SUGGESTING = "grader.repair.child.suggestions:serve"


class Proposal(NamedTuple):
    edit: Rewrite
    sentence: str
    is_guess: bool


@dataclass(frozen=True)
class Version:
    """A draft, and how it did."""

    draft: Draft
    marking: Marking

    def failed(self, function: str, with_hidden: bool) -> list[Mark]:
        """The function's checks that count, and fail through no other function's fault.

        Extra credit is among them only once the required ones pass.
        """
        own = (mark for mark in self.marking.marks.values() if mark.check.function == function)
        seen = (mark for mark in own if mark.check.counted and is_seen(mark.check, with_hidden))
        failed = [mark for mark in seen if not (mark.is_sound or mark.waits or mark.check.rule)]
        return [mark for mark in failed if not mark.check.extra] or failed

    def holds(self, function: str, lines: Iterable[Line]) -> bool:
        """Whether these all lie inside the function's own definition."""
        exam = self.marking.exam
        start = next(iter(exam.defined(function).frames), None)
        if start is None or start.path not in exam.sources:
            return False
        body = statements_of(exam.sources[start.path].lines, start.line)
        own = range(body[0].number, body[-1].number + 1) if body else range(0)
        return all(path == start.path and at in own for path, at in lines)

    def puts_right(self, before: "Version", function: str, with_hidden: bool) -> bool:
        """Mending a required check is enough, whatever extra credit is still to be had."""
        old, new = before.failed(function, with_hidden), self.failed(function, with_hidden)
        is_right = not any(mark.bears_on(each.check) for mark in new for each in old)
        return is_right and self.improves_on(before, with_hidden)

    def gains(self, before: "Version", with_hidden: bool = True) -> list[Decimal]:
        """For each check, how many more points it has here."""
        old, new = before.marking, self.marking
        seen = (id for id in old.scores if is_seen(old.marks[id].check, with_hidden))
        return [new.scores[id].points - old.scores[id].points for id in seen]

    def improves_on(self, before: "Version", with_hidden: bool = True) -> bool:
        gains = self.gains(before, with_hidden)
        return any(gains) and min(gains) >= 0


def is_seen(check: Check, with_hidden: bool) -> bool:
    return with_hidden or not check.hidden


class Workshop:
    def __init__(self, plan: Plan, sandbox: Sandbox) -> None:
        self.plan, self._sandbox = plan, sandbox
        cases = sum(len(body.questions) for check in plan.checks for body in check.bodies)
        # What is left of each budget. A large rubric is graded fewer times.
        self.gradings = min(max(CASES_IN_ALL // cases, FEWEST_GRADINGS), MOST_GRADINGS)
        self.limits = MOST_LIMITS_HIT
        self._suggester: Process | None = None

    def close(self) -> None:
        """End the child that suggests edits. The next request starts another."""
        if self._suggester:
            self._suggester.close()
            self._suggester = None

    @property
    def can_grade(self) -> bool:
        return self.gradings > 0 and self.limits > 0

    def grade(self, base: Version, edit: Rewrite, stop_at: StopAt | None = None) -> Version:
        """The whole rubric, by the same rules as for the work that was handed in. May raise StoppedAt."""
        draft = base.draft.with_edit(edit)
        version = self._marked(draft, base.marking.exam.of_edited(draft.submission), mark_work, stop_at)
        if any(mark.hit_limit for mark in version.marking.marks.values()):
            self.limits -= 1
        return version

    def prove(self, base: Version, edit: Rewrite, function: str, stop_at: StopAt) -> Version:
        """Like ``grade``, but an edit inside the function meets only that function's checks.

        That takes the reference. Without it, the callers have not been marked on their own merits.
        """
        if not self.plan.reference or not base.holds(function, ((edit[0], line) for line, _ in edit[1])):
            return self.grade(base, edit, stop_at)
        draft = base.draft.with_edit(edit)
        return self._marked(draft, _beside(base, draft), partial(mark_again, base.marking, function), stop_at)

    def _marked(
        self, draft: Draft, exam: Examination, mark: Callable[..., Marking], stop_at: StopAt | None
    ) -> Version:
        self.gradings -= 1
        try:
            with exam:
                marking = with_rules(mark(exam, stop_at))
        except StoppedAt as stopped:
            if stopped.mark.hit_limit:
                self.limits -= 1
            raise
        if not marking.is_finished:
            raise OutOfTime
        return Version(draft, marking)

    def glance(self, base: Version, edit: Rewrite, mark: Mark, questions: Sequence[Question]) -> Outcome:
        """How the edited work does on a few cases of one check, in a fresh child."""
        with _beside(base, base.draft.with_edit(edit)) as exam:
            outcome = exam.ask_again(mark, questions)
        if outcome.hit_limit:
            self.limits -= 1
        return outcome

    def accident(self, version: Version, mark: Mark) -> Accident | None:
        if mark.failures:
            return mark.accident
        crash = version.marking.exam.defined(mark.check.function).crash
        return from_crash(crash, self.plan.limits) if crash else None

    def suggest(
        self,
        version: Version,
        mark: Mark,
        most: int,
        weights: Mapping[Line, float] | None = None,
        tier: int = 0,
    ) -> list[Proposal]:
        """Slips that may be behind this failure; or, given the suspect lines, changes to their logic.

        They come from a child that runs none of the student's code, which could pass anything off as a slip.
        """
        plan, marking = self.plan, version.marking
        accident = self.accident(version, mark)
        request: Suggest = {
            "sources": source_files(version.draft.submission),
            "handout": {**plan.outline.skeleton, **plan.given},
            "functions": plan.functions,
            "sound": [
                name for name in marking.runs if not version.failed(name, with_hidden=mark.check.hidden)
            ],
            "failing": mark.check.function,
            "symptom": _symptom(accident),
            "frames": [(frame.path, frame.line) for frame in accident.frames] if accident else [],
            "methods": list(marking.exam.domain.methods),
            "attributes": list(marking.exam.domain.attributes),
            "weights": [(*line, weight) for line, weight in (weights or {}).items()],
            "tier": tier,
            "most": most,
        }
        if self._suggester is None:
            self._suggester = self._sandbox.companion(_SUGGESTING).start(plan.limits.memory_mb)
        process = self._suggester
        process.allow(_SECONDS_TO_SUGGEST, _SECONDS_TO_SUGGEST, 1 << 20, marking.exam.deadline)
        try:
            process.send(json.dumps(request).encode())
            found = expect(is_suggestions, read(process.receive())[1][0])
        except (Stopped, Garbled):
            self.close()
            return []
        return [
            Proposal((path, tuple((at, text) for at, text in lines)), one_line(words), is_guess)
            for path, lines, words, is_guess in found
        ]


def _beside(base: Version, draft: Draft) -> Examination:
    """An examination of the draft that starts from what is known of the student's names and choices."""
    known = base.marking.exam
    exam = known.of_edited(draft.submission)
    exam.names.update(known.names)
    exam.choices = deepcopy(known.choices)  # marking adds to them
    return exam


def _symptom(accident: Accident | None) -> str:
    if accident is None:
        return ""
    return "SyntaxError" if accident.kind is CrashKind.SYNTAX else accident.error
