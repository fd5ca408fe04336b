"""The Kalah checks written in Python. They run beside the student's code, so none holds a solution."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import kalah
from kalah import Player, State

DEPTHS = range(2, 6)
USUAL_DEPTH = 4

_EAGER = "starts to build the whole game, which would never finish. Build children only when asked for them."


@contextmanager
def _at_most(work: Any, sowings: int, sentence: str) -> Iterator[None]:
    """Stop code that makes more moves than it can need, long before it runs out of time."""
    sow = kalah._sow

    def counted(state: State, pit: int) -> State:
        nonlocal sowings
        sowings -= 1
        if sowings < 0:
            work.fault(sentence)
        return sow(state, pit)

    kalah._sow = counted
    try:
        yield
    finally:
        kalah._sow = sow


def is_lazy(work: Any, state: State) -> bool:
    with _at_most(work, 50, _EAGER):
        tree = work["GameTree"](state)
    with _at_most(work, 300, f"waits until .moves is read, but then {_EAGER}"):
        if not work.children_of(tree):
            work.fault("has no children when they are asked for.")
    return True


class _Recorded:
    """A stand-in for GameTree, which only remembers how it was made. Its children are blanks."""

    def __init__(self, state: Any, moves: Any = None, height: object = None) -> None:
        self.state, self.given, self.height = state, moves, height
        self.moves = [None] * len(kalah.legal_moves(state)) if isinstance(state, State) else []


def recorded_start(work: Any, player: Player) -> Any:
    with work.replaced(GameTree=_Recorded), _at_most(work, 50, _EAGER):
        tree = work["game_tree"](player)
    if not isinstance(tree, _Recorded) or tree.given is not None:
        work.fault("must give a GameTree that has all of its moves.")
    return _start(work, player, tree.state)


def _start(work: Any, player: Player, state: object) -> object:
    if not isinstance(state, State) or state != kalah.initial_state(player):
        work.fault(f"gives a tree whose root is not the start of a game in which {player.name} moves first.")
    return state


def start(work: Any, player: Player) -> Any:
    """The state at the root, once it is clear that the tree goes on to the end of a game."""
    with _at_most(work, 50, _EAGER):
        root = node = work["game_tree"](player)
    with _at_most(work, 10_000, _EAGER):
        for _ in range(300):
            if not (children := work.children_of(node)):
                break
            node = children[0]
            if isinstance(node, State):
                work.fault("gives a tree whose children are states. Each child must be a tree.")
    if not isinstance(work.state_of(node), State) or kalah.legal_moves(work.state_of(node)):
        work.fault("gives a tree that stops before the game is over.")
    return _start(work, player, work.state_of(root))


def shallowly(work: Any, cut: Callable[[], Any]) -> Any:
    with _at_most(
        work, 5_000, "goes through the whole tree, which would never finish. Go no deeper than the height."
    ):
        return cut()


def leaves_alone(work: Any, height: int, tree: Any) -> bool:
    before = work.walk(tree)
    pruned = work["prune"](height, tree)
    has_children = bool(work.children_of(pruned))
    # A lazy prune does its work only now. Whether that work is right is another check's business.
    with suppress(work.Fault):
        work.walk(pruned)
    if work.walk(tree) != before:
        work.fault("changes the tree that it is given. Build new nodes, and leave the old ones as they are.")
    if pruned is tree or not has_children:
        work.excuse()
    return True


def _depth(work: Any) -> Any:
    """The student's DEPTH; or, if they keep it under another name, the height that they ask prune for."""
    heights = [work.beside("rating", "DEPTH")]
    if heights[0] is None:
        recorder = work.replaced(GameTree=_Recorded, prune=lambda height, tree: heights.append(height))
        with suppress(Exception, work.Fault), recorder, _at_most(work, 50, _EAGER):
            work["rating"](Player.A, kalah.initial_state(Player.A))
    return USUAL_DEPTH if heights[-1] is None else heights[-1]


def _require_depth(work: Any) -> Any:
    if (depth := _depth(work)) not in DEPTHS:
        shown = depth if isinstance(depth, (int, float)) else "not a number"
        work.fault(f"needs a DEPTH from {DEPTHS[0]} to {DEPTHS[-1]}, and yours is {shown}.")
    return depth


def rated(work: Any, depth: int, player: Player, state: State) -> Any:
    """Each case comes once for every accepted DEPTH, and only the student's own is asked."""
    own = _depth(work)
    if depth != (own if own in DEPTHS else USUAL_DEPTH):
        work.excuse()
    # A wrong DEPTH fails half of the cases, and the rest show whether the function itself is right.
    if player is Player.A:
        _require_depth(work)
    runaway = "searches far deeper than DEPTH. Does minimax get the tree that prune returns?"
    with work.replaced(**{} if own in DEPTHS else {"DEPTH": depth}), _at_most(work, 25_000, runaway):
        return work["rating"](player, state)


def rated_with_stand_ins(work: Any, player: Player, state: State, value: int) -> Any:
    """``value`` is made up. It is what the stand-in for minimax answers, if it is asked the right thing."""
    depth, wanted_player = _require_depth(work), player

    def prune(height: object, tree: object) -> _Recorded:
        if not isinstance(tree, _Recorded) or tree.state != state or tree.given == []:
            work.fault("must prune the tree of the state that it is given.")
        return _Recorded(state, None, height)

    def minimax(player: object, tree: object, *more: object, **named: object) -> int:
        if not isinstance(tree, _Recorded) or tree.height != depth:
            work.fault("must give minimax the state's tree, pruned to DEPTH.")
        return value if player is wanted_player else -value

    with work.replaced(GameTree=_Recorded, prune=prune, minimax=minimax):
        answer = work["rating"](player, state)
    if answer != value:
        work.fault("does not return what minimax gives for this player on the state's pruned tree.")
    return answer


def agrees_with_own_parts(work: Any, states: list[State]) -> bool:
    """Whether rating is the student's own minimax of their own prune of their own tree, faults and all."""
    depth = _require_depth(work)
    cases = [(player, state) for state in states for player in Player]
    try:
        with _at_most(work, 100_000, _EAGER):
            own = [work["minimax"](p, work["prune"](depth, work["GameTree"](s))) for p, s in cases]
    except (Exception, work.Fault):
        work.excuse()
    if None in own or all(value == own[0] for value in own):
        work.excuse()
    if [work["rating"](player, state) for player, state in cases] != own:
        work.fault("is not your own minimax of the state's tree pruned to DEPTH.")
    return True
