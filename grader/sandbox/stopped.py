"""Why a child will answer no more, and where it was at the time."""

import re
import signal
from enum import Enum

StackFrame = tuple[str, int, str]

# Exit statuses for a child that cannot send a message: its descriptors are closed, or its memory is full.
EXIT_CLOSED = 213
EXIT_MEMORY = 214


class Cause(Enum):
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"
    FILES = "files"  # it filled its scratch folder
    EXITED = "exited"
    SIGNAL = "signal"
    CLOSED = "closed"  # it closed its own descriptors
    GARBLED = "garbled"  # an over-long answer, or a flood of them


class Stopped(Exception):
    """The child ended or was stopped because of what the student's code did.

    ``detail`` is an exit status or a signal's name. ``frames`` holds (file, line, function), innermost
    last. The child wrote them, so they cannot be trusted, and there may be none.
    """

    def __init__(self, cause: Cause, detail: str = "", frames: tuple[StackFrame, ...] = ()) -> None:
        super().__init__(cause, detail, frames)
        self.cause = cause
        self.detail = detail
        self.frames = frames


_WINDOWS_FAULTS = {0xC0000005: "SIGSEGV", 0xC00000FD: "SIGSEGV", 0xC0000409: "SIGABRT"}
_LIMIT_SIGNALS = {"SIGXCPU": Cause.CPU, "SIGXFSZ": Cause.FILES}
# The signals of the timers, as WebAssembly numbers them. Windows has no names for them.
TIMER_SIGNALS = {14: "SIGALRM", 26: "SIGVTALRM", 27: "SIGPROF"}
_OWN_EXITS = {EXIT_CLOSED: Cause.CLOSED, EXIT_MEMORY: Cause.MEMORY}


def cause_of_exit(status: int) -> tuple[Cause, str]:
    """The cause and detail for an exit status, which is negative for a signal."""
    if status in _OWN_EXITS:
        return _OWN_EXITS[status], ""
    if status in _WINDOWS_FAULTS:
        return Cause.SIGNAL, _WINDOWS_FAULTS[status]
    if status >= 0:
        return Cause.EXITED, str(status)
    try:
        name = signal.Signals(-status).name
    except ValueError:
        name = TIMER_SIGNALS.get(-status, f"signal {-status}")
    return _LIMIT_SIGNALS.get(name, Cause.SIGNAL), name


def read_frames(dump: bytes) -> tuple[StackFrame, ...]:
    """The last stack that faulthandler wrote. Of several threads, that is the main one."""
    text = dump.decode("ascii", "replace").partition("C stack trace")[0]  # Python 3.14 adds that
    stack = text.rpartition("(most recent call first):")[2]
    found = re.findall(r'^  File "(.{0,600})", line (\d{1,9}) in (.{1,600}?)\r?$', stack, re.MULTILINE)
    return tuple((_unescape(file), int(line), _unescape(name)) for file, line, name in reversed(found[:100]))


def _unescape(text: str) -> str:
    escape = r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U000[0-9a-f]{5})"
    return re.sub(escape, lambda match: chr(int(match.group()[2:], 16)), text)
