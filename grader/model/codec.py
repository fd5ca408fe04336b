"""Frozen dataclasses to JSON data and back, following their type annotations."""

import json
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from grader.model.note import Note, NoteKind

T = TypeVar("T")

_PLAIN = {str, int, float, bool, type(None)}


def encode(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, (tuple, list)):
        return [encode(item) for item in value]
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Note):
        return {"kind": value.kind.value, "text": str(value)}
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Decimal):
        # A float prints as the shortest text that reads back the same, so 7.3 stays 7.3.
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    return {name: encode(item) for name, item in vars(value).items()}


def decode(kind: type[T], data: Any) -> T:
    """Unknown keys are passed over and missing ones take their defaults, so fields can be added."""
    return typing.cast(T, _decoder(kind)(data))  # type: ignore[arg-type]


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        if len(arguments) > 2:
            return _as_it_is  # any JSON value
        return lambda data: None if data is None else _decoder(arguments[0])(data)
    if origin is tuple:
        return lambda data: tuple(map(_decoder(arguments[0]), data))
    if origin is Mapping and _decoder(arguments[1]) is not _as_it_is:
        return lambda data: {key: _decoder(arguments[1])(item) for key, item in data.items()}
    if kind is Note:
        return _note
    if kind is Decimal:
        return lambda data: Decimal(str(data))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind
    if isinstance(kind, type) and is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        decoders = cache(lambda: {field.name: _decoder(hints[field.name]) for field in fields(kind)})

        def build(data: Any) -> Any:
            known = decoders()  # looked up late, since a class may hold others of its own kind
            return kind(**{name: known[name](item) for name, item in data.items() if name in known})

        return build
    return _as_it_is


def _note(data: Any) -> Note:
    if isinstance(data, str):  # a result's JSON has the kinds in a list of their own
        return Note(NoteKind.OTHER, data)
    return Note(NoteKind(data["kind"]), data["text"])


def _as_it_is(data: Any) -> Any:
    return data


def as_json(value: Any) -> str:
    """For a digest. It is several times quicker than encoding first, which matters for a large plan."""
    return json.dumps(
        value, default=lambda each: vars(each) if is_dataclass(each) else encode(each), sort_keys=True
    )
