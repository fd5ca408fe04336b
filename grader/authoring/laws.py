"""The marking rule, tried on pairs of known mistakes: each costs points once, and hides no other."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import chain, combinations, pairwise
from random import Random

from grader.authoring.proofs import Graders, shows_fault, tally
from grader.authoring.report import Claim
from grader.authoring.sandbox_pool import SandboxPool
from grader.games.judge.boards import Choices
from grader.grading.pipeline import Pipeline
from grader.judge.stand_ins import as_submission
from grader.model.plan import Mistake, Plan
from grader.model.result import Result, Status, points
from grader.sandbox.sandbox import Sandbox

MOST_PAIRS = 12

Pair = tuple[Mistake, Mistake, dict[str, str]]


def prove_laws(
    plan: Plan, alone: Mapping[str, Result], seed: str, graders: Graders, pool: SandboxPool
) -> Claim:
    """``alone`` has the result of each mistake by itself."""
    functions = {check.id: check.function for check in plan.checks}
    mistakes = [mistake for mistake in plan.mistakes if mistake.misconception.id in alone]
    candidates = [
        pair for pair in combinations(mistakes, 2) if len({functions[each.check] for each in pair}) == 2
    ]
    Random(seed).shuffle(candidates)
    pairs: list[Pair] = []
    for one, other in candidates:
        if len(pairs) < MOST_PAIRS and (files := together(plan.reference, one.files, other.files)):
            pairs.append((one, other, files))

    def trial(sandbox: Sandbox, pair: Pair) -> list[str]:
        *mistakes, files = pair
        both = graders.grade(sandbox, files)
        singles = [alone[each.misconception.id] for each in mistakes]
        breaches = list(_breaches(mistakes, singles, both))
        if breaches and any(_cancels(plan, sandbox, files, functions[each.check]) for each in mistakes):
            return []
        names = " and ".join(each.misconception.id for each in mistakes)
        return [f"The mistakes {names} together {breach}" for breach in breaches]

    summary = "Pairs of mistakes: {} cost points once each, and neither hides the other."
    return tally(summary, pool.each("pairs of mistakes", trial, pairs), "pairs of mistakes")


def _breaches(mistakes: list[Mistake], singles: list[Result], both: Result) -> Iterator[str]:
    failed = {check.id for check in both.checks if shows_fault(check)}
    expected = {check.id for single in singles for check in single.checks if shows_fault(check)}
    for mistake, single in zip(mistakes, singles, strict=True):
        assert both.score is not None and single.score is not None
        if mistake.check not in failed:
            yield f"pass {mistake.check}, which {mistake.misconception.id} alone fails."
        elif both.score > single.score:
            yield f"get {points(both.score)}, more than {mistake.misconception.id} gets alone."
    for id in sorted(failed - expected):
        yield f"fail {id}, which neither fails alone."
    if both.status is not Status.GRADED and all(single.status is Status.GRADED for single in singles):
        yield f"are marked {both.status.value}: {' '.join(both.notes)}"


def _cancels(plan: Plan, sandbox: Sandbox, files: Mapping[str, str], function: str) -> bool:
    """Whether the other mistake makes this function right: as handed in, or under another reading."""
    pipeline = Pipeline(plan, sandbox)
    with pipeline.examination(as_submission(plan, files)) as exam:
        exam.load()
        marks = exam.mark_all(exam.plan.checks)
    if all(mark.passed and not mark.is_partial for mark in marks.values() if mark.check.function == function):
        return True
    domain, faulty = pipeline.domain, {mark.check.function for mark in marks.values() if not mark.passed}
    for other in set(plan.functions) - {function}:
        settings = domain.stand_in_settings(other, exam.choices)
        if settings != domain.stand_in_settings(other, Choices(reading=0)) and other != domain.game.tree:
            return True
        # A faulty tree that was never seen to go on past the end gets a stand-in that stops there.
        if other == domain.game.tree and other in faulty and settings:
            return True
    return False


def together(
    base: Mapping[str, str], one: Mapping[str, str], other: Mapping[str, str]
) -> dict[str, str] | None:
    """The ``base`` files with the edits of both sets of changed files, unless they touch the same lines."""
    files = {**base, **one, **other}
    for file in one.keys() & other.keys():
        lines = base[file].split("\n")
        edits = sorted(chain(*(_edits(lines, each[file].split("\n")) for each in (one, other))), reverse=True)
        if any(later[0] < earlier[1] or later[0] == earlier[0] for later, earlier in pairwise(edits)):
            return None
        for start, end, new in edits:
            lines[start:end] = new
        files[file] = "\n".join(lines)
    return files


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            yield start, end, new[new_start:new_end]
