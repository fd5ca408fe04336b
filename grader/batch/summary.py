"""What a batch tells its caller. The results themselves are in the folder."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from grader.model.note import Note
from grader.model.result import Repair, Status, Submitter


@dataclass(frozen=True)
class Standing:
    student: Submitter
    status: Status
    score: Decimal | None
    notes: tuple[Note, ...]
    """Why a person should look, if one should."""
    feedback: Path
    slips: tuple[Repair, ...] = ()
    mended_score: Decimal | None = None
    """What the checks give once the slips are mended."""


@dataclass(frozen=True)
class ScoreChange:
    student: Submitter
    before: str
    """This and ``after`` are as in ``scores.csv``: a number, ``EX``, or empty."""
    after: str
    cause: str


@dataclass(frozen=True)
class BatchSummary:
    title: str
    max_score: Decimal
    platform: str
    """``canvas``, ``moodle``, ``blackboard``, ``brightspace``, ``gradescope`` or ``plain``."""
    standings: tuple[Standing, ...]
    checked: int
    """How many submissions this run graded. The others kept their automatic score."""
    mistakes: tuple[tuple[int, str], ...]
    """The commonest first, each to complete a sentence: 41 students "cannot empty a row"."""
    missing: tuple[Submitter, ...]
    notices: tuple[str, ...]
    """Anything else that a person should know."""
    kept: tuple[str, ...]
    """``roster``, ``overrides`` and ``policy``, where an earlier run's were used."""
    protections: tuple[str, ...] | None
    """Those that held for every submission. None if no student code ever ran."""
    alerts: tuple[str, ...] = ()
    """The first of the ``notices``: those that put the whole class's scores in doubt."""
    slip_cost: Decimal | None = None
    changes: tuple[ScoreChange, ...] = ()
    """Whose score this run moved."""
    submissions: int = 0
    """How many were in the download. An absentee or a group's member may have a standing besides."""
    policy: tuple[str, ...] = ()
    """What is in force for late work, slips and the seed, a line for each."""
    overrides: tuple[str, ...] = ()
    """The names of the overrides files that are in force."""
