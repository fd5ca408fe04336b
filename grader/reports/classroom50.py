"""Classroom 50's ``result.json``. The runner's environment says whose work it is."""

import json
import os
from datetime import datetime, timezone
from decimal import Decimal

from grader.model.result import Result
from grader.model.text import one_line
from grader.reports.totals import settled_scores
from grader.reports.wording import feedback, overview


def render_classroom50(result: Result) -> str:
    result = result.for_student()
    scores = settled_scores(result, is_capped=True)
    scale = _scale([*scores, *(check.max_score for check in result.checks)])
    tests = [
        {
            "test-name": one_line(check.full_title),
            "passed": check.passed,
            "score": int(score * scale),
            "max-score": int(check.required_points * scale),
            "output": feedback(check, result),
        }
        for check, score in zip(result.checks, scores, strict=True)
        if check.passed or check.failed
    ]
    # The schema allows keys of our own only inside a test.
    for test in tests[:1]:
        test |= {"points-scale": scale, "status": result.status.value, "overview": overview(result)}
    commit = os.environ.get("COMMIT_URL", "")
    report = {
        "schema": "classroom50/result/v1",
        "classroom": os.environ.get("CLASSROOM", ""),
        "assignment": os.environ.get("ASSIGNMENT") or result.assignment,
        "submission": os.environ.get("SUBMISSION_TAG", ""),
        "commit": commit,
        "release": os.environ.get("RELEASE_URL", ""),
        "review": os.environ.get("REVIEW_URL") or commit,
        "datetime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": int(sum(scores) * scale),
        "max-score": int(result.max_score * scale),
        "tests": tests,
    }
    return json.dumps(report, indent=2) + "\n"


def _scale(scores: list[Decimal]) -> int:
    """Scores must be whole. They are tenths even where ones would do, so that a class shares one maximum."""
    scale = 10
    while any(score * scale % 1 for score in scores):
        scale *= 10
    return scale
