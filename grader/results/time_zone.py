"""This machine's time zone, which stands in for the course's where it can be believed."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


def machine_zone(due: datetime | None) -> str | None:
    """None if it is UTC, as on most servers, or if the due date's own UTC offset says otherwise."""
    import tzlocal

    try:
        tzlocal.reload_localzone()
        name = tzlocal.get_localzone_name()
        zone = ZoneInfo(name or "UTC")
    except (ZoneInfoNotFoundError, ValueError):
        return None
    year = datetime.now().year
    if not any(zone.utcoffset(datetime(year, month, 1)) for month in (1, 7)):
        return None
    if due and due.utcoffset() and due.utcoffset() != due.astimezone(zone).utcoffset():
        return None
    return name
