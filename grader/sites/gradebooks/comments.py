"""Feedback in a gradebook's column for comments, beside whatever a teacher wrote there."""

import html
import re

from grader.model.text import printable

# In words, since a site may drop tags and attributes. They let a later export replace only this text.
_START, _END = "[Feedback from the grader]", "[End of the feedback from the grader]"
_EARLIER = re.compile(rf"(?:<p>)?{re.escape(_START)}.*{re.escape(_END)}(?:</p>)?", re.DOTALL)


def as_html(text: str) -> str:
    """On one line, with the indentation of any code kept."""
    escaped = re.sub(r"(?m)^ +", lambda spaces: "&nbsp;" * len(spaces[0]), html.escape(text))
    return escaped.replace("\n", "<br>")


def with_feedback(old: str, feedback: str) -> str:
    """The comment ``old``, which is HTML, with this plain text in place of any earlier feedback of ours."""
    ours = f"<p>{_START}<br>{as_html(printable(feedback.strip()))}<br>{_END}</p>"
    comment, replaced = _EARLIER.subn(lambda _: ours, old)
    return comment if replaced else old + ours


def has_feedback(comment: str) -> bool:
    return _EARLIER.search(comment) is not None


def is_only_feedback(comment: str) -> bool:
    return _EARLIER.fullmatch(comment.strip()) is not None
