"""A computer player for Kalah. The rules are in kalah.py."""

from kalah import (  # noqa: F401
    Player,
    Rating,
    State,
    get_player,
    initial_state,
    legal_moves,
    next_states,
    play,
    score,
)

# How many moves rating() looks ahead. Any number from 2 to 5 is accepted.
DEPTH = 4


class GameTree:
    """A tree, and also the node at its root: a state in .state, and its child trees in .moves."""

    def __init__(self, state: State, moves: "list[GameTree] | None" = None) -> None:
        """If moves is given, those trees are the children, even when it is an empty list.

        Otherwise there is a child for each of next_states(state), in any order. The whole game is far
        too large to build, so build a node's children only when its .moves is asked for: make .moves
        a property or a generator. A finished game has an empty collection of children, not None.
        """
        raise NotImplementedError


def game_tree(player: Player) -> GameTree:
    """Return, at once, the tree of the whole game in which player moves first."""
    raise NotImplementedError


def prune(height: int, tree: GameTree) -> GameTree:
    """Return the tree cut to this height: height 0 is the root alone, height 1 has its children too.

    The tree passed in must stay as it was. It may be huge, or may have been cut already, so take the
    children from tree.moves and go no deeper than you need.
    """
    raise NotImplementedError


def minimax(player: Player, tree: GameTree) -> int:
    """Return what the tree is worth to player.

    A node with no children is worth score(player, node.state). Any other node is worth the most of its
    children if player is to move there, and the least of them if not. A move can earn another turn,
    so turns do not alternate from level to level: ask get_player.
    """
    raise NotImplementedError


def rating(player: Player, state: State) -> int:
    """Return what the state is worth to player: minimax on the state's tree, pruned to DEPTH."""
    raise NotImplementedError


def best_move(rating: Rating, state: State) -> int:
    """Return the number of the pit whose resulting state is rated highest for the player who moves.

    Use the rating that is passed in, as rating(player, state). It may be any rating, not only yours,
    and its values may be any numbers. Of several equally good pits, any will do. The game is not over
    in the state that you are given.
    """
    raise NotImplementedError
