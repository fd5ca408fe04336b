"""What ends a case early. A ``BaseException`` gets past the student's ``except Exception``."""

from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from grader.model.messages import CrashReport


class Fault(BaseException):
    """The student's code is wrong, and this sentence says how. A ``label`` is for the comparison."""

    def __init__(self, sentence: str = "", label: str = "") -> None:
        super().__init__(sentence)
        self.label = label


class Skipped(BaseException):
    """The case does not apply to this submission."""


class Blocked(BaseException):
    """The stand-in of this name was needed, and cannot answer. ``why`` is for the check's author."""

    def __init__(self, name: str, why: str = "") -> None:
        super().__init__(name)
        self.why = why


class InputCalled(BaseException):
    """The student's code waited for the keyboard."""


class TimedOut(BaseException):
    """A pytest test has used up its processor time."""


class Overrun(BaseException):
    """A case has used up its time on the counted clock. ``stack`` is where, outermost call first."""

    def __init__(self, stack: Sequence[tuple[FrameType, int]] = ()) -> None:
        super().__init__()
        self.stack = stack


class Overwritten(Exception):
    """A top-level statement put a value in place of this graded function or class."""


class Undefined(Exception):
    """A name was used whose definition or import had failed."""

    def __init__(self, name: str, crash: CrashReport) -> None:
        super().__init__(name)
        self.name = name
        self.crash = crash


def add_advice(error: BaseException, sentence: str) -> None:
    """The sentence follows the crash in the feedback."""
    vars(error)["__advice__"] = sentence


def advice_on(error: BaseException) -> str:
    return str(vars(error).get("__advice__", ""))


def fail(sentence: str) -> NoReturn:
    """Fail this case. The sentence follows the call in the feedback: "changes its argument."."""
    raise Fault(sentence)


def skip() -> NoReturn:
    """Leave this case out, as one that does not apply to this student."""
    raise Skipped
