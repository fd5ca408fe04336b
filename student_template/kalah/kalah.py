"""The rules of Kalah, and ways to play it at the terminal. Use this file; do not change it.

Each side has six pits of four stones, and a store. Pits are numbered 1 to 6 from the mover's side, with
6 next to the store. A move empties one of the mover's pits and sows its stones, one by one, towards the
mover's store and on round the board, skipping the opponent's store.

- If the last stone lands in the mover's store, the mover has another turn.
- If it lands in an empty pit of the mover's, opposite a pit with stones, both go to the mover's store.
- When either side is empty the game ends, and each player stores what is left on their own side.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

CAPTURES = ("opposite", "always", "never")


class Player(Enum):
    A = "A"
    B = "B"

    def __repr__(self) -> str:
        return f"Player.{self.name}"


_A, _B = Player.A, Player.B


class PState(NamedTuple):
    """One side of the board: the stones in its store, and in each pit from pit 1 on."""

    score: int
    pits: tuple[int, ...]


class State(NamedTuple):
    """A position. It cannot be changed, and can be a key in a dictionary."""

    a: PState
    b: PState
    player: Player
    capture: str = "opposite"

    def side(self, player: Player) -> PState:
        if player is not _A and player is not _B:
            raise TypeError(f"a player is Player.A or Player.B, not {type(player).__name__}")
        return self.a if player is _A else self.b

    def __repr__(self) -> str:
        rule = "" if self.capture == "opposite" else f", {self.capture!r}"
        stores = (self.a.score, self.b.score)
        return f"position({list(self.a.pits)}, {list(self.b.pits)}, {stores}, {self.player!r}{rule})"


Rating = Callable[[Player, State], float]
BestMove = Callable[[Rating, State], int]


def position(
    a: Sequence[int],
    b: Sequence[int],
    stores: tuple[int, int] = (0, 0),
    player: Player = Player.A,
    capture: str = "opposite",
) -> State:
    """Any position: A's pits, B's pits, their two stores, and who is to move.

    If either side is empty the game is over, and so the stones that are left go to their store.
    """
    if not isinstance(player, Player):
        raise TypeError(f"a player is Player.A or Player.B, not {type(player).__name__}")
    if capture not in CAPTURES:
        raise ValueError(f"capture must be one of {', '.join(CAPTURES)}, not {capture!r}")
    if not a or len(a) != len(b) or min(*a, *b, *stores) < 0:
        raise ValueError("both sides need the same number of pits, one or more, and no count may be negative")
    if not any(a) or not any(b):
        stores, a, b = (stores[0] + sum(a), stores[1] + sum(b)), [0] * len(a), [0] * len(b)
    return State(PState(stores[0], tuple(a)), PState(stores[1], tuple(b)), player, capture)


def initial_state(player: Player, pits: int = 6, stones: int = 4, capture: str = "opposite") -> State:
    """The start, with this player to move.

    With capture="always" the last stone is captured even when the opposite pit is empty, and with
    "never" there are no captures.
    """
    return position([stones] * pits, [stones] * pits, (0, 0), player, capture)


def get_player(state: State) -> Player:
    """Who moves next. After an extra turn, that is the player who has just moved."""
    return state.player


def score(player: Player, state: State) -> int:
    """That player's store minus the other's."""
    return 2 * state.side(player).score - state.a.score - state.b.score


def legal_moves(state: State) -> list[int]:
    """The numbers of the pits that can be played, in rising order. Empty when the game is over."""
    if not any(state.a.pits) or not any(state.b.pits):
        return []
    return [pit for pit, stones in enumerate(state.side(state.player).pits, 1) if stones]


def play(state: State, pit: int) -> State:
    """The state after the player to move sows this pit."""
    if pit not in legal_moves(state):
        raise ValueError(f"pit {pit!r} cannot be played; the legal moves are {legal_moves(state)}")
    return _sow(state, pit)


def next_states(state: State) -> list[State]:
    """The state after each legal move, in the order of legal_moves."""
    return [_sow(state, pit) for pit in legal_moves(state)]


def _sow(state: State, pit: int) -> State:
    a, b, player, capture = state
    mover, other = (a, b) if player is _A else (b, a)
    store = len(mover.pits)
    # Everywhere that a stone can land, in sowing order.
    ring = [*mover.pits, mover.score, *other.pits]
    last, stones = pit - 1, ring[pit - 1]
    ring[last] = 0
    for _ in range(stones):
        last = (last + 1) % len(ring)
        ring[last] += 1

    opposite = 2 * store - last
    if last < store and ring[last] == 1 and capture != "never" and (ring[opposite] or capture == "always"):
        ring[store] += 1 + ring[opposite]
        ring[last] = ring[opposite] = 0

    near, far = tuple(ring[:store]), tuple(ring[store + 1 :])
    if any(near) and any(far):
        mover, other = PState(ring[store], near), PState(other.score, far)
    else:
        empty = (0,) * store
        mover, other = PState(ring[store] + sum(near), empty), PState(other.score + sum(far), empty)
    if player is _A:
        return State(mover, other, _A if last == store else _B, capture)
    return State(other, mover, _B if last == store else _A, capture)


def show(state: State) -> str:
    """The board, with A below and B above. Stones travel anticlockwise."""
    digits = max(2, len(str(max(*state.a.pits, *state.b.pits, state.a.score, state.b.score))))

    def row(label: str, cells: Sequence[str]) -> str:
        return f"{label:<{digits + 5}}" + "".join(f"{cell:>{digits + 3}}" for cell in cells)

    numbers = [f"{pit} " for pit in range(1, len(state.a.pits) + 1)]
    upper, lower = ([f"({stones:>{digits}})" for stones in side.pits] for side in (state.b, state.a))
    lines = [
        row("B's pit", numbers[::-1]),
        row("", upper[::-1]),
        row(f" B [{state.b.score:>{digits}}]", [""] * len(numbers)) + f" [{state.a.score:>{digits}}] A",
        row("", lower),
        row("A's pit", numbers),
    ]
    return "\n".join(line.rstrip() for line in lines)


def describe_move(state: State, pit: int) -> str:
    """What the player to move does, such as "sows pit 3 and moves again"."""
    after = play(state, pit)
    if not legal_moves(after):
        return f"sows pit {pit}, which ends the game"
    if after.player is state.player:
        return f"sows pit {pit} and moves again"
    plain = play(state._replace(capture="never"), pit)
    captured = after.side(state.player).score - plain.side(state.player).score
    return f"sows pit {pit} and captures {captured}" if captured else f"sows pit {pit}"


def describe_result(state: State) -> str:
    """How a finished game came out."""
    lead, stores = score(_A, state), sorted((state.a.score, state.b.score), reverse=True)
    verdict = "It is a draw" if lead == 0 else f"{'A' if lead > 0 else 'B'} wins"
    return f"{verdict}, {stores[0]} to {stores[1]}."


def simulate_game(state: State | None = None) -> State:
    """Two people play. Entering 0 quits. Returns the last state."""
    return run_game({_A: ask_person, _B: ask_person}, state)


def play_computer(rating: Rating, best_move: BestMove, state: State | None = None) -> State:
    """You play A, and the computer plays B. Returns the last state."""
    return run_game({_A: ask_person, _B: lambda now: best_move(rating, now)}, state)


def computer_war(
    rating_a: Rating, rating_b: Rating, best_move: BestMove, state: State | None = None
) -> State:
    """Two ratings play each other. Returns the final state."""
    return run_game(
        {_A: lambda now: best_move(rating_a, now), _B: lambda now: best_move(rating_b, now)}, state
    )


def run_game(choosers: Mapping[Player, Callable[[State], int]], state: State | None = None) -> State:
    """Play a game in which each player's function chooses their pits. Ctrl-C abandons it."""
    state = state or initial_state(_A)
    while legal := legal_moves(state):
        print(f"\n{show(state)}\n")
        mover, choose = state.player.name, choosers[state.player]
        try:
            pit = choose(state)
        except KeyboardInterrupt:
            print("\nGame abandoned.")
            return state
        if pit not in legal:
            mistake = f"{mover} chose {pit!r}, but the pits that can be played are {legal}. Game stopped."
            print("Game abandoned." if choose is ask_person else mistake)
            return state
        print(f"{mover} {describe_move(state, int(pit))}.")
        state = play(state, int(pit))
    print(f"\n{show(state)}\n\n{describe_result(state)}")
    return state


def ask_person(state: State) -> int:
    """A pit that can be played, typed at the keyboard; or 0 to quit."""
    legal, count = legal_moves(state), len(state.a.pits)
    prompt = f"{state.player.name}, choose a pit ({', '.join(map(str, legal))}; 0 quits): "
    while True:
        try:
            entry = input(prompt).strip().lower()
        except UnicodeError:
            entry = ""
        except (EOFError, OSError, RuntimeError, ValueError):  # the input has ended, or was closed
            print()
            return 0
        pit = int(entry) if entry.isdecimal() and len(entry) < 10 else -1
        if pit == 0 or entry in ("q", "quit"):
            return 0
        if pit in legal:
            return pit
        print(f"Pit {pit} is empty." if 0 < pit <= count else f"Type a pit from 1 to {count}, or 0 to quit.")
