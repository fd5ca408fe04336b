"""A result for a terminal or a log. It leads with the one thing to fix."""

import re
import textwrap
from collections.abc import Callable, Iterator

from grader.model.result import Adjustment, CheckResult, Repair, Result, Status, Verdict, points
from grader.model.text import one_line, printable
from grader.reports.diffs import diff_lines, repair_title
from grader.reports.statuses import STATUS_SENTENCES
from grader.reports.tallies import ENDS, ladder, tally_words
from grader.reports.text_drawings import board_text, tree_text
from grader.reports.totals import extra_credit_words, parts

Paint = Callable[[str, str], str]
"""Takes a text and one of the styles good, bad, warn, strong and faint."""


def _plain(text: str, style: str) -> str:
    return text


def render_text(result: Result, paint: Paint = _plain, width: int = 100, everything: bool = False) -> str:
    """With ``everything``, each failed check is explained in full, not only the first."""
    return "\n".join(_report(result, paint, width, everything)) + "\n"


def explain(check: CheckResult) -> str:
    """All that is known of one failed check or one match, as plain lines that are not wrapped."""
    games = [f"Games {tally_words(check.tally)}."] if check.tally else []
    return "\n".join((*games, *_details(check, _plain, None, "")))


def same_fault(check: CheckResult, result: Result) -> str:
    """All that need be said of a check that only repeats a fault. One that waits has its own message."""
    titles = (each.title for each in result.checks if each.id == check.follows)
    title = None if check.verdict is Verdict.SKIPPED else next(titles, None)
    return f'The same fault as in "{one_line(title)}".' if title else ""


def score_words(result: Result) -> str:
    if result.score is None:
        return "no score"
    score = f"{points(result.score)} / {points(result.max_score)}"
    return ", ".join(filter(None, (score, extra_credit_words(result))))


def adjusted_by(adjustment: Adjustment) -> str:
    sign = "+" if adjustment.change > 0 else ""
    return f"Adjusted by {sign}{points(adjustment.change)}: {one_line(adjustment.reason, 3000)}"


def _report(result: Result, paint: Paint, width: int, everything: bool) -> Iterator[str]:
    first = result.fix_first
    yield paint(
        f"{one_line(result.assignment)}: {score_words(result)}", "good" if result.passed else "strong"
    )
    if result.status in STATUS_SENTENCES:
        yield from (paint(line, "warn") for line in _wrapped(STATUS_SENTENCES[result.status], width, ""))
    if result.status in (Status.GRADED, Status.NEEDS_REVIEW):
        if first:
            yield ""
            lead = paint(f"{first.call_to_action}: ", "warn" if first.extra or first.falls_short else "bad")
            yield lead + paint(one_line(first.headline), "strong")
            yield from _details(first, paint, width, "  ")
        for repair in result.repairs:
            yield ""
            yield from _repair(repair, first.message if first else "", paint, width)
        yield ""
        yield from _table(result, paint, width, everything)
        if rungs := ladder(result.checks):
            yield ""
            yield paint("  ".join((*ENDS, "Against")), "strong")
            for rung in rungs:
                counts = (f"{count:>{len(end)}}" for end, count in zip(ENDS, rung.counts, strict=True))
                yield "  ".join((*counts, one_line(rung.name)))
    changes = [adjusted_by(each) for each in result.adjustments]
    if changes or result.notes:
        yield ""
        yield paint("Notes", "strong")
        for note in (*changes, *result.notes):
            yield from _wrapped(note, width, "    ", "  - ")


def _repair(repair: Repair, said: str, paint: Paint, width: int) -> Iterator[str]:
    yield paint(repair_title(repair), "strong")
    yield from _wrapped(" ".join(each for each in repair.slips if each not in said), width, "  ")
    yield from ("  " + paint(line, style) for line, style in diff_lines(repair))


