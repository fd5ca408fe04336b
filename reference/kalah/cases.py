"""The cases of the Kalah checks, smallest first. Each function gets a seeded random generator."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

from kalah import Player, State, get_player, initial_state, legal_moves, next_states, play, position
from practice import own_store, tree_from
from probes import DEPTHS
from strategy import GameTree, minimax, prune

from grader.checks import Case, Drawing

Pits = dict[int, Any]

A, B = Player.A, Player.B

FINISHED = position([0] * 6, [0] * 6, (26, 22), B)
LAST_MOVE = position([0, 0, 0, 0, 0, 2], [0, 0, 1, 0, 0, 0], (24, 21), A)
# Pit 6 earns another turn, and pit 1 captures.
CHOICE = position([1, 0, 0, 0, 0, 1], [0, 0, 0, 1, 3, 0], (22, 20), A)
# Pit 5 earns another turn, and pit 2 captures.
B_CHOICE = position([0, 1, 0, 2, 0, 0], [0, 1, 0, 0, 2, 0], (19, 23), B)
ENDING = position([0, 0, 0, 3, 0, 1], [0, 0, 0, 0, 2, 1], (21, 20), A)
SIX_MOVES = position([2, 2, 2, 2, 1, 1], [0, 0, 0, 0, 0, 1], (15, 22), A)
LOPSIDED = position([0, 0, 0, 0, 1, 1], [1, 0, 0, 0, 0, 1], (43, 1), B)
MIDDLE = position([0, 5, 1, 0, 2, 0], [3, 0, 0, 6, 0, 1], (17, 13), B)
# After one of B's moves the stores are level.
LEVEL = position([0, 0, 0, 1, 1, 0], [0, 0, 1, 0, 0, 2], (22, 21), B)
# Two lines of play reach one state, at different depths.
REJOINING = position([0, 0, 2, 1, 0, 2], [1, 0, 0, 0, 1, 0], (20, 21), A)
# Pit 2 captures B's last stones, and so ends the game with a win.
FINISHING = position([0, 1, 0, 0, 1, 0], [0, 0, 0, 2, 0, 0], (24, 20), A)


def _played(random: Random, most_moves: int) -> State:
    """A position from a random game, in which each side has from two to this many pits to choose from."""
    while True:
        state = initial_state(random.choice([A, B]))
        while moves := legal_moves(state):
            counts = [sum(map(bool, side.pits)) for side in (state.a, state.b)]
            if min(counts) >= 2 and max(counts) <= most_moves:
                return state
            state = play(state, random.choice(moves))


def _all(state: State, height: int) -> Pits:
    return {pit: _all(play(state, pit), height - 1) for pit in legal_moves(state)} if height else {}


def _some(random: Random, state: State, height: int) -> Pits:
    """One or two moves at each node, with branches of uneven length."""
    moves = legal_moves(state) if height else []
    pits = sorted(random.sample(moves, min(2, len(moves))))
    return {pit: _some(random, play(state, pit), random.randint(height // 2, height - 1)) for pit in pits}


def _size(pits: Pits) -> int:
    return 1 + sum(map(_size, pits.values()))


def endgames(random: Random) -> list[Case]:
    return [{"state": state} for state in (FINISHED, LAST_MOVE, CHOICE, B_CHOICE, ENDING, SIX_MOVES)]


def given_trees(random: Random) -> Iterator[Case]:
    about = "The second argument is the list of children, and here it is empty."
    for state in (LAST_MOVE, CHOICE):
        yield {"state": state, "pits": {}, "shown": "GameTree({state}, [])", "about": about}
    for state in (CHOICE, B_CHOICE, ENDING):
        yield {"state": state, "pits": _some(random, state, 2)}


def openings(random: Random) -> list[Case]:
    expected = "a tree, at once, whose children are built when .moves is read"
    return [{"state": initial_state(player), "expected": expected} for player in Player]


def first_players(random: Random) -> Iterator[Case]:
    for player in Player:
        state, expected = initial_state(player), f"the whole game's tree, with {player.name} to move first"
        yield {"player": player, "state": state, "accept": [state], "expected": expected}


def cuts(random: Random) -> list[Case]:
    """Heights below, at and above the tree's own, and trees that have been cut already."""
    trees = [
        (CHOICE, _all(CHOICE, 1)),
        (FINISHED, {}),
        (CHOICE, _all(CHOICE, 2)),
        (B_CHOICE, _all(B_CHOICE, 4)),
    ]
    small = [(height, state, pits) for state, pits in trees for height in range(3)]
    state = _played(random, 4)
    larger = [
        (3, state, _some(random, state, 5)),
        (6, ENDING, _all(ENDING, 8)),
        (12, CHOICE, _all(CHOICE, 3)),
    ]
    return [{**_cut(height), "state": state, "pits": pits} for height, state, pits in (*small, *larger)]


