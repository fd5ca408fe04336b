"""Trying many edits in one child, on a few small cases, to find those that are worth grading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from grader.judge.examination import Examination
from grader.judge.outcomes import Mark
from grader.judge.session import Transcript, Watch
from grader.model.messages import Rewrite
from grader.model.plan import Question
from grader.repair.draft import Line
from grader.repair.workshop import Workshop

SAMPLED = 8
"""How many failing cases, and how many passing ones, are taken from a check."""
# A case may take a few times the steps that it takes without the edit, within these bounds.
LEAST_STEPS, MOST_STEPS, _MARGIN = 20_000, 600_000, 4
AS_IT_IS: Rewrite = ("", ())
_Case = TypeVar("_Case")


@dataclass(frozen=True)
class Sieve:
    """Some cases of one check, which an edit must get right."""

    mark: Mark
    questions: Sequence[Question]
    steps: int = MOST_STEPS


class CaseRun(NamedTuple):
    question: Question
    failed: bool
    steps: int
    lines: list[Line]
    """Those that it ran. Known only without an edit."""


def sample_of(mark: Mark) -> Sieve:
    assert mark.outcome
    failing = [failure.question for failure in mark.failures]
    known = set(map(id, failing))
    passing = [question for question, _ in mark.outcome.answered if id(question) not in known]
    return Sieve(mark, [*spread(failing), *spread(passing)])


def spread(cases: Sequence[_Case]) -> list[_Case]:
    """Mostly the first, which are the smallest and so the quickest."""
    last = (len(cases) - 1) * 2 // 3
    positions = {*range(SAMPLED // 2), *(last * step**2 // SAMPLED**2 for step in range(2, SAMPLED + 1, 2))}
    return [case for at, case in enumerate(cases) if at in positions]


def layers(sample: Sieve, runs: Sequence[CaseRun]) -> list[Sieve]:
    """The quickest failing case alone, since most edits fall at it. Then the other failing, then the rest."""
    by_cost = sorted(runs, key=lambda run: run.steps)
    failing, passing = ([run for run in by_cost if run.failed is failed] for failed in (True, False))
    return [
        replace(sample, questions=[run.question for run in group], steps=_allowed(group[-1].steps))
        for group in (failing[:1], failing[1:], passing)
        if group
    ]


def _allowed(steps: int) -> int:
    """A case that never ended says nothing of how long it should take."""
    return LEAST_STEPS if steps > MOST_STEPS else min(max(steps * _MARGIN, LEAST_STEPS), MOST_STEPS)


def try_edits(
    workshop: Workshop, exam: Examination, edits: Sequence[Rewrite], sieve: Sieve
) -> list[list[CaseRun]]:
    """How each edit does on each case, for as many edits as the budget allows."""
    mark, questions = sieve.mark, sieve.questions
    assert mark.outcome
    body = mark.outcome.body
    found: list[list[CaseRun]] = []
    while (rest := edits[len(found) :]) and workshop.can_try:
        watch = Watch(trial={"edits": rest, "steps": sieve.steps})
        trial = exam.ask(mark.check, body, questions, mark.stand_ins, watch)
        # An edit that the child did not survive has the last answer. The rest go to a fresh child.
        last = trial.answers[-1]
        if not last.notes or (last.accident and last.accident.hit_limit):
            workshop.limits -= 1
        for start in range(0, len(trial.answers), len(questions)):
            answers = trial.answers[start : start + len(questions)]
            failing = {each.position for each in exam.weigh(body, questions, Transcript(answers)).failures}
            notes = [answer.notes or {} for answer in answers]
            found.append(
                [
                    CaseRun(
                        questions[at],
                        at in failing,
                        each.get("steps", 0),
                        [(p, n) for p, n in each.get("ran", [])],
                    )
                    for at, each in enumerate(notes)
                ]
            )
            workshop.trials -= 1
            workshop.steps -= sum(run.steps for run in found[-1])
    return found
