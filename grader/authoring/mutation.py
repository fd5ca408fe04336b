"""Every mutant of the reference fails a check, or is listed as equivalent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache

from grader.assignment.rubric import Rubric
from grader.authoring.constants import idle_versions
from grader.authoring.equivalents import Equivalent, entry_for
from grader.authoring.mutants import Change, Mutant, mutants_of
from grader.authoring.report import Claim, Survivor
from grader.authoring.sandbox_pool import SandboxPool
from grader.authoring.strength import lines_for_strength
from grader.compare.score import score_of
from grader.errors import RubricError
from grader.grading.pipeline import Pipeline
from grader.grading.planning import compile_plan, declared_checks
from grader.judge.marking import first_failed, points_of
from grader.judge.outcomes import Mark
from grader.judge.stand_ins import as_submission
from grader.model.module_names import owner_of
from grader.model.plan import Plan
from grader.model.result import points
from grader.sandbox.sandbox import Sandbox

# Even processor time stretches on a busy machine, so a mutant is too slow only at this many times the limit.
TIME_MARGIN = 2
_A_DAY = 86_400


def prove_mutants(
    rubric: Rubric,
    plan: Plan,
    seed: str | None,
    listed: Mapping[Change, Equivalent],
    pool: SandboxPool,
    topped: Collection[str] = (),
) -> tuple[Claim, tuple[Survivor, ...]]:
    """``topped`` are the checks in which the reference earns all the points."""
    every = [
        mutant
        for file, text in plan.reference.items()
        for mutant in mutants_of(file, text, file in plan.functions)
    ]
    for_strength = lines_for_strength(plan)
    mutants = [mutant for mutant in every if (mutant.change.file, mutant.line) not in for_strength]
    catches = _catches("mutants", plan, mutants, pool, topped)
    uncaught = [mutant for mutant in mutants if mutant.change not in catches]
    unlisted = [mutant for mutant in uncaught if mutant.change not in listed]
    excused = _caught_by_dropped_checks(rubric, plan, seed, unlisted, pool)
    survivors = [mutant for mutant in unlisted if mutant.change not in excused]

    passes = "passes every check" + (" that is no match" if any(check.match for check in plan.checks) else "")
    faults = [
        f"A mutant of {mutant.change.file}, line {mutant.line}, {passes}: {_spoken(mutant.change)}"
        for mutant in survivors
    ]
    generated = {mutant.change for mutant in every}
    for change, entry in listed.items():
        if entry.is_inherited:
            continue
        if change in catches:
            faults.append(f"{entry.where}: {catches[change]} catches this mutant. Remove its entry.")
        elif change not in generated and change.old != "...":
            faults.append(f"{entry.where}: there is no mutant {_spoken(change)}. Remove its entry.")
    counts = {
        "listed as equivalent": len(uncaught) - len(unlisted),
        "left to dropped checks": len(excused),
    }
    rest = "".join(f", {count} {what}" for what, count in counts.items() if count)
    summary = f"Mutants: {len(catches)} of {len(mutants)} are caught{rest}."
    if apart := len(every) - len(mutants):
        summary = f"{summary} Another" if mutants else "Mutants: all"
        summary += f" {apart} are in code that only matches and scores judge, and are not tried."
    return Claim(summary, tuple(faults)), tuple(_survivor(plan, mutant) for mutant in survivors)


def _spoken(change: Change) -> str:
    inside = f" in {change.function}" if change.function else ""
    return f"`{change.old}` to `{change.new}`{inside}"


def prove_idle_versions(
    plan: Plan, listed: Mapping[Change, Equivalent], pool: SandboxPool
) -> tuple[Claim, tuple[Survivor, ...]]:
    """A check is weak if a function that does no work earns points in it."""
    functions = dict.fromkeys(
        check.function for check in plan.checks if check.counted and check.points and check.is_asked
    )
    versions = [
        (name, *each)
        for name in functions
        for each in idle_versions(plan, name)
        if each[0].change not in listed
    ]

    if not versions:
        return Claim("There are no constant or do-nothing functions to try."), ()
    pipeline = cache(lambda sandbox: Pipeline(plan, sandbox))

    def trial(sandbox: Sandbox, version: tuple[str, Mutant, bool]) -> tuple[str, str]:
        """A fault and a warning. Either may be empty."""
        function, mutant, is_constant = version
        with pipeline(sandbox).examination(as_submission(plan, {mutant.change.file: mutant.text})) as exam:
            marks = points_of(exam, function)
        compared = [(mark, earned) for mark, earned in marks if not score_of(mark.check)]
        measured = [(mark, earned) for mark, earned in marks if score_of(mark.check)]
        is_weak = is_constant or all(mark.passed for mark, _ in compared)
        return _earnings(function, mutant, compared if is_weak else []), _earnings(function, mutant, measured)

    found = pool.each("functions that do nothing", trial, versions)
    faults = [fault for fault, _ in found]
    # One for each function will do.
    warnings = {name: warning for (name, _, _), (_, warning) in zip(versions, found, strict=True) if warning}
    summary = f"Constant and do-nothing functions: {found.count(('', ''))} of {len(faults)} are caught."
    survivors = (
        _survivor(plan, mutant) for (_, mutant, _), fault in zip(versions, faults, strict=True) if fault
    )
    return Claim(summary, tuple(filter(None, faults)), tuple(warnings.values())), tuple(survivors)


def _earnings(function: str, mutant: Mutant, marks: Sequence[tuple[Mark, Decimal]]) -> str:
    earning = " and ".join(f"{points(earned)} in {mark.check.id}" for mark, earned in marks if earned)
    return earning and f"{function}() earns {earning} when its whole body is `{mutant.change.new}`."


def _survivor(plan: Plan, mutant: Mutant) -> Survivor:
    return Survivor(mutant.diff(plan.reference[mutant.change.file]), entry_for(mutant.change))


def _catches(
    what: str, plan: Plan, mutants: Sequence[Mutant], pool: SandboxPool, topped: Collection[str] = ()
) -> dict[Change, str]:
    """For each mutant that is caught, the check that caught it."""
    limits = plan.limits
    # The total is by the clock, so it would let a busy machine fail a mutant.
    lenient = replace(
        limits,
        cpu_seconds=limits.cpu_seconds * TIME_MARGIN,
        wall_seconds=limits.wall_seconds * TIME_MARGIN,
        total_seconds=_A_DAY,
    )
    plan = replace(plan, limits=lenient)
    pipeline = cache(lambda sandbox: Pipeline(plan, sandbox))

    def trial(sandbox: Sandbox, mutant: Mutant) -> str | None:
        work = as_submission(plan, {mutant.change.file: mutant.text})
        with pipeline(sandbox).examination(work) as exam:
            return first_failed(exam, mutant.change.function, topped)

    checks = pool.each(what, trial, mutants)
    return {mutant.change: check for mutant, check in zip(mutants, checks, strict=True) if check}


def _caught_by_dropped_checks(
    rubric: Rubric, plan: Plan, seed: str | None, mutants: Sequence[Mutant], pool: SandboxPool
) -> dict[Change, str]:
    """An instructor who drops a check has chosen to let through what only that check would catch."""
    if not mutants or not rubric.data["drop"]:
        return {}
    wanted = {each.name for each in plan.outline.wanted}
    try:
        every = declared_checks(replace(rubric, data={**rubric.data, "drop": []}))
        gone = [id for id, check in every.items() if owner_of(check.get("function", "")) not in wanted]
        if len(every) - len(gone) == sum(check.counted for check in plan.checks):
            return {}
        whole = compile_plan(replace(rubric, data={**rubric.data, "drop": gone}), seed)
    except RubricError:
        return {}
    # A visible check cannot build on a hidden one, so hiding could keep a dropped check from its full work.
    whole = replace(whole, checks=tuple(replace(check, hidden=False) for check in whole.checks))

    def fails_on_the_reference(sandbox: Sandbox, each: Plan) -> bool:
        with Pipeline(each, sandbox).examination(as_submission(each, {})) as exam:
            return first_failed(exam) is not None

    # Checks that the reference itself no longer passes would catch anything.
    if any(pool.each("dropped checks", fails_on_the_reference, [whole])):
        return {}
    catches = _catches("mutants on dropped checks", whole, mutants, pool)
    if any(check.hidden for check in plan.checks):
        counted = {check.id for check in plan.checks if check.counted}
        return {change: check for change, check in catches.items() if check not in counted}
    return catches
