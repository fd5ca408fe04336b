"""Looking inside a student's object without its ``__repr__``, ``__eq__`` or ``__hash__``."""

from typing import Any

from grader.model.domain import MISSING as MISSING


def stored(thing: object) -> dict[str, Any]:
    """What it holds in its dictionary, its slots or its named fields."""
    names = [*getattr(thing, "__dict__", ()), *getattr(type(thing), "_fields", ())]
    for kind in type(thing).__mro__:
        names += [name for name, value in vars(kind).items() if type(value).__name__ == "member_descriptor"]
    values = {name: getattr(thing, name, MISSING) for name in names if not name.startswith("__")}
    return {name: value for name, value in values.items() if value is not MISSING}


def attribute(thing: object, name: str) -> Any:
    """The attribute, or MISSING. An AttributeError from inside a property is the student's to see."""
    try:
        return getattr(thing, name)
    except AttributeError as error:
        if getattr(error, "name", name) == name and getattr(error, "obj", thing) is thing:
            return MISSING
        raise


def snapshot(thing: Any, depth: int = 4) -> Any:
    """A value to compare with another snapshot: equal when the two objects hold the same data."""
    if thing is None or type(thing) in (bool, int, float, str, bytes):
        return thing
    if depth == 0:
        return None
    if callable(thing):
        return id(thing)
    if isinstance(thing, dict):
        thing = list(thing.items())
    elif hasattr(thing, "tolist"):
        thing = [thing.tolist()]
    if isinstance(thing, (list, tuple, set, frozenset)):
        return [snapshot(item, depth - 1) for item in thing]
    return {name: snapshot(value, depth - 1) for name, value in stored(thing).items()}


def sketch(thing: Any, depth: int = 2) -> str:
    """A short phrase for a value that is not of the kind expected."""
    if thing is None or type(thing) in (bool, float):
        return repr(thing)
    if type(thing) is int:
        return repr(thing) if thing.bit_length() < 100 else "a huge number"
    if type(thing) is str:
        return repr(thing[:40])
    if type(thing) in (list, tuple) and depth:
        items = [sketch(item, depth - 1) for item in thing[:8]]
        if len(thing) > 8:
            items.append("...")
        return ("[{}]" if type(thing) is list else "({})").format(", ".join(items))
    return f"<{type(thing).__name__[:40]}>"
