"""The random generator that a function of cases is given, and drawing cases that no handout holds."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from grader.assignment.rubric import HANDOUT_SEED

T = TypeVar("T")


class _HandoutRandom(Random):
    """Draws the cases that students can read."""


def generator_for(seed: str, function: str) -> Random:
    """Each function has its own, so that changing one leaves the others' cases as they were."""
    kind = _HandoutRandom if seed == HANDOUT_SEED else Random
    return kind(f"{seed}:{function}")


def unseen(random: Random, cases: Sequence[T], count: int) -> list[T]:
    """This many of the cases, in their order, when staff grade. The self-check gets none of them.

    Add them to a fixed list, and a table of the self-check's answers no longer passes.
    """
    if isinstance(random, _HandoutRandom):
        return []
    return [cases[at] for at in sorted(random.sample(range(len(cases)), count))]
