"""What the course's wall clock showed when work came in. Late days are counted on that clock.

A UTC offset names no time zone, so it does not say whether the clocks have changed since the due date.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

ClockChanges = Sequence[datetime]
"""Each moment at which the course's clock takes a UTC offset, in order and written with that offset."""

_HOUR = timedelta(hours=1)
_HOURS_IN_A_YEAR = 366 * 24


def wall_delays(submitted: datetime, due: datetime, changes: ClockChanges = ()) -> set[timedelta]:
    """How long after ``due`` the work came by the wall clock. More than one, if the zone is uncertain."""
    if submitted.tzinfo is None:
        # A time without a zone is in the course's local time, as the due date is.
        return {submitted - due.replace(tzinfo=None)}
    if due.tzinfo is None:
        return {_wall(submitted.astimezone()) - due}
    if changes:
        return {_wall(_on_clock(submitted, changes)) - _wall(_on_clock(due, changes))}
    return {_wall(moment) - _wall(due) for moment in _readings(submitted, due)}


def local_clock_changes(due: datetime) -> list[datetime]:
    """This machine's, for a year from ``due``. Empty if the due date is not on this machine's clock."""
    changes = [due.astimezone()]
    if due.tzinfo and not _is_local(due):
        return []
    for hours in range(_HOURS_IN_A_YEAR):
        moment = (changes[0].replace(minute=0, second=0) + hours * _HOUR).astimezone()
        if moment.utcoffset() != changes[-1].utcoffset():
            changes.append(moment)
    return changes


def _readings(submitted: datetime, due: datetime) -> list[datetime]:
    """``submitted`` on each clock that may be the course's."""
    possible = [submitted.astimezone(zone) for zone in (due.tzinfo, *_zones_with_offset_of(due))]
    if not _every_zone() and abs(_wall(submitted) - _wall(possible[0])) <= _HOUR:
        possible.append(submitted)  # With no time zone database, any change of an hour could be real.
    likely = [submitted.astimezone()] if _is_local(due) else []
    # A site that writes its times in UTC says nothing about the course's clock.
    if submitted.utcoffset() and _wall(submitted) in map(_wall, possible):
        likely.append(submitted)
    return likely or possible


def _on_clock(moment: datetime, changes: ClockChanges) -> datetime:
    latest = next((change for change in reversed(changes) if change <= moment), changes[0])
    return moment.astimezone(latest.tzinfo)


def _is_local(moment: datetime) -> bool:
    return moment.astimezone().utcoffset() == moment.utcoffset()


def _zones_with_offset_of(moment: datetime) -> list[ZoneInfo]:
    return [zone for zone in _every_zone() if moment.astimezone(zone).utcoffset() == moment.utcoffset()]


@lru_cache(maxsize=1)
def _every_zone() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]


def _wall(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None)
