"""Filling in what WASI lacks, so that work behaves as it does in the Linux sandbox.

None of this protects anything. It turns a missing function into the refusal that sends work to a person,
and lets harmless habits pass, such as clearing the screen.
"""

import builtins
import errno
import io
import os
import tempfile
from typing import IO, Any, NoReturn

import wit_world as host

_REFUSED = ("fork", "forkpty", "execv", "execve", "kill", "killpg", "pipe", "wait", "waitpid", "chown")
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

    def refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    def leave(self, status: int) -> None:
        host.leave(status & 0xFF)


def install() -> None:
    system = _System()
    vars(builtins)["open"] = vars(io)["open"] = system.open
    vars(os).update(dict.fromkeys(_REFUSED, system.refuse), _exit=system.leave)
    vars(os).update(
        system=lambda command: -1, register_at_fork=lambda **hooks: None, umask=lambda mask: 0o022
    )
    vars(os).update(dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _NOBODY))
    # Windows cannot remove a file while it is open, and that is how this one comes to have no name.
    vars(tempfile)["TemporaryFile"] = tempfile.NamedTemporaryFile