def _cut(height: int) -> Case:
    # One level more than the height shows a cut that was not made, however large the tree below it.
    return {"height": height, "levels": height + 1, "about": f"The height is {height}."}


def real_cuts(random: Random) -> list[Case]:
    return [{**_cut(height), "state": initial_state(player)} for height, player in ((1, A), (2, B))]


def whole_cuts(random: Random) -> list[Case]:
    return [{**_cut(height), "state": state} for state in (CHOICE, ENDING) for height in range(4)]


def deep_cuts(random: Random) -> list[Case]:
    expected = "the same tree afterwards as before"
    cuts = ((1, CHOICE), (2, ENDING))
    return [{"height": h, "state": s, "pits": _all(s, h + 1), "expected": expected} for h, s in cuts]


def valued_trees(random: Random) -> Iterator[Case]:
    """With every subtree of the small ones that is more than a leaf, so that the first to fail is small."""
    trees: dict[str, tuple[State, Pits]] = {}

    def collect(state: State, pits: Pits) -> None:
        trees[repr((state, pits))] = (state, pits)
        for pit, below in pits.items():
            if below:
                collect(play(state, pit), below)

    for state, height in (
        (CHOICE, 0),
        (FINISHED, 0),
        (CHOICE, 1),
        (B_CHOICE, 1),
        (LOPSIDED, 2),
        (MIDDLE, 1),
        (ENDING, 2),
        (MIDDLE, 2),
    ):
        collect(state, _all(state, height))
    for state in (_played(random, 4), _played(random, 5)):
        collect(state, _some(random, state, 4))
    for state, pits in sorted(trees.values(), key=lambda tree: _size(tree[1])):
        for player in Player:
            yield _valued(player, _Node("root", state, pits))


class _Node(NamedTuple):
    """A node to draw, named by the move that leads to it."""

    name: str
    state: State
    pits: Pits
    depth: int = 0

    def children(self) -> list["_Node"]:
        return [
            _Node(f"pit {pit}", play(self.state, pit), below, self.depth + 1)
            for pit, below in self.pits.items()
        ]

    def worth(self, player: Player) -> int:
        return minimax(player, tree_from(self.state, self.pits))


def _valued(player: Player, root: _Node, height: int | None = None) -> Case:
    """The tree is given by its pits; or, with ``height``, as the whole game pruned to that."""

    def caption(node: _Node) -> str:
        picks = f"{get_player(node.state).name} picks " if node.pits else ""
        return f"{node.name}: {picks}{node.worth(player)}"

    def case(node: _Node) -> Case:
        worths = ", ".join(str(child.worth(player)) for child in node.children())
        below = f"its children are worth {worths} to {player.name}" if worths else "it is a leaf"
        about = f"{get_player(node.state).name} is to move at this node, and {below}."
        tree: Case = {"pits": node.pits} if height is None else {"height": height - node.depth}
        return {"player": player, "state": node.state, **tree, "about": about}

    key = (
        f"Each box is the state after that pit is sown, and its worth to {player.name}. At a leaf, that is "
        f"{player.name}'s store minus the other's. Elsewhere the player to move picks one child's worth."
    )
    return {**case(root), "drawing": Drawing(root, caption, case, _Node.children, key)}


