"""A stand-in from outside: a function that is called as the student's own is, and calls the right one."""

import inspect
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import FunctionType, MethodType
from typing import Any

from grader.model.domain import InChild
from grader.model.messages import StandInSpec
from grader.model.module_names import owner_of
from grader.runner.attributes import stored
from grader.runner.layouts import are_of_a_kind
from grader.runner.signals import Blocked, Fault

Later = Callable[[], Any]
"""Gives the reference's version, which is not run until it is needed. Raises Blocked if there is none."""

_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
# A stand-in that is on the stack this often when it overflows is a part of the endless recursion.
_MANY_CALLS = 50


@dataclass
class Forwarding:
    """For one stand-in."""

    spec: StandInSpec
    on_use: Callable[[], None]
    on_misfit: Callable[[], None]
    domain: Callable[[], InChild]
    _is_constructing: bool = False
    _goes_in_circles: bool = False

    def function(self, own: Any, right: Later, member: str = "") -> Any:
        spec = self.spec
        is_graded = spec["name"] == ".".join(filter(None, (owner_of(spec["name"]), member)))
        most = spec["parameters"] if is_graded else -1
        collection = _COLLECTIONS.get(spec["collection"]) if is_graded else None
        signature, keyword_only = _signature(own), cache(lambda: _keyword_only(right()))

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            self.on_use()
            if self._goes_in_circles:
                raise Blocked(spec["name"])
            if signature and (keywords or keyword_only()):
                # The student's own function may call its parameters anything, and take them all by position.
                with suppress(TypeError):
                    bound = signature.bind(*arguments, **keywords)
                    named = {key: bound.arguments.pop(key) for key in keyword_only() & bound.arguments.keys()}
                    arguments, keywords = bound.args, bound.kwargs | named
            extras = []
            if 0 <= most <= len(arguments) and _takes(signature, len(arguments) + len(keywords), most):
                extras, arguments, keywords = [*arguments[most:], *keywords.values()], arguments[:most], {}
                self.on_misfit()
            try:
                value = right()(*arguments, **keywords)
            except RecursionError as error:
                # The reference's function calls one of the student's, and theirs calls this one.
                vars(error)[spec["name"]] = calls = vars(error).get(spec["name"], 0) + 1
                if calls > _MANY_CALLS:
                    self._goes_in_circles = True
                    raise Blocked(spec["name"]) from None
                raise
            if is_graded and (extras or spec["settings"]):
                value = self.domain().fit_to_caller(spec, value, arguments, extras)
            return collection(value) if collection and type(value) in _COLLECTIONS.values() else value

        # A caller may use its name, or ``cache_clear``.
        stand_in.__name__ = getattr(own, "__name__", member or spec["name"])
        vars(stand_in).update({key: getattr(own, key) for key in dir(own) if not key.startswith("_")})
        return stand_in

    def member(self, name: str, own: Any, holder: Later) -> Any:
        """``holder`` gives what has the reference's members."""

        def part(*keys: str) -> Later:
            """The function inside a property or a static method."""

            def find() -> Any:
                found = inspect.getattr_static(holder(), name)
                return next((getattr(found, key) for key in keys if hasattr(found, key)), found)

            return cache(find)

        kind = self.spec["members"][name]
        if kind == "property":
            return property(
                self.function(None, part("fget", "func"), name), self.function(None, part("fset"), name)
            )
        function = self.function(function_in(own), part("__func__"), name)
        if name == "__init__" and own and self.spec["keep_own"]:
            return self._constructor(own, function)
        return {"static": staticmethod, "class": classmethod}.get(kind, lambda plain: plain)(function)

    def _constructor(self, own: Any, right: Callable[..., None]) -> Callable[..., None]:
        """The student's own constructor first, if it can run. Their methods may need what else it sets."""

        def init(instance: Any, *arguments: Any, **keywords: Any) -> None:
            if not self._is_constructing:
                self._is_constructing = True
                try:
                    # A faulty constructor may change the list that it is given.
                    copies = [each[:] if type(each) is list else each for each in arguments]
                    with suppress(Exception, Fault):
                        own(instance, *copies, **keywords)
                finally:
                    self._is_constructing = False
            theirs = stored(instance)
            right(instance, *arguments, **keywords)
            _keep_their_forms(instance, theirs, self.domain())

        return init


def function_in(thing: Any) -> Any:
    return getattr(thing, "__func__", thing)


def redirect(own: Any, stand_in: Callable[..., Any], files: Container[str]) -> None:
    """Make a function in these ``files`` call the stand-in, since a decorator or an alias may hold it."""

    def forward(*arguments: Any, _to: Any, **keywords: Any) -> Any:
        return _to(*arguments, **keywords)

    function = inspect.unwrap(function_in(own))
    if not isinstance(function, FunctionType) or function.__code__.co_filename not in files:
        return
    if isinstance(own, MethodType):
        # As after ``solve = solver.solve``, where the solver's other methods reach it through ``self``.
        holder = own.__self__ if isinstance(own.__self__, type) else type(own.__self__)
        with suppress(AttributeError, TypeError):
            setattr(holder, own.__name__, staticmethod(stand_in))
    elif not function.__closure__:
        function.__code__, function.__defaults__ = forward.__code__, None
        function.__kwdefaults__ = {"_to": stand_in}


def _signature(function: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _keyword_only(function: Any) -> set[str]:
    signature = _signature(function)
    parameters = signature.parameters.values() if signature else ()
    return {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}


def _takes(signature: inspect.Signature | None, count: int, most: int) -> bool:
    """Whether a call has more arguments than the reference takes, and the student's own function has them."""
    return signature is not None and most < count <= len(signature.parameters)


def _keep_their_forms(instance: Any, theirs: dict[str, Any], domain: InChild) -> None:
    """Where the student's constructor stored a tuple for a list, say, their methods may rely on that."""
    for name, right in stored(instance).items():
        if (held := theirs.get(name, right)) is right:
            continue
        with suppress(Exception):
            # It may be an array, a member of an IntEnum, or a board with its rows in order.
            is_equal = list(held) == list(right) if type(right) in (list, tuple) else held == right
            if is_equal and type(held) is type(right):
                continue  # theirs may be shared with the caller, and the right one is a copy
            if is_equal or domain.are_same(held, right):
                object.__setattr__(instance, name, held)
            elif are_of_a_kind(held, right) and type(held) is not type(right):
                object.__setattr__(instance, name, type(held)(right))
