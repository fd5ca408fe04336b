"""What a Process needs from its child, however that was started."""

import os
from typing import NamedTuple, Protocol

CHUNK = 1 << 18
# Seconds to wait for a step of the sandbox's own before giving up. Each normally takes milliseconds.
STALLED = 60.0


class Usage(NamedTuple):
    main_cpu: float  # seconds, in the thread that answers
    all_cpu: float  # seconds, in every thread
    resident: int  # bytes
    asleep: bool | None  # by its own choice, and not waiting for a core or a disk; None if unknown


class Channel(Protocol):
    """Only ``wait`` blocks. A read returns None if no data has come yet, and b"" once the pipe is closed."""

    def write(self, data: memoryview) -> int:
        """Pass on as much as fits, and say how much that was. BrokenPipeError if nobody reads."""

    def wait(self, seconds: float, writing: bool) -> None:
        """Return when there may be something to do, or after ``seconds``."""

    def read_answers(self) -> bytes | None: ...

    def read_prints(self) -> bytes | None: ...

    def read_dump(self) -> bytes | None:
        """What faulthandler has written."""

    def status(self) -> int | None:
        """The exit status, negative for a signal, or None while it runs."""

    def usage(self) -> Usage | None:
        """None where the system will not say."""

    def overflows(self) -> bool:
        """Whether the scratch folder holds more than it may."""

    def interrupt(self) -> None:
        """Ask the child to dump its stack and die."""

    def close(self) -> None: ...


def read_now(descriptor: int) -> bytes | None:
    try:
        return os.read(descriptor, CHUNK)
    except BlockingIOError:
        return None
