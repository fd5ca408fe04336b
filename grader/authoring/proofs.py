"""Right work gets full marks, the skeleton none, and each known mistake is charged once and named."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import chain

from grader.authoring.report import Claim
from grader.authoring.sandbox_pool import SandboxPool
from grader.authoring.solutions import Solution
from grader.authoring.strength import measures_strength, without_matches
from grader.errors import GraderError
from grader.grading.grader import Grader
from grader.judge.feedback import blank
from grader.model.plan import Mistake, Plan
from grader.model.result import CheckResult, Result, Status, Verdict, points
from grader.reports.totals import extra_credit_words
from grader.sandbox.sandbox import Sandbox


class Graders:
    """One for each sandbox. A grader remembers the reference's answers and how each mistake behaves."""

    def __init__(self, plan: Plan, naming: bool) -> None:
        self._plan = replace(plan, mistakes=plan.mistakes if naming else (), repairs=False, slip_cost=None)
        self._graders: dict[Sandbox, Grader] = {}

    def on(self, sandbox: Sandbox) -> Grader:
        if sandbox not in self._graders:
            self._graders[sandbox] = Grader(self._plan, sandbox=sandbox)
        return self._graders[sandbox]

    def grade(self, sandbox: Sandbox, texts: Mapping[str, str]) -> Result:
        return _scored(self.on(sandbox).grade_files({name: text.encode() for name, text in texts.items()}))


def claim_for_reference(plan: Plan, result: Result, won: Mapping[str, Decimal]) -> Claim:
    """``result`` is without the matches, and ``won`` has the points for each of those that was played."""
    played = [
        replace(blank(each, Verdict.PASSED), score=won[each.id]) for each in plan.checks if each.id in won
    ]
    whole = replace(result, checks=(*result.checks, *played), extra_credit=plan.extra_credit)
    total = result.max_score + sum(check.required_points for check in played)
    extra = f", {extra_credit_words(whole)}" if plan.extra_credit else ""
    return Claim(
        f"The reference gets {points(whole.automatic_score or Decimal(0))} of {points(total)}{extra}.",
        tuple(_shortfalls("The reference", result, [check.id for check in result.checks])),
        details=tuple(_figures(result)),
    )


def try_reference_and_skeleton(plan: Plan, pool: SandboxPool) -> tuple[Result, Claim]:
    """The reference's result without the matches, which are proved apart, and the skeleton's claim."""
    reference, skeleton = pool.each(
        "reference and skeleton",
        lambda box, each: Graders(each[0], naming=False).grade(box, each[1]),
        [(without_matches(plan), plan.reference), (plan, plan.outline.skeleton)],
    )
    earned = (
        f"The skeleton earns {points(check.score)} in {check.id}. Work that is handed out should be worth 0."
        for check in skeleton.checks
        if check.score
    )
    summary = f"The skeleton gets {_score(skeleton)} of {points(plan.max_score)}."
    return reference, Claim(summary, tuple(earned))


def prove_solutions(plan: Plan, solutions: list[Solution], pool: SandboxPool) -> Claim:
    graders = Graders(without_matches(plan), naming=False)
    counted = sum(check.counted for check in plan.checks)
    is_partial = any(len(solution.checks) < counted for solution in solutions)
    summary = "Other correct solutions: {} get full marks"
    summary += " in the checks that they were written for" if is_partial else ""
    summary += ", levels aside." if any(map(measures_strength, plan.checks)) else "."
    runnable = [solution for solution in solutions if not solution.lacks]
    results = pool.each(
        "correct solutions", lambda box, each: _scored(graders.on(box).grade(each.path)), runnable
    )
    tried = list(zip(runnable, results, strict=True))
    faults = [
        list(_shortfalls(f"The correct solution {each.path}", result, each.checks)) for each, result in tried
    ]
    figures = (f"{each.path.name}, {line}" for each, result in tried for line in _figures(result))
    claim = tally(summary, faults, "other correct solutions")
    left_out = (
        f" {solution.path.name} was not tried, for want of {' and '.join(solution.lacks)}."
        for solution in solutions
        if solution.lacks
    )
    return replace(claim, summary=claim.summary + "".join(left_out), details=tuple(figures))


