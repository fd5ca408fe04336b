"""Answers that are plain values, as ``grader.runner.values`` packs them: comparing and showing them."""

from collections.abc import Hashable
from itertools import zip_longest
from typing import Any

from grader.compare.shapes import freeze
from grader.model.domain import InJudge
from grader.model.text import MOST_LISTED, listing, one_line

_MOST_SHOWN = 200  # characters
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


def label_of(value: Any, domain: InJudge) -> Any:
    """For an object, what the child could tell of it."""
    return value["is"] if type(value) is dict and domain.is_label(value.get("is")) else None


def identity(value: Any, domain: InJudge) -> Hashable:
    """Equal for equal answers. A list equals a tuple of the same items, and True is 1."""
    if type(value) not in (list, dict):
        return value  # type: ignore[no-any-return]
    if kind := kind_of(value):
        items = (identity(item, domain) for item in items_of(value))
        return ("sequence", *items) if kind in ("list", "tuple") else (kind == "dict", frozenset(items))
    if label := label_of(value, domain):
        return (domain.identity(label), identity(value.get("fields"), domain))
    return freeze(value)  # type: ignore[no-any-return]


def is_opaque(value: Any, what: str = "other") -> bool:
    """Whether it holds an object of which nothing but the class is known, with this kind of label."""
    if kind_of(value):
        return any(is_opaque(item, what) for item in items_of(value))
    return type(value) is dict and value.get("opaque") == what


def show(value: Any, domain: InJudge) -> str:
    """Much as Python would print it."""
    if kind := kind_of(value):
        items = items_of(value)
        if kind == "dict":
            shown = [
                ": ".join(show(part, domain) for part in pair[:2])
                for pair in items[:50]
                if type(pair) is list
            ]
        else:
            shown = [show(item, domain) for item in items[:50]]
        if not items and "set" in kind:
            return f"{kind}()"
        comma = "," if kind == "tuple" and len(items) == 1 else ""
        return one_line(_BRACKETS[kind].format(listing(shown) + comma), _MOST_SHOWN)
    if label := label_of(value, domain):
        fields = f" with {show(value['fields'], domain)}" if "fields" in value else ""
        return one_line(domain.show_answer(label), 130) + fields
    if type(value) is dict and type(value.get("float")) is str:
        return one_line(value["float"], 10)
    return one_line(repr(value), _MOST_SHOWN)


def unseen_difference(value: Any, right: Any, domain: InJudge) -> str:
    """A sentence on where two lists or tuples first differ, if they are too long to be shown whole."""
    nothing, path, is_cut = object(), "", False
    while {kind_of(value), kind_of(right)} <= {"list", "tuple"}:
        is_cut = is_cut or any(
            len(items_of(each)) > MOST_LISTED or len(show(each, domain)) == _MOST_SHOWN
            for each in (value, right)
        )
        for at, pair in enumerate(zip_longest(items_of(value), items_of(right), fillvalue=nothing)):
            if nothing in pair or identity(pair[0], domain) != identity(pair[1], domain):
                (value, right), path = pair, f"{path}[{at}]"
                break
        else:
            return ""
    own, due = ("nothing" if each is nothing else show(each, domain) for each in (value, right))
    return f"They first differ at {path}, which holds {own} in place of {due}." if is_cut else ""
