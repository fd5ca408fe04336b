"""The other end of a stand-in: in a child that holds the reference and no student code, answer its calls."""

import builtins
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from grader.model.messages import Borrow, StandInReply
from grader.runner.attributes import stored
from grader.runner.signals import Fault, Undefined
from grader.runner.transport import CannotTravel, Deeper, Transport
from grader.runner.work import Work

MOST_PARTS = 20_000


def lend(work: Work, request: Borrow, check: Mapping[str, Any]) -> StandInReply:
    call, incoming = request["call"], Transport(work, check)

    def outgoing() -> Transport:
        transport = Transport(work, check, MOST_PARTS)
        transport.field_names = incoming.field_names
        return transport

    try:
        arguments = incoming.unpack(call["arguments"])
        is_one_way = incoming.is_one_way
        keywords = incoming.unpack(call["keywords"]) or {}
        before = None if is_one_way else outgoing().pack(arguments)
    except (Exception, Fault):
        return {}
    reply: StandInReply = {"guessed": True} if incoming.field_names else {}
    try:
        value = _call(work, call["name"], arguments, keywords)
        value = work.domain.restrict(value, arguments, request["settings"])
        transport = outgoing()
        if is_one_way or (after := transport.pack(arguments)) == before:
            return {**reply, "value": outgoing().pack(value)}
        return {**reply, "arguments": after, "value": transport.pack(value)}
    except Deeper:
        return {"deeper": True}
    except (CannotTravel, Fault, MemoryError):
        return {}
    except Exception as error:
        is_method = "." in call["name"] and bool(arguments)
        if isinstance(error, AttributeError) and is_method and error.obj is arguments[0]:
            return {}  # the student's object keeps other data than the reference's
        # The text of Python's own errors can quote the reference, so only the type is passed on.
        kind = next(kind for kind in type(error).__mro__ if exception_named(work, kind.__name__) is kind)
        return {**reply, "raised": (kind.__name__, f"a right {call['name']}() refuses these arguments")}


def exception_named(work: Work, name: str) -> type[Exception]:
    """One of Python's own, or a class under [files]. For any other name it is Exception."""
    with suppress(Undefined):
        found = work[name] if work.is_wanted(name) else getattr(builtins, name, None)
        if isinstance(found, type) and issubclass(found, Exception):
            return found
    return Exception


def _call(work: Work, name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    owner, _, member = name.partition(".")
    if member == "__init__":
        return stored(work[owner](*arguments, **keywords))
    function = getattr(work[owner], member) if member else work[owner]
    if not callable(function):
        return getattr(arguments[0], member)  # a property
    return function(*arguments, **keywords)
