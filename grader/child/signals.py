"""What a probe raises to end a question. None is an ``Exception``, so ``except Exception`` lets them by."""

from typing import Any


class Fault(BaseException):
    """The student's code is wrong, and this sentence says how."""


class Excused(BaseException):
    """The question does not apply to this submission."""


class InputCalled(BaseException):
    """The student's code waited for the keyboard."""


class Unloadable(Exception):
    """A name was used whose definition or import had failed."""

    def __init__(self, name: str, crash: dict[str, Any]) -> None:
        super().__init__(name)
        self.name = name
        self.crash = crash
