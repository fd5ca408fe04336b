"""From marks to points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal

from grader.compare.score import score_of
from grader.judge.constant_answers import shows_constant
from grader.judge.outcomes import Mark, Run
from grader.model.plan import Plan
from grader.model.result import Verdict, points

# However little is wrong, a fault costs at least a quarter of its check.
MOST_PARTIAL_CREDIT = Decimal("0.75")
# What a failed check of no points takes from its part.
FORFEIT = Decimal(1)


@dataclass(frozen=True)
class Earned:
    points: Decimal
    remark: str = ""


def final_marks(plan: Plan, first: Mapping[str, Run], runs: Mapping[str, Run]) -> dict[str, Mark]:
    """The mark that counts for each check, in the rubric's order, and each tied to the fault it repeats."""
    found = {mark.check.id: mark for run in runs.values() for mark in _without_lucky_passes(plan, run)}
    marks = {check.id: found[check.id] for check in plan.checks if check.id in found}
    before = {mark.check.id: mark for run in first.values() for mark in run.marks}
    for id, mark in marks.items():
        used = mark.used
        charged = [each for each in marks.values() if each.check.function in used and not each.is_sound]
        helper = min(charged, key=lambda each: (each.waits, not each.check.counted), default=None)
        if mark.waits and helper:
            marks[id] = replace(mark, follows=helper.check.id)
        elif mark.passed and helper and not before[id].passed:
            remark = f'This is right but for the fault that is charged under "{helper.check.title}".'
            marks[id] = replace(mark, remark=remark if helper.check.counted else "")
        elif not mark.passed and not mark.follows:
            marks[id] = replace(mark, follows=_repeated(mark, list(marks.values())))
    return marks


def _without_lucky_passes(plan: Plan, run: Run) -> Iterator[Mark]:
    """A function with one answer to everything earns nothing, even in a check where that answer is right."""
    shown_up = {True: shows_constant(run, run.marks), False: shows_constant(run, run.essential)}
    for mark in run.marks:
        if mark.passed and not score_of(mark.check) and (failed := shown_up[mark.check.extra]):
            function = plan.spoken(mark.check.function)
            remark = f"{function} does the same whatever it is given, so this earns nothing yet."
            yield Mark(mark.check, Verdict.WRONG, follows=failed.check.id, remark=remark)
        else:
            yield mark


def _repeated(mark: Mark, marks: Sequence[Mark]) -> str | None:
    """The earlier check whose fault this failure only repeats."""
    accident = mark.accident
    for earlier in marks[: marks.index(mark)]:
        if earlier.is_sound or not earlier.may_lead(mark):
            continue
        is_sibling = earlier.check.function == mark.check.function
        if (accident and accident.is_like(earlier.accident)) or (
            is_sibling and mark.verdict is Verdict.SKIPPED
        ):
            return earlier.check.id
    return None


def score(marks: Sequence[Mark]) -> dict[str, Earned]:
    """Full marks mean that every check passed, so a failed check of no points takes one from its part."""
    scores = {mark.check.id: Earned(_earned(mark)) for mark in marks}
    for mark in marks:
        if mark.check.points or mark.check.keeps_own_score or mark.passed or mark.waits:
            continue
        if mark.check.rule and not mark.breach:
            continue  # the work is not written, and its own checks have charged for that
        owed = FORFEIT
        payers = [
            other.check
            for other in marks
            if other.check.part == mark.check.part and mark.bears_on(other.check)
        ]
        payers.sort(key=lambda check: (check.extra, -scores[check.id].points))
        for id in (check.id for check in payers):
            if taken := min(owed, scores[id].points):
                remark = f'This check gives up {points(taken)} because "{mark.check.title}" fails.'
                scores[id] = Earned(scores[id].points - taken, f"{scores[id].remark} {remark}".strip())
                owed -= taken
    return scores


def _earned(mark: Mark) -> Decimal:
    if mark.passed:
        return mark.check.points
    if mark.check.keeps_own_score:
        return round(mark.check.points * Decimal(mark.credit), 4)
    share = 0 if mark.check.all_or_nothing else Decimal(f"{mark.credit:.6f}") * MOST_PARTIAL_CREDIT
    return (mark.check.points * share).quantize(Decimal("0.1"), ROUND_DOWN)
