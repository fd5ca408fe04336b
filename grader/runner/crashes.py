"""An exception as plain data, with the student's own frames and none of ours."""

import errno
from collections.abc import Container, Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

from grader.model.messages import CrashReport
from grader.runner.attributes import is_toy
from grader.runner.refusals import is_refusal
from grader.runner.signals import InputCalled, Overwritten, TimedOut, Undefined

MOST_TEXT = 400
MOST_FRAMES = 12

# Room in which to describe a MemoryError. The error then takes its place: its frames hold what filled the
# memory, and freeing that could use up the time that is left to answer in.
_RESERVE: list[object] = [bytes(4 << 20)]

_CAUSES = (
    (NotImplementedError, "unwritten"),
    (MemoryError, "memory"),
    (RecursionError, "recursion"),
    (TimedOut, "timeout"),
    (InputCalled, "input"),
    (Overwritten, "overwritten"),
    (SystemExit, "exit"),
    (SyntaxError, "syntax"),
    (ModuleNotFoundError, "module"),
)


def describe_crash(error: BaseException, files: Container[str]) -> CrashReport:
    if isinstance(error, Undefined):
        return {**error.crash, "name": error.name}
    if isinstance(error, MemoryError):
        _RESERVE[0] = error
    cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), "")
    if isinstance(error, AttributeError) and is_toy(getattr(error, "obj", None)):
        cause = "foreign"
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        cause = "files"
    elif isinstance(error, OSError) and _is_in_multiprocessing(error):
        cause = "process"
    elif isinstance(error, FileNotFoundError):
        cause = "no file"
    elif cause in ("", "exit"):
        cause = _outside_cause(error) or cause
    frames = _own(walk_tb(error.__traceback__), files)
    text = _text(error)
    if isinstance(error, SyntaxError) and error.filename and error.filename in files:
        frames.append((error.filename, error.lineno or 1, "<module>"))
        text = str(error.msg)[:MOST_TEXT]
    return {
        "type": type(error).__name__[:100],
        "text": text,
        "cause": cause,
        "frames": _fold(frames),
        "name": "",
    }


def describe_endless(loop: FrameType, files: Container[str]) -> CrashReport:
    frames = _own(walk_stack(loop), files)[::-1]
    return {"type": "", "text": "", "cause": "endless", "frames": _fold(frames), "name": ""}


def _own(stack: Iterable[tuple[FrameType, int]], files: Container[str]) -> list[tuple[str, int, str]]:
    return [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno, frame.f_code.co_name[:100])
        for frame, line in stack
        if frame.f_code.co_filename in files
    ]


def _outside_cause(error: BaseException) -> str:
    """The error may be the student's answer to another, as in ``except ImportError: sys.exit()``."""
    for each in filter(None, (error, error.__context__)):
        if is_refusal(each):
            return "refused"
    is_raised_in_answer = isinstance(error, (SystemExit, ImportError, RuntimeError))
    return "module" if is_raised_in_answer and isinstance(error.__context__, ModuleNotFoundError) else ""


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
