"""The one record that every report is made from. ``result.schema.json`` describes its JSON form."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum
from typing import Literal

from grader.model.board import Board
from grader.model.note import Note
from grader.model.replay import Replay
from grader.model.text import listing


class Status(str, Enum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs_review"
    NOT_GRADABLE = "not_gradable"
    GRADER_ERROR = "grader_error"
    EXCUSED = "excused"

    @property
    def is_settled(self) -> bool:
        """Whether nobody needs to look."""
        return self in (Status.GRADED, Status.EXCUSED)


class Verdict(str, Enum):
    PASSED = "passed"
    WRONG = "wrong"
    CRASHED = "crashed"
    UNWRITTEN = "unwritten"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    OUTPUT = "output"
    SKIPPED = "skipped"

    @property
    def label(self) -> str:
        """The verdict in a student's words."""
        return _LABELS.get(self.value, self.value)


_LABELS = {
    "unwritten": "not written yet",
    "timeout": "too slow",
    "memory": "out of memory",
    "output": "too much output",
}
FALLS_SHORT = "below the top level"
NEVER_ENDS = "never ends"


def label_of(verdict: Verdict, falls_short: bool, never_ends: bool) -> str:
    return FALLS_SHORT if falls_short else NEVER_ENDS if never_ends else verdict.label


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


@dataclass(frozen=True)
class Branch:
    """A node in a small drawing of a tree."""

    label: str
    children: tuple[Branch, ...] = ()
    mark: Literal["wrong", "missing", "extra", "skip"] | None = None
    note: str = ""
    cut: bool = False
    """True where this is no node, but stands for those that were left out. Its label says which."""


@dataclass(frozen=True)
class Counterexample:
    call: str
    expected: str
    actual: str
    setup: str = ""
    """The imports that make ``call`` run when pasted."""
    board: Board | None = None
    tree: Branch | None = None
    key: str = ""
    """How to read the states that the message, the answers and the tree name."""
    tree_key: str = ""
    """How to read the tree."""
    about: str = ""
    """What the author says of the case, where that has several lines and so may hold a diagram."""
    first: str = ""
    """A sentence on what to fix first, where another fault keeps ``call`` from showing this one."""

    @property
    def setup_lines(self) -> str:
        """An import to a line. After a definition comes an empty line, which ends it at Python's prompt."""
        lines = self.setup.rstrip().replace("; ", "\n")
        return f"{lines}\n" if lines.rpartition("\n")[2].startswith(" ") else lines


@dataclass(frozen=True)
class Misconception:
    id: str
    summary: str
    """Completes "41 students ...": "cannot empty a row"."""
    hint: str
    """For the student. The check's message ends with it."""


@dataclass(frozen=True)
class Tally:
    """How the games against one opponent ended. Each game is in one of the four counts."""

    opponent: str
    won: int
    drawn: int
    lost: int
    forfeited: int

    @property
    def games(self) -> int:
        return self.won + self.drawn + self.lost + self.forfeited

    @property
    def percent(self) -> Decimal:
        """Of the games, where a draw counts half."""
        return Decimal(100 * self.won + 50 * self.drawn) / self.games


@dataclass(frozen=True)
class Figure:
    """What a check that gives a score has measured: the mean over its cases."""

    value: Decimal
    unit: str = ""
    lower_is_better: bool = False
    next_level: Decimal | None = None
    """The figure that would earn more. None at the top level."""


