"""The grader's own tree nodes. They stand in for a faulty tree class, and make up the supplied trees."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.games.child.adapter import Game
from grader.games.child.states import is_toy
from grader.runner.importer import Placeholder
from grader.runner.repeatable import serial_hash
from grader.runner.signals import Blocked, Fault

# Compiled here, once, by the server from which every child is forked.
_CLASS = re.compile(r"\bclass\s+(\w+)")
_HEADER = re.compile(r"def\s+__init__\s*\(\s*(\w+)\s*,\s*(\w+)[^,)]*(?:,\s*(\w+))?")
_END_OF_METHOD = re.compile(r"\n(?:\S|[ \t]+(?:def |@))")
_ASSIGNMENT = re.compile(r"^([ \t]*)\w+\.(\w+)[ \t]*(?::[^=\n]*)?=[ \t]*([^#\n]*)", re.MULTILINE)
_FOR_CHILDREN = re.compile(r"move|child|kid|sub|branch|next|succ")
_BUILDS_MORE = re.compile(r"\b(?:type|__class__|self\.\w+\()")


class _CallableList(list[Any]):
    """For a student whose ``.moves`` is a method. That is charged where it was written."""

    def __call__(self) -> list[Any]:
        return self


def node_class(own: Any, source: str, game: Game, names: dict[str, str]) -> type:
    """A state and its children, with the student's attribute names and helper methods.

    A node that is given no children has one for every move, made when they are first asked for.
    """
    parameters, assignments = _read_constructor(source, game.tree)
    guessed = [name for name, value in assignments.items() if value in parameters[1:2]]
    state_names = {"state", game.node_state, names.get("node_state", "state"), *(guessed or parameters[1:2])}
    children_names = {"moves", game.children, names.get("children", "moves")}
    if parameters[2:] and _FOR_CHILDREN.search(parameters[2] or ""):
        children_names.update(name for name, value in assignments.items() if value == parameters[2])
    container = _CallableList if "children_method" in names else list
    # Such as ``self.value = None`` or ``self.over = state.isover()``, which the student's functions may read.
    extras = {}
    for name, value in assignments.items():
        is_held = name in state_names or name in children_names
        if not is_held and game.tree not in value and not _BUILDS_MORE.search(value):
            with suppress(SyntaxError, ValueError):
                extras[name] = compile(value, "<extra>", "eval")

    def init(self: Any, *arguments: Any, **keywords: Any) -> None:
        type(self)._on_use()
        # The student's own constructor may call its parameters anything.
        named = sorted(keywords.values(), key=lambda value: value is None or type(value) is list)
        state, children, *_ = (*arguments, *named, None, None)
        self._below = container(children) if isinstance(children, Iterable) else None
        for name in state_names:
            setattr(self, name, state)
        for name, code in extras.items():
            with suppress(Exception, Fault):
                setattr(self, name, eval(code, dict(zip(parameters, (self, state, None), strict=True))))

    def get_children(self: Any) -> Any:
        if self._below is None:
            has_ended = self._stops_at_the_end and (game.has_lost(self.state) or game.is_drawn(self.state))
            self._below = container(() if has_ended else map(type(self), _successors(game, self.state)))
        return self._below

    body = {
        **dict.fromkeys([*state_names, *extras.keys() & set(dir(own))]),
        **dict.fromkeys(
            children_names, property(get_children, lambda self, to: vars(self).update(_below=to))
        ),
        "_stands_for": own,
        "_stops_at_the_end": False,
        "_on_use": staticmethod(lambda: None),
        "__new__": lambda kind, *args, **keywords: object.__new__(kind),
        "__init__": init,
        "__eq__": object.__eq__,
        "__hash__": serial_hash,
        "__setattr__": object.__setattr__,
    }
    if isinstance(own, type) and not isinstance(own, Placeholder):
        with suppress(Exception):
            derived = type(game.tree, (own,), body)
            derived(None, ())
            return derived
    return type(game.tree, (), body)


def is_ours(thing: object) -> bool:
    """Whether it is a node of ``node_class``."""
    return "_stands_for" in vars(type(thing))


def _successors(game: Game, state: Any) -> Iterable[Any]:
    if not game.state and not is_toy(state) and not hasattr(state, game.moves):
        try:
            game.find(game.moves)
        except Exception:
            why = "makes a node with no list of children, and the Game does not say how to move."
            raise Blocked(game.tree, why) from None
    return game.successors(state)


def _read_constructor(source: str, tree: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """Its first three parameters, and what it assigns to each attribute.

    This reads the text, since the class may be one that cannot be run.
    """
    start = next((found for found in _CLASS.finditer(source) if found[1] == tree), None)
    header = start and _HEADER.search(source, start.end())
    if not header:
        return (), {}
    body = _END_OF_METHOD.split(source[header.end() :], maxsplit=1)[0]
    assignments: dict[str, str] = {}
    found = _ASSIGNMENT.findall(body)
    margin = min((len(indent) for indent, _, _ in found), default=0)
    for indent, name, value in found:
        key = f"_{tree}{name}" if name.startswith("__") else name
        # What is set twice, or only sometimes, is worked out by logic that a node of ours cannot repeat.
        is_plain = len(indent) == margin and [other for _, other, _ in found].count(name) == 1
        if is_plain or value.strip() in header.groups():
            assignments.setdefault(key, value.strip())
    return header.groups(), assignments
