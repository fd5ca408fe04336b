"""A student's feedback as plain text: in full for a copy of their file, and in short for a gradebook."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from grader.model.result import Result, Status, Verdict, points
from grader.model.submission import Source, code_at, place_today
from grader.model.text import one_line, printable
from grader.reports.statuses import STATUS_SENTENCES
from grader.reports.tallies import tally_words
from grader.reports.text import adjusted_by, render_text, score_words
from grader.reports.totals import all_pass_sentence

_WIDTH = 96
_MOST_FAILURES_NAMED = 5


def full_letter(result: Result, sources: Sequence[Source]) -> str:
    """What staff wrote comes right after the score, where it will be read."""
    shown = _shown(result)
    score, *report = render_text(shown, width=_WIDTH, everything=True).split("\n")
    staff = []
    for text, code in _from_staff(shown, sources):
        for number, paragraph in enumerate(text.split("\n")):
            first = "    " if number else "  - "
            staff += textwrap.wrap(paragraph, _WIDTH, initial_indent=first, subsequent_indent="    ")
        if code:
            staff.append(f"      > {one_line(code, _WIDTH)}")
    return "\n".join((score, *(["", "From course staff", *staff] if staff else []), *report)).strip()


def short_letter(result: Result) -> str:
    shown = _shown(result)
    lines = [f"{one_line(shown.assignment)}: {score_words(replace(shown, score=shown.score or Decimal(0)))}"]
    lines += filter(None, [STATUS_SENTENCES.get(shown.status)])
    lines += (adjusted_by(each) for each in shown.adjustments if each.kind != "manual" and each.change)
    lines += (each.reason for each in shown.adjustments if each.kind == "override" and not each.change)
    lines += (text for text, _ in _from_staff(shown))
    if shown.status is Status.NOT_GRADABLE:
        lines += shown.notes[:1]
    if first := shown.fix_first:
        place = f" ({first.place})" if first.location and not first.cause else ""
        lines.append(one_line(f"{first.call_to_action}: {first.headline}{place}. {first.message}", 600))
        if example := first.counterexample:
            said = {
                "First": example.first,
                "Try": example.call,
                "Expected": example.expected,
                "Actual": example.actual,
            }
            lines += (f"{title}: {one_line(text, 200)}" for title, text in said.items() if text)
        others = [check for check in shown.checks if check.failed and check is not first]
        lines += (
            f"Also failed: {check.full_title} ({points(check.score)} / {points(check.max_score)})"
            for check in others[:_MOST_FAILURES_NAMED]
        )
        if unnamed := others[_MOST_FAILURES_NAMED:]:
            lines.append(f"... and {len(unnamed)} more.")
    elif shown.checks:
        lines.append(all_pass_sentence(shown))
    tallies = (check.tally for check in shown.checks if check.tally)
    lines += (f"Against {one_line(each.opponent)}: {tally_words(each)}" for each in tallies)
    return "\n".join(filter(None, lines))


def _shown(result: Result) -> Result:
    """Without what is hidden, and without the checks if none ran, as when staff marked a link by hand."""
    has_run = any(check.verdict is not Verdict.SKIPPED or check.cause for check in result.checks)
    return (
        result.for_student() if has_run else replace(result, checks=(), repairs=(), extra_credit=Decimal(0))
    )


def _from_staff(result: Result, sources: Sequence[Source] = ()) -> Iterator[tuple[str, str | None]]:
    """Each mark and comment, with the line of code that it is on."""
    for criterion in result.criteria:
        score = "not marked" if criterion.score is None else points(criterion.score)
        yield f"{one_line(criterion.title)}: {score} / {points(criterion.max_score)}", None
    for comment in result.comments:
        place, code = "", comment.code
        if location := place_today(sources, comment) if sources else comment.location:
            place, code = f"{location}: ", code_at(sources, location)
        elif comment.location:
            place = f"{comment.location}, which has changed since: "
        yield printable(place + comment.text.replace("\r\n", "\n")), code
