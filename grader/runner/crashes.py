"""An exception as plain data, with the student's own frames and none of ours."""

import errno
import re
from collections.abc import Container, Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

from grader.model.messages import CrashKind, CrashReport, crash_report
from grader.runner.refusals import IS_32_BIT, is_refusal
from grader.runner.signals import InputCalled, Overrun, Overwritten, TimedOut, Undefined

MOST_TEXT = 400
MOST_FRAMES = 12

# Room in which to describe a MemoryError. The error then takes its place: its frames hold what filled the
# memory, and freeing that could use up the time that is left to answer in.
_RESERVE: list[object] = [bytes(4 << 20)]

_KINDS = (
    (NotImplementedError, CrashKind.UNWRITTEN),
    (MemoryError, CrashKind.MEMORY),
    (RecursionError, CrashKind.RECURSION),
    (TimedOut, CrashKind.PROCESSOR_TIME),
    (InputCalled, CrashKind.INPUT),
    (Overwritten, CrashKind.OVERWRITTEN),
    (SyntaxError, CrashKind.SYNTAX),
    (ModuleNotFoundError, CrashKind.NO_MODULE),
)


def describe_crash(error: BaseException, files: Container[str]) -> CrashReport:
    if isinstance(error, Undefined):
        return {**error.crash, "name": error.name}
    if isinstance(error, Overrun):
        return {**crash_report(CrashKind.OVERRUN), "frames": _fold(_own(error.stack, files))}
    if isinstance(error, MemoryError):
        _RESERVE[0] = error
    kind = _kind_of(error)
    frames = _own(walk_tb(error.__traceback__), files)
    text = _text(error)
    if isinstance(error, SyntaxError) and error.filename and error.filename in files:
        frames.append((error.filename, error.lineno or 1, "<module>"))
        text = str(error.msg)[:MOST_TEXT]
    return {**crash_report(kind, text, type(error).__name__[:100]), "frames": _fold(frames)}


def describe_stop(kind: CrashKind, frame: FrameType, files: Container[str]) -> CrashReport:
    """For code that is stopped where it stands, with no exception."""
    return {**crash_report(kind), "frames": _fold(_own(walk_stack(frame), files)[::-1])}


def _kind_of(error: BaseException) -> CrashKind:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        return CrashKind.FILES
    if isinstance(error, OSError) and _is_in_multiprocessing(error):
        return CrashKind.PROCESS
    if IS_32_BIT and isinstance(error, OverflowError) and re.search("index-sized|too long", _text(error)):
        return CrashKind.MEMORY  # a list or a text of billions of items
    if isinstance(error, FileNotFoundError):
        return CrashKind.NO_FILE
    for exception, kind in _KINDS:
        if isinstance(error, exception):
            return kind
    # The error may be the student's answer to another, as in ``except ImportError: sys.exit()``.
    earlier = error.__context__
    if is_refusal(error) or (earlier and is_refusal(earlier)):
        return CrashKind.REFUSED
    if isinstance(error, (SystemExit, ImportError, RuntimeError)) and isinstance(
        earlier, ModuleNotFoundError
    ):
        return CrashKind.NO_MODULE
    return CrashKind.EXIT if isinstance(error, SystemExit) else CrashKind.RAISED


def _own(stack: Iterable[tuple[FrameType, int]], files: Container[str]) -> list[tuple[str, int, str]]:
    return [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno, frame.f_code.co_name[:100])
        for frame, line in stack
        if frame.f_code.co_filename in files
    ]


def _is_in_multiprocessing(error: BaseException) -> bool:
    packages = (frame.f_globals.get("__package__") for frame, _ in walk_tb(error.__traceback__))
    return "multiprocessing" in packages


def _text(error: BaseException) -> str:
    try:
        # Cut first, since quoting megabytes for each of a hundred cases would use up the check's time.
        error.args = tuple(arg[:MOST_TEXT] if type(arg) in (str, bytes) else arg for arg in error.args)
        return str(error)[:MOST_TEXT]
    except BaseException:
        return ""


def _fold(frames: list[tuple[str, int, str]]) -> list[tuple[str, int, str, int]]:
    """Each distinct frame once, with its count. Recursion through several functions folds too."""
    counts: dict[tuple[str, int, str], int] = {}
    for frame in frames:
        counts[frame] = counts.pop(frame, 0) + 1
    return [(*frame, count) for frame, count in counts.items()][-MOST_FRAMES:]
