"""Gradescope's ``results.json``."""

import json
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from grader.model.codec import encode
from grader.model.result import CheckResult, Result, Status
from grader.model.text import one_line
from grader.reports.totals import required_score
from grader.reports.wording import feedback, overview


def render_gradescope(result: Result) -> str:
    score = required_score(result)
    tests = [_test(check, result) for check in result.checks]
    if result.status is Status.NEEDS_REVIEW:
        # Staff skim the list of failed tests, not the text above it.
        review = {"name": "Needs review by course staff", "status": "failed", "output": overview(result)}
        tests.append({**review, "score": 0, "max_score": 0, "visibility": "visible"})
    report = {
        "score": encode(score),
        "output": overview(result),
        # Left out, the first of these would be HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status.value, "protections": list(result.protections)},
        "tests": tests,
    }
    # Every student can read it, so it is made from what they may see.
    if leaderboard := _leaderboard(result.for_student().checks):
        report["leaderboard"] = leaderboard
    return json.dumps(report, indent=2) + "\n"


def _leaderboard(checks: Sequence[CheckResult]) -> list[dict[str, Any]]:
    """The games won in all the matches, and then a column for each match and each score."""
    titles = Counter(check.title for check in checks)
    tallies = [check.tally for check in checks if check.tally]
    won = sum((each.won + Decimal(each.drawn) / 2 for each in tallies), Decimal(0))
    columns = [_column("Games won (a draw is half)", won)] if tallies else []
    for check in checks:
        name = check.title if titles[check.title] == 1 else f"{check.title}, {check.id}"
        if check.tally:
            columns.append(_column(f"{name} (%)", round(check.tally.percent, 1)))
        elif figure := check.figure:
            unit = f" ({figure.unit})" if figure.unit else ""
            columns.append(_column(name + unit, figure.value, figure.lower_is_better))
    return columns


def _column(name: str, value: Decimal, lower_is_better: bool = False) -> dict[str, Any]:
    return {"name": one_line(name), "value": encode(value), "order": "asc" if lower_is_better else "desc"}


def _test(check: CheckResult, result: Result) -> dict[str, Any]:
    # With no status, and nothing to fall short of, extra credit that was not attempted shows as no failure.
    status = {"status": "passed"} if check.passed else {"status": "failed"} if check.failed else {}
    return {
        "name": one_line(check.full_title),
        "score": encode(check.score),
        "max_score": encode(check.required_points),
        **status,
        "output": feedback(check, result),
        "output_format": "text",
        "name_format": "text",
        "visibility": "hidden" if check.hidden else "visible",
        "tags": [check.part],
        "extra_data": {"id": check.id, "verdict": check.verdict.value},
    }
