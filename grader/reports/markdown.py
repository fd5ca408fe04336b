"""A result as GitHub's Markdown, for a job summary or the notes of a release."""

import re

from grader.model.result import CheckResult, Result, Status, points
from grader.model.text import one_line
from grader.reports.tallies import ENDS, ladder
from grader.reports.wording import feedback, overview, score_line


def render_markdown(result: Result) -> str:
    result = result.for_student()
    blocks = [f"## {_inline(result.assignment)}", f"**{score_line(result)}**"]
    if text := overview(result):
        blocks.append(_fenced(text))
    if result.checks and result.status is not Status.NOT_GRADABLE:
        head = ["| Check | Verdict | Points |", "|---|---|--:|"]
        blocks.append("\n".join([*head, *map(_row, result.checks)]))
        if rungs := ladder(result.checks):
            rows = [("Against", *ENDS), ("---", *["--:"] * len(ENDS))]
            rows += [(_inline(rung.name), *map(str, rung.counts)) for rung in rungs]
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        for check in sorted(result.checks, key=lambda check: check is not result.fix_first):
            if text := feedback(check, result):
                blocks += [f"### {_inline(check.full_title)}", _fenced(text)]
    return "\n\n".join(blocks) + "\n"


def _row(check: CheckResult) -> str:
    verdict = f"**{check.label}**" if check.failed else check.label
    return f"| {_inline(check.full_title)} | {verdict} | {points(check.score)} / {points(check.max_score)} |"


def _inline(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~$!@:]", r"\\\g<0>", one_line(text))


def _fenced(text: str) -> str:
    """A code block whose fence is longer than any run of backticks inside, so the text cannot close it."""
    text = re.sub("`{40}", r"\g<0> ", text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
