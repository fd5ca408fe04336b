"""Keeping the first and last lines of any amount of printing, in a fixed amount of memory."""

_LINES = 5  # at each end
_LINE_BYTES = 190


class Printed:
    def __init__(self) -> None:
        self.size = 0
        self._count = 0
        self._first: list[bytes] = []
        self._last: list[bytes] = []
        self._unfinished = b""

    def add(self, data: bytes) -> None:
        self.size += len(data)
        data = self._unfinished + data
        self._count += data.count(b"\n")
        if room := _LINES - len(self._first):
            *lines, data = data.split(b"\n", room)
            self._first += map(_start, lines)
        *lines, rest = data.rsplit(b"\n", _LINES + 1)
        self._last = [*self._last, *map(_start, lines)][-_LINES:]
        self._unfinished = _start(rest)

    def text(self) -> str:
        """At most 2 KB of UTF-8. Control characters are still in it."""
        unfinished = [self._unfinished] if self._unfinished else []
        last = (self._last + unfinished)[-_LINES:]
        left_out = self._count + len(unfinished) - len(self._first) - len(last)
        gap = [f"... {left_out:,} line{'s' if left_out > 1 else ''} left out ..."] if left_out else []
        return "\n".join([*map(_shown, self._first), *gap, *map(_shown, last)])


def _start(line: bytes) -> bytes:
    # One byte more than is shown, to tell that the line was cut.
    return line[: _LINE_BYTES + 1]


def _shown(line: bytes) -> str:
    text = line.removesuffix(b"\r").decode("utf-8", "backslashreplace").encode()
    return text[:_LINE_BYTES].decode("utf-8", "ignore") + ("..." if len(text) > _LINE_BYTES else "")
