"""One game at the terminal, from the first board to the result."""

import shutil
import sys
import textwrap
import time
from collections.abc import Callable
from typing import Any

from grader.matches.computer import Computer, Forfeit
from grader.matches.game import PlayableGame

NAMES = "AB"
# The least time that a board stays the newest on the screen, so that a person can follow the computer.
PAUSE_SECONDS = 0.6

Paint = Callable[[str, str], str]
Seats = tuple[Computer | None, Computer | None]
"""Who plays A and B. None is a person."""


def introduce(game: PlayableGame, seats: Seats, played_by: str) -> None:
    who = [
        f"The computer plays both A and B, with {played_by}.",
        f"You are A. The computer plays B, with {played_by}.",
        "Two people play, as A and B.",
    ][seats.count(None)]
    for paragraph in filter(None, [getattr(game.rules, "RULES", ""), who]):
        print(textwrap.fill(paragraph, min(100, shutil.get_terminal_size().columns), break_on_hyphens=False))


def play_match(game: PlayableGame, state: Any, seats: Seats, paint: Paint) -> Forfeit | None:
    """Play until the game ends, a person quits, or the computer fails to move."""
    rules = game.rules
    while (ending := rules.ending(state)) is None:
        print(f"\n{rules.show(state)}\n", flush=True)
        mover = rules.mover(state)
        computer = seats[mover]
        move = _unhurried(computer, state) if computer else rules.ask(state)
        if isinstance(move, Forfeit):
            return move
        if move is None:
            print("Game abandoned.")
            return None
        print(paint(f"{NAMES[mover]} {rules.describe(state, move)}.", "strong"))
        state = rules.after(state, move)
    winner, sentence = ending
    style = "strong"
    if winner is not None and seats.count(None) == 1:
        remark, style = ("The computer beat you.", "warn") if seats[winner] else ("Well played!", "good")
        sentence += f" {remark}"
    print(f"\n{rules.show(state)}\n\n{paint(sentence, style)}")
    return None


def _unhurried(computer: Computer, state: Any) -> Any:
    ready = time.monotonic() + PAUSE_SECONDS
    move = computer.choose(state)
    if sys.stdout.isatty():
        time.sleep(max(0, ready - time.monotonic()))
    return move
