"""The sentences that every platform's report shares, cut to a size that any of them accepts."""

import json

from grader.model.result import CheckResult, Result, Status
from grader.model.text import one_line, printable
from grader.reports.diffs import diff_lines, repair_title
from grader.reports.statuses import STATUS_SENTENCES
from grader.reports.text import adjusted_by, explain, same_fault, score_words

# The tightest cap is a mebibyte, for PrairieLearn's file and for GitHub's summary.
_ALL_CHECKS_BYTES = 600_000
_ONE_TEXT_BYTES = 20_000
_CUT = "\n[the rest is left out]"


def clip(text: str, most_bytes: int = _ONE_TEXT_BYTES) -> str:
    """Printable, and within ``most_bytes`` even as JSON, where one character can take twelve."""
    kept = printable(text[:most_bytes])
    if len(text) <= most_bytes and len(json.dumps(kept)) <= most_bytes:
        return kept
    while kept and len(json.dumps(kept + _CUT)) > most_bytes:
        kept = kept[: len(kept) * 3 // 4]
    return kept + _CUT


def feedback(check: CheckResult, result: Result) -> str:
    """What to say about one check, within its share of the report."""
    text = check.message if check.passed and not check.tally else explain(check)
    if not check.hidden and not check.tally:
        text = same_fault(check, result) or text
    return clip(text, min(_ONE_TEXT_BYTES, _ALL_CHECKS_BYTES // len(result.checks)))


def score_line(result: Result) -> str:
    return "No score" if result.score is None else f"Score: {score_words(result)}"


def overview(result: Result) -> str:
    """What stands above the checks. It holds no total, which Gradescope withholds while checks are hidden."""
    lines = [STATUS_SENTENCES[result.status]] if result.status in STATUS_SENTENCES else []
    first = result.fix_first
    if first and not first.hidden and result.status is not Status.NOT_GRADABLE:
        lines.append(f"{first.call_to_action}: {one_line(first.headline)}")
    for repair in result.for_student().slips:
        lines += [
            f"{repair_title(repair)}. {' '.join(repair.slips)}",
            *(line for line, _ in diff_lines(repair)),
        ]
    # What a slip lost would tell how it did on the hidden checks.
    is_secret = any(check.hidden for check in result.checks)
    for each in result.adjustments:
        lines.append(
            "The cost of a slip was limited." if each.kind == "slip" and is_secret else adjusted_by(each)
        )
    return clip("\n".join([*lines, *result.notes]))
