"""Where a child starts: the runner, with games and the trying of edits joined to it.

The fork server imports this before any student code runs, so no child pays for the imports.
"""

from typing import BinaryIO

from grader.games.child import observers
from grader.games.child.domain import GameInChild
from grader.repair.child.trials import Trials
from grader.runner import main

__all__ = ["observers", "serve"]


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    main.serve(requests, answers, GameInChild, Trials)
