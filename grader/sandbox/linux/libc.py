"""The few Linux calls that Python 3.10 lacks, and a safe way to find out whether a step works here."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from types import ModuleType

PR_SET_PDEATHSIG = 1
PR_SET_KEEPCAPS = 8
PR_SET_SECCOMP = 22
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
CAP_DAC_READ_SEARCH = 1 << 2
#: CHOWN, DAC_OVERRIDE, FOWNER and KILL: what it takes to clear up after another user.
CAPS_OVER_USERS = 0b101011

_ADDR_NO_RANDOMIZE = 0x40000

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_libc.mount.argtypes = (*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p)
_CAPABILITY_HEADER = (ctypes.c_uint32 * 2)(0x20080522, 0)
_Capabilities = ctypes.c_uint32 * 6  # effective, permitted and inheritable, low words and then high


def call(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*arguments) < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def prctl(option: int, value: int, pointer: int = 0) -> None:
    call("prctl", option, value, pointer, 0, 0)


@contextlib.contextmanager
def fixed_addresses() -> Iterator[None]:
    """A program started in here is loaded at the same addresses each time, unless a container forbids that.

    Before Python 3.12 the hash of None is its address, and decides the order of any set that holds it.
    """
    before = _libc.personality(0xFFFFFFFF)
    _libc.personality(before | _ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        _libc.personality(before)


def die_with_parent() -> None:
    with contextlib.suppress(OSError):  # it only matters if the server itself is killed
        prctl(PR_SET_PDEATHSIG, 9)


def capabilities() -> int:
    """The first 32 of this process's effective capabilities."""
    sets = _Capabilities()
    call("capget", _CAPABILITY_HEADER, sets)
    return int(sets[0])


def keep_capabilities(kept: int) -> None:
    call("capset", _CAPABILITY_HEADER, _Capabilities(kept, kept))


def try_in_fork(*steps: Callable[[], object]) -> None:
    """Try steps that cannot be undone, in a process that is then thrown away. OSError if one fails."""
    reading, writing = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            for step in steps:
                step()
            os._exit(0)
        except Exception as error:
            os.write(writing, describe(error).encode(errors="replace")[:500])
        finally:
            os._exit(1)
    os.close(writing)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with os.fdopen(reading, "rb") as said:
        if status:
            raise OSError(said.read().decode(errors="replace") or f"a trial ended with status {status}")


def describe(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"the Python package {error.name} is not installed"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__


@contextlib.contextmanager
def libraries_by_name() -> Iterator[None]:
    """Let the dynamic loader find libc and libseccomp for their Python bindings.

    They ask ctypes.util, which runs ldconfig or a compiler each time: that is slow, and fails on small
    images that have neither.
    """
    util = ModuleType("ctypes.util")
    vars(util)["find_library"] = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}.get
    if "ctypes.util" in sys.modules:
        yield
        return
    sys.modules["ctypes.util"] = vars(ctypes)["util"] = util
    try:
        yield
    finally:
        del sys.modules["ctypes.util"], vars(ctypes)["util"]
