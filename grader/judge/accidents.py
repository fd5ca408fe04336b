"""Putting into words the ways that a student's code can fail to give an answer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from grader.judge.replies import Crash, Frame, Garbled, Internal
from grader.model.messages import CrashKind
from grader.model.plan import Limits
from grader.model.result import Location, Verdict
from grader.model.submission import Source
from grader.model.text import one_line
from grader.sandbox.process import Cause, Stopped

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_OPEN_LOOP = re.compile(r"while\b|for\b.*\bin (?:itertools\.)?(?:count|cycle|repeat)\(")
_CLOCK = re.compile(r"\b(?:time|process_time|perf_counter|monotonic|now)(?:_ns)?\(")
_SCRATCH = re.compile(r"""(?:[A-Za-z]:)?[/\\][^\s'"()]*grader-[^\s'"()]*[/\\]|(?<![\w/])/scratch/""")


@dataclass(frozen=True)
class Accident:
    """A case with no answer to compare: a crash, a limit, or a failure that the body itself declared."""

    kind: CrashKind
    verdict: Verdict
    sentence: str
    """Follows the call: "raised KeyError: 3"."""
    actual: str
    """A few words, to stand beside the expected answer."""
    frames: tuple[Frame, ...] = ()
    signature: str = ""
    """The same for the same accident in another student's code."""
    error: str = ""
    """For an exception, as Python words it: "KeyError: 3"."""
    needs: str = ""
    """The function or class that is not written, or could not be loaded."""
    was_answering: bool = False
    """For a limit: whether much of the allowance had gone on the cases before this one."""

    @property
    def hit_limit(self) -> bool:
        """One that ends the child. An overrun is the same on every machine, and fails only its own case."""
        is_limit = self.verdict in (Verdict.TIMEOUT, Verdict.MEMORY, Verdict.OUTPUT)
        return is_limit and self.kind is not CrashKind.OVERRUN

    @property
    def is_growth(self) -> bool:
        return self.hit_limit and self.kind in (CrashKind.MEMORY, CrashKind.FILES)

    def is_like(self, other: "Accident | None") -> bool:
        """The same thing went wrong, on the same line."""
        if other is None or (self.verdict, self.signature) != (other.verdict, other.signature):
            return False
        return [(f.path, f.line) for f in self.frames[-1:]] == [(f.path, f.line) for f in other.frames[-1:]]


DODGED = Accident(
    CrashKind.RAISED,
    Verdict.CRASHED,
    "told the grader to leave this case out, and gave no answer.",
    "no answer",
)

# In each, {0} is the crash's text.
_SENTENCES = {
    CrashKind.INPUT: (
        "called input(), but nobody is at the keyboard during grading. Use the arguments instead."
    ),
    CrashKind.PROCESS: "uses multiprocessing, but the grader lets no code start a process. Use a plain loop.",
    CrashKind.OVERWRITTEN: "puts a value in place of {0}. Give that value another name.",
    CrashKind.REBOUND: "gives {0} a new value, while a definition above it still calls {0}().",
    CrashKind.ORDER: "needs {0}, which is only defined further down.",
    CrashKind.EXIT: "called sys.exit() instead of returning an answer.",
    CrashKind.SYNTAX: "has a syntax error: {0}",
}
_ACTUAL = {CrashKind.INPUT: "a call of input()", CrashKind.EXIT: "a call of sys.exit()"}
# The limits that a child can notice by itself.
_LIMITS = {CrashKind.MEMORY: Cause.MEMORY, CrashKind.PROCESSOR_TIME: Cause.CPU, CrashKind.FILES: Cause.FILES}


def steady(text: str) -> str:
    """Without the addresses and scratch paths that differ from run to run."""
    return _SCRATCH.sub("", _ADDRESS.sub("", text))


def declared(sentence: str) -> Accident:
    return Accident(CrashKind.DECLARED, Verdict.WRONG, sentence, "", signature=sentence)


