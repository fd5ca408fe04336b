"""Toy games, each written out as a table. The feedback uses them, so you can paste its calls.

    Toy({"A": ["B", "C"], "B": "lost", "C": "draw"})

is the state A, the first in the table. Its moves lead to B, where the player to move has lost, and
to C, a draw. A toy state has moves(), isover() and draw(), and nothing else that you may rely on.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

Table = Mapping[str, Sequence[str]]


class _Rules:
    """A table that can be hashed."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, _Rules) and self.table == other.table)

    def __hash__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return repr(self.table)


class Toy:
    def __init__(self, table: Table, name: str | None = None) -> None:
        self._game = _Rules(table)
        self._name = name or next(iter(table))

    def _at(self, name: str) -> "Toy":
        state = object.__new__(Toy)
        state._game = self._game
        state._name = name
        return state

    def _names(self) -> list[str]:
        row = self._game.table[self._name]
        return [] if isinstance(row, str) else list(row)

    def moves(self) -> Iterator["Toy"]:
        return (self._at(name) for name in self._names())

    def isover(self) -> bool:
        return self._game.table[self._name] == "lost"

    def draw(self) -> bool:
        return self._game.table[self._name] == "draw"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Toy) and (self._name, self._game) == (other._name, other._game)

    def __hash__(self) -> int:
        return hash((self._name, self._game))

    def __repr__(self) -> str:
        return f"Toy({self._game}, {self._name!r})"


def toy_tree(table: Table, name: str | None = None, node: Callable[..., Any] = SimpleNamespace) -> Any:
    """A ready-made tree of a toy game, for trying a function of trees without a GameTree of your own."""
    start = Toy(table, name)
    nodes: dict[str, Any] = {}

    def made(key: str) -> Any:
        if key not in nodes:
            below = () if isinstance(table[key], str) else table[key]
            nodes[key] = node(state=start._at(key), moves=list(map(made, below)))
        return nodes[key]

    return made(start._name)
