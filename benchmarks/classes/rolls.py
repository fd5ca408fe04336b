"""Whole classes. No two students hand in the same code, and a small class is the start of a larger one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.classes import kalah, nim
from benchmarks.classes.naming import Files, rename, student
from benchmarks.notebooks import code_cell, notebook
from grader.grading.planning import load_plan

# Known mistakes that between them fail each of the eight checks.
LIGHT_MISTAKES = (
    "cannot-empty-a-row",
    "no-change-of-side",
    "ignores-rows",
    "no-player",
    "forgets-the-state",
    "one-row-left",
    "first-move-only",
    "best-for-the-opponent",
)


class Kind(Enum):
    RIGHT = "right"
    WRONG = "wrong"
    NOTEBOOK = "right in a notebook"
    HANGING = "hanging"


@dataclass(frozen=True)
class Work:
    kind: Kind
    files: Files


Roll = Callable[[int, Random], Work]
"""What the student with this number writes."""

_MIX = {Kind.HANGING: 1, Kind.NOTEBOOK: 7, Kind.WRONG: 17, Kind.RIGHT: 25}
# Striding through the fifty spreads each kind evenly.
_TURNS = [[kind for kind, share in _MIX.items() for _ in range(share)][n * 19 % 50] for n in range(50)]


def light_right(number: int, random: Random) -> Work:
    """With the handout's attribute names, which the peers' tests depend on."""
    return Work(Kind.RIGHT, nim.right(random))


def light_wrong(number: int, random: Random) -> Work:
    return Work(Kind.WRONG, _mistakes()[LIGHT_MISTAKES[number % len(LIGHT_MISTAKES)]])


def nim_right(number: int, random: Random) -> Work:
    return Work(Kind.RIGHT, nim.with_own_attributes(random) if number % 10 == 9 else nim.right(random))


def nim_wrong(number: int, random: Random) -> Work:
    """Each known mistake in turn."""
    return Work(Kind.WRONG, list(_mistakes().values())[number % len(_mistakes())])


def kalah_right(number: int, random: Random) -> Work:
    return Work(Kind.RIGHT, kalah.right(random))


def nim_mixed(number: int, random: Random) -> Work:
    kind = _TURNS[number % len(_TURNS)]
    if kind is Kind.WRONG:
        return Work(kind, random.choice(list(_mistakes().values())))
    return Work(kind, nim.hanging(random) if kind is Kind.HANGING else nim_right(number, random).files)


def sort_of(roll: Roll) -> str:
    """``right``, ``wrong`` or ``mixed``."""
    return roll.__name__.rpartition("_")[2]


def write_class(roll: Roll, size: int, folder: Path) -> dict[str, Kind]:
    """A folder for each student. Gives the kind of work that each handed in."""
    kinds = {}
    for name, work in _distinct(roll, size):
        kinds[name] = work.kind
        (folder / name).mkdir(parents=True)
        files = work.files
        if work.kind is Kind.NOTEBOOK:
            files = {"lab.ipynb": notebook(code_cell(text) for text in files.values())}
        for file, text in files.items():
            (folder / name / file).write_text(text, encoding="utf-8")
    return kinds


def _distinct(roll: Roll, size: int) -> Iterator[tuple[str, Work]]:
    random = Random(0)
    seen: set[tuple[str, ...]] = set()
    while len(seen) < size:
        number = len(seen)
        work = roll(number, random)
        files = rename(work.files, random)
        if tuple(files.values()) not in seen:
            seen.add(tuple(files.values()))
            yield student(number), Work(work.kind, files)


@cache
def _mistakes() -> dict[str, Files]:
    plan = load_plan("nim")
    return {mistake.misconception.id: {**plan.reference, **mistake.files} for mistake in plan.mistakes}
