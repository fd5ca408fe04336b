"""The tree of all the ways that a two-player game can go on."""

from typing import Any


class GameTree:
    """A tree, and also the node at its root."""

    def __init__(self, gamestate: Any) -> None:
        """Keep gamestate in self.state, and a GameTree for each of its moves in self.moves.

        self.moves is a list, a tuple, a set or a generator, in any order, and may be a property.
        It is empty, not None, when there are no moves. Where the game is over you may stop, or
        follow whatever moves the state still gives.

        This must work for any game, not only for Nim. All that a state promises is:
          gamestate.moves()    the states one move away; loop over it, as it may not be a list
          gamestate.isover()   True when the game is over and the player to move has lost
          gamestate.draw()     True when the game is tied
        """
        raise NotImplementedError
