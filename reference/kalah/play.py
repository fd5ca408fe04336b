"""Kalah for ``grader play``, with the board and the prompts of the students' own kalah.py."""

import kalah
from kalah import Player, State

OPTIONS = {
    "pits": "Pits on each side.",
    "stones": "Stones in each pit.",
    "capture": "When a last stone in an empty pit is captured: opposite (if there are stones opposite), "
    "always or never.",
}
RULES = (
    "A move sows one of your pits anticlockwise. End in your store to move again, and in an empty pit "
    "of yours to capture, unless captures are off. The fuller store wins."
)

PLAYERS = (Player.A, Player.B)
# The board still fits a terminal.
MOST_PITS, MOST_STONES = 12, 40
# A search five moves deep still fits the time that a check gets.
MOST_PITS_SEARCHED = 8

show, moves, after, describe = kalah.show, kalah.legal_moves, kalah.play, kalah.describe_move


def start(first: int, pits: int = 6, stones: int = 4, capture: str = "opposite") -> State:
    for name, count, most in (("pits", pits, MOST_PITS), ("stones", stones, MOST_STONES)):
        if not 1 <= count <= most:
            raise ValueError(f"--{name} takes a number from 1 to {most}, not {count}.")
    if capture.strip().lower() not in kalah.CAPTURES:
        raise ValueError(f"--capture takes one of {', '.join(kalah.CAPTURES)}, not {capture!r}.")
    return kalah.initial_state(PLAYERS[first], pits, stones, capture.strip().lower())


def draw(state: State) -> tuple[list[list[tuple[str, int]]], str]:
    a, b = ([("pit", stones) for stones in side.pits] for side in (state.a, state.b))
    numbers = [("label", pit) for pit in range(1, len(a) + 1)]
    rows = [[("store", state.b.score), *reversed(b), ("store", state.a.score)], a, numbers]
    return rows, "A is below, with the store on the right. B's pit 1 is at the top right."


def mover(state: State) -> int:
    return PLAYERS.index(state.player)


def ask(state: State) -> int | None:
    return kalah.ask_person(state) or None


def ending(state: State) -> tuple[int | None, str] | None:
    if kalah.legal_moves(state):
        return None
    lead = kalah.score(Player.A, state)
    return None if lead == 0 else int(lead < 0), kalah.describe_result(state)


def call(state: State) -> str:
    return f"best_move(rating, {state!r})"


def move_from(state: State, answer: object) -> int:
    legal = kalah.legal_moves(state)
    for pit in legal:
        if pit == answer:
            return pit
    raise ValueError(f"The pits that can be played are {legal}.")


def too_large(state: State) -> str | None:
    if len(state.a.pits) <= MOST_PITS_SEARCHED:
        return None
    return f"The computer can search a board of at most {MOST_PITS_SEARCHED} pits a side in time."
