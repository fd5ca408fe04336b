"""Answers that are plain values, as ``grader.runner.values`` packs them: comparing and showing them."""

from collections.abc import Hashable
from typing import Any

from grader.compare.shapes import freeze
from grader.games.judge.boards import Boards, listing
from grader.model.text import one_line

_BRACKETS = {
    "list": "[{}]",
    "tuple": "({})",
    "set": "{{{}}}",
    "frozenset": "frozenset({{{}}})",
    "dict": "{{{}}}",
}


def kind_of(value: Any) -> str:
    """ "list", "tuple", "set", "frozenset" or "dict"; or nothing for what is no collection."""
    if type(value) is list:
        return "list"
    if type(value) is dict and len(value) == 1:
        ((kind, items),) = value.items()
        return kind if kind in _BRACKETS and type(items) is list else ""
    return ""


def items_of(value: Any) -> list[Any]:
    """Of a collection. Those of a dictionary are pairs."""
    items: list[Any] = value if type(value) is list else value[kind_of(value)]
    return items


def label_of(value: Any, boards: Boards) -> Any:
    """For a state or another object, what the child could tell of it."""
    return value["is"] if type(value) is dict and boards.is_label(value.get("is")) else None


def identity(value: Any, boards: Boards) -> Hashable:
    """Equal for equal answers. A list equals a tuple of the same items, and True is 1."""
    if type(value) not in (list, dict):
        return value  # type: ignore[no-any-return]
    if kind := kind_of(value):
        items = (identity(item, boards) for item in items_of(value))
        return ("sequence", *items) if kind in ("list", "tuple") else (kind == "dict", frozenset(items))
    if label := label_of(value, boards):
        return (boards.identity(label), identity(value.get("fields"), boards))
    return freeze(value)  # type: ignore[no-any-return]


def is_opaque(value: Any, what: str = "other") -> bool:
    """Whether it holds an object of which nothing but the class is known."""
    if kind_of(value):
        return any(is_opaque(item, what) for item in items_of(value))
    label = value.get("is") if type(value) is dict and "fields" not in value else None
    return type(label) is list and len(label) == 2 and label[0] == what and str(label[1]).startswith("<")


def show(value: Any, boards: Boards) -> str:
    """Much as Python would print it."""
    if kind := kind_of(value):
        items = items_of(value)
        if kind == "dict":
            shown = [
                ": ".join(show(part, boards) for part in pair[:2])
                for pair in items[:50]
                if type(pair) is list
            ]
        else:
            shown = [show(item, boards) for item in items[:50]]
        if not items and "set" in kind:
            return f"{kind}()"
        return one_line(
            _BRACKETS[kind].format(listing(shown) + "," * (kind == "tuple" and len(items) == 1)), 200
        )
    if label := label_of(value, boards):
        fields = f" with {show(value['fields'], boards)}" if "fields" in value else ""
        return "the state " * (label[0] in ("board", "toy")) + boards.show_label(label) + fields
    if type(value) is dict and type(value.get("float")) is str:
        return one_line(value["float"], 10)
    return one_line(repr(value), 200)