def _table(result: Result, paint: Paint, width: int, everything: bool) -> Iterator[str]:
    scores = {check.id: f"{points(check.score)}/{points(check.max_score)}" for check in result.checks}
    room = max(map(len, scores.values()), default=0)
    first = result.fix_first
    for part in parts(result):
        total = f"  {points(part.score)}/{points(part.out_of)}{' extra' if part.is_extra else ''}"
        yield paint(one_line(part.name), "strong") + paint(total, "faint")
        for check in part.checks:
            mark = (
                paint("ok  ", "good")
                if check.passed
                else paint("todo", "warn")
                if check.is_pending or check.extra
                else paint("FAIL", "bad")
            )
            verdict = (
                ""
                if check.passed or check.label == Verdict.WRONG.label
                else paint(f" ({check.label})", "faint")
            )
            yield f"  {mark} {scores[check.id]:>{room}}  {one_line(check.full_title)}{verdict}"
            indent = " " * (room + 9)
            if check is first or (check.verdict is Verdict.UNWRITTEN and check.is_pending and not everything):
                continue
            if same := same_fault(check, result):
                yield from (paint(line, "faint") for line in _wrapped(same, width, indent))
            elif everything and (check.replay or not check.passed):
                yield from _details(check, paint, width, indent)
            elif check.message:
                where = f" ({check.place})" if check.location else ""
                yield from (paint(line, "faint") for line in _wrapped(check.message + where, width, indent))


def _details(check: CheckResult, paint: Paint, width: int | None, indent: str) -> Iterator[str]:
    yield from _wrapped(check.message, width, indent)
    rows = []
    if example := check.counterexample:
        # A call is never wrapped, so that it can be pasted, and nor is a diagram.
        rows += [
            ("case", example.about.expandtabs(), ""),
            ("first", _in_a_row(example.first, width, indent), "warn"),
            ("try", example.setup and f"{example.setup_lines}\n", "faint"),
            ("" if example.setup else "try", example.call, "strong"),
        ]
        rows += [("expected", example.expected, "good"), ("actual", example.actual, "bad")]
        if example.board and (board := board_text(example.board)):
            rows += [("board", board, ""), ("", _in_a_row(example.board.caption, width, indent), "faint")]
        if tree := tree_text(example.tree):
            rows += [("tree", tree, ""), ("", _in_a_row(example.tree_key, width, indent), "faint")]
        rows += [("key", _in_a_row(example.key, width, indent), "faint")]
    if check.location and re.search(rf"(?m)^{re.escape(check.place)}\b.*(\n    .*)?\Z", check.traceback):
        rows += [("at", check.traceback, "")]
    else:
        label = "one of" if check.is_one_of else "at" if check.location else "in"
        rows += [(label, check.place or (check.definition.file if check.definition else ""), "")]
        rows += [("", check.code, ""), ("traceback", check.traceback, "")]
    rows += [("printed", check.printed, "faint")]
    yield from _labelled(rows, paint, indent)
    if check.replay and (lesson := check.replay.lesson):
        yield ""
        yield from _wrapped(lesson.text, width, indent)
        yield from _labelled([("board", lesson.board, ""), ("try", lesson.call, "")], paint, indent)


def _in_a_row(text: str, width: int | None, indent: str) -> str:
    """Wrapped to stand beside a label."""
    return "\n".join(_wrapped(text, width and width - len(indent) - 10, ""))


def _labelled(rows: list[tuple[str, str, str]], paint: Paint, indent: str) -> Iterator[str]:
    """Each row is a label, a text and its style. One with no text is left out."""
    rows = [row for row in rows if row[1]]
    if rows:
        yield ""
    for label, text, style in rows:
        for number, line in enumerate(printable(text).splitlines()):
            start = indent + paint(f"{'' if number else label:<10}", "faint")
            yield start + (paint(line, style) if style else line) if line else ""


def _wrapped(text: str, width: int | None, indent: str, first: str | None = None) -> list[str]:
    line = one_line(text, 3000)
    if width is None:
        return [indent + line]
    return textwrap.wrap(
        line,
        max(width, len(indent) + 30),
        initial_indent=first or indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
