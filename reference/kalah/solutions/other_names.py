"""A tree with __slots__ that calls its state .position, and parameters with other names."""

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 4


class GameTree:
    __slots__ = ("_children", "position")

    def __init__(self, position: State, children: "list[GameTree] | None" = None) -> None:
        self.position = position
        self._children = children

    @property
    def moves(self) -> "list[GameTree]":
        if self._children is None:
            self._children = [GameTree(after) for after in next_states(self.position)]
        return self._children


def game_tree(first: Player) -> GameTree:
    return GameTree(initial_state(first))


def prune(levels: int, node: GameTree) -> GameTree:
    return GameTree(node.position, [prune(levels - 1, child) for child in node.moves] if levels else [])


def minimax(me: Player, node: GameTree) -> int:
    if len(node.moves) == 0:
        return score(me, node.position)
    values = [minimax(me, child) for child in node.moves]
    return max(values) if get_player(node.position) == me else min(values)


def rating(me: Player, position: State) -> int:
    return minimax(me, prune(DEPTH, GameTree(position)))


def best_move(judge: Rating, position: State) -> int:
    worth = {pit: judge(get_player(position), play(position, pit)) for pit in legal_moves(position)}
    return max(worth, key=worth.__getitem__)
