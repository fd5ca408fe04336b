"""Making text from outside safe to show. It stays readable, but cannot act on a terminal or a parser."""

import re

_MOST_LISTED = 12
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
    if len(items) > _MOST_LISTED:
        return ", ".join(items[:_MOST_LISTED]) + f" and {len(items) - _MOST_LISTED} more"
    if len(items) < 2:
        return "".join(items)
    return ", ".join(items[:-1]) + last + items[-1]
