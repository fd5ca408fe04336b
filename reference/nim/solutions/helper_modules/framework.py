from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import IntEnum


class Player(IntEnum):
    FIRST = 0
    SECOND = 1

    @property
    def opponent(self) -> Player:
        return Player(1 - self)


class Outcome(IntEnum):
    LOSS = -1
    DRAW = 0
    WIN = 1


class GameState(ABC):
    @abstractmethod
    def moves(self) -> Iterable[GameState]: ...

    @abstractmethod
    def isover(self) -> bool: ...

    def draw(self) -> bool:
        return False
