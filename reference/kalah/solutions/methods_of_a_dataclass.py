"""A frozen dataclass whose methods do the work, so that the functions need the student's own class."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 3


@dataclass(frozen=True)
class GameTree:
    state: State
    chosen: list[GameTree] | None = None

    @property
    def moves(self) -> list[GameTree]:
        return [GameTree(after) for after in next_states(self.state)] if self.chosen is None else self.chosen

    def cut(self, height: int) -> GameTree:
        return replace(self, chosen=[child.cut(height - 1) for child in self.moves] if height else [])

    def worth(self, player: Player) -> int:
        values = [child.worth(player) for child in self.moves] or [score(player, self.state)]
        return max(values) if get_player(self.state) is player else min(values)


def game_tree(player: Player) -> GameTree:
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    return tree.cut(height)


def minimax(player: Player, tree: GameTree) -> int:
    return tree.worth(player)


def rating(player: Player, state: State) -> int:
    return GameTree(state).cut(DEPTH).worth(player)


def best_move(rating: Rating, state: State) -> int:
    worth = {pit: rating(get_player(state), play(state, pit)) for pit in legal_moves(state)}
    return random.choice([pit for pit in worth if worth[pit] == max(worth.values())])
