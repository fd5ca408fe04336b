"""Bytes to text, however the file was saved and whatever the locale."""

from charset_normalizer import from_bytes

# These are told by a byte order mark or by rules that other text hardly ever keeps.
UNMISTAKABLE = ["ascii", "utf_8", "utf_16", "utf_32"]
# Given every code page to choose from, the library misreads half of all small Windows-1252 files.
_EXPECTED = [*UNMISTAKABLE, "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be", "cp1252"]


def decode(data: bytes) -> tuple[str, str]:
    """The text of a file with ``\\n`` line ends, and its encoding. One that fits nothing keeps its ASCII."""
    # The default threshold takes a few accented names for noise, and a much higher one takes Asian code pages
    # for UTF-16. A "# coding:" line gets no say, since it stays behind when an editor converts the file.
    match = from_bytes(data, cp_isolation=_EXPECTED, threshold=0.5, preemptive_behaviour=False).best()
    encoding = match.encoding if match else "cp1252"
    # Some tools pad a file with NULs, and DOS ended it with Ctrl-Z.
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\0\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def decode_text(data: bytes) -> str:
    return decode(data)[0]


def tidy_code(text: str) -> str:
    """Remove byte order marks left by joining files, and replace the lone surrogates that JSON allows."""
    if text.isascii():
        return text
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").encode("utf-8", "replace").decode()
