"""Right answers to ``kalah``. All search to the skeleton's depth, with no alpha-beta to shorten it."""

from random import Random

from benchmarks.classes.naming import Files

_STRATEGY = """\
from kalah import get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 4


class GameTree:
    def __init__(self, state, moves=None):
        self.state = state
        self._children = moves

    @property
    def moves(self):
        if self._children is None:
            self._children = {children}
        return self._children


def game_tree(player):
    return GameTree(initial_state(player))


def prune(height, tree):
{prune}

def minimax(player, tree):
    if not tree.moves:
        return score(player, tree.state)
{value}

def rating(player, state):
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating, state):
{choice}"""
_CHILDREN = (
    "[GameTree(state) for state in next_states(self.state)]",
    "list(map(GameTree, next_states(self.state)))",
    "[GameTree(play(self.state, pit)) for pit in legal_moves(self.state)]",
)
_PRUNE = (
    """\
    return GameTree(tree.state, [prune(height - 1, child) for child in tree.moves] if height else [])
""",
    """\
    states = []
    if height > 0:
        for child in tree.moves:
            states.append(prune(height - 1, child))
    return GameTree(tree.state, states)
""",
)
_VALUE = (
    """\
    best = max if get_player(tree.state) == player else min
    return best(minimax(player, child) for child in tree.moves)
""",
    """\
    value = sorted([minimax(player, child) for child in tree.moves])
    if get_player(tree.state) != player:
        return value[0]
    return value[-1]
""",
)
_CHOICE = (
    """\
    return max(legal_moves(state), key=lambda pit: rating(get_player(state), play(state, pit)))
""",
    """\
    best = None
    for pit in legal_moves(state):
        value = rating(get_player(state), play(state, pit))
        if best is None or value >= best[0]:
            best = (value, pit)
    return best[1]
""",
)


def right(random: Random) -> Files:
    pick = random.choice
    text = _STRATEGY.format(
        children=pick(_CHILDREN), prune=pick(_PRUNE), value=pick(_VALUE), choice=pick(_CHOICE)
    )
    return {"strategy.py": text}
