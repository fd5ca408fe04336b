"""Replacing a student's faulty functions by right ones, without the reference's code coming here.

A stand-in sends its arguments to the judge, which has them answered by the reference in another child.
The exception is a class for which the domain has a stand-in of its own.
"""

import inspect
import marshal
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from grader.model.messages import StandInCall, StandInReply, StandInSpec
from grader.runner.attributes import MISSING, snapshot, stored
from grader.runner.importer import Placeholder
from grader.runner.lending import exception_named
from grader.runner.repeatable import serial_hash
from grader.runner.signals import Blocked, Fault, Undefined
from grader.runner.transport import FIRST_PARTS, CannotTravel, Transport
from grader.runner.values import SCALARS
from grader.runner.work import Work

MOST_PARTS = 5_000

_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


class StandIns:
    def __init__(
        self, work: Work, send: Callable[[StandInCall], StandInReply], announce: Callable[[str], None]
    ) -> None:
        """``send`` has a call answered. ``announce`` tells the judge of a stand-in that answers here."""
        self._work, self._send, self._announce = work, send, announce
        self._replies: dict[str | bytes, StandInReply] = {}
        self._is_installed = self._constructing = False
        self._announced: set[str] = set()
        self.check: Mapping[str, Any] = {}
        """The names that the running check's code defines."""
        self.misfits: set[str] = set()

    def begin(self, specs: Sequence[StandInSpec], judged: str) -> None:
        """Start on a function. The judge must learn which stand-ins this one uses, whatever came before."""
        self._announced, self.misfits = set(), set()
        if not self._is_installed:
            self._is_installed = True
            for spec in specs:
                self._install(spec, judged)

    def _note_use(self, name: str) -> None:
        if name not in self._announced:
            self._announced.add(name)
            self._announce(name)

    def _install(self, spec: StandInSpec, judged: str) -> None:
        work, name = self._work, spec["name"]
        owner = name.partition(".")[0]
        own = self._own(owner)
        if supplied := work.domain.stand_in(spec, partial(self._note_use, name)):
            work.replace(name, supplied)
        elif not spec["members"]:
            stand_in = self._function(name, own, spec)
            work.replace(name, stand_in)
            if getattr(own, "__func__", own) is not getattr(other := self._own(judged), "__func__", other):
                _redirect(own, stand_in)
        else:
            if not isinstance(own, type) or spec["fresh_class"]:
                own = type(owner, (), {"__hash__": serial_hash})
                work.replace(owner, own)
            for member, kind in spec["members"].items():
                setattr(own, member, self._member(f"{owner}.{member}", kind, vars(own).get(member), spec))

    def _own(self, name: str) -> Any:
        with suppress(Undefined):
            if not isinstance(own := self._work[name], Placeholder):
                return own
        return None

    def _member(self, name: str, kind: str, own: Any, spec: StandInSpec) -> Any:
        if name.endswith(".__init__"):
            return self._constructor(name, own if spec["keep_own"] else None)
        function = self._function(name, own, spec)
        if kind == "property":
            return property(function)
        if kind == "static":
            return staticmethod(function)
        return function

    def _function(self, name: str, own: Any, spec: StandInSpec) -> Callable[..., Any]:
        most = spec["parameters"] if name == spec["name"] else -1
        collection = _COLLECTIONS.get(spec["collection"]) if name == spec["name"] else None
        signature = _signature(own)

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if keywords and signature:
                # The student's own function may call its parameters anything.
                with suppress(TypeError):
                    bound = signature.bind(*arguments, **keywords)
                    arguments, keywords = bound.args, bound.kwargs
            extras = []
            if 0 <= most <= len(arguments) and _takes(signature, arguments, keywords, most):
                extras, arguments, keywords = [*arguments[most:], *keywords.values()], arguments[:most], {}
                self.misfits.add(spec["name"])
            value = self._call(name, list(arguments), keywords, extras)
            is_collection = type(value) in _COLLECTIONS.values()
            return collection(value) if collection and is_collection else value

        return stand_in

    def _constructor(self, name: str, own: Any) -> Callable[..., None]:
        """The student's own constructor, if it can run, and then the fields that it should have set."""

        def init(instance: Any, *arguments: Any, **keywords: Any) -> None:
            fields = self._call(name, list(arguments), keywords, [])
            if own and not self._constructing:
                self._constructing = True
                try:
                    with suppress(Exception, Fault):
                        own(instance, *_copied(arguments), **keywords)
                finally:
                    self._constructing = False
            _correct(instance, fields)

        return init

    def _call(self, name: str, arguments: list[Any], keywords: Mapping[str, Any], extras: list[Any]) -> Any:
        """``extras`` are the arguments that only the student's own function takes."""
        try:
            # A search may ask the same thing a million times, and this is far quicker than packing it.
            plain = marshal.dumps((name, arguments, dict(keywords)), 2)
        except ValueError:
            plain = b""
        if plain and plain in self._replies:
            self._note_use(name)
            return self._take(name, self._replies[plain], arguments)
        most_parts = FIRST_PARTS
        memo: dict[int, Any] = {}
        while most_parts <= MOST_PARTS:
            transport = Transport(self._work, self.check, most_parts)
            transport.memo = memo
            try:
                packed = transport.pack(arguments), transport.pack(dict(keywords)) if keywords else None
            except CannotTravel:
                self._announce(name)
                break
            key = plain or f"{name}{packed}"
            if key not in self._replies:
                needs_check = any(module == "checks" for module, _ in transport.named)
                self._replies[key] = self._send(
                    {"name": name, "arguments": packed[0], "keywords": packed[1], "needs_check": needs_check}
                )
            self._note_use(name)
            reply = self._replies[key]
            if "guessed" in reply:
                self.misfits.add(name)
            if not reply.get("deeper"):
                value = self._take(name, reply, arguments)
                return self._work.domain.fit_to_caller(name, value, arguments, extras, memo)
            most_parts *= 2
        raise Blocked(name)

    def _take(self, name: str, reply: StandInReply, arguments: list[Any]) -> Any:
        if "raised" in reply:
            # Without __init__, since that of the student's own class may take any arguments.
            kind = exception_named(self._work, reply["raised"][0])
            raise kind.__new__(kind, reply["raised"][1])
        if "value" not in reply:
            raise Blocked(name)
        if len(reply) == 1 and type(reply["value"]) in SCALARS:
            return reply["value"]
        transport = Transport(self._work, self.check)
        try:
            changed, value = transport.unpack(reply.get("arguments")), transport.unpack(reply["value"])
        except (CannotTravel, Undefined):
            raise Blocked(name) from None
        if changed is None:
            return value
        for argument, after in zip(arguments, changed, strict=True):
            _overwrite(argument, after)
        return next((old for old, new in zip(arguments, changed, strict=True) if new is value), value)


