"""Reading a time that is written in figures, as a due date is, and the name of a time zone."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# The shape is checked first, since strptime would read a mistyped 23:5 as five past.
_TIME = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)(?:[T ](?P<time>\d\d?:\d\d)(?P<seconds>:\d\d)?(?:\.\d+)?)?"
    r" ?(?P<offset>Z|[+-]\d\d:?\d\d)?"
)


def read_time(text: str) -> datetime | None:
    """A date alone means the end of that day."""
    if match := _TIME.fullmatch(text.strip().upper().replace("UTC", "Z")):
        whole = f"{match['day']} {match['time'] or '23:59'}{match['seconds'] or ':00'}{match['offset'] or ''}"
        with suppress(ValueError):
            return datetime.strptime(whole, "%Y-%m-%d %H:%M:%S%z" if match["offset"] else "%Y-%m-%d %H:%M:%S")
    return None


def find_zone(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None
