"""What the grader and its host process say to each other, over one pipe in each direction."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import IO

_HEADER = struct.Struct("<BI")

#: A USAGE frame: processor seconds, bytes of memory, whether it is asleep, and whether its folder overflows.
USAGE = struct.Struct("<dQ??")


class Kind(IntEnum):
    # From the grader.
    PRIVATE = 1  # the private paths as JSON, once
    START = 2  # a child, with this many MB
    REQUESTS = 3
    INTERRUPT = 4  # dump the child's stack, and end it
    END = 5
    CLOSE = 6
    # From the host.
    READY = 7  # the scratch folder, once
    ANSWERS = 8
    PRINTS = 9
    DUMP = 10
    USAGE = 11
    STATUS = 12  # the last of each child


def frame(kind: Kind, contents: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(contents)) + contents


def read_frames(pipe: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Until the buffered ``pipe`` closes."""
    while len(header := pipe.read(_HEADER.size)) == _HEADER.size:
        kind, size = _HEADER.unpack(header)
        yield kind, pipe.read(size)
