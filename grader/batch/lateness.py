"""Who is late, and what it costs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from grader.batch.course_clock import ClockChanges, wall_delays
from grader.batch.decisions import Decision
from grader.errors import UsageError
from grader.model.plan import LatePolicy
from grader.model.result import Submitter, points

_DUE = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?", re.IGNORECASE
)


@dataclass(frozen=True)
class LatePenalty:
    percent: Decimal
    """Of the maximum score."""
    reason: str
    doubt: str = ""


def read_due(text: str) -> datetime:
    """A date alone means the end of that day."""
    match = _DUE.fullmatch(text.strip())
    try:
        if match:
            time = re.sub(r"^(\d):", r"0\1:", match[2] or "23:59")
            offset = re.sub(r"(\d\d):?(\d\d)", r"\1:\2", (match[3] or "").upper().replace("Z", "+00:00"))
            return datetime.fromisoformat(f"{match[1]}T{time}{offset}")
    except ValueError:
        pass
    raise UsageError(
        f"cannot read the due date {text!r}. Write it like 2026-10-05T23:59 or 2026-10-05T23:59-04:00."
    )


def check_policy(policy: LatePolicy) -> None:
    if policy.due is not None:
        read_due(policy.due)
    for percent in (policy.percent, policy.percent_per_day):
        if not percent.is_finite() or not 0 <= percent <= 100:
            raise UsageError(f"a late penalty is a percentage from 0 to 100, not {percent}.")
    if not 0 <= policy.grace_minutes <= 1_000_000:
        raise UsageError(f"the grace period cannot be {policy.grace_minutes} minutes.")


def assess_lateness(
    student: Submitter, policy: LatePolicy, clock: ClockChanges = ()
) -> tuple[Submitter, LatePenalty | None]:
    """Without both a due date and a time of submission, the platform's own mark decides."""
    days, doubt = (
        None,
        "The download marks this late but does not say by how much. The penalty is for one day.",
    )
    if policy.due and student.submitted:
        submitted, due = datetime.fromisoformat(student.submitted), read_due(policy.due)
        if not due.second:
            # Work that is due at 23:59 is on time at 23:59:40.
            submitted = submitted.replace(second=0)
        student = replace(student, late=_elapsed(submitted, due) > timedelta(minutes=policy.grace_minutes))
        if student.late:
            days, doubt = _late_days(submitted, due, clock)
    return _charged(student, policy, days, doubt)


def extended(
    student: Submitter, policy: LatePolicy, extension: Decision
) -> tuple[Submitter, LatePenalty | None]:
    """The same, for a student with a due date of their own, or whose days late a person has counted."""
    if extension.amount is not None:
        return _charged(replace(student, late=extension.amount > 0), policy, int(extension.amount), "")
    if not student.submitted:
        student, penalty = assess_lateness(student, policy)
        doubt = "The download does not say whether this met its extension. It needs its days late."
        return student, penalty and LatePenalty(Decimal(0), f"Extended to {extension.subject[:16]}", doubt)
    due = read_due(extension.subject)
    if due.tzinfo is None and policy.due:
        due = due.replace(tzinfo=read_due(policy.due).tzinfo)
    return assess_lateness(student, replace(policy, due=due.isoformat()))


def read_days(text: str) -> Decimal:
    """Raises ValueError with a message for the user."""
    if not re.fullmatch(r"\d{1,4}([.,]0*)?", text):
        raise ValueError(f"the days late are a whole number, 0 or more, and not {text[:40]!r}.")
    return Decimal(text.replace(",", "."))


def _charged(
    student: Submitter, policy: LatePolicy, days: int | None, doubt: str
) -> tuple[Submitter, LatePenalty | None]:
    percent = min(policy.percent + policy.percent_per_day * (days or 1), Decimal(100))
    if not student.late or not percent:
        return student, None
    how_late = "Marked late" if days is None else "1 day late" if days == 1 else f"{days} days late"
    return student, LatePenalty(
        percent, f"{how_late}, {points(percent)}% of the maximum", doubt if policy.percent_per_day else ""
    )


def _elapsed(submitted: datetime, due: datetime) -> timedelta:
    if submitted.tzinfo is None:
        # A time without a zone is in the course's local time, as the due date is.
        return submitted - due.replace(tzinfo=None)
    return submitted - (due if due.tzinfo else due.astimezone())


def _late_days(submitted: datetime, due: datetime, clock: ClockChanges) -> tuple[int, str]:
    """Calendar days, of which one has 23 or 25 hours when the clocks change. Also any doubt about them."""
    days = {max(1, math.ceil(delay / timedelta(days=1))) for delay in wall_delays(submitted, due, clock)}
    doubt = (
        f"This is {min(days)} or {max(days)} days late, depending on whether the course's clocks changed "
        "after the due date. The smaller penalty was taken."
    )
    return min(days), doubt if len(days) > 1 else ""


def policy_notices(policy: LatePolicy, students: Sequence[Submitter]) -> list[str]:
    """Where the policy cannot do what its author expects."""
    times = [student.submitted for student in students if student.submitted]
    untimed = len(students) - len(times)
    notices = []
    if policy.due and untimed:
        who = f"{untimed} of the submissions" if times else "the submissions"
        notices.append(
            f"The download has no time for {who}, so only work that the site marks as late is late."
        )
    if (
        policy.due
        and times
        and read_due(policy.due).tzinfo is None
        and datetime.fromisoformat(times[0]).tzinfo
    ):
        zone = read_due(policy.due).astimezone().strftime("%Z, %z")
        notices.append(
            f"The due date has no UTC offset, so it was read in this machine's time zone ({zone})."
        )
    if not policy.due and (policy.percent or policy.percent_per_day) and not any(s.late for s in students):
        notices.append("There is a late penalty but no due date, and the download marks nobody as late.")
    return notices


def describe(policy: LatePolicy) -> str:
    terms = {
        f"due {policy.due}": policy.due,
        f"{points(policy.percent)}% once": policy.percent,
        f"{points(policy.percent_per_day)}% a day": policy.percent_per_day,
        f"{policy.grace_minutes} minutes' grace": policy.grace_minutes,
    }
    return ", ".join(words for words, is_set in terms.items() if is_set) or "not set"
