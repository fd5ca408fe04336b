"""The eight checks, as plain Python for the peers."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader.compare.equal import accepted
from grader.grading.planning import load_plan

RUBRIC = Path(__file__).parent / "eight" / "eight.toml"
IMPORTS = ("from nim import Nim", "from gametree import GameTree", "from minimax import best_move, minimax")

Passed = dict[str, frozenset[str]]
"""For each student, the names of the checks that passed. Each is worth a point."""


@dataclass(frozen=True)
class LightCheck:
    name: str
    title: str
    setup: str
    """One line of statements that give the condition its arguments."""
    condition: str
    """An expression that is true of right work."""


@cache
def light_checks() -> tuple[LightCheck, ...]:
    checks = []
    for check in load_plan(RUBRIC).checks:
        (question,) = check.body.questions
        (answer,) = accepted(question)
        *statements, call = question.call.splitlines()
        setup = "; ".join(statements) or "pass"
        checks.append(LightCheck(short_name(check.id), check.title, setup, f"{call} == {answer!r}"))
    return tuple(checks)


def short_name(check_id: str) -> str:
    return check_id.partition(".")[2]
