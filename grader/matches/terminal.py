"""One game at the terminal, from the first board to the result."""

import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.judge.accidents import locate
from grader.matches.game import Game
from grader.matches.players import Forfeit, Program
from grader.model.text import listing, one_line

NAMES = "AB"
# The least time that a board stays the newest on the screen, so that a person can follow the computer.
PAUSE_SECONDS = 0.6

Paint = Callable[[str, str], str]
Seats = tuple[Program | None, Program | None]
"""Who plays A and B. None is a person."""


def introduce(game: Game, seats: Seats, played_by: str) -> None:
    who = [
        f"The computer plays both A and B, with {played_by}.",
        f"You are A. The computer plays B, with {played_by}.",
        "Two people play, as A and B.",
    ][seats.count(None)]
    for paragraph in filter(None, [getattr(game.rules, "RULES", ""), who]):
        print(textwrap.fill(paragraph, min(100, shutil.get_terminal_size().columns), break_on_hyphens=False))


def play_game(game: Game, state: Any, seats: Seats, paint: Paint) -> str | None:
    """Until the game ends or a person quits. If the computer fails to move, this says why."""
    rules = game.rules
    while (ending := game.ending(state)) is None:
        print(f"\n{game.show(state)}\n", flush=True)
        mover = game.mover(state)
        computer = seats[mover]
        move = _unhurried(game, computer, state) if computer else _ask(game, state)
        if computer and isinstance(move, Forfeit):
            return explained(move, game, computer)
        if move is None:
            print("Game abandoned.")
            return None
        print(paint(f"{NAMES[mover]} {game.describe(state, move)}.", "strong"))
        state = rules.after(state, move)
    winner, sentence = ending
    style = "strong"
    if winner is not None and seats.count(None) == 1:
        remark, style = ("The computer beat you.", "warn") if seats[winner] else ("Well played!", "good")
        sentence += f" {remark}"
    print(f"\n{game.show(state)}\n\n{paint(sentence, style)}")
    return None


def explained(forfeit: Forfeit, game: Game, computer: Program) -> str:
    frames, sources = forfeit.accident.frames, computer.loader.sources
    lines = [f"{game.function}() {forfeit.accident.sentence}", f"  in {forfeit.call}"]
    if own := [frame for frame in frames if frame.path in sources]:
        lines.append(f"  at {locate(own, sources)}")
        code = sources[own[-1].path].lines[own[-1].line - 1 : own[-1].line]
        lines += [f"    {one_line(line.strip(), 120)}" for line in code]
    return "\n".join(one_line(line, 1000) for line in lines)


def _ask(game: Game, state: Any) -> Any:
    """A person's move, or None to quit."""
    if hasattr(game.rules, "ask"):
        return game.rules.ask(state)
    moves = {_words(repr(move)): move for move in game.moves(state)}
    with suppress(EOFError):
        while (typed := _words(input(f"{NAMES[game.mover(state)]}, your move? (q quits): "))) != "q":
            if typed in moves:
                return moves[typed]
            print(f"Type {listing(list(moves), ' or ')}.")
    return None


def _words(text: str) -> str:
    """So that 2 3 will do for (2, 3)."""
    return " ".join(re.findall(r"[\w-]+", text.lower()))


def _unhurried(game: Game, computer: Program, state: Any) -> Any:
    ready = time.monotonic() + PAUSE_SECONDS
    move = game.rules.shortcut(state) if game.too_large(state) else computer.move(state)
    if sys.stdout.isatty():
        time.sleep(max(0, ready - time.monotonic()))
    return move
