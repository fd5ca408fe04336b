"""What a person decided about a student, and what they had before them at the time."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from grader.model.result import Location, points
from grader.sites.gradebooks.spreadsheet import tidy

Kind = Literal[
    "score",
    "excuse",
    "change",
    "confirm",
    "mark",
    "comment",
    "note",
    "due",
    "days_late",
    "version",
    "share",
    "phrase",
    "looked_at",
    "referred",
]
Origin = Literal["desk", "overrides", "marks"]
SLIPS = "slips"


@dataclass(frozen=True)
class Basis:
    """The work and the score that a decision was made on."""

    work: str
    """A digest of the files."""
    score: Decimal | None
    """From the checks, with any slips forgiven."""
    late: Decimal = Decimal(0)
    """The penalty, in percent."""
    maximum: Decimal = Decimal(0)
    marks: Decimal = Decimal(0)
    """The sum of the marks by hand."""


@dataclass(frozen=True)
class Decision:
    """``amount``, ``text`` and ``subject`` mean this for each kind:

    score, change   the points, and the reason; for mended work, as subject ``SLIPS`` or the edited copy's key
    excuse, confirm the reason
    mark            the points, and as subject the criterion's name, with its points in ``out_of``
    comment         any points, the comment, and as subject the phrase that it follows, if any
    note            nothing but its ``note``
    due             the reason, and as subject the student's own due date
    days_late       the days, and the reason
    version         which version, in words, and as subject the stored work that is graded in its place
    share           as subject the marker who has this student
    phrase          a reusable comment, about no student: its points, its text, and as subject its key
    looked_at,      about a pair of similar submissions, and no student: their names, and as subject their ids
    referred
    """

    student: str
    kind: Kind
    amount: Decimal | None = None
    text: str = ""
    subject: str = ""
    location: Location | None = None
    out_of: Decimal | None = None
    basis: Basis | None = None
    named: str = ""
    """How a file named the student. Their id can change, when work arrives from somebody on the roster."""
    who: str = ""
    when: str = ""
    origin: Origin = "desk"
    number: int = 0
    """Its place in the log."""
    percent: Decimal | None = None
    """What a file said, if it gave the amount as a share of the maximum."""
    note: str = ""
    """For staff. The student never sees it."""
    is_personal: bool = False
    """Set on a group member's own decisions, where they are read together with the group's."""
    downloaded_at: int = 0
    """For a cell of a sheet from the desk: its marker could see the decisions with lower numbers."""
    code: str | None = None
    """For a comment on a line, that line."""
    faults: tuple[str, ...] = ()
    """What it was given for, where that is known: the ids of failed checks, and ``SLIPS``."""
    source: str = ""
    """For a cell whose marker is not named, what tells its file from others of the same name."""

    @property
    def is_final(self) -> bool:
        return self.kind in ("score", "excuse")

    @property
    def is_extension(self) -> bool:
        return self.kind in ("due", "days_late")

    @property
    def copy(self) -> str:
        """The key of the edited copy that the points are for, if there is one."""
        return self.subject if self.kind in ("score", "change") and self.subject != SLIPS else ""

    @property
    def words(self) -> str:
        """The same for a comment that is typed again."""
        return tidy(self.text).casefold().rstrip(".!")

    @property
    def content(self) -> tuple[object, ...]:
        """The same for a row that says the same, however its words are spaced."""
        return self.kind, self.amount, tidy(self.text or self.note), self.subject

    @property
    def as_typed(self) -> tuple[object, ...]:
        """The same for a row that is passed again unchanged, even when the maximum has moved."""
        return self.content if self.percent is None else (self.kind, self.percent, "%", *self.content[2:])

    @property
    def summary(self) -> str:
        amount = points(self.amount or Decimal(0))
        signed = amount if amount.startswith("-") else f"+{amount}"
        place = f" on {self.location}" if self.location else ""
        return {
            "score": f"score {amount}",
            "excuse": "excused",
            "change": f"change {signed}",
            "confirm": "confirmed",
            "mark": f"{self.subject} {amount}",
            "comment": f"comment{place}" + (f", {signed}" if self.amount else ""),
            "note": "note for staff",
            "due": f"due {self.subject}",
            "days_late": f"days late {amount}",
            "version": "version chosen",
            "share": f"for {self.subject or 'nobody'} to mark",
            "phrase": "reusable comment" + (f", {signed}" if self.amount else ""),
            "looked_at": "pair looked at",
            "referred": "pair referred",
        }[self.kind]