@dataclass(frozen=True)
class CheckResult:
    id: str
    part: str
    title: str
    verdict: Verdict
    score: Decimal
    max_score: Decimal
    message: str = ""
    counterexample: Counterexample | None = None
    location: Location | None = None
    hidden: bool = False
    misconception: Misconception | None = None
    behaviour: str | None = None
    """A digest of the wrong answers. Students who share it on a check went wrong in the same way."""
    traceback: str = ""
    printed: str = ""
    """The first and last lines that the code printed during the call that is shown."""
    follows: str | None = None
    """The id of another check, whose fault this one only repeats."""
    cause: Literal["syntax error", "slip"] | None = None
    """Set when the failure says nothing of what the check is about."""
    definition: Location | None = None
    """Where the function starts, when no line of it can be blamed. There is no location then."""
    function: str = ""
    """The one that the check is about."""
    extra: bool = False
    """Extra credit: its ``max_score`` is no part of the result's."""
    figure: Figure | None = None
    """For a check that gives a score, unless one of its cases gave no number."""
    tally: Tally | None = None
    """For a match."""
    replay: Replay | None = None
    """One of the games that were lost or forfeited."""
    falls_short: bool = False
    """Whether nothing went wrong, but the work is not strong enough for the top level."""
    other_locations: tuple[Location, ...] = ()
    """The lines that are marked as well as ``location``."""
    is_one_of: bool = False
    """Whether the marked lines are alternatives, of which one is thought to be at fault."""
    code: str = ""
    """Numbered lines, for a report that has no files: the function if none is marked, or several marked."""
    never_ends: bool = False
    """For a timeout: whether its loop was proved to be endless, and not just slow."""

    @property
    def locations(self) -> tuple[Location, ...]:
        """Every marked line."""
        return (self.location, *self.other_locations) if self.location else ()

    @property
    def place(self) -> str:
        """The marked lines in words: "nim.py, line 3", or "nim.py, line 3, 5 or 8"."""
        places = sorted(self.locations, key=lambda each: (each.file, each.cell or 0, each.line))
        last = " or " if self.is_one_of else " and "
        if len(places) < 2 or len({(each.file, each.cell) for each in places}) > 1:
            return last.join(map(str, places))
        start = str(places[0]).rpartition(" ")[0] + ("" if self.is_one_of else "s")
        return f"{start} {listing([str(each.line) for each in places], last)}"

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def is_pending(self) -> bool:
        """Whether this is work still to do, and no fault."""
        return self.verdict in (Verdict.UNWRITTEN, Verdict.SKIPPED) and not self.cause

    @property
    def failed(self) -> bool:
        """Extra credit that was not attempted has neither passed nor failed."""
        return not self.passed and not (self.extra and self.is_pending)

    @property
    def required_points(self) -> Decimal:
        """What it adds to the maximum."""
        return Decimal(0) if self.extra else self.max_score

    @property
    def full_title(self) -> str:
        return f"{self.title} (extra credit)" if self.extra else self.title

    @property
    def label(self) -> str:
        return self.cause or label_of(self.verdict, self.falls_short, self.never_ends)

    @property
    def call_to_action(self) -> str:
        """What stands before the headline, where a report leads with this check."""
        if self.extra:
            return "For extra credit"
        return "For more points" if self.falls_short else "Fix this first"

    @property
    def headline(self) -> str:
        """What to fix, in a few words."""
        if self.cause and self.location:
            return f"A {self.cause} in {self.location}"
        return self.title

    def for_student(self) -> CheckResult:
        """A hidden check keeps its title, verdict and points, and nothing that came from running it."""
        if not self.hidden:
            return self
        message = "" if self.passed else "This check is hidden, so its cases are not shown."
        shown = CheckResult(self.id, self.part, self.title, self.verdict, self.score, self.max_score, message)
        return replace(shown, hidden=True, extra=self.extra, falls_short=self.falls_short)


@dataclass(frozen=True)
class Submitter:
    id: str
    name: str
    late: bool = False
    submitted: str | None = None
    """ISO 8601, with an offset only where the platform gives one."""
    username: str | None = None
    email: str | None = None
    members: tuple[Submitter, ...] = ()
    """Everyone in the group, for group work."""


@dataclass(frozen=True)
class Adjustment:
    """A change to the automatic score."""

    kind: Literal["override", "late", "slip", "manual"]
    change: Decimal
    reason: str


@dataclass(frozen=True)
class Criterion:
    """A part of the grade that a person marks."""

    name: str
    title: str
    max_score: Decimal
    score: Decimal | None = None
    """None until it is marked."""


@dataclass(frozen=True)
class Comment:
    """From course staff to the student. Any points that go with it are among the adjustments."""

    text: str
    location: Location | None = None
    code: str | None = None
    """The line as its marker saw it. None means that the work has not changed since."""


@dataclass(frozen=True)
class Edit:
    """New text for one line of the work as it was handed in."""

    file: str
    line: int
    cell: int | None
    before: str
    after: str | None = None
    """Empty to delete the line, and several lines to insert some. None where a student may not see it."""

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.cell)