def rare_trees() -> Iterator[Case]:
    for state, height in ((LEVEL, 1), (LEVEL, 2), (REJOINING, 4)):
        for player in Player:
            yield _valued(player, _Node("root", state, _all(state, height)))


def valued_positions(random: Random) -> list[Case]:
    games = ((A, MIDDLE, 3), (B, initial_state(B), 2))
    return [
        _valued(player, _Node("root", state, _all(state, height)), height) for player, state, height in games
    ]


def _rated_states(random: Random) -> list[State]:
    return [FINISHED, CHOICE, B_CHOICE, ENDING, MIDDLE, _played(random, 3)]


def ratings(random: Random) -> Iterator[Case]:
    for state in _rated_states(random):
        tree = GameTree(state)
        for depth in DEPTHS:
            value = minimax(A, prune(depth, tree))
            for player, worth in ((A, value), (B, -value)):
                expected = f"{worth} (with DEPTH = {depth})"
                yield {
                    "depth": depth,
                    "player": player,
                    "state": state,
                    "accept": [worth],
                    "expected": expected,
                    "one_of": f"{player} {state}",
                }


def made_up_ratings(random: Random) -> Iterator[Case]:
    words = {
        "about": "The other parts were replaced by stand-ins, so that their faults cost nothing here.",
        "expected": "what minimax gives",
    }
    for player, state, value in ((A, CHOICE, 7), (B, CHOICE, -3), (A, B_CHOICE, 12), (B, B_CHOICE, -9)):
        yield {"player": player, "state": state, "value": value, **words}


def rated_together(random: Random) -> list[Case]:
    return [{"states": [CHOICE, B_CHOICE, ENDING, MIDDLE], "accept": [True]}]


def rated_moves(random: Random) -> Iterator[Case]:
    """Each pit is the best one once, for either player, with empty pits before it and extra turns about."""
    for state in (CHOICE, B_CHOICE, MIDDLE, initial_state(A), _played(random, 4)):
        pits = legal_moves(state)
        if len(set(next_states(state))) < len(pits):
            continue
        for turn in range(len(pits)):
            # Every other time all the ratings are below zero.
            worths = [(5, 2, 1, -3, -4, -8), (-11, -12, -15, -20, -31, -40)][turn % 2]
            values = dict(sorted(zip(pits[turn:] + pits[:turn], worths, strict=False)))
            yield {
                "state": state,
                "values": values,
                "accept": [pits[turn]],
                "outcomes": _ratings(state, values),
            }
    awkward: list[tuple[dict[int, float], list[int]]] = [
        ({1: -9000, 4: -5000, 6: -7000}, [4]),
        ({1: 0.25, 4: 0.75, 6: 0.5}, [4]),
        ({1: 3, 4: -2, 6: 3}, [1, 6]),
    ]
    for rated, best in awkward:
        yield {"state": MIDDLE, "values": rated, "accept": best, "outcomes": _ratings(MIDDLE, rated)}


def finishing_moves() -> Iterator[Case]:
    """The rating decides, even against a move that wins at once."""
    values = {2: 1, 5: 4}
    yield {"state": FINISHING, "values": values, "accept": [5], "outcomes": _ratings(FINISHING, values)}


def store_moves(random: Random) -> Iterator[Case]:
    """A rating that is not the opposite for the other player."""
    for state in (CHOICE, B_CHOICE, position([2, 0, 1, 0, 0, 3], [0, 1, 4, 0, 2, 0], (15, 20), A)):
        stores = {pit: own_store(get_player(state), play(state, pit)) for pit in legal_moves(state)}
        best = [pit for pit in stores if stores[pit] == max(stores.values())]
        yield {"state": state, "accept": best, "outcomes": _ratings(state, stores)}


def _ratings(state: State, values: Mapping[int, float]) -> dict[int, str]:
    mover = get_player(state).name
    return {pit: f"a state rated {value} for {mover}" for pit, value in values.items()}