def from_crash(crash: Crash, limits: Limits) -> Accident:
    kind, frames, error = crash.kind, crash.frames, _error(crash)
    if kind is CrashKind.UNWRITTEN:
        name = crash.name or (f"{frames[-1].function}()" if frames else "a function")
        name = f"the code at line {frames[-1].line}" if name == "<module>()" else name
        sentence = f"needs {name}, which is not written yet."
        return Accident(kind, Verdict.UNWRITTEN, sentence, "not written yet", frames, name, needs=name)
    if kind is CrashKind.SIGNATURE:
        sentence = _closed(f"fails because the constructor of {crash.name} has the wrong parameters: {error}")
        return Accident(kind, Verdict.CRASHED, sentence, crash.type, frames, error, error)
    if crash.name:
        sentence = f"needs {crash.name}, which {why_unloadable(crash)}"
        return Accident(kind, Verdict.CRASHED, sentence, crash.type, frames, crash.type, error, crash.name)
    if kind in _LIMITS:
        return replace(from_stop(Stopped(_LIMITS[kind]), limits), frames=frames)
    if kind is CrashKind.ENDLESS:
        sentence = (
            "never ends: its loop keeps coming round to the same values. "
            "Look for a variable that each round should change."
        )
        stopped = from_stop(Stopped(Cause.CPU), limits)
        return replace(stopped, kind=kind, sentence=sentence, actual="it never ends", frames=frames)
    if kind is CrashKind.OVERRUN:
        sentence = f"was still working when its {limits.move_seconds or 0:g} s for the move ran out."
        return Accident(kind, Verdict.TIMEOUT, sentence, "no answer in time", frames, "overrun")
    if kind is CrashKind.RECURSION:
        sentence = "raised RecursionError: the calls never reach a base case, or never get closer to it."
        # The frames below the recursion only happened to be running when the stack filled.
        deepest = max((index for index, frame in enumerate(frames) if frame.count > 50), default=len(frames))
        return Accident(kind, Verdict.CRASHED, sentence, crash.type, frames[: deepest + 1], crash.type)
    sentence = _SENTENCES[kind].format(steady(crash.text)) if kind in _SENTENCES else f"raised {error}"
    return Accident(
        kind, Verdict.CRASHED, _closed(sentence), _ACTUAL.get(kind, crash.type), frames, error, error
    )


def why_unloadable(crash: Crash) -> str:
    """Follows the name of the definition that crashed."""
    if crash.kind is CrashKind.UNWRITTEN:
        return "is not written yet."
    if crash.kind is CrashKind.SYNTAX:
        return _closed(f"has a syntax error: {steady(crash.text)}")
    if crash.kind in _SENTENCES:
        return _closed(f"could not be loaded: its line {_SENTENCES[crash.kind].format(steady(crash.text))}")
    return _closed(f"could not be loaded: {_error(crash)}")


def _error(crash: Crash) -> str:
    text = steady(crash.text)
    return f"{crash.type}: {text}" if text else crash.type


