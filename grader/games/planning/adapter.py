"""A course's game interface: gathered from its rubrics, and applied to the checks that it inherits."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.spelling import nearest
from grader.errors import RubricError
from grader.games.child import toys
from grader.games.child.adapter import Game
from grader.games.interface import Interface

TOYS_FILE = Path(toys.__file__)

_SETTINGS = [each.name for each in fields(Interface) if hasattr(Game, each.name)]
_METHODS = ("moves", "isover", "draw")
# The settings that are not names: their types, and the words for those.
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "players": ((list, tuple), "a pair, such as (0, 1)"),
    "samples": ((list, tuple), "a pair of boards"),
    "renamed": ((Mapping,), 'a dictionary, such as {"minimax": "solve"}'),
}


def own_attributes(adapter: type[Game]) -> dict[str, Any]:
    """What this subclass of Game sets, with those between it and Game."""
    between = [kind for kind in adapter.__mro__ if kind not in (Game, object)]
    return {key: value for kind in reversed(between) for key, value in vars(kind).items()}


def with_adapter(under: Interface, adapter: type[Game], where: str) -> Interface:
    """``under``, with the settings of this subclass of Game."""
    settings: dict[str, Any] = {}
    for name, value in own_attributes(adapter).items():
        if name in _SETTINGS and callable(value):
            raise RubricError(
                f"{where}: {name} is a name in quotes. To write the method, override successors()."
            )
        if name in _SETTINGS:
            kinds, words = _KINDS.get(name, ((str, type(None)), "a name in quotes"))
            if not isinstance(value, kinds):
                raise RubricError(f"{where}: {name} must be {words}, not {value!r:.80}.")
            settings[name] = tuple(value) if type(value) is list else value
        elif not name.startswith("_") and not callable(value) and (near := nearest(name, _SETTINGS, 0.75)):
            raise RubricError(f"{where}: a Game has no setting {name!r}. Did you mean {near!r}?")
    return replace(under, **settings)


def renames(old: Interface, new: Interface) -> dict[str, str]:
    """From the graded names of one interface to those of another."""
    found = {old.tree: new.tree, **new.renamed}
    if old.state:
        found |= {old.graded_name(getattr(old, key)): new.graded_name(getattr(new, key)) for key in _METHODS}
        found[old.state] = new.state or old.state
    return {before: after for before, after in found.items() if before != after}


def rewording(old: Interface, new: Interface) -> Callable[[str], str]:
    """Puts a course's own names into the titles and sentences of an inherited check."""
    words = {f"{name}(": f"{other}(" for name, other in renames(old, new).items() if "." not in name}
    words |= {f"{getattr(old, key)}()": f"{getattr(new, key)}()" for key in _METHODS}
    words[old.tree] = new.tree
    words = {before: after for before, after in words.items() if before != after}
    if not words:
        return lambda text: text
    pattern = re.compile(
        "|".join(rf"\b{re.escape(word)}" + (r"\b" if word[-1].isalnum() else "") for word in words)
    )
    return lambda text: pattern.sub(lambda found: words[found[0]], text)


def toys_for(game: Interface) -> str | None:
    """The text of toys.py with this course's names, if those differ."""
    if not game.state:
        return None
    usual, lines = Interface(), []
    if game.play:
        lines += [f"Toy.{game.moves} = Toy._names", f"Toy.{game.play} = Toy._at"]
    for key in ("isover", "draw") if game.play else _METHODS:
        if getattr(game, key) != getattr(usual, key):
            lines.append(f"Toy.{getattr(game, key)} = Toy.{key}")
    if not lines:
        return None
    text = read_text(TOYS_FILE).replace(usual.methods, game.methods)
    return "\n".join([text, "", "# This course's names for the methods.", *lines, ""])
