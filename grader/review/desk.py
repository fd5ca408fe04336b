"""Where every student stands, kept up to date with the log and with any batch that runs meanwhile."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.cache import digest
from grader.errors import UsageError
from grader.judge.criteria import waits_only_for_marks
from grader.model.result import Result, Submitter
from grader.reports.class_figures import name_order
from grader.reports.class_row import ClassRow, summarise
from grader.results.adjustments import AdjustmentInputs, adjust, basis
from grader.results.decision_log import Action
from grader.results.decisions import Basis, Decision
from grader.results.ledger import GradedWork
from grader.results.opening import open_records
from grader.results.records import shown_score
from grader.results.ruling import Ruling
from grader.results.run_record import FolderState, read_state
from grader.similarity.saved_pairs import SavedRanking, read_ranking


class Outdated(UsageError):
    """What a marker acted on is no longer what their screen showed."""


@dataclass(frozen=True)
class Change:
    """What one press of a button does."""

    decisions: Sequence[Decision] = ()
    withdraws: Sequence[int] = ()
    """The numbers of decisions."""
    undoes: int | None = None
    """The number of an action."""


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

    @cached_property
    def ruling(self) -> Ruling:
        return Ruling.of(self.terms.decisions)

    @cached_property
    def basis(self) -> Basis:
        return basis(self.automatic, self.terms)

    @property
    def stamp(self) -> str:
        """Changes when the work, its score or its decisions do."""
        return digest(
            [repr((self.basis, [decision.number for decision in self.terms.decisions], self.result.score))]
        )

    @property
    def score(self) -> str:
        return shown_score(self.result, self.graded, self.terms)

    @cached_property
    def stale(self) -> dict[Decision, str]:
        """The decisions that need confirming, each with what has changed since it was made."""
        return self.ruling.stale(self.basis, self.terms.works, self.terms.criteria)

    @property
    def own_decisions(self) -> list[Decision]:
        """For a member, without the group's."""
        return [each for each in self.terms.decisions if each.student == self.student.id]

    @property
    def is_over_the_maximum(self) -> bool:
        return (self.result.score or 0) > self.result.max_score + self.result.extra_credit

    @property
    def is_open(self) -> bool:
        return not self.result.status.is_settled

    @property
    def is_doubtful(self) -> bool:
        return self.is_open and bool(self.graded.work) and not waits_only_for_marks(self.result.notes)

    def about(self, decision: Decision) -> Decision:
        """Tie it to the student, and to the work and the score that are on the screen."""
        if decision.kind == "phrase":
            return decision
        return replace(decision, student=self.student.id, basis=self.basis)


def slug_of(graded: GradedWork) -> str:
    return graded.page.rpartition("/")[2].removesuffix(".html")


class Desk:
    """Use it only inside ``reading`` or ``writing``, which let in one thread at a time."""

    def __init__(self, out: Path, marker: str) -> None:
        self.out, self.marker = out, marker
        self._lock = threading.RLock()
        self.state: FolderState
        self._comparison: tuple[str, SavedRanking | None] = "", None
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
            seen = None
            try:
                with self.records.log.writing():
                    self._take_in_actions()
                    seen = self._actions_seen
                    yield
            except BaseException:
                if seen not in (None, self._actions_seen):
                    self._load()  # The seats show an action that did not reach the disk.
                raise
            self._take_in_actions()

    def act(self, change: Change) -> Action:
        """Call it inside ``writing``."""
        action = self.records.log.add(
            self.marker, "desk", self._score, change.decisions, change.withdraws, change.undoes
        )
        if action is None:
            raise ValueError("Nothing has changed.")
        self._take_in_actions()
        return action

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

    def group_of(self, seat: Seat) -> list[Seat]:
        """The group's seat, and then its members'. Nothing for somebody who worked alone."""
        owner = self.seats[seat.graded.owner]
        if not owner.student.members:
            return []
        return [owner, *(each for each in self.seats.values() if each.graded.group == owner.student.id)]

    def comparison(self) -> SavedRanking | None:
        """What ``grader similar`` found, which may run while the desk is open."""
        stamp = self.records.store.stamp(self.records.comparison_name)
        if stamp != self._comparison[0]:
            self._comparison = stamp, read_ranking(self.records)
        return self._comparison[1]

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
        everybody = sorted(records.everybody(records.handed_in()), key=lambda g: name_order(g.student))
        self.seats = {graded.student.id: self._seat(graded) for graded in everybody}
        """By id, in the order of their names."""
        self._ids = {seat.slug: id for id, seat in self.seats.items()}
        self._rows: dict[tuple[str, str], ClassRow] = {}
        self._actions_seen = len(records.log.actions)

    def _score(self, id: str) -> str:
        self._take_in_actions()
        return self.seats[id].score if id in self.seats else ""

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
        students = {student for action in actions for student in log.students_of(action)}
        for id, seat in self.seats.items():
            if id in students or seat.graded.owner in students:
                self.seats[id] = self._seat(seat.graded)
