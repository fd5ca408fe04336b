"""What stands for ``time_left`` in the call that a student is shown, so that the call runs when pasted."""

import re
from dataclasses import replace

from grader.model.plan import Question

# The empty line ends the definition where it is pasted at Python's prompt.
_SETUP = """\
import time
def countdown(seconds):
    end = time.perf_counter() + seconds
    return lambda: end - time.perf_counter()
"""
_PASSED = re.compile(r"(?<![\w.])time_left(?=\s*[,)])")
_CALLED = re.compile(r"(?<![\w.])time_left\(")


def with_countdown(question: Question, seconds: float) -> Question:
    countdown = f"countdown({seconds:g})"

    def rewritten(call: str) -> str:
        if _CALLED.search(call):
            return f"time_left = {countdown}\n{call}"
        return _PASSED.sub(countdown, call)

    if (call := rewritten(question.call)) == question.call:
        return question
    named = {name: rewritten(each) for name, each in question.named.items()}
    return replace(
        question,
        call=call,
        named={name: each for name, each in named.items() if each.startswith(f"{name} = ")},
        setup="\n\n".join(filter(None, [question.setup, _SETUP])),
    )