def from_stop(stop: Stopped | Garbled, limits: Limits) -> Accident:
    if isinstance(stop, Internal):
        sentence = "upset the grader's own code beside it, which may be no fault of yours."
        return Accident(CrashKind.INTERNAL, Verdict.CRASHED, sentence, "no answer")
    if isinstance(stop, Garbled):
        stop = Stopped(Cause.GARBLED)
    frames = _fold(Frame(path, line, one_line(name, 60)) for path, line, name in stop.frames)
    detail = one_line(stop.detail, 40)
    kind, verdict, sentence, actual = {
        Cause.MEMORY: (
            CrashKind.MEMORY,
            Verdict.MEMORY,
            f"kept taking more memory until it was stopped (the limit is {limits.memory_mb} MB). "
            "Look for a list or a tree that grows without end.",
            "out of memory",
        ),
        Cause.CPU: (
            CrashKind.PROCESSOR_TIME,
            Verdict.TIMEOUT,
            f"was still running at the limit of {limits.cpu_seconds:g} s of processor time. "
            "Look for a loop that never ends, or work that is done over and over.",
            "no answer in time",
        ),
        Cause.WALL: (
            CrashKind.WAITING,
            Verdict.TIMEOUT,
            f"was still sleeping or waiting at the limit of {limits.wall_seconds:g} s.",
            "no answer in time",
        ),
        Cause.OUTPUT: (
            CrashKind.OUTPUT,
            Verdict.OUTPUT,
            f"kept printing until it was stopped (the limits are {limits.output_mb:g} MB and "
            f"{limits.cpu_seconds:g} s). Look for a print in a loop that never ends.",
            "endless output",
        ),
        Cause.FILES: (
            CrashKind.FILES,
            Verdict.OUTPUT,
            "wrote more files than its scratch folder may hold.",
            "too many files",
        ),
        Cause.EXITED: (
            CrashKind.EXITED,
            Verdict.CRASHED,
            f"ended the whole program with status {detail}, as os._exit() does, instead of returning.",
            "the program ended",
        ),
        Cause.SIGNAL: (
            CrashKind.DIED,
            Verdict.CRASHED,
            f"crashed Python itself with {detail}"
            + (", a segmentation fault." if detail == "SIGSEGV" else "."),
            detail,
        ),
        Cause.CLOSED: (
            CrashKind.DIED,
            Verdict.CRASHED,
            "closed the program's file descriptors, so that no answer could come back.",
            "closed descriptors",
        ),
        Cause.GARBLED: (
            CrashKind.DIED,
            Verdict.CRASHED,
            "wrote to a descriptor of the grader's, so that no answer could be read.",
            "an unreadable answer",
        ),
    }[stop.cause]
    return Accident(kind, verdict, sentence, actual, frames, actual)


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else sentence + "."


def _fold(frames: Iterable[Frame]) -> tuple[Frame, ...]:
    """A stack that was cut off at some moment has no count worth showing."""
    return tuple(reversed(dict.fromkeys(reversed(list(frames)))))


def locate(frames: Iterable[Frame], sources: Mapping[str, Source]) -> Location | None:
    """The innermost line that is the student's own."""
    own = [frame for frame in frames if frame.path in sources]
    return sources[own[-1].path].locate(own[-1].line) if own else None


def enclosing_loop(frames: Iterable[Frame], sources: Mapping[str, Source]) -> tuple[Frame, ...]:
    """The stack down to the innermost ``while`` that was running, whose first line is a likelier culprit
    than wherever the clock happened to stop. Empty when there is no such loop."""
    own = [frame for frame in frames if frame.path in sources]
    for depth, frame in reversed(list(enumerate(own))):
        lines, margin = sources[frame.path].lines[: frame.line], 10**6
        for number, line in reversed(list(enumerate(lines, 1))):
            code = line.lstrip()
            if code and not code.startswith("#") and len(line) - len(code) < margin:
                margin = len(line) - len(code)
                if _OPEN_LOOP.match(code):
                    return (*own[:depth], Frame(frame.path, number, frame.function))
                if code.startswith("def "):
                    break
    return ()


def may_be_endless(accident: Accident, sources: Mapping[str, Source]) -> bool:
    """Whether one call used up nearly all of a limit, by growing or in a loop that need never end."""
    if not accident.hit_limit or accident.was_answering:
        return False
    if accident.is_growth:
        return True
    loop = enclosing_loop(accident.frames, sources)
    return bool(loop) and not _CLOCK.search(sources[loop[-1].path].lines[loop[-1].line - 1])


def format_traceback(frames: Iterable[Frame], sources: Mapping[str, Source]) -> str:
    lines = []
    for frame in [frame for frame in frames if frame.path in sources][-8:]:
        source = sources[frame.path]
        inside = "" if frame.function == "<module>" else f", in {frame.function}"
        # The depth at which recursion overflows depends on how the grader was started.
        again = ""
        if frame.count > 50:
            again = " (again and again)"
        elif frame.count > 1:
            again = f" ({frame.count} times)"
        lines.append(one_line(f"{source.locate(frame.line)}{inside}{again}"))
        code = source.lines[frame.line - 1 : frame.line]
        lines += ["    " + one_line(line.strip(), 120) for line in code if line.strip()]
    return "\n".join(lines)
