"""Proving a rubric, by grading work whose right marks are known."""

import os
from collections.abc import Mapping

from grader.assignment.rubric import load_rubric
from grader.authoring.equivalents import equivalent_file, read_equivalents
from grader.authoring.laws import prove_laws
from grader.authoring.matches import prove_matches
from grader.authoring.mutation import prove_idle_versions, prove_mutants
from grader.authoring.proofs import (
    Graders,
    claim_for_reference,
    prove_mistakes,
    prove_solutions,
    try_reference_and_skeleton,
)
from grader.authoring.report import Claim, Report
from grader.authoring.sandbox_pool import Progress, open_pool
from grader.authoring.solutions import find_solutions
from grader.authoring.strength import for_mistakes
from grader.grading.planning import compile_plan, private_paths

__all__ = ["Report", "verify"]


def verify(
    assignment: str | os.PathLike[str],
    *,
    mutants: bool = True,
    games: int | None = None,
    seed: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Raises UsageError for a rubric that cannot be loaded. Whatever else is wrong is in the report.

    ``games`` is how many more each solution plays in each match, to show how much is luck.
    """
    rubric = load_rubric(assignment)
    with open_pool(private_paths(rubric), progress) as pool:
        plan = compile_plan(rubric, seed)
        listed = read_equivalents(rubric, plan)
        left_out = _tests_left_out(plan.left_out)
        result, skeleton = try_reference_and_skeleton(plan, pool)
        if (reference := claim_for_reference(plan, result, {})).faults:
            # Every mistake and mutant would fail for the same reason, which shows nothing.
            return Report(plan.name, (*left_out, reference, skeleton))
        others = find_solutions(rubric, plan)
        solutions = prove_solutions(plan, others, pool)
        matches, won = prove_matches(plan, others, games, pool)
        asked = for_mistakes(plan)
        graders = Graders(asked, naming=True)
        mistakes, alone = prove_mistakes(asked, graders, pool)
        claims = (*left_out, claim_for_reference(plan, result, won), skeleton, solutions, *matches, mistakes)
        if not mutants:
            return Report(plan.name, claims)
        topped = {check.id for check in result.checks if check.passed}
        changed, survivors = prove_mutants(rubric, plan, seed, listed, pool, topped)
        idle, idle_survivors = prove_idle_versions(plan, listed, pool)
        laws = prove_laws(asked, alone, seed or plan.name, graders, pool)
        return Report(
            plan.name,
            (*claims, idle, laws, changed),
            survivors + idle_survivors,
            str(equivalent_file(rubric)),
        )


def _tests_left_out(reasons: Mapping[str, str]) -> list[Claim]:
    warnings = tuple(f"{name}: {why}" for name, why in reasons.items())
    return [Claim("Some tests are left out.", warnings=warnings)] if warnings else []