@dataclass(frozen=True)
class Repair:
    """A small change to the work. Graded with it, the work gains points and loses none."""

    kind: Literal["slip", "logic"]
    gain: Decimal
    edits: tuple[Edit, ...]
    slips: tuple[str, ...] = ()
    """A sentence for each slip. There are several when none of them gains anything alone."""
    hidden_gain: Decimal = Decimal(0)
    """The part of the gain that is in hidden checks; or all of it, if one of those led to the repair."""
    doubts: tuple[str, ...] = ()
    """Why a person should look, before the repaired work's score is given."""

    def for_student(self) -> Repair:
        edits = self.edits if self.kind == "slip" else tuple(replace(each, after=None) for each in self.edits)
        return Repair(self.kind, self.gain - self.hidden_gain, edits, self.slips)


@dataclass(frozen=True)
class Result:
    assignment: str
    status: Status
    score: Decimal | None
    """After any adjustments. None for ``excused``, and for ``grader_error``, which has no checks either."""
    max_score: Decimal
    checks: tuple[CheckResult, ...] = ()
    notes: tuple[Note, ...] = ()
    """Those that say why a person should look come first."""
    protections: tuple[str, ...] = ()
    student: Submitter | None = None
    adjustments: tuple[Adjustment, ...] = ()
    repairs: tuple[Repair, ...] = ()
    criteria: tuple[Criterion, ...] = ()
    """Their points are part of ``max_score``."""
    comments: tuple[Comment, ...] = ()
    extra_credit: Decimal = Decimal(0)
    """The most that the checks can give on top of ``max_score``."""
    still_failing: tuple[CheckResult, ...] | None = field(default=None, compare=False)
    """The checks that fail once the slips are mended, if any were. It is for staff, and not in the JSON."""
    was_cut_short: bool = field(default=False, compare=False)
    """Whether the wall clock stopped something, so that a quieter machine might give another result.

    It is not in the JSON either.
    """

    @property
    def slips(self) -> tuple[Repair, ...]:
        return tuple(repair for repair in self.repairs if repair.kind == "slip")

    @property
    def automatic_score(self) -> Decimal | None:
        """What the checks alone gave."""
        return sum((check.score for check in self.checks), Decimal(0)) if self.checks else None

    @property
    def passed(self) -> bool:
        """Whether every check passes, extra credit aside."""
        return self.score is not None and all(check.passed or check.extra for check in self.checks)

    @property
    def failures(self) -> list[CheckResult]:
        """The most pressing first: those that are visible, required, and have a fault of their own."""
        failed = (check for check in self.checks if check.failed)

        def place(check: CheckResult) -> tuple[bool, ...]:
            # A fault that shows only with a stand-in cannot be seen until another has been fixed.
            is_masked = check.counterexample is not None and not check.counterexample.actual
            return check.hidden, check.extra, check.falls_short, check.follows is not None, is_masked

        return sorted(failed, key=place)

    @property
    def fix_first(self) -> CheckResult | None:
        """The failed check to lead with."""
        return next(iter(self.failures), None)

    @property
    def mended_scores(self) -> dict[str, Decimal]:
        """What each check gives once the slips are mended, by its id."""
        if self.still_failing is None:
            return {check.id: check.score for check in self.checks}
        full = {check.id: check.max_score for check in self.checks}
        return full | {check.id: check.score for check in self.still_failing}

    @property
    def fault_locations(self) -> list[Location]:
        """The lines that staff should look at."""
        failed = (check for check in self.checks if check.failed and not check.follows)
        edits = (edit for repair in self.repairs for edit in repair.edits)
        return [*(each for check in failed for each in check.locations), *(edit.location for edit in edits)]

    def for_student(self) -> Result:
        """The same scores, without anything that would give a hidden check or an answer away."""
        repairs = tuple(each.for_student() for each in self.repairs if each.gain > each.hidden_gain)
        checks = tuple(check.for_student() for check in self.checks)
        return replace(self, checks=checks, repairs=repairs, still_failing=None)


def points(score: Decimal) -> str:
    """A score as every format writes it: 88, 7.5, never 88.0 or 1E+2."""
    return format(score.normalize(), "f")
