"""GitHub Actions: annotations on the student's lines, and a job summary."""

import os
from pathlib import Path

from grader.model.result import CheckResult, Result, Status
from grader.model.text import one_line
from grader.reports.markdown import render_markdown
from grader.reports.wording import clip, feedback, overview, score_line

_MOST_ERRORS = 10  # GitHub drops a step's annotations after the tenth of a level.
_LEVELS = {Status.GRADED: "notice", Status.NEEDS_REVIEW: "warning"}


def render_github(result: Result) -> str:
    """Returns the workflow commands to print. Inside a job it also appends to the job's summary."""
    result = result.for_student()
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(render_markdown(result))
    failed = [] if result.status is Status.NOT_GRADABLE else result.failures
    lines = [_annotation(check, result) for check in failed[:_MOST_ERRORS]]
    closing = [score_line(result), overview(result)]
    measured = (check for check in result.checks if check.passed and (check.figure or check.tally))
    closing += [f"{one_line(check.title)}: {check.message}" for check in measured]
    if len(failed) > _MOST_ERRORS:
        closing.append(f"{len(failed)} checks failed. The job summary has them all.")
    level = _LEVELS.get(result.status, "error")
    lines.append(_command(level, {"title": result.assignment}, "\n".join(filter(None, closing))))
    return "\n".join(lines) + "\n"


def _annotation(check: CheckResult, result: Result) -> str:
    where = {}
    if check.location:
        where["file"] = check.location.file
        if check.location.cell is None:  # A line of a cell is not a line of the notebook's file.
            where["line"] = str(check.location.line)
    level, title = "error", check.headline
    if check.extra:
        level, title = "warning", f"{check.call_to_action}: {title}"
    return _command(level, {**where, "title": title}, feedback(check, result))


def _command(level: str, properties: dict[str, str], text: str) -> str:
    pairs = (
        f"{name}={_escape(one_line(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{_escape(clip(text, 4000))}"


def _escape(text: str) -> str:
    """One line, with the older ``##[command]`` form broken up, since that counts anywhere in a line."""
    return text.replace("%", "%25").replace("\n", "%0A").replace("##[", "## [")
