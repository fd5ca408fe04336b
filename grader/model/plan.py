"""An assignment compiled to plain data: every question to ask, with the answers that count as right.

Grading needs nothing else, so a plan is what goes to a worker, a platform bundle or a self-check.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias

from grader.model.levels import Level
from grader.model.module_names import is_script, owner_of
from grader.model.result import Criterion, Misconception
from grader.model.submission import Outline

Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None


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
    """For the whole submission, not counting pauses or most of the wait for a busy processor."""
    move_seconds: float | None = None
    """For one move, on the counted clock."""

    @property
    def is_counted(self) -> bool:
        """Whether the checks run on the counted clock. Matches always do."""
        return self.move_seconds is not None

    @property
    def seconds_in_a_match(self) -> float:
        """For one move, on the counted clock."""
        return self.move_seconds or self.cpu_seconds


@dataclass(frozen=True)
class LatePolicy:
    due: str | None = None
    """ISO 8601, with or without an offset."""
    percent: Decimal = Decimal(0)
    """Of the maximum score, taken once from any late work."""
    percent_per_day: Decimal = Decimal(0)
    """Of the maximum score, for each day or part of a day after ``due``."""
    grace_minutes: int = 0
    timezone: str | None = None
    """The course's, such as ``America/New_York``."""


@dataclass(frozen=True)
class Question:
    """One case of a check. Only ``arguments`` and ``settings`` ever go to the child."""

    arguments: Mapping[str, Json]
    """For the body's parameters."""
    call: str
    """As the student is shown it."""
    expected: Json = None
    """In the form that the body's comparison gave it."""
    settings: Mapping[str, Json] = field(default_factory=dict)
    """For the observer, such as how deep to look into an answer."""
    max_calls: Mapping[str, int] = field(default_factory=dict)
    about: str = ""
    """A sentence that says what is special about this case."""
    words: str = ""
    """The right answer in the author's words, to show in place of its value."""
    skippable: bool = False
    """Whether the child may say that the case does not apply."""
    one_of: str = ""
    """Of the skippable questions that share this name, at least one must apply."""
    named: Mapping[str, str] = field(default_factory=dict)
    """For each watched argument: the call, after a first line that assigns that argument to its name."""

    setup: str = ""
    """The source of the functions and classes of checks.py that the call passes to the student's code."""

    # The domain fills these in and reads them, to draw the case.
    board: Json = None
    key: str = ""
    """How to read the drawing."""
    drawing: str = ""
    parts: str = ""
    """A question for each part of the drawing."""
    outcomes: str = ""
    """What each possible answer leads to. These three are packed, so that a plan loads no slower for them."""


@dataclass(frozen=True)
class Body:
    """A function of a check, with its cases and the way that its answers are compared."""

    code: str
    """The source of the function, and of the helpers that it names."""
    name: str
    """The function's name in ``code``."""
    comparison: str
    """A subclass of ``Comparison``, as ``module:Class``."""
    questions: tuple[Question, ...]
    options: Mapping[str, Json] = field(default_factory=dict)
    """The arguments of that class."""
    advice: str = ""
    seconds: float | None = None
    """Processor time, in place of the rubric's limit."""
    spare_seconds: float = 0
    """What the sandbox allows beyond the limit, for a body that keeps to the limit by itself."""


NO_BODY = Body("", "", "", ())


@dataclass(frozen=True)
class Rule:
    """What the code must not use. It is about the check's function, or else ``files``."""

    imports: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    constructs: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    apart: tuple[str, ...] = ()
    """The other graded functions that are no helpers of this code, and so are not read with it."""
    advice: str = ""


@dataclass(frozen=True)
class Opponent:
    """One of the instructor's players."""

    agent: str
    """``RANDOM``, ``SOLUTION``, or an expression that takes the place of the student's agent."""
    name: str
    """As students are told it: "a random player"."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The modules that it needs and students are not given, by file name."""

    @property
    def is_secret(self) -> bool:
        return bool(self.files)


RANDOM, SOLUTION = "random", "solution"


@dataclass(frozen=True)
class Match:
    opponent: Opponent
    games: int
    levels: tuple[Level, ...]
    """Each figure is a percentage of the games, where a draw counts half."""
    seed: str
    board: Mapping[str, Json] = field(default_factory=dict)
    """The keywords of the game's ``start``."""
    advice: str = ""


