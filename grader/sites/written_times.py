"""Times as course sites write them for people, in the site's language and without a zone."""

import re
import unicodedata
from datetime import datetime

_TIME = re.compile(
    r"(?P<date>.*)\s(?P<hour>\d\d?)\s?[-_:.h]?\s?(?P<minute>\d\d)(?::\d\d)?\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
)
# How each month begins in English, French, Spanish, Portuguese, Italian, German and Dutch, without accents.
_MONTHS = (
    *("jan ene gen", "feb fev", "mar mrt maa mrz", "apr avr abr", "may mai mei mag", "jun juin giu"),
    *("jul juil lug", "aug aou ago", "sep set", "oct okt out ott", "nov", "dec dez dic"),
)


def read_time(text: str) -> str | None:
    """``105 PM`` is 13:05. A date that is all numbers is read only year first, since 5-10 could be either."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    match = _TIME.fullmatch(plain.strip())
    if match is None:
        return None
    numbers = [int(number) for number in re.findall(r"\d+", match["date"])]
    # The last such word is the month, since a weekday before it can begin like one: mardi, martes.
    words = re.findall(r"[a-z]+", match["date"])
    months = [
        at for word in words for at, starts in enumerate(_MONTHS, 1) if word.startswith(tuple(starts.split()))
    ]
    if months and len(numbers) == 2:
        year, month, day = max(numbers), months[-1], min(numbers)
    elif len(numbers) == 3 and numbers[0] > 31:
        year, month, day = numbers
    else:
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    try:
        return datetime(year, month, day, hour, int(match["minute"])).isoformat()
    except (ValueError, OverflowError):
        return None
