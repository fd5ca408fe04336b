"""The ways in which the clock can cut grading short, and recognising them in a result."""

from grader.model.plan import Limits
from grader.model.result import Result

SEARCH_STOPPED = "The search for slips stopped at the time limit for a whole submission."

_GRADING_STOPPED = "Grading stopped at the limit of"
_STILL_WAITING = "was still sleeping or waiting at the limit of"


def grading_stopped(limits: Limits) -> str:
    return f"{_GRADING_STOPPED} {limits.total_seconds:g} s for a whole submission."


def still_waiting(limits: Limits) -> str:
    return f"{_STILL_WAITING} {limits.wall_seconds:g} s."


def was_cut_short(result: Result) -> bool:
    """Whether a limit on the wall clock was reached, so that a quieter machine might give another result.

    Limits on processor time do not count. The wording is all that a stored result keeps of the cause.
    """
    texts = (*result.notes, *(check.message for check in result.checks if not check.passed))
    return any(sign in text for text in texts for sign in (SEARCH_STOPPED, _GRADING_STOPPED, _STILL_WAITING))
