"""Trying many edits in one child, on a few small cases, to find those that are worth grading.

The work is counted in steps, which are the lines and calls that are run. So it ends at the same point on
every machine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeVar

from grader.judge.examination import Examination
from grader.judge.outcomes import Mark
from grader.judge.session import Answer, Transcript, Watch
from grader.model.messages import CrashKind, Rewrite
from grader.model.plan import Question
from grader.repair.draft import Line

SAMPLED = 8
"""How many failing cases, and how many passing ones, are taken from a check."""
# The steps that one case may take. With an edit, that is a few times what it takes without.
LEAST_STEPS, SMALL_CASE, MOST_STEPS, _MARGIN = 1_500, 20_000, 600_000, 4
# One function's search may take so many steps, and more in step with the grading: some for each case of the
# rubric, and a share of those that its own checks took, since a counted step takes several times as long.
STEPS_TO_START, _STEPS_FOR_A_CASE, _SHARE_OF_CHECKS = 1_200_000, 30, 1 / 4
_STEPS_TO_EDIT, _STEPS_TO_ASK = 500, 200  # what making an edit, and asking it a case, cost besides
_MOST_CHILDREN_LOST = 3
_AS_IT_IS: Rewrite = ("", ())
_Case = TypeVar("_Case")


@dataclass(frozen=True)
class Sieve:
    """Some cases of one check, which an edit must get right."""

    mark: Mark
    questions: Sequence[Question]
    steps: int = SMALL_CASE


class CaseRun(NamedTuple):
    question: Question
    failed: bool
    steps: int
    lines: list[Line]
    """Those that it ran. Known only without an edit."""


def spread(cases: Sequence[_Case]) -> list[_Case]:
    """Mostly the first, which are the smallest and so the quickest."""
    last = (len(cases) - 1) * 2 // 3
    positions = {*range(SAMPLED // 2), *(last * step**2 // SAMPLED**2 for step in range(2, SAMPLED + 1, 2))}
    return [case for at, case in enumerate(cases) if at in positions]


class Sifter:
    """The sieves of one function, and the steps that are left to spend on them."""

    def __init__(self, exam: Examination) -> None:
        self._exam = exam
        cases = sum(len(body.questions) for check in exam.plan.checks for body in check.bodies)
        self._steps, self._children = STEPS_TO_START + cases * _STEPS_FOR_A_CASE, _MOST_CHILDREN_LOST
        self._layers: tuple[list[Sieve], ...] = ([], [], [], [], [])

    @property
    def can_try(self) -> bool:
        return self._steps > 0 and self._children > 0

    @property
    def sieves(self) -> list[Sieve]:
        """Most edits fall at the quickest failing case, and most others at a quickest passing one."""
        failing, passing, *others = self._layers
        gates = sorted(failing, key=lambda sieve: sieve.steps)
        return [*gates[:1], *reversed(passing), *gates[1:], *(each for layer in others for each in layer)]

    def add(self, mark: Mark, question: Question) -> None:
        """A last sieve, of a case that has caught an edit and so will catch others like it."""
        self._layers[-1].append(Sieve(mark, [question], MOST_STEPS))

    def observe(self, mark: Mark) -> list[CaseRun]:
        """Run the small cases of a check without any edit, and make sieves of them."""
        assert mark.outcome
        failing = [failure.question for failure in mark.failures]
        known = set(map(id, failing))
        runs = self._small(mark, [each for each, _ in mark.outcome.answered if id(each) not in known])
        if failing:
            runs += self._small(mark, failing) or self._first_failure(mark)
        runs.sort(key=lambda run: run.steps)
        wrong, right = ([run for run in runs if run.failed is failed] for failed in (True, False))
        for layer, group in zip(self._layers, (wrong[:1], right[:1], wrong[1:], right[1:]), strict=False):
            if group:
                allowed = min(max(group[-1].steps * _MARGIN, LEAST_STEPS), MOST_STEPS)
                layer.append(Sieve(mark, [run.question for run in group], allowed))
        if runs:
            self._steps += int(runs[len(runs) // 2].steps * len(mark.outcome.judged) * _SHARE_OF_CHECKS)
        return runs

    def lines_run(self, mark: Mark) -> set[Line]:
        """By the first few cases of a check that passes. This is done even when the steps are used up."""
        assert mark.outcome
        questions = [each for each, _ in mark.outcome.answered[: SAMPLED // 2]]
        runs = self._asked([_AS_IT_IS], Sieve(mark, questions)) if questions else []
        return {line for each in runs for run in each for line in run.lines}

    def _small(self, mark: Mark, questions: Sequence[Question]) -> list[CaseRun]:
        sample = Sieve(mark, spread(questions))
        runs = next(iter(self.tried([_AS_IT_IS], sample)), []) if questions else []
        return list(takewhile(lambda run: run.steps <= sample.steps, runs))

    def _first_failure(self, mark: Mark) -> list[CaseRun]:
        """Where no failing case is small. One that never ends says nothing of how long it should take."""
        accident = mark.failures[0].accident
        runs_away = accident is not None and (accident.hit_limit or accident.kind is CrashKind.RECURSION)
        sieve = Sieve(mark, [mark.failures[0].question], SMALL_CASE if runs_away else MOST_STEPS)
        runs = next(iter(self.tried([_AS_IT_IS], sieve)), [])
        if runs_away:
            return [run._replace(steps=0) for run in runs]
        return [run for run in runs if run.steps <= sieve.steps]

    def tried(self, edits: Sequence[Rewrite], sieve: Sieve) -> list[list[CaseRun]]:
        """How each edit does on each case, for as many edits as the budget allows."""
        found: list[list[CaseRun]] = []
        while (rest := edits[len(found) :]) and self.can_try:
            found += self._asked(rest[: 1 + self._steps // (sieve.steps * len(sieve.questions))], sieve)
        return found

    def _asked(self, edits: Sequence[Rewrite], sieve: Sieve) -> list[list[CaseRun]]:
        """An edit that the child does not survive has the last answer."""
        mark, size = sieve.mark, len(sieve.questions)
        assert mark.outcome
        watch = Watch(trial={"edits": edits, "steps": sieve.steps})
        answers = self._exam.ask(
            mark.check, mark.outcome.body, sieve.questions, mark.stand_ins, watch
        ).answers
        if not answers[-1].notes or (answers[-1].accident and answers[-1].accident.hit_limit):
            self._children -= 1
        found = [self._weighed(sieve, answers[at : at + size]) for at in range(0, len(answers), size)]
        self._steps -= sum(_STEPS_TO_EDIT + sum(_STEPS_TO_ASK + run.steps for run in runs) for runs in found)
        return found

    def _weighed(self, sieve: Sieve, answers: list[Answer]) -> list[CaseRun]:
        assert sieve.mark.outcome
        outcome = self._exam.weigh(sieve.mark.outcome.body, sieve.questions, Transcript(answers))
        failing = {each.position for each in outcome.failures}
        notes = (answer.notes or {} for answer in answers)
        return [
            CaseRun(
                sieve.questions[at],
                at in failing,
                each.get("steps", 0),
                [(path, line) for path, line in each.get("ran", [])],
            )
            for at, each in enumerate(notes)
        ]
