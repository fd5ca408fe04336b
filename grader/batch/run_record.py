"""What a batch leaves behind about an assignment, so that the desk and the export need no rubric."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from grader.errors import GraderError
from grader.model.codec import decode
from grader.model.plan import LatePolicy
from grader.model.result import Criterion, Result, Submitter
from grader.model.submission import Outline


@dataclass(frozen=True)
class KeptFile:
    name: str
    key: str
    """In the store."""


@dataclass(frozen=True)
class Absentee:
    """Somebody on the roster who handed in nothing. They get a page once something is decided about them."""

    student: Submitter
    page: str


@dataclass(frozen=True)
class RunRecord:
    name: str
    title: str
    lineage: tuple[str, ...]
    """Rubrics that share any of these names are for one assignment, and share its decisions."""
    platform: str
    nothing: Result
    """The automatic result of an absentee."""
    late: LatePolicy
    slip_cost: Decimal | None = None
    criteria: tuple[Criterion, ...] = ()
    outline: Outline | None = None
    """None in a folder of format 1, which kept no work."""
    grading: str = ""
    """This, ``code`` and ``seed`` are digests. ``seed`` is empty for the rubric's own."""
    code: str = ""
    seed: str = ""
    confinement: str = "auto"
    private: tuple[str, ...] = ()
    kept: Mapping[str, tuple[KeptFile, ...]] = field(default_factory=dict)
    """The roster and the overrides."""
    students: tuple[str, ...] = ()
    """The ids of those who handed in work."""
    absentees: tuple[Absentee, ...] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @property
    def max_score(self) -> Decimal:
        return self.nothing.max_score + sum(criterion.max_score for criterion in self.criteria)

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(check.part for check in self.nothing.checks))


def read_run(path: Path) -> RunRecord:
    try:
        return decode(RunRecord, json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise GraderError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from None
