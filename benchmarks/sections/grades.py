"""Wrong grades from the grader and from an ordinary pytest suite, on the same right and wrong work."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import grader
from benchmarks.bench import Bench
from benchmarks.figures import Row
from benchmarks.planted import Planted, read_corpus
from benchmarks.processes import BenchmarkError, run
from grader.assignment.rubric import load_rubric
from grader.authoring.solutions import find_solutions
from grader.games.planning.adapter import TOYS_FILE
from grader.grading.grader import Grader
from grader.model.plan import Plan

SUITES = Path(__file__).parents[1] / "suites"
_PYTEST = ("-m", "pytest", "-q", "--tb=no", "--timeout=5", "-p", "no:cacheprovider", "-c", "/dev/null")


@dataclass(frozen=True)
class Charges:
    """How many graded functions lose points in one submission."""

    name: str
    ours: int
    pytest: int


def grades(bench: Bench) -> Iterator[Row]:
    right: list[Charges] = []
    unusual: list[Charges] = []
    wrong: dict[str, list[Charges]] = defaultdict(list)
    one_edit: list[Charges] = []
    corpus = sorted(read_corpus("development") + read_corpus("held-out"), key=lambda each: each.assignment)
    for assignment, group in groupby(corpus, lambda each: each.assignment):
        bench.announce(f"grades of `{assignment}`")
        cases = list(group)
        # By default no repair changes a score.
        with grader.open_grader(assignment, repairs=False) as warm:
            right += (_charges(bench, warm, f"{each.id} unedited", each.right) for each in _one_each(cases))
            unusual += (_charges(bench, warm, *each) for each in _shipped_solutions(warm.plan))
            for case in cases:
                wrong[case.kind].append(charges := _charges(bench, warm, case.id, case.wrong))
                one_edit += [charges] * (case.edits == 1)
    yield _row(bench, "False fails: right solutions that lose points", right, range(1, 100))
    yield _row(bench, "False fails: right solutions of unusual design", unusual, range(1, 100))
    for kind, found in sorted(wrong.items()):
        yield _row(bench, f"False passes: {kind}s with full marks", found, range(1))
    yield _row(bench, "Double penalties: one edit is charged to several functions", one_edit, range(2, 100))
    bench.notes.append("The solutions, their faults and the pytest suites are our own, and model-labelled.")


def _one_each(cases: list[Planted]) -> list[Planted]:
    """A case for each solution."""
    return list({str(case.right): case for case in cases}.values())


def _shipped_solutions(plan: Plan) -> Iterator[tuple[str, dict[str, str]]]:
    """The grader's own tests use these. One that is a single file is imported by the files that it lacks."""
    first, *others = plan.outline.skeleton
    for path in (each.path for each in find_solutions(load_rubric(plan.name), plan) if not each.lacks):
        if path.is_dir():
            yield path.name, {each.name: each.read_text(encoding="utf-8") for each in path.glob("*.py")}
        else:
            importers = dict.fromkeys(others, f"from {first.removesuffix('.py')} import *\n")
            yield path.name, {first: path.read_text(encoding="utf-8"), **importers}


def _row(bench: Bench, title: str, found: list[Charges], counts: range) -> Row:
    ours = [each.name for each in found if each.ours in counts]
    theirs = [each.name for each in found if each.pytest in counts]
    if ours:
        bench.notes.append(f"{title.partition(':')[0]} of the grader's: {', '.join(ours)}.")
    return Row(title, f"{len(found)} submissions", f"{len(ours)}, against pytest's {len(theirs)}")


def _charges(bench: Bench, warm: Grader, name: str, files: Mapping[str, str]) -> Charges:
    result = warm.grade_files({file: text.encode() for file, text in files.items()})
    if result.score is None:
        raise BenchmarkError(f"{name} got no score: {' '.join(result.notes)}")
    functions = {check.id: check.function for check in warm.plan.checks}
    failed = {functions[check.id] for check in result.checks if check.verdict is not grader.Verdict.PASSED}
    return Charges(name, len(failed), len(_failed_classes(bench, warm.plan, files)))


def _failed_classes(bench: Bench, plan: Plan, files: Mapping[str, str]) -> set[str]:
    """Each graded function has one class of tests."""
    folder, suite = bench.new_folder("suite"), SUITES / f"test_{plan.name.replace('-', '_')}.py"
    given = {TOYS_FILE.name: TOYS_FILE.read_text(encoding="utf-8"), **plan.given}
    for file, text in {**files, **given}.items():
        (folder / file).write_text(text, encoding="utf-8")
    options = (f"--confcutdir={SUITES}", "--junitxml=report.xml")
    run([sys.executable, *_PYTEST, *options, suite], folder, accept=(0, 1))
    tests = ElementTree.parse(folder / "report.xml").iter("testcase")
    return {test.attrib["classname"] for test in tests if {each.tag for each in test} & {"failure", "error"}}
