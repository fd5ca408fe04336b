"""Whether the right lines are marked in work that has two faults."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from random import Random

import grader
from benchmarks.bench import Bench
from benchmarks.figures import Row
from benchmarks.planted import Planted, read_corpus
from grader.authoring.laws import together
from grader.grading.planning import load_plan

PAIRS = 20
"""Of each assignment."""
Pair = tuple[Planted, Planted]


def lines(bench: Bench) -> Iterator[Row]:
    held_out = [each for each in read_corpus("held-out") if each.kind == "mistake"]
    known = [each for name in sorted({case.assignment for case in held_out}) for each in _known(name)]
    for sort, mistakes in (("known", known), ("held-out", held_out)):
        count = Counter[str]()
        for name, group in groupby(
            sorted(mistakes, key=lambda each: each.assignment), lambda each: each.assignment
        ):
            bench.announce(f"pairs of {sort} mistakes in `{name}`")
            with grader.open_grader(name) as warm:
                for pair in _pairs(list(group)):
                    count.update(_findings(pair, warm.grade_files(pair[0].files)))
        for finding, target in (
            ("marked at their line", "at least 85%"),
            ("marked at another", "at most 2%"),
        ):
            share = count[finding] / count["faults"]
            is_met = share >= 0.85 if "their" in finding else share <= 0.02
            measured = f"{count[finding]} of {count['faults']}"
            yield Row(
                f"Faults in pairs of {sort} mistakes, {finding}", measured, f"{share:.0%}", target, is_met
            )
        alone = count["marked alone"]
        yield Row(
            "The same, with no other line offered",
            f"{alone} of {count['faults']}",
            f"{alone / count['faults']:.0%}",
        )


def _known(assignment: str) -> Iterator[Planted]:
    plan = load_plan(assignment)
    for each in plan.mistakes:
        wrong = {**plan.reference, **each.files}
        yield Planted(each.misconception.id, assignment, "mistake", "", dict(plan.reference), wrong, 1)


def _pairs(mistakes: Sequence[Planted]) -> list[Pair]:
    """Each is the same work twice, as its one fault and as its other. The two are in different functions."""
    pairs = []
    for one, other in combinations(mistakes, 2):
        are_apart = one.right == other.right and one.functions.isdisjoint(other.functions)
        if are_apart and (both := together(one.right, one.wrong, other.wrong)):
            pairs.append(
                (replace(one, right=other.wrong, wrong=both), replace(other, right=one.wrong, wrong=both))
            )
    return Random(0).sample(pairs, min(PAIRS, len(pairs)))


def _findings(pair: Pair, result: grader.Result) -> Iterator[str]:
    marks = {
        check.locations for check in result.checks if check.failed and check.location and not check.follows
    }
    for fault in pair:
        yield "faults"
        if found := [each for each in marks if any(map(fault.is_edited, each))]:
            yield "marked at their line"
            yield from ["marked alone"] * any(all(map(fault.is_edited, each)) for each in found)
    for each in marks:
        if not any(fault.is_edited(place) for fault in pair for place in each):
            yield "marked at another"