def _signature(function: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _takes(signature: inspect.Signature | None, arguments: Any, keywords: Any, most: int) -> bool:
    """Whether a call has more arguments than the reference takes, and the student's own function has them."""
    return signature is not None and most < len(arguments) + len(keywords) <= len(signature.parameters)


def _redirect(own: Any, stand_in: Callable[..., Any]) -> None:
    """Make the student's function itself call the stand-in, since a table or a default may hold it."""

    def forward(*arguments: Any, _to: Any, **keywords: Any) -> Any:
        return _to(*arguments, **keywords)

    if isinstance(own, MethodType):
        # As after ``solve = solver.solve``, where the solver's other methods reach it through ``self``.
        holder = own.__self__ if isinstance(own.__self__, type) else type(own.__self__)
        with suppress(AttributeError, TypeError):
            setattr(holder, own.__name__, staticmethod(stand_in))
        return
    own = inspect.unwrap(own) if own else None
    if isinstance(own, FunctionType) and not own.__closure__:
        own.__code__, own.__defaults__, own.__kwdefaults__ = forward.__code__, None, {"_to": stand_in}


def _copied(arguments: tuple[Any, ...]) -> list[Any]:
    """A faulty constructor may change the list that it is given."""
    return [argument[:] if type(argument) is list else argument for argument in arguments]


def _correct(instance: Any, fields: Mapping[str, Any]) -> None:
    """Give it the right fields, under the student's own names and in their own type of sequence."""
    own = stored(instance)
    spare = [name for name in own if name not in fields]
    for name, right in fields.items():
        twin = name if name in own else next((each for each in spare if _alike(own[each], right)), name)
        spare = [each for each in spare if each != twin]
        held = own.get(twin, MISSING)
        if held is MISSING or snapshot(held) != snapshot(right):
            with suppress(AttributeError):
                object.__setattr__(
                    instance, twin, type(held)(right) if _are_sequences(held, right) else right
                )


def _are_sequences(*values: Any) -> bool:
    return all(type(value) in (list, tuple) for value in values)


def _alike(one: Any, other: Any) -> bool:
    return type(one) is type(other) or _are_sequences(one, other)


def _overwrite(old: Any, new: Any) -> None:
    """Change ``old`` in place, as the reference changed its copy."""
    if type(old) is list and len(old) == len(new) and all(type(each) is list for each in (*old, *new)):
        for row, after in zip(old, new, strict=True):
            _overwrite(row, after)
    elif isinstance(old, list):
        old[:] = new
    elif isinstance(old, deque):
        old.clear()
        old.extend(new)
    elif isinstance(old, (dict, set)):
        old.clear()
        old.update(new)
    elif (
        type(old) is type(new) and not isinstance(old, (tuple, Enum)) and not callable(old) and old is not new
    ):
        for name, value in stored(new).items():
            object.__setattr__(old, name, value)
