"""Bytes to text, however the file was saved and whatever the locale."""

import codecs
import re

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_COOKIE = re.compile(rb"(?:[^\r\n]*(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Python also has codecs that are no character sets, some of them slow on crafted input.
_CHARACTER_SETS = ("cp", "iso", "mac-", "koi8", "gb", "big5", "euc_", "shift_jis", "tis-", "johab")
# Keyed by what "surrogateescape" makes of each byte. Five bytes mean nothing in Windows-1252.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def decode_text(data: bytes) -> str:
    """The text of a file, with ``\\n`` line ends and no byte order mark. Never fails."""
    wide = _wide_encoding(data)
    text = data.decode(wide, "replace") if wide else _decode_narrow(data)
    # Some tools pad a file with NULs, and DOS ended it with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def tidy_code(text: str) -> str:
    """Without the marks that joining saved files leaves inside, or the lone surrogates that JSON allows."""
    if text.isascii():
        return text
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").encode("utf-8", "replace").decode()


def decode_mixed(data: bytes) -> str:
    """UTF-8 where that is valid, and Windows-1252 for every other byte."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape").translate(_WINDOWS_1252)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    if b"\0" not in head.rstrip(b"\0"):
        return None
    # Without a mark, the zero bytes of spaces, digits and Latin letters give the layout away.
    head = head[: len(head.rstrip(b"\0")) + 3]
    zeros = [head[place::4].count(0) / max(1, len(head[place::4])) for place in range(4)]
    if min(zeros[2:]) > 0.9 and zeros[0] < 0.2:
        return "utf-32-le"
    if min(zeros[:2]) > 0.9 and zeros[3] < 0.2:
        return "utf-32-be"
    even, odd = (zeros[0] + zeros[2]) / 2, (zeros[1] + zeros[3]) / 2
    if max(even, odd) > 0.2 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_narrow(data: bytes) -> str:
    # Valid UTF-8 outranks a coding line, which stays behind when an editor converts the file.
    try:
        return data.decode()
    except UnicodeDecodeError:
        cookie = _COOKIE.match(data[:500])
    if cookie:
        try:
            codec = codecs.lookup(cookie[1].decode()).name
            if codec.startswith(_CHARACTER_SETS) and cookie[1].decode(codec) == cookie[1].decode():
                return data.decode(codec)
        except (LookupError, ValueError):
            pass
    return decode_mixed(data)
