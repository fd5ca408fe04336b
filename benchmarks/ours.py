"""The grader's own commands, as a user runs them, and reading what they wrote."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.checks import Passed, short_name
from benchmarks.processes import BenchmarkError, run
from grader.sandbox.confinement import PROTECTIONS

GRADER = Path(sys.executable).with_name("grader")
HOW = "`grader batch RUBRIC CLASS --out NEW_DIR --regrade`, confined, with JSON and HTML for each student."


def batch(
    rubric: str | Path,
    source: Path,
    out: Path,
    *options: str,
    watch: Callable[[int], None] | None = None,
    program: Path = GRADER,
) -> None:
    run([program, "batch", rubric, source, "--out", out, *options], out.parent, watch=watch)


def grade_right_work(rubric: Path, submission: Path) -> None:
    run([GRADER, "grade", rubric, submission, "--fail-under", "100"], submission.parent)


def results(out: Path) -> Iterator[dict[str, Any]]:
    for path in sorted((out / "results").glob("*.json")):
        yield json.loads(path.read_bytes())


def passed(out: Path) -> Passed:
    return {
        result["student"]["id"]: frozenset(
            short_name(check["id"]) for check in result["checks"] if check["score"] == check["max_score"]
        )
        for result in results(out)
    }


def confirm(out: Path, size: int, is_as_meant: Callable[[dict[str, Any]], bool]) -> set[str]:
    """Fails unless every submission was confined and got the marks it should. Gives the protections."""
    seen, protections = 0, set(PROTECTIONS)
    for result in results(out):
        seen += 1
        protections &= set(result["protections"])
        if result["score"] is None or not is_as_meant(result):
            raise BenchmarkError(
                f"{result['student']['id']} should not have got {result['score']} of {result['max_score']} "
                f"in {result['assignment']}. Use --keep to look at the work and its result."
            )
    if seen != size:
        raise BenchmarkError(f"a class of {size} gave {seen} results.")
    if protections <= {"limits"}:
        raise BenchmarkError("this machine does not confine submissions. `grader doctor` says why.")
    return protections
