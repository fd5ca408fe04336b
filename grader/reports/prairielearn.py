"""The ``results.json`` of a PrairieLearn external grader."""

import json
from typing import Any

from grader.model.codec import encode
from grader.model.result import Result, Status
from grader.model.text import one_line
from grader.reports.wording import feedback, overview, score_line


def render_prairielearn(result: Result) -> str:
    return json.dumps(_report(result.for_student()), indent=2) + "\n"


def _report(result: Result) -> dict[str, Any]:
    if result.score is None or result.status is Status.NOT_GRADABLE:
        # This costs the student neither points nor an attempt.
        return {"gradable": False, "format_errors": overview(result).splitlines()}
    share = result.score / result.max_score if result.max_score else result.fix_first is None
    return {
        "gradable": True,
        "score": min(max(float(share), 0.0), 1.0),
        "message": f"{score_line(result)}\n{overview(result)}".strip(),
        "tests": [
            {
                "name": one_line(check.full_title),
                "description": f"{check.id}: {check.label}",
                "points": encode(check.score),
                "max_points": encode(check.required_points),
                "output": feedback(check, result),
            }
            for check in result.checks
        ],
    }
