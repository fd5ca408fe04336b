"""What an Autolab job prints: the feedback, then one line of scores with a problem for each part."""

import json
from decimal import Decimal

from grader.model.codec import encode
from grader.model.result import Result
from grader.model.text import printable
from grader.reports.text import render_text
from grader.reports.totals import settled_scores
from grader.reports.wording import clip


def render_autolab(result: Result) -> str:
    scores: dict[str, Decimal] = {}
    for check, score in zip(result.checks, settled_scores(result), strict=True):
        scores[check.part] = scores.get(check.part, Decimal(0)) + score
    problems = ", ".join(f"{_key(part)}: {encode(score)}" for part, score in scores.items())
    text = clip(render_text(result.for_student()), 500_000).rstrip()
    return f'{text}\n\n{{"scores": {{{problems}}}}}\n'


def _key(part: str) -> str:
    """Autolab puts quotes round any word before a colon, even inside a string, so no name may show one."""
    return json.dumps(printable(part)).replace(":", "\\u003a")
