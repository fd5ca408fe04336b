"""What a batch leaves behind, so that the desk and the export need no rubric, and a rerun no flags."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from grader.model.plan import LatePolicy
from grader.model.result import Criterion, Result, Submitter
from grader.model.submission import Outline
from grader.results.database import Database, pack, unpack
from grader.results.policy import Policy


@dataclass(frozen=True)
class KeptFile:
    name: str
    key: str
    """In the store."""
    place: str = ""
    """Where it was read from, as seen from the results folder. Formats 1 and 2 did not keep that."""
    sheet: str = ""
    path: str = ""
    """The same place in full, which still holds when the results folder alone is moved."""


@dataclass(frozen=True)
class Absentee:
    """Somebody on the roster who handed in nothing. They get a page once something is decided about them."""

    student: Submitter
    page: str


@dataclass(frozen=True)
class GroupMember:
    """Somebody who has their group's result, until something is decided about them alone."""

    student: Submitter
    page: str
    group: str
    """The id of the group's submission."""
    listed_as: str
    """Their id among the group's members. It differs from ``student.id`` if a submission has that id too."""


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
    """None in a folder that came from format 1, which kept no work."""
    grading: str = ""
    """This, ``code`` and ``seed`` are digests. ``seed`` is empty for the rubric's public one."""
    code: str = ""
    seed: str = ""
    seed_text: str | None = None
    """None in a folder that came from format 1 or 2, which did not keep it."""
    flags: Policy = field(default_factory=Policy)
    """What this run and earlier ones were told, in place of the rubric's policy."""
    rubric_policy: Policy | None = None
    """What the rubric itself said, if that is known."""
    confinement: str = "auto"
    private: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """Every download and sheet that a run has read, as seen from the results folder."""
    kept: Mapping[str, tuple[KeptFile, ...]] = field(default_factory=dict)
    """The roster and the overrides."""
    students: tuple[str, ...] = ()
    """The ids of those who handed in work."""
    absentees: tuple[Absentee, ...] = ()
    early_pages: Mapping[str, str] = field(default_factory=dict)
    """By id, the pages that were named from the roster before any work came."""
    members: tuple[GroupMember, ...] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    entries: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each id, its ``StudentUploads.entries``. A site takes feedback back under those names."""

    @property
    def max_score(self) -> Decimal:
        return self.nothing.max_score + sum(criterion.max_score for criterion in self.criteria)

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(check.part for check in self.nothing.checks))


@dataclass(frozen=True)
class FolderState:
    assignment: str
    """The one that the visible files are about."""
    key: str
    """Its key in the database."""
    finished: bool = False
    """False during a run and after an interrupted one, when the folder may mix old and new results."""
    checksums: Mapping[str, int] = field(default_factory=dict)
    """Of the class page and the tables as they were last written."""
    report: str = ""
    """A digest of all that those were made from."""


def read_runs(database: Database) -> dict[str, RunRecord]:
    """By the assignment's key."""
    rows = database.run("SELECT assignment, data, digest FROM runs ORDER BY assignment")
    return {
        key: unpack(RunRecord, database.checked(data, digest, "the last run's record"))
        for key, data, digest in rows
    }


def save_run(database: Database, key: str, run: RunRecord) -> None:
    with database.transaction():
        database.put("runs", key, revision(database) + 1, data=pack(run))


def revision(database: Database) -> int:
    """It grows when a run begins, and again when it ends."""
    return int(database.run("SELECT coalesce(max(revision), 0) FROM runs")[0][0])


def read_state(database: Database) -> FolderState | None:
    """None until a run has begun."""
    for data, digest in database.run("SELECT data, digest FROM state"):
        return unpack(FolderState, database.checked(data, digest, "the folder's state"))
    return None


def save_state(database: Database, state: FolderState) -> None:
    database.put("state", 1, data=pack(state))