def prove_mistakes(plan: Plan, graders: Graders, pool: SandboxPool) -> tuple[Claim, dict[str, Result]]:
    """Also gives the result of each mistake that behaves as it should."""
    results = pool.each(
        "known mistakes",
        lambda box, each: graders.grade(box, {**plan.reference, **each.files}),
        plan.mistakes,
    )
    tried = [
        (each, result, list(_mischarges(plan, each, result)))
        for each, result in zip(plan.mistakes, results, strict=True)
    ]
    # An edit that was written for another reference may fit this one's text, and mean something else in it.
    misfits = [each for each, _, faults in tried if faults and each.inherited]
    summary = "Known mistakes: {} are named, and cost points in their own part only."
    claim = tally(summary, [faults for each, _, faults in tried if each not in misfits], "known mistakes")
    warnings = (
        f"The inherited mistake {each.misconception.id}, of the check {each.check}, does not work "
        "in this course. Withdraw it with drop = true in mistakes.toml."
        for each in misfits
    )
    sound = {each.misconception.id: result for each, result, faults in tried if not faults}
    return replace(claim, warnings=tuple(warnings)), sound


def _shortfalls(who: str, result: Result, checks: Collection[str]) -> Iterator[str]:
    if result.status is Status.NOT_GRADABLE:
        yield f"{who} cannot be graded: {' '.join(result.notes)}"
        return
    failed = [check for check in result.checks if check.id in checks and shows_fault(check)]
    for check in failed:
        yield f"{who} fails {check.id}: {_why(check)}"
    if (
        not failed
        and result.status is not Status.GRADED
        and all(check.id in checks for check in result.checks)
    ):
        yield f"{who} is marked {result.status.value}: {' '.join(result.notes)}"


def shows_fault(check: CheckResult) -> bool:
    """Right work need not reach the top level."""
    return not check.passed and not check.falls_short


def _figures(result: Result) -> Iterator[str]:
    for check in result.checks:
        if check.figure:
            figure = f"{points(check.figure.value)} {check.figure.unit}".strip()
            yield f"{check.id}: {figure}, which earns {points(check.score)} of {points(check.max_score)}"


def _mischarges(plan: Plan, mistake: Mistake, result: Result) -> Iterator[str]:
    id = mistake.misconception.id
    own = next(check for check in result.checks if check.id == mistake.check)
    if own.passed:
        yield f"The mistake {id} passes {own.id}. Add a case that shows it, or name the check that does."
    elif own.falls_short:
        yield f"The mistake {id} only lowers the score in {own.id}. Name a check that it answers wrongly."
    elif own.misconception is None:
        yield f"The mistake {id} fails {own.id}, but is not named in the feedback: {_why(own)}"
    elif own.misconception.id != id:
        yield (
            f"The mistake {id} is taken for {own.misconception.id}, which answers every case of {own.id} "
            "in the same way. Add a case that tells them apart, or keep only one."
        )
    functions = {check.id: check.function for check in plan.checks}
    # No stand-in keeps a fault out of these.
    apart = {check.id for check in plan.checks if check.rule or measures_strength(check)}
    for check in result.checks:
        # One function may be judged in several parts.
        is_elsewhere = check.part != own.part and functions[check.id] != functions[own.id]
        if is_elsewhere and check.id not in apart and check.score < check.max_score:
            yield f"The mistake {id}, of the part {own.part}, also costs points in {check.id}: {_why(check)}"


def tally(summary: str, faults: list[list[str]], things: str) -> Claim:
    if not faults:
        return Claim(f"There are no {things} to try.")
    return Claim(summary.format(f"{faults.count([])} of {len(faults)}"), tuple(chain(*faults)))


def _why(check: CheckResult) -> str:
    return check.message + (f" ({check.location})" if check.location else "")


def _score(result: Result) -> str:
    assert result.score is not None
    return points(result.score)


def _scored(result: Result) -> Result:
    """Our own failure proves nothing about the rubric, either way."""
    if result.score is None:
        raise GraderError(" ".join(result.notes))
    return result
