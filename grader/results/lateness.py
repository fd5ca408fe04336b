"""Who is late, and what it costs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from grader.errors import UsageError
from grader.model.plan import LatePolicy
from grader.model.result import Submitter, points
from grader.model.times import find_zone, read_time
from grader.results.decisions import Decision


@dataclass(frozen=True)
class LatePenalty:
    percent: Decimal
    """Of the maximum score."""
    reason: str
    doubt: str = ""


def read_due(text: str) -> datetime:
    """A date alone means the end of that day."""
    if due := read_time(text):
        return due
    raise UsageError(
        f"cannot read the due date {text!r}. Write it like 2026-10-05T23:59 or 2026-10-05T23:59-04:00."
    )


def read_zone(name: str) -> ZoneInfo:
    if zone := find_zone(name):
        return zone
    raise UsageError(
        f"there is no time zone named {name!r}. Name one like America/New_York or Europe/Berlin."
    )


def check_policy(policy: LatePolicy) -> None:
    if policy.due is not None:
        read_due(policy.due)
    if policy.timezone is not None:
        read_zone(policy.timezone)
    for percent in (policy.percent, policy.percent_per_day):
        if not percent.is_finite() or not 0 <= percent <= 100:
            raise UsageError(f"a late penalty is a percentage from 0 to 100, not {percent}.")
    if not 0 <= policy.grace_minutes <= 1_000_000:
        raise UsageError(f"the grace period cannot be {policy.grace_minutes} minutes.")


def assess_lateness(student: Submitter, policy: LatePolicy) -> tuple[Submitter, LatePenalty | None]:
    """Without both a due date and a time of submission, the platform's own mark decides."""
    days, doubt = (
        None,
        "The download marks this late but does not say by how much. The penalty is for one day.",
    )
    if policy.due and student.submitted:
        elapsed, on_the_clock = _delay(student.submitted, policy.due, policy)
        student = replace(student, late=elapsed > timedelta(minutes=policy.grace_minutes))
        days, doubt = _late_days(on_the_clock), ""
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
    if due.tzinfo is None and policy.due and not policy.timezone:
        due = due.replace(tzinfo=read_due(policy.due).tzinfo)  # It is the best sign of the course's clock.
    return assess_lateness(student, replace(policy, due=due.isoformat()))


def require_zone(submitted: str | None, due: str | None, policy: LatePolicy) -> None:
    """Refuse to go on without the course's time zone, if it could change how late this work is."""
    if policy.timezone or not submitted or not due:
        return
    came, deadline = datetime.fromisoformat(submitted), read_due(due)
    if deadline.tzinfo is None:
        matters = came.tzinfo is not None
    elif came.tzinfo is None:
        # Any other offset than UTC's is the course's own, so both times are on one clock.
        matters = not deadline.utcoffset()
    else:
        elapsed, hour = _delay(submitted, due, policy)[0], timedelta(hours=1)
        # A change of the clocks moves the end of a late day by an hour.
        matters = bool(policy.percent_per_day) and _late_days(elapsed - hour) != _late_days(elapsed + hour)
    if matters:
        raise UsageError(
            f"how late work is that came at {submitted} and was due at {due} depends on the course's time "
            "zone, and this machine's is UTC or does not fit that date. Run the batch with the zone, as in "
            "--timezone America/New_York, or set timezone under [late] in the rubric."
        )


def wall_due(policy: LatePolicy) -> str | None:
    """The due date as the course's clock shows it."""
    if policy.due and policy.timezone and (due := read_due(policy.due)).tzinfo:
        return due.astimezone(read_zone(policy.timezone)).replace(tzinfo=None).isoformat()
    return policy.due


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


def _delay(submitted: str, due: str, policy: LatePolicy) -> tuple[timedelta, timedelta]:
    """The time from one to the other: as it passed, and by the course's clock, which may have changed."""
    came, deadline = datetime.fromisoformat(submitted), read_due(due)
    if not deadline.second:
        # Work that is due at 23:59 is on time at 23:59:40.
        came = came.replace(second=0)
    if came.tzinfo is None and (deadline.tzinfo is None or not policy.timezone):
        delay = came - deadline.replace(tzinfo=None)  # Both are on the course's clock.
        return delay, delay
    # With no zone named, either ``require_zone`` has found that any will do, or the folder is older than it.
    zone = read_zone(policy.timezone) if policy.timezone else deadline.tzinfo or deadline.astimezone().tzinfo
    came, deadline = _in_zone(came, zone), _in_zone(deadline, zone)
    on_the_clock = came.replace(tzinfo=None) - deadline.replace(tzinfo=None)
    clock_change = (came.utcoffset() or timedelta()) - (deadline.utcoffset() or timedelta())
    return on_the_clock - clock_change, on_the_clock


def _in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _late_days(delay: timedelta) -> int:
    return max(1, math.ceil(delay / timedelta(days=1)))


def policy_notices(policy: LatePolicy, students: Sequence[Submitter]) -> list[str]:
    """Where the policy cannot do what its author expects. Raises UsageError if a due date would mend it."""
    times = [student.submitted for student in students if student.submitted]
    untimed = len(students) - len(times)
    notices = []
    if policy.due and untimed:
        who = f"{untimed} of the submissions" if times else "the submissions"
        notices.append(
            f"The download has no time for {who}, so only work that the site marks as late is late."
        )
    if not policy.due and (policy.percent or policy.percent_per_day) and not any(s.late for s in students):
        if times:
            raise UsageError(
                "there is a late penalty but no due date, and this download does not say who is late. "
                "Give --due, or set the penalty to 0."
            )
        notices.append("There is a late penalty but no due date, and the download marks nobody as late.")
    return notices


def describe(policy: LatePolicy) -> str:
    terms = []
    if policy.percent:
        terms.append(f"{points(policy.percent)}% once")
    if policy.percent_per_day:
        terms.append(f"{points(policy.percent_per_day)}% a day")
    terms = terms or ["no penalty"]
    if policy.due:
        terms.append(f"due {policy.due}" + (f" in {policy.timezone}" if policy.timezone else ""))
    if policy.grace_minutes:
        terms.append(f"{policy.grace_minutes} minutes' grace")
    return ", ".join(terms)
