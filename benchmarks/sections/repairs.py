"""How many planted slips and mistakes are repaired, and how often the edited line is the marked one."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import grader
from benchmarks.bench import Bench
from benchmarks.figures import Row
from benchmarks.planted import Planted, read_corpus


def repairs(bench: Bench) -> Iterator[Row]:
    counts = {"slip": Counter[str](), "mistake": Counter[str]()}
    corpus = sorted(read_corpus("held-out"), key=lambda each: each.assignment)
    for assignment, cases in groupby(corpus, lambda each: each.assignment):
        bench.announce(f"repairs of `{assignment}`")
        with grader.open_grader(assignment) as warm:
            for case in cases:
                counts[case.kind].update(["all", *_findings(case, warm.grade_files(case.files))])
    for kind, count in counts.items():
        for finding in ("repaired", "taken for a slip", "marked at the edited line"):
            share = f"{count[finding] / count['all']:.0%}"
            yield Row(f"Planted {kind}s {finding}", f"{count[finding]} of {count['all']}", share)
    bench.notes.append("The planted slips and mistakes are our own, and model-labelled.")


def _findings(case: Planted, result: grader.Result) -> Iterator[str]:
    if result.repairs and sum(each.gain for each in result.repairs) == result.max_score - (result.score or 0):
        yield "repaired"
    if result.slips:
        yield "taken for a slip"
    if (lead := result.fix_first) and any(map(case.is_edited, lead.locations)):
        yield "marked at the edited line"
