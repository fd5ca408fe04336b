"""What the referee says to a player's child, after the ``Load``. Each answer is a value or a crash."""

from typing import TypedDict

ENTRY = "grader.matches.child:serve"


class NewGame(TypedDict):
    seed: int
    agent: str
    """The expression that makes the agent, if the work's own function is not it."""
    name: str
    """The name by which a call knows that agent."""


class Turn(TypedDict):
    new_game: NewGame | None
    call: str
    seconds: float
    may_overrun: bool
    """The instructor's players may, so that a search of a fixed depth is the same under any limit."""
    trace: str
    """A function whose answer is to come with the line that returned it."""
