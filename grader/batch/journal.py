"""A file of JSON lines that only grows, so that a crash can spoil nothing but the line being written."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.model.codec import encode


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._read_up_to = 0

    def unread(self) -> Iterator[Any]:
        """The lines that were added since the last call, by any process. Damaged ones are passed over."""
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            return
        with file:
            file.seek(self._read_up_to)
            for line in file:
                try:
                    data = json.loads(line)
                except ValueError:
                    # An unfinished last line may still be being written.
                    self._read_up_to += len(line) * line.endswith(b"\n")
                else:
                    self._read_up_to += len(line)
                    yield data

    def append(self, value: object, durable: bool = False) -> None:
        """Only one process may write at a time. A ``durable`` line is on the disk when this returns."""
        with self.path.open("ab") as file:
            is_read = file.tell() == self._read_up_to
            file.write(line_of(value))
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if is_read:
                self._read_up_to = file.tell()

    def skip_to_end(self) -> None:
        self._read_up_to = self.path.stat().st_size


def line_of(value: object) -> bytes:
    # The line break comes first, so that a line cut short by a crash never spoils the next one.
    return b"\n" + json.dumps(encode(value), separators=(",", ":")).encode()
