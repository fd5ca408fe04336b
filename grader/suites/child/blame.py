"""Finding the constant or exception class that makes a test fail, so that no right function is blamed."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from grader.runner.attributes import MISSING, sketch
from grader.runner.importer import Importer, Placeholder
from grader.runner.signals import Undefined
from grader.runner.work import Work


class Blame(NamedTuple):
    name: str
    sentence: str


def unusable(work: Work, importer: Importer, used: Mapping[str, bool]) -> Blame | None:
    """``used`` has the values that the test names, and says of each whether it is a class of exceptions."""
    for name, is_exception in used.items():
        own = _own(work, name)
        if own is MISSING and (crash := importer.setbacks.unset.get(name)):
            raise Undefined(name, crash)
        if isinstance(own, Placeholder):
            raise Undefined(name, own.crash)
        if own is MISSING:
            return Blame(name, f"{name} is missing: none of your files defines it.")
        if is_exception and not (isinstance(own, type) and issubclass(own, BaseException)):
            return Blame(name, f"{name} is not an exception. Its class must inherit from one.")
    return None


def altered(work: Work, handed_out: Mapping[str, str], passes: Callable[[], bool]) -> Blame | None:
    """One that differs from the handout's, if the test ``passes`` once that is put back."""
    for name, source in handed_out.items():
        own, names = _own(work, name), {key: _own(work, key) for key in handed_out}
        with suppress(Exception), ExitStack() as undo:  # its base class may be missing too
            exec(source, names)
            if _is_same(own, right := names[name]):
                continue
            for module in _holders(work, name) or work.modules:
                undo.enter_context(patch.object(module, name, right, create=True))
            if passes():
                return Blame(name, _difference(name, own, right))
    return None


def _holders(work: Work, name: str) -> list[ModuleType]:
    return [module for module in work.modules if name in vars(module)]


def _own(work: Work, name: str) -> Any:
    spelling = work.spelling(name)
    return next((vars(module)[spelling] for module in _holders(work, spelling)), MISSING)


def _is_same(own: Any, right: Any) -> bool:
    if isinstance(right, type):
        return isinstance(own, type) and issubclass(own, right.__bases__)
    return type(own) is type(right) and own == right


def _difference(name: str, own: Any, right: Any) -> str:
    if own is MISSING:
        return f"{name} is missing. Put it back as it was handed out."
    if isinstance(right, type):
        return f"{name} must inherit from {right.__bases__[0].__name__}, as it did when it was handed out."
    if sketch(own) == sketch(right):
        return f"{name} is not as it was handed out."
    return f"{name} is {sketch(own)}, but it was handed out as {sketch(right)}."