@dataclass(frozen=True)
class Check:
    id: str
    part: str
    title: str
    points: Decimal
    function: str
    """What is being judged: ``Nim.moves``."""
    body: Body
    also: Body | None = None
    """Further cases, on top of those of ``body``."""
    hidden: bool = False
    counted: bool = True
    """False for a dropped check, which runs only to learn whether its function is sound."""
    all_or_nothing: bool = False
    shares_crashes: bool = False
    """Whether it overlooks a crash that another check of its function is charged for."""
    corners: Body | None = None
    """Rare cases, asked only of work that has passed the others."""
    extra: bool = False
    """Extra credit: its points are no part of the maximum."""
    as_handed_in: bool = False
    """Whether it is never asked with stand-ins."""
    keeps_own_score: bool = False
    """For a test that its course has weighted. It earns exactly its credit, and takes from no other check."""
    shows_faults: bool = True
    """False where failing it must excuse no other function: it is free, or the reference fails it too."""
    rule: Rule | None = None
    """For a check that reads the code, and has ``NO_BODY`` to run. Its ``function`` may be empty."""
    match: Match | None = None
    """For a check that plays games. It has ``NO_BODY`` too."""

    @property
    def is_asked(self) -> bool:
        """Whether it has cases to put to the work, so that the marking rule applies to it."""
        return not self.rule and not self.match

    @property
    def bodies(self) -> tuple[Body, ...]:
        return (self.body, *filter(None, (self.also, self.corners))) if self.is_asked else ()


@dataclass(frozen=True)
class Unit:
    """What is replaced when a graded function is faulty. It names only what the skeleton shows."""

    parameters: int
    """How many the reference takes, or -1 for any number."""
    members: Mapping[str, str] = field(default_factory=dict)
    """The members of its class that belong to it. Each is a "method", a "property", or a "static" or
    "class" method."""
    whole_class: Mapping[str, str] = field(default_factory=dict)
    """All the members of that class, for when replacing the few will not do."""
    is_indivisible: bool = False
    """Whether it is a constant, or a class that can only be replaced whole."""


@dataclass(frozen=True)
class Mistake:
    """A known mistake: the reference with one thing wrong."""

    misconception: Misconception
    check: str
    files: Mapping[str, str]
    """The files that differ from the reference."""
    inherited: bool = False
    """Whether it was written for a file that the rubric has since replaced, or beside one since dropped."""
    behaviours: tuple[str | None, ...] = ()
    """In a plan for students, in place of the files: the digest of its answers on each body of its check."""
    elsewhere: Mapping[str, str | None] = field(default_factory=dict)
    """With those: its digest on the usual cases of each other check of the same function, by their ids."""


@dataclass(frozen=True)
class Plan:
    name: str
    title: str
    outline: Outline
    checks: tuple[Check, ...]
    given: Mapping[str, str]
    """Modules that the student may import, by file name. The grader always uses these copies."""
    probes: Mapping[str, str]
    """The assignment's own modules that run beside the student's, by file name. They hold no solution."""
    units: Mapping[str, Unit]
    """For each function that a check judges."""
    domain: Mapping[str, Json] = field(default_factory=dict)
    adapter: str = ""
    """The domain's settings, and the course's own code for it."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """This course's names for the graded names that inherited checks use."""
    withdrawn: tuple[str, ...] = ()
    """The files whose checks the rubric has all dropped, and which students no longer write."""
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    reference: Mapping[str, str] = field(default_factory=dict)
    """Empty in a plan that students can read, as are the files of the ``mistakes``."""
    mistakes: tuple[Mistake, ...] = ()
    data: Mapping[str, str] = field(default_factory=dict)
    """Files that are handed out for the student's code to open, in base 64. These copies are always used."""
    needs_pytest: bool = False
    repairs: bool = True
    """Whether to search for small edits that put failed checks right."""
    slip_cost: Decimal | None = None
    """The most that one slip costs. With None, it costs whatever it loses."""
    manual: tuple[Criterion, ...] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)
    """For the author: each of the course's tests that is no check, with the reason."""
    game: str = ""
    """The source of the assignment's ``play.py``, if it has one."""

    @property
    def max_score(self) -> Decimal:
        """Of the checks alone."""
        return sum((check.points for check in self.checks if check.counted and not check.extra), Decimal(0))

    @property
    def extra_credit(self) -> Decimal:
        """The most that can be earned on top of the maximum."""
        return sum((check.points for check in self.checks if check.counted and check.extra), Decimal(0))

    @property
    def total_points(self) -> Decimal:
        """With what is marked by hand."""
        return self.max_score + sum(criterion.max_score for criterion in self.manual)

    @property
    def functions(self) -> list[str]:
        """What the checks judge, in the order of their first checks."""
        return list(dict.fromkeys(check.function for check in self.checks if check.is_asked))

    @property
    def unjudged_classes(self) -> list[str]:
        """Those with a method that some check judges, and a constructor that none does."""
        functions = self.functions
        return [owner for owner in dict.fromkeys(map(owner_of, functions)) if owner not in functions]

    def is_value(self, function: str) -> bool:
        """Whether what a check judges is a constant, or a class of exceptions with no code of its own."""
        return any(wanted.is_value for wanted in self.outline.wanted if wanted.name == function)

    def spoken(self, function: str) -> str:
        """What a check judges, in a sentence: ``solve()``, ``Stack.push()``, ``Stack`` or ``sticks.py``."""
        is_called = not (self.is_class(function) or self.is_value(function) or is_script(function))
        return f"{function}()" if is_called else function

    def is_class(self, function: str) -> bool:
        """Whether what a check judges is a class, and not a function or a method."""
        has_members = function in self.units and bool(self.units[function].members)
        return has_members and "." not in function and not self.is_value(function)
