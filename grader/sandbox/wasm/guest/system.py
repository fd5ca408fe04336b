"""Filling in what WASI lacks, so that work behaves as it does in the Linux sandbox.

None of this protects anything. It lets harmless habits pass, such as clearing the screen.
"""

import builtins
import errno
import io
import math
import os
import tempfile
import threading
import time
from typing import IO, Any, NoReturn

import wit_world as host

_NOBODY = 65534

_open = io.open


class _Nowhere(io.RawIOBase):
    name = os.devnull

    def readable(self) -> bool:
        return True

    writable = readable

    def readinto(self, buffer: Any) -> int:
        return 0

    def write(self, data: Any) -> int:
        return len(data)


class _System:
    """Its methods replace built-in functions. Like those, they can be a class's attributes."""

    def open(self, file: Any, mode: str = "r", *args: Any, **keywords: Any) -> IO[Any]:
        if isinstance(file, (str, os.PathLike)) and os.fspath(file) == os.devnull:
            nowhere: Any = _Nowhere()
            return nowhere if "b" in mode else io.TextIOWrapper(nowhere, "utf-8", "replace")
        return _open(file, mode, *args, **keywords)

    def get_terminal_size(self, descriptor: int = 1) -> NoReturn:
        raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))

    def leave(self, status: int) -> None:
        host.leave(status & 0xFF)


def _wait(condition: threading.Condition, timeout: float | None = None) -> bool:
    """As in ``Queue().get()``. No other thread can end the wait, and WASI would crash at that."""
    time.sleep(math.inf if timeout is None else max(timeout, 0))
    return False


def install() -> None:
    system = _System()
    vars(builtins)["open"] = vars(io)["open"] = system.open
    vars(os).update(_exit=system.leave, get_terminal_size=system.get_terminal_size)
    vars(os).update(system=lambda command: -1, umask=lambda mask: 0o022)
    vars(os).update(dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _NOBODY))
    threading.Condition.wait = _wait  # type: ignore[method-assign, assignment]
    # Windows cannot remove a file while it is open, and that is how this one comes to have no name.
    vars(tempfile)["TemporaryFile"] = tempfile.NamedTemporaryFile
