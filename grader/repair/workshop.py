"""What every search for a repair needs: edits to try, a way to grade them, and a budget for both."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from grader.compare.base import Context
from grader.judge.accidents import Accident, from_crash
from grader.judge.loading import source_files
from grader.judge.marking import Marking
from grader.judge.marks import Mark
from grader.judge.outcome import Outcome, weigh
from grader.judge.replies import Garbled, expect, is_suggestions, read
from grader.judge.session import OutOfTime, Session
from grader.model.messages import Rewrite, Suggest
from grader.model.plan import Plan, Question
from grader.model.submission import Submission
from grader.model.text import one_line
from grader.repair.draft import Draft, Line
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox

# These are for one submission. They are counts, so that the search ends at the same point on every run.
FEWEST_GRADINGS, MOST_GRADINGS, CASES_IN_ALL = 12, 60, 300_000
MOST_LIMITS_HIT = 4
MOST_TRIALS = 4000
STEPS_IN_ALL = 15_000_000

MOST_CHARACTERS = 200_000
"""Of all the student's files. Larger work is not searched."""
# Suggesting runs no student code, so only a file that is made to be slow to parse meets this limit.
_SECONDS_TO_SUGGEST = 20
_SUGGESTING = "grader.repair.child.suggestions:serve"


StopAt = Callable[[Mark], bool]
"""Whether a mark shows that an edit is no repair, so that the rest of the rubric need not be asked."""


class Refuted(Exception):
    def __init__(self, mark: Mark) -> None:
        self.mark = mark


class Proposal(NamedTuple):
    edit: Rewrite
    sentence: str
    is_guess: bool


@dataclass(frozen=True)
class Version:
    """A draft, and how it did."""

    draft: Draft
    marking: Marking


class Workshop:
    def __init__(
        self, plan: Plan, sandbox: Sandbox, examine: Callable[[Submission, StopAt | None], Marking]
    ) -> None:
        self.plan, self._sandbox, self._examine = plan, sandbox, examine
        cases = sum(len(route.questions) for check in plan.checks for route in check.every_route)
        # What is left of each budget. A large rubric is graded fewer times.
        self.gradings = min(max(CASES_IN_ALL // cases, FEWEST_GRADINGS), MOST_GRADINGS)
        self.limits, self.trials, self.steps = MOST_LIMITS_HIT, MOST_TRIALS, STEPS_IN_ALL
        self._suggester: Process | None = None

    def close(self) -> None:
        """End the child that suggests edits. The next request starts another."""
        if self._suggester:
            self._suggester.close()
            self._suggester = None

    @property
    def can_grade(self) -> bool:
        return self.gradings > 0 and self.limits > 0

    @property
    def can_try(self) -> bool:
        return min(self.trials, self.steps, self.limits) > 0

    def grade(self, base: Version, edit: Rewrite, stop_at: StopAt | None = None) -> Version:
        """The whole rubric, by the same rules as for the work that was handed in. May raise Refuted."""
        base.marking.exam.session.close()
        draft = base.draft.with_edit(edit)
        self.gradings -= 1
        try:
            marking = self._examine(draft.submission, stop_at)
        except Refuted as refuted:
            self.limits -= refuted.mark.hit_limit
            raise
        if not marking.is_finished:
            raise OutOfTime
        self.limits -= any(mark.hit_limit for mark in marking.marks.values())
        return Version(draft, marking)

    def glance(self, base: Version, edit: Rewrite, mark: Mark, questions: Sequence[Question]) -> Outcome:
        """How the edited work does on a few cases of one check, in a fresh child."""
        assert mark.outcome
        known, edited = base.marking.exam, base.draft.with_edit(edit).submission
        boards, deadline = known.session.boards, known.session.deadline
        known.session.close()
        with closing(Session(self._sandbox, self.plan, edited, boards, deadline)) as session:
            session.names.update(known.session.names)
            transcript = session.ask(mark.check, mark.outcome.route, questions, mark.replacements)
        outcome = weigh(mark.outcome.route, questions, transcript, Context(boards, known.style))
        self.limits -= outcome.hit_limit
        return outcome

    def accident(self, version: Version, mark: Mark) -> Accident | None:
        if mark.outcome and mark.failures:
            return mark.outcome.lead.accident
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
        plan, game, marking = self.plan, self.plan.game, version.marking
        accident = self.accident(version, mark)
        request: Suggest = {
            "sources": source_files(version.draft.submission),
            "handout": {**plan.outline.skeleton, **plan.given},
            "functions": plan.functions,
            "sound": [
                name for name in marking.runs if not marking.failed(name, with_hidden=mark.check.hidden)
            ],
            "failing": mark.check.function,
            "symptom": accident.sentence if accident else "",
            "frames": [(frame.path, frame.line) for frame in accident.frames] if accident else [],
            "methods": [game.moves, game.isover, game.draw],
            "attributes": [game.node_state, game.children, game.board, game.turn],
            "weights": [(*line, weight) for line, weight in (weights or {}).items()],
            "tier": tier,
            "most": most,
        }
        if self._suggester is None:
            self._suggester = self._sandbox.companion(_SUGGESTING).start(plan.limits.memory_mb)
        process = self._suggester
        process.allow(_SECONDS_TO_SUGGEST, _SECONDS_TO_SUGGEST, 1 << 20, marking.exam.session.deadline)
        try:
            process.send(json.dumps(request).encode())
            found = expect(is_suggestions, read(process.receive())[1][0])
        except (Stopped, Garbled):
            self.close()
            return []
        return [Proposal((path, lines), one_line(words), is_guess) for path, lines, words, is_guess in found]
