"""What a body asks of the work, seen as it runs on the reference, and written as a student would type it.

This is shown for a body that cannot be shown itself, since it is long or uses helpers that only checks have.
"""

import ast
import inspect
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import FunctionType
from typing import Any

from grader.assignment.calls import code_for
from grader.model.module_names import is_script, module_name
from grader.runner.attributes import MISSING
from grader.runner.work import Work

MOST_STEPS = 12

_Place = tuple[Any, str, Any, Any]
"""A module or a class, a name in it, what that holds, and its wrapper."""


class Steps:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._calls: list[tuple[str, Any]] = []
        """Each as code, with what it gave."""
        self._places: list[_Place] = []
        self._variables: dict[int, str] = {}
        self._is_pasteable, self._is_inside = True, False

    @property
    def last_answer(self) -> Any:
        return self._calls[-1][1] if self._calls else MISSING

    @property
    def is_empty(self) -> bool:
        return not self._calls

    @property
    def code(self) -> str:
        """Empty if there is none that could be pasted."""
        if not self._is_pasteable or len(self._calls) > MOST_STEPS:
            return ""
        unnamed, lines = dict(self._variables), []
        for call, answer in self._calls:
            variable = unnamed.pop(id(answer), "")
            lines.append(f"{variable} = {call}" if variable else call)
        return "\n".join(lines)

    @contextmanager
    def watching(self) -> Iterator[None]:
        for name in self._work.wanted:
            thing = self._work.as_handed_in(name)
            if isinstance(thing, type):
                members = (each for each in dir(thing) if each == "__init__" or not each.startswith("_"))
                self._places += [place for each in members for place in self._member(thing, each)]
            elif callable(thing):
                holders = (module for module in self._work.modules if vars(module).get(name) is thing)
                self._places += [(module, name, thing, self._watched(thing, name)) for module in holders]
        self._put(wrappers=True)
        try:
            yield
        finally:
            self._put(wrappers=False)
            self._places = []

    def _member(self, kind: type, name: str) -> Iterator[_Place]:
        member, own = inspect.getattr_static(kind, name, None), vars(kind).get(name, MISSING)
        if isinstance(member, FunctionType):
            yield kind, name, own, self._watched(member, f".{name}")
        elif isinstance(member, (staticmethod, classmethod)):
            yield kind, name, own, staticmethod(self._watched(getattr(kind, name), f"{kind.__name__}.{name}"))

    def _put(self, wrappers: bool) -> None:
        """Whatever the body has replaced in the meantime is left alone."""
        for owner, name, own, wrapper in self._places:
            old, new = (own, wrapper) if wrappers else (wrapper, own)
            if vars(owner).get(name, MISSING) is old and new is MISSING:
                delattr(owner, name)
            elif vars(owner).get(name, MISSING) is old:
                setattr(owner, name, new)

    def _watched(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        """The name of a method starts with a dot."""

        @wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._is_inside:
                return function(*arguments, **keywords)
            if name == ".__init__":
                callee, passed = type(arguments[0]).__name__, arguments[1:]
            elif name.startswith("."):
                callee, passed = self._code(arguments[0]) + name, arguments[1:]
            else:
                callee, passed = name, arguments
            codes = [
                *map(self._code, passed),
                *(f"{key}={self._code(each)}" for key, each in keywords.items()),
            ]
            answer, self._is_inside = None, True
            self._put(wrappers=False)  # so that recursion is neither slower nor deeper
            try:
                answer = function(*arguments, **keywords)
                return answer
            finally:
                self._is_inside = False
                self._put(wrappers=True)
                self._calls.append(
                    (f"{callee}({', '.join(codes)})", arguments[0] if name == ".__init__" else answer)
                )

        return watched

    def _code(self, value: Any) -> str:
        """An object that an earlier call gave is called by a variable."""
        if type(value).__module__ != "builtins" and any(value is answer for _, answer in self._calls):
            name = type(value).__name__.lower().strip("_")
            is_taken = name in self._variables.values() or self._work.is_wanted(name)
            return self._variables.setdefault(
                id(value), f"{name}{len(self._variables) + 1}" if is_taken else name
            )
        try:
            ast.parse(code := code_for(value), mode="eval")
        except (SyntaxError, ValueError, RecursionError):
            self._is_pasteable = False
            return ""
        return code


def latest_run(work: Work) -> str:
    """The command with which a program was run since the last call, and below it what was typed."""
    shown = ""
    for program in (work.as_handed_in(name) for name in work.wanted if is_script(name)):
        if run := program.latest:
            target = (
                ["-m", module_name(program.file).removesuffix(".__main__")]
                if "/" in program.file
                else [program.file]
            )
            shown = "\n".join(
                [shlex.join(["python", *target, *run.arguments]), *run.typed.decode().splitlines()]
            )
        program.latest = None
    return shown
