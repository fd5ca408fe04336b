"""Watching the calls that a test makes of graded functions: which it calls, and what they answer."""

import inspect
import pickle
import sys
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from itertools import filterfalse
from types import MethodType, ModuleType
from typing import Any

from grader.model.messages import NOTHING, RAISED, VARIED
from grader.model.module_names import is_script
from grader.runner.attributes import MISSING
from grader.runner.signals import Undefined
from grader.runner.work import Work

_MOST_CALLS = 200


class CallWatch:
    """While it is entered, each of these functions is wrapped wherever the student's modules hold it."""

    def __init__(self, work: Work, functions: Iterable[str], own_files: Container[str]) -> None:
        self._work, self._functions, self._own_files = work, functions, own_files
        self._places: list[tuple[Any, str, Any, Any]] = []
        """A module or class, a name in it, what that held, and the wrapper."""
        self._counts: dict[str, int] = {}
        self.unwritten: Exception | None = None
        """Raised in one of the test's own calls, by code that is unwritten or could not be loaded."""
        self.effects: dict[str, str] = {}
        """What each function did when the test itself called it. The one that was called last is last."""
        self.changed_arguments = False
        """Whether any of the test's own calls did."""

    def __enter__(self) -> "CallWatch":
        for function in filterfalse(is_script, self._functions):
            with suppress(Undefined, AttributeError):
                self._places += self._places_of(function)
        self._put(wrappers=True)
        return self

    def __exit__(self, *error: object) -> None:
        self._put(wrappers=False)
        self._places = []

    def call(self, name: str, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        is_direct = sys._getframe(2).f_code.co_filename not in self._own_files
        before = None
        if is_direct and self.effects.get(name) != VARIED:
            self._counts[name] = self._counts.get(name, 0) + 1
            before = _digest((arguments, keywords)) if self._counts[name] <= _MOST_CALLS else None
        # The wrappers step aside during the call, so that recursion is neither slower nor deeper.
        self._put(wrappers=False)
        effect = RAISED
        try:
            value = function(*arguments, **keywords)
            after = _digest((arguments, keywords)) if before else None
            self.changed_arguments |= after != before
            effect = _effect(value, before, after) if before else VARIED
            return value
        except (NotImplementedError, Undefined) as error:
            self.unwritten = error if is_direct else self.unwritten
            raise
        finally:
            self._put(wrappers=True)
            if is_direct:
                self.note(name, effect)

    def note(self, name: str, effect: str) -> None:
        self.effects[name] = effect if self.effects.pop(name, effect) == effect else VARIED

    def _places_of(self, function: str) -> list[tuple[Any, str, Any, Any]]:
        owner, _, method = function.partition(".")
        own = self._work[owner]
        if not isinstance(own, type):
            wrapper = _WatchedFunction(self, function, own)
            held = ((module, key) for module in self._work.modules for key in vars(module))
            return [(module, key, own, wrapper) for module, key in held if vars(module)[key] is own]
        member = method or "__init__"
        found = inspect.getattr_static(own, member)
        wrapped = _wrapped_member(found, lambda inner: _WatchedFunction(self, function, inner))
        return [(own, member, vars(own).get(member, MISSING), wrapped)] if wrapped else []

    def _put(self, wrappers: bool) -> None:
        """Whatever the test has patched in the meantime is left alone."""
        for owner, key, own, wrapper in self._places:
            old, new = (own, wrapper) if wrappers else (wrapper, own)
            if vars(owner).get(key, MISSING) is old:
                if new is MISSING:
                    delattr(owner, key)
                elif isinstance(owner, ModuleType):
                    vars(owner)[key] = new  # so that it is not taken for a patch by the test
                else:
                    setattr(owner, key, new)


class _WatchedFunction:
    """Passes for the function: a test may read its docstring, its signature or its ``cache_info``."""

    def __init__(self, watch: CallWatch, name: str, function: Any) -> None:
        vars(self).update(_watch=watch, _name=name, __wrapped__=function)
        vars(self).update(__doc__=function.__doc__, __module__=function.__module__)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._watch.call(self._name, self.__wrapped__, arguments, keywords)

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)


def _wrapped_member(member: Any, wrap: Callable[[Any], Any]) -> Any:
    if isinstance(member, property):
        return property(wrap(member.fget), member.fset and wrap(member.fset), member.fdel, member.__doc__)
    if isinstance(member, cached_property):
        cached = cached_property(wrap(member.func))
        cached.attrname = member.attrname
        return cached
    if isinstance(member, (staticmethod, classmethod)):
        return type(member)(wrap(member.__func__))
    return wrap(member) if inspect.isfunction(inspect.unwrap(member)) else None


def _effect(value: Any, before: str, after: str | None) -> str:
    """A changed argument counts, since a method that always returns None may still do its work."""
    if after == before:
        return NOTHING if value is None else _digest(value) or VARIED
    return (after and _digest((value, after))) or VARIED


def _digest(value: Any) -> str | None:
    """None for what cannot be compared without using it up, such as a generator."""
    try:
        return blake2b(pickle.dumps(value), digest_size=8).hexdigest()
    except Exception:
        return None
