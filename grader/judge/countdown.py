"""What stands for ``time_left`` in the call that a student is shown, so that the call runs when pasted."""

import re
from dataclasses import replace

from grader.model.plan import Question

# The empty line ends the definition where it is pasted at Python's prompt.
COUNTDOWN = """\
import time
def countdown(seconds):
    end = time.perf_counter() + seconds
    return lambda: end - time.perf_counter()
"""
_PASSED = re.compile(r"(?<![\w.])time_left(?=\s*[,)])")
_CALLED = re.compile(r"(?<![\w.])time_left\(")


def rewritten(call: str, seconds: float) -> str:
    """Where this differs from the call, it needs ``COUNTDOWN`` before it."""
    countdown = f"countdown({seconds:g})"
    if _CALLED.search(call):
        return f"time_left = {countdown}\n{call}"
    return _PASSED.sub(countdown, call)


def with_countdown(question: Question, seconds: float) -> Question:
    if (call := rewritten(question.call, seconds)) == question.call:
        return question
    named = {name: rewritten(each, seconds) for name, each in question.named.items()}
    return replace(
        question,
        call=call,
        named={name: each for name, each in named.items() if each.startswith(f"{name} = ")},
        setup="\n\n".join(filter(None, [question.setup, COUNTDOWN])),
    )
