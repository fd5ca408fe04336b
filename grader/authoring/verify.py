"""Proving a rubric, by grading work whose right marks are known."""

import os

from grader.assignment.load import compile_plan, private_paths
from grader.assignment.rubric import load_rubric
from grader.authoring.bench import Progress, open_bench
from grader.authoring.equivalents import equivalent_file, read_equivalents
from grader.authoring.mutation import prove_mutants
from grader.authoring.proofs import prove_mistakes, prove_reference_and_skeleton, prove_solutions
from grader.authoring.report import Report
from grader.authoring.solutions import find_solutions

__all__ = ["Report", "verify"]


def verify(
    assignment: str | os.PathLike[str],
    *,
    mutants: bool = True,
    seed: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Raises UsageError for a rubric that cannot be loaded. Whatever else is wrong is in the report."""
    rubric = load_rubric(assignment)
    with open_bench(private_paths(rubric), progress) as bench:
        plan = compile_plan(rubric, seed)
        listed = read_equivalents(rubric, plan)
        reference, skeleton = prove_reference_and_skeleton(plan, bench)
        if reference.faults:
            # Every mistake and mutant would fail for the same reason, which shows nothing.
            return Report(plan.name, (reference, skeleton))
        solutions = prove_solutions(plan, find_solutions(rubric, plan), bench)
        claims = (reference, skeleton, solutions, prove_mistakes(plan, bench))
        if not mutants:
            return Report(plan.name, claims)
        claim, survivors = prove_mutants(rubric, plan, seed, listed, bench)
        return Report(plan.name, (*claims, claim), survivors, str(equivalent_file(rubric)))
