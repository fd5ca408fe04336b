"""Queues in place of recursion, and children that __getattr__ builds at the first look."""

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 3


class GameTree:
    def __init__(self, state: State, moves: "list[GameTree] | None" = None) -> None:
        self.state = state
        if moves is not None:
            self.moves = moves

    def __getattr__(self, name: str) -> "list[GameTree]":
        if name != "moves":
            raise AttributeError(name)
        self.moves = [GameTree(after) for after in next_states(self.state)]
        return self.moves


def game_tree(player: Player) -> GameTree:
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    root = GameTree(tree.state, [])
    level = [(tree, root)]
    for _ in range(height):
        below = []
        for node, copy in level:
            for child in node.moves:
                copy.moves.append(GameTree(child.state, []))
                below.append((child, copy.moves[-1]))
        level = below
    return root


def minimax(player: Player, tree: GameTree) -> int:
    nodes = [tree]
    for node in nodes:
        nodes.extend(node.moves)
    worth: dict[int, int] = {}
    for node in reversed(nodes):
        values = sorted(worth[id(child)] for child in node.moves) or [score(player, node.state)]
        worth[id(node)] = values[-1] if get_player(node.state) is player else values[0]
    return worth[id(tree)]


def rating(player: Player, state: State) -> int:
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    best, *others = legal_moves(state)
    for pit in others:
        if rating(get_player(state), play(state, pit)) > rating(get_player(state), play(state, best)):
            best = pit
    return best
