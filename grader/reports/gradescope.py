"""Gradescope's ``results.json``."""

import json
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
    return json.dumps(report, indent=2) + "\n"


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
