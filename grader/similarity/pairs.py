"""What goes into a comparison, and what comes out."""

from dataclasses import dataclass

from grader.model.result import Submitter
from grader.model.submission import Source
from grader.sites.gradebooks.people import label

CAUTION = (
    "Likeness is not proof of copying. Honest solutions of a short task are much alike, and so are those "
    "that follow the same lecture or tutorial. Read both, and talk to the students, before you "
    "conclude anything."
)


@dataclass(frozen=True)
class Entrant:
    """One student's work, or one group's."""

    student: Submitter
    sources: tuple[Source, ...]
    wrong_answers: tuple[tuple[str, str], ...] = ()
    """Each failed check, with a digest of what the work answered."""
    term: str = ""
    """The name of an earlier term. It is empty for the class that is being marked."""
    team: str = ""
    """Shared by students who were meant to work together."""

    @property
    def id(self) -> str:
        return f"{self.term}/{self.student.id}" if self.term else self.student.id

    @property
    def label(self) -> str:
        return label("" if self.student.name == self.student.id else self.student.name, self.id)


@dataclass(frozen=True)
class LineRange:
    source: int
    """An index into the entrant's sources."""
    first: int
    last: int
    """Both are lines of the source's text, from 1, and both are included."""


@dataclass(frozen=True)
class MatchingPart:
    a: LineRange
    b: LineRange


@dataclass(frozen=True)
class SimilarPair:
    a: Entrant
    b: Entrant
    similarity: float
    """From 0 to 1: how much they share of what is uncommon in their work. It is not a probability."""
    evidence: tuple[str, ...]
    """Sentences. They quote the students, so they are text from outside."""
    parts: tuple[MatchingPart, ...]
    group: int
    """Pairs that are linked through a student have the same number, from 1."""


@dataclass(frozen=True)
class Ranking:
    pairs: tuple[SimilarPair, ...]
    """Most alike first."""
    compared: int
    """Entrants of every term."""
    notes: tuple[str, ...] = ()
