"""The nodes of the trees that the grader supplies, so that a function of trees is judged on its own."""

import re
from collections.abc import Callable
from typing import Any

from grader.child.importer import Placeholder
from grader.child.signals import Fault
from grader.child.toys import Toy, toy_tree


class _CallableList(list[Any]):
    """For a student whose ``.moves`` is a method. That is charged where it was written."""

    def __call__(self) -> list[Any]:
        return self


def node_class(own: Any, source: str, game: dict[str, Any], names: dict[str, str]) -> type:
    """A plain record of a state and children, with the student's attribute names and helper methods."""
    state_names = {
        "state",
        game["node_state"],
        names.get("node_state"),
        *_guess_state_names(source, game["tree"]),
    }
    children_names = {"moves", game["children"], names.get("children")}
    held = dict.fromkeys(filter(None, state_names | children_names))
    container = _CallableList if names.get("children_style") == "method" else list

    def init(self: Any, *args: Any, **keywords: Any) -> None:
        moves = keywords.pop("moves", args[1] if len(args) > 1 else None)
        state = [*args, *keywords.values()][0]
        if moves is None and isinstance(state, Toy):
            moves = toy_tree(dict(state._game), state._name, type(self)).moves
        moves = _unlisted(game["tree"]) if moves is None else container(moves)
        for name in held:
            object.__setattr__(self, name, moves if name in children_names else state)

    body = {
        **held,
        "__new__": lambda kind, *args, **keywords: object.__new__(kind),
        "__init__": init,
        "__eq__": object.__eq__,
        "__hash__": object.__hash__,
        "__setattr__": object.__setattr__,
    }
    if isinstance(own, type) and not isinstance(own, Placeholder):
        try:
            derived = type(game["tree"], (own,), body)
            derived(None, ())
            return derived
        except Exception:
            pass
    return type(game["tree"], (), body)


def _unlisted(tree: str) -> Any:
    """The children of a stand-in that was given none. Working them out is the student's task, not ours."""

    def refuse(*args: object) -> Any:
        raise Fault(f"makes a {tree} without a list of children, so that node has all of its moves below it.")

    return type("Unlisted", (), {"__iter__": refuse, "__len__": refuse, "__call__": refuse})()


def _guess_state_names(source: str, tree: str) -> list[str]:
    """From the text, for a class that cannot be run: the attributes that get the first argument."""
    header = re.search(rf"class\s+{tree}\b.*?def\s+__init__\s*\(\s*(\w+)\s*,\s*(\w+)", source, re.DOTALL)
    if not header:
        return []
    itself, state = header.groups()
    found = re.findall(
        rf"\b{itself}\.(\w+)[ \t]*(?::[^=\n]*)?=[ \t]*{state}[ \t]*(?:#|$)", source[header.end() :], re.M
    )
    return [f"_{tree}{name}" if name.startswith("__") else name for name in found]


def looked_up(values: dict[str, Any]) -> Callable[..., Any]:
    """A stand-in for a function of trees, which reads a toy tree's value from a table."""
    return lambda tree, *args, **keywords: values[tree.state._name]
