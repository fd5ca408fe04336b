"""Python values as JSON, keeping apart what JSON would merge: lists, tuples, sets and dictionaries.

A list is a JSON list. Anything else that JSON lacks is an object whose one key names its kind. What is no
plain data at all goes to the ``other`` function of the caller.
"""

import math
from collections.abc import Callable
from typing import Any

SCALARS = frozenset({type(None), bool, str})
CONTAINERS = (list, tuple, set, frozenset, dict)
MOST_DEPTH = 40

_NESTED = (list, dict)
_LARGEST = 2**2000  # Python refuses to print a number of more than a few thousand digits
_BUILDERS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "set": set, "frozenset": frozenset}

Other = Callable[[Any], Any]


def pack(value: Any, other: Other, depth: int = MOST_DEPTH) -> Any:
    kind = type(value)
    if kind in SCALARS or (kind is int and -_LARGEST < value < _LARGEST):
        return value
    if kind is float:
        return value if math.isfinite(value) else {"float": repr(value)}
    if kind is bytes:
        return {"bytes": value.hex()}
    if not depth:
        return {"is": ["other", "something nested very deeply"]}
    if kind is list or kind is tuple:
        items = [item if type(item) in SCALARS else pack(item, other, depth - 1) for item in value]
        return items if kind is list else {"tuple": items}
    if kind is set or kind is frozenset:
        return {kind.__name__: sorted((pack(item, other, depth - 1) for item in value), key=repr)}
    if kind is dict:
        return {"dict": [[pack(part, other, depth - 1) for part in pair] for pair in value.items()]}
    return other(value)


def unpack(data: Any, other: Other) -> Any:
    if type(data) is list:
        return [unpack(item, other) if type(item) in _NESTED else item for item in data]
    if type(data) is not dict:
        return data
    kind, content = next(iter(data.items()))
    if kind in _BUILDERS:
        return _BUILDERS[kind](unpack(content, other))
    if kind == "dict":
        return dict(unpack(content, other))
    if kind == "float":
        return float(content)
    return bytes.fromhex(content) if kind == "bytes" else other(data)


def refill(container: Any, items: Any) -> None:
    """Put a copy's items back into the list, set or dictionary itself, since others hold on to that."""
    container.clear()
    if isinstance(container, list):
        container.extend(items)
    else:
        container.update(items)
