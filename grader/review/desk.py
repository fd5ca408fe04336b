"""Where every student stands, kept up to date with the log and with any batch that runs meanwhile."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.cache import digest
from grader.errors import UsageError
from grader.judge.criteria import waits_only_for_marks
from grader.model.result import Result, Submitter
from grader.reports.class_figures import name_order
from grader.reports.class_row import ClassRow, summarise
from grader.results.adjustments import AdjustmentInputs, adjust, basis
from grader.results.decisions import Basis
from grader.results.ledger import GradedWork
from grader.results.opening import open_records
from grader.results.run_record import FolderState, read_state


class Outdated(UsageError):
    """What a marker acted on is no longer what their screen showed."""


@dataclass(frozen=True)
class Seat:
    """One student at the desk."""

    graded: GradedWork
    terms: AdjustmentInputs
    automatic: Result
    """Without its checks, as is ``result``."""
    result: Result
    marker: str

    @property
    def student(self) -> Submitter:
        return self.terms.student

    @property
    def slug(self) -> str:
        """Names the student in an address."""
        return slug_of(self.graded)

    @property
    def basis(self) -> Basis:
        return basis(self.automatic, self.terms)

    @property
    def stamp(self) -> str:
        """Changes when the work, its score or its decisions do."""
        return digest([repr((self.basis, [decision.number for decision in self.terms.decisions]))])

    @property
    def is_open(self) -> bool:
        return not self.result.status.is_settled

    @property
    def is_doubtful(self) -> bool:
        return self.is_open and bool(self.graded.work) and not waits_only_for_marks(self.result.notes)


def slug_of(graded: GradedWork) -> str:
    return graded.page.rpartition("/")[2].removesuffix(".html")


class Desk:
    """Use it only inside ``reading`` or ``writing``, which let in one thread at a time."""

    def __init__(self, out: Path, marker: str) -> None:
        self.out, self.marker = out, marker
        self._lock = threading.RLock()
        self.state: FolderState
        self._load()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            if self.records.is_outdated():
                self._load()
            self.state = read_state(self.records.database) or self.state
            self.records.log.catch_up()
            self._take_in_actions()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """No other marker, in this process or another, can act until the block ends."""
        with self.reading():
            with self.records.log.writing():
                self._take_in_actions()
                yield
            self._take_in_actions()

    def seat(self, slug: str, stamp: str | None = None) -> Seat:
        """With a ``stamp``, only if the seat is still as it was shown."""
        if slug not in self._ids:
            raise Outdated("This student is no longer in the class.")
        seat = self.seats[self._ids[slug]]
        if stamp is not None and stamp != seat.stamp:
            others = [each.who for each in self.records.log.history(seat.student.id)[-1:]]
            who = (
                f"{others[0]} or a batch" if others and others != [self.marker] else "A batch or another tab"
            )
            raise Outdated(
                f"Not saved. {who} has changed this meanwhile. Look again, and repeat it if it holds."
            )
        return seat

    def submissions(self) -> list[Seat]:
        """One seat for each piece of work, so none for a group's members."""
        return [seat for seat in self.seats.values() if seat.graded.work and not seat.graded.group]

    def row(self, seat: Seat) -> ClassRow:
        """For its faults, which are those of the version in force."""
        id = seat.graded.owner
        entry = self.records.ledger.entries.get(id)
        if entry and not any(each.kind == "version" for each in self.records.log.history(id)):
            return entry.row
        work = self.records.work_in_force(seat.graded)
        if (id, work) not in self._rows:
            self._rows[id, work] = summarise(self.records.automatic(seat.graded), seat.graded.page)
        return self._rows[id, work]

    def _load(self) -> None:
        self.records = records = open_records(self.out)
        self.state = read_state(records.database) or FolderState(records.run.name, records.key)
        handed_in = records.handed_in()
        members = (graded for graded in records.members(handed_in) if records.log.history(graded.student.id))
        everybody = sorted((*handed_in, *members, *records.absentees()), key=lambda g: name_order(g.student))
        self.seats = {graded.student.id: self._seat(graded) for graded in everybody}
        """By id, in the order of their names."""
        self._ids = {seat.slug: id for id, seat in self.seats.items()}
        self._rows: dict[tuple[str, str], ClassRow] = {}
        self._actions_seen = len(records.log.actions)

    def _seat(self, graded: GradedWork) -> Seat:
        terms, automatic = self.records.terms(graded), self.records.gist(graded)
        marker = self.records.log.marker_of(graded.owner)
        return Seat(graded, terms, automatic, adjust(automatic, terms), marker)

    def _take_in_actions(self) -> None:
        log = self.records.log
        if len(log.actions) == self._actions_seen:
            return
        actions = list(log.actions.values())[self._actions_seen :]
        self._actions_seen = len(log.actions)
        touched = [decision for action in actions for decision in log.touched_by(action)]
        students = {decision.student for decision in touched}
        if phrases := {decision.subject for decision in touched if decision.kind == "phrase"}:
            students.update(each.student for each in log.decisions.values() if each.subject in phrases)
        for id, seat in self.seats.items():
            if id in students or seat.graded.owner in students:
                self.seats[id] = self._seat(seat.graded)
