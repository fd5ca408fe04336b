"""An assignment compiled to plain data: every question to ask, with the answers that count as right.

Grading needs nothing else, so a plan is what goes to a worker, a platform bundle or a self-check.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from grader.model.result import Misconception
from grader.model.submission import Outline


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 2
    """For one check."""
    wall_seconds: float = 3
    """For one check, not counting time spent waiting for a busy processor."""
    memory_mb: int = 512
    output_mb: float = 32
    """What one check may print."""
    total_seconds: float = 120
    """For the whole submission, by the clock."""


@dataclass(frozen=True)
class LatePolicy:
    due: str | None = None
    """ISO 8601, with or without an offset."""
    percent: Decimal = Decimal(0)
    """Of the maximum score, taken once from any late work."""
    percent_per_day: Decimal = Decimal(0)
    """Of the maximum score, for each day or part of a day after ``due``."""
    grace_minutes: int = 0


@dataclass(frozen=True)
class Question:
    """One case. Only ``ask`` ever goes to the child."""

    ask: Any
    call: str
    """As the student is shown it."""
    expected: Any
    board: Any = None
    """The position to draw."""
    about: str = ""
    """A sentence that says what is special about this case."""
    excusable: bool = False
    """Whether the child may say that it does not apply."""
    one_of: str = ""
    """Of the excusable questions that share this name, at least one must apply."""


@dataclass(frozen=True)
class Route:
    """One way to put a check to the student's code."""

    kind: str
    questions: tuple[Question, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    """Taken only when all of these checks passed."""
    if_failed: tuple[str, ...] = ()
    """Taken only when one of these checks did not pass."""
    uses: tuple[str, ...] = ()
    """The student's functions that it is sure to call, besides the check's own."""
    advice: str = ""


@dataclass(frozen=True)
class Check:
    id: str
    part: str
    title: str
    points: Decimal
    function: str
    """What is being judged: ``Nim.moves``."""
    routes: tuple[Route, ...]
    """Alternatives, tried in order. The best outcome counts."""
    also: Route | None = None
    """Further cases, on top of the best route."""
    hidden: bool = False
    counted: bool = True
    """False for a check that was dropped from the rubric, and runs only because another one needs it."""


@dataclass(frozen=True)
class Mistake:
    """A known mistake: the reference with one thing wrong."""

    misconception: Misconception
    check: str
    files: Mapping[str, str]
    """The files that differ from the reference."""


@dataclass(frozen=True)
class Plan:
    name: str
    title: str
    outline: Outline
    checks: tuple[Check, ...]
    given: Mapping[str, str]
    """Modules that the student may import, by file name. The grader always uses these copies."""
    probes: Mapping[str, str]
    """The assignment's own code that runs beside the student's, by file name. It holds no solution."""
    game: Mapping[str, Any]
    """The names of the state and tree classes, and of their attributes."""
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    reference: Mapping[str, str] = field(default_factory=dict)
    """Empty in a plan that students can read, as is ``mistakes``."""
    mistakes: tuple[Mistake, ...] = ()

    @property
    def max_score(self) -> Decimal:
        return sum((check.points for check in self.checks if check.counted), Decimal(0))
