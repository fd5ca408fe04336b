"""Making text from outside safe to show. It stays readable, but cannot act on a terminal or a parser."""

import re

# Controls but tab and newline, line separators, bidirectional overrides, surrogates and non-characters.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out each unsafe character as its escape: ESC becomes ``\\x1b``."""
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def one_line(text: str, most: int = 300) -> str:
    """Printable, on a single line, and at most ``most`` characters long."""
    line = printable(text[: most + 1]).replace("\n", "\\n").replace("\t", " ")
    return line if len(line) <= most else line[: most - 3] + "..."
