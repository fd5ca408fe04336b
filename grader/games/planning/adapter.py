"""A course's game interface: gathered from its rubrics, and applied to the checks that it inherits."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.extraction import ChecksFile
from grader.assignment.sources import TOYS_FILE
from grader.assignment.spelling import nearest
from grader.errors import RubricError
from grader.games.child.adapter import Game
from grader.games.interface import Interface
from grader.runner.loading import adapter_in

_SETTINGS = [each.name for each in fields(Interface) if hasattr(Game, each.name)]
_METHODS = ("moves", "isover", "draw")


def with_adapter(under: Interface, adapter: type[Game], file: ChecksFile) -> Interface:
    """``under``, with what this subclass of Game sets."""
    own = {key: value for kind in adapter.__mro__[-3::-1] for key, value in vars(kind).items()}
    where = f"{file.path}, line {getattr(file.last_subclass_of('Game'), 'lineno', 1)}"
    for name, value in own.items():
        is_unknown = name not in _SETTINGS and not name.startswith("_") and not callable(value)
        if is_unknown and (near := nearest(name, _SETTINGS, 0.75)):
            raise RubricError(f"{where}: a Game has no setting {name!r}. Did you mean {near!r}?")
        if name in _SETTINGS and callable(value):
            raise RubricError(
                f"{where}: {name} is a name in quotes. To write the method, override successors()."
            )
    settings = {key: value for key, value in own.items() if key in _SETTINGS}
    if any(map(callable, own.values())):
        assert file.last_subclass_of("Game")
        settings["code"] = file.source_of(file.cut(file.last_subclass_of("Game")))
    return with_table(under, settings)


def load_adapter(file: ChecksFile) -> type[Game] | None:
    return (
        adapter_in(compile(file.cut(file.last_subclass_of("Game")), str(file.path), "exec"))
        if file.last_subclass_of("Game")
        else None
    )


def with_table(under: Interface, table: Mapping[str, Any]) -> Interface:
    """``under``, with these settings, such as the ``[game]`` of a rubric."""
    settings: dict[str, Any] = {
        key: tuple(each) if type(each) is list else each for key, each in table.items()
    }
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
    pattern = re.compile("|".join(rf"\b{re.escape(word)}" + r"\b" * word[-1].isalnum() for word in words))
    return lambda text: pattern.sub(lambda found: words[found[0]], text)


def toys_for(game: Interface) -> str | None:
    """The text of toys.py with this course's names, if those differ."""
    usual, lines = Interface(), []
    if game.play:
        lines += [f"Toy.{game.moves} = Toy._names", f"Toy.{game.play} = Toy._at"]
    for key in _METHODS[bool(game.play) :] if game.state else ():
        if getattr(game, key) != getattr(usual, key):
            lines.append(f"Toy.{getattr(game, key)} = Toy.{key}")
    if not lines or not game.state:
        return None
    text = read_text(TOYS_FILE).replace(usual.methods, game.methods)
    return "\n".join([text, "", "# This course's names for the methods.", *lines, ""])
