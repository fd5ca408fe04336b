"""Times as course sites write them for people, in the site's language and without a zone."""

import re
import unicodedata
from datetime import datetime
from functools import cache

# Not every language that dateparser knows: "listopad" is November in Polish, but October in Croatian.
# Canadian French has all the words of French, and its own abbreviations.
_LOCALES = ["en", "fr-CA", "es", "pt", "it", "de", "nl", "ca", "ro", "sv", "da", "nb", "fi", "tr", "id"]

# dateparser would guess at 05/10/2026, and cannot read the 105 PM of a file's name. So it is given only the
# day, and only in a form that has one meaning. Words before it, such as a weekday, are passed over.
_WRITTEN = re.compile(
    r"""\b(?:
        (?P<year_first> \d{4} [-/.] \d\d? [-/.] \d\d? )                           # 2026-10-05
      | (?P<in_words>   \d\d? \D{0,6} [^\W\d]{3} \D{0,16} \d{4}                  # 5 de octubre de 2026
                      | [^\W\d]{3,12} \.? \s \d\d? \D{1,4} \d{4} )               # Oct 5, 2026
    )
    [\s,.-]* \s (?: [a-zà]{1,4} \.? \s ){0,2}                                    # at, um, a las
    (?P<hour>\d\d?) \s? [-_:.h]? \s? (?P<minute>\d\d) (?: :\d\d )?               # 13:05, 1305, 13 h 05
    \s* (?: (?P<half>[ap]) \.? \s? m \.? )? \s* \Z                               # PM, p. m.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def read_time(text: str) -> str | None:
    """The date and time that the text ends with, in ISO form. None if there is none, or it is in doubt."""
    match = _WRITTEN.search(unicodedata.normalize("NFKC", text))
    if match is None:
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    try:
        if match["year_first"]:
            day: datetime | None = datetime.strptime(re.sub("[/.]", "-", match["year_first"]), "%Y-%m-%d")
        else:
            day = _read_day(match["in_words"])
        return day.replace(hour=hour, minute=int(match["minute"])).isoformat() if day else None
    except ValueError:
        return None


@cache
def _read_day(words: str) -> datetime | None:
    import dateparser  # Slow to import, and most downloads have no need of it.

    return dateparser.parse(
        words, locales=_LOCALES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
