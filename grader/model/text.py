"""Making text from outside safe to show. It stays readable, but cannot act on a terminal or a parser."""

import re
from collections.abc import Sequence
from itertools import zip_longest

MOST_LISTED = 12
# A longer call does not stand in a sentence.
MOST_CALL = 70
# Controls but tab and newline, line separators, bidirectional overrides, surrogates and non-characters.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out each unsafe character as its escape: ESC becomes ``\\x1b``."""
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def one_line(text: str, most: int = 300) -> str:
    """Printable, on a single line, and at most ``most`` characters long."""
    line = printable(text[: most + 1]).replace("\n", "\\n").replace("\t", " ")
    return line if len(line) <= most else line[: most - 3] + "..."


def first_sentence(text: str) -> str:
    """Without its full stop."""
    return text.partition(". ")[0].removesuffix(".")


def listing(items: list[str], last: str = ", ") -> str:
    """``a, b and c``, cut short when there are many."""
    if len(items) > MOST_LISTED:
        return ", ".join(items[:MOST_LISTED]) + f" and {len(items) - MOST_LISTED} more"
    if len(items) < 2:
        return "".join(items)
    return ", ".join(items[:-1]) + last + items[-1]


def first_difference(one: Sequence[str], other: Sequence[str]) -> tuple[int, str, str]:
    """The number of the first line that differs, and each side's line in quotes, or nothing at its end.

    A long line is shown from just before the place where the two part.
    """
    pairs = enumerate(zip_longest(one, other), 1)
    number, lines = next(((at, pair) for at, pair in pairs if pair[0] != pair[1]), (0, (None, None)))
    characters = enumerate(zip_longest(lines[0] or "", lines[1] or ""))
    start = max(next((at for at, pair in characters if pair[0] != pair[1]), 0) - 40, 0)
    left, right = (
        "" if line is None else "..." * bool(start) + one_line(repr(line[start:]), 100) for line in lines
    )
    return number, left, right


def spoken_run(command: str, typed: Sequence[str]) -> str:
    """To start a sentence about a run of a program: ``python sticks.py, with '5' typed,``."""
    lines = one_line(listing(list(map(repr, typed)), " and "), 100)
    return one_line(command, 70) + (f", with {lines} typed," if typed else "")
