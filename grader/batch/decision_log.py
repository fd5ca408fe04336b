"""Every decision ever made on an assignment, with who, when and why. Nothing in it is changed or deleted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.batch.decisions import Decision, Origin
from grader.batch.journal import Journal
from grader.batch.safe_writes import locked, writing_to
from grader.model.codec import decode


@dataclass(frozen=True)
class Action:
    """One line of the log, so it is saved whole or not at all, and is undone as one."""

    number: int
    """Its decisions have the numbers that follow."""
    who: str
    when: str
    origin: Origin
    decisions: tuple[Decision, ...] = ()
    withdraws: tuple[int, ...] = ()
    """The numbers of decisions."""
    undoes: int | None = None
    """The number of an action."""


class DecisionLog:
    def __init__(self, path: Path) -> None:
        self._journal = Journal(path)
        self.actions: dict[int, Action] = {}
        self.decisions: dict[int, Decision] = {}
        self.phrases: dict[str, Decision] = {}
        """The reusable comments as they now stand, by key."""
        self.is_damaged = False
        """Whether the numbers have a gap, which no crash can cause."""
        self._next = 1
        self._by_student: dict[str, list[Decision]] = defaultdict(list)
        self._ended_by: dict[int, list[Action]] = defaultdict(list)
        self._undone: set[int] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Read what other processes have added."""
        for data in self._journal.unread():
            with suppress(TypeError, AttributeError, ArithmeticError):
                self._take(decode(Action, data))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Inside this block the log is up to date, and nobody else can add to it."""
        path = self._journal.path
        with writing_to(path), locked(path.with_suffix(".lock"), path.parent, wait=True):
            self.catch_up()
            yield

    def add(
        self,
        who: str,
        origin: Origin,
        decisions: Sequence[Decision] = (),
        withdraws: Sequence[int] = (),
        undoes: int | None = None,
    ) -> None:
        """Call it inside ``writing``."""
        if not decisions and not withdraws and undoes is None:
            return
        when = datetime.now().astimezone().isoformat(timespec="seconds")
        stamped = tuple(
            replace(each, who=each.who or who, when=when, origin=origin, number=number)
            for number, each in enumerate(decisions, self._next + 1)
        )
        action = Action(self._next, who, when, origin, stamped, tuple(withdraws), undoes)
        self._journal.append(action, durable=True)
        self._take(action)

    @property
    def students(self) -> list[str]:
        return [student for student in self._by_student if student]

    def history(self, student: str) -> Sequence[Decision]:
        """With those that were taken back."""
        return self._by_student.get(student, ())

    def ended_by(self, decision: Decision) -> Action | None:
        """The action that took it back, if one did."""
        enders = self._ended_by.get(decision.number, ())
        return next((action for action in enders if action.number not in self._undone), None)

    def standing(self, student: str) -> tuple[Decision, ...]:
        """Those that bear on the student's result, oldest first. A reused comment reads as it does today."""
        return tuple(
            self._as_today(each)
            for each in self.history(student)
            if each.kind != "share" and not self.ended_by(each)
        )

    def marker_of(self, student: str) -> str:
        shares = (each for each in reversed(self.history(student)) if each.kind == "share")
        return next((each.subject for each in shares if not self.ended_by(each)), "")

    def last_action(self, who: str) -> Action | None:
        """What this marker's "undo" would take back."""
        for action in reversed(self.actions.values()):
            is_own = action.who == who and action.origin != "overrides"
            if is_own and action.undoes is None and action.number not in self._undone:
                return action
        return None

    def touched_by(self, action: Action) -> list[Decision]:
        """The decisions that an action made, ended or brought back."""
        action = self.actions.get(action.undoes or 0, action)
        return [*action.decisions, *filter(None, map(self.decisions.get, action.withdraws))]

    def _as_today(self, decision: Decision) -> Decision:
        phrase = self.phrases.get(decision.subject) if decision.kind == "comment" else None
        return replace(decision, amount=phrase.amount, text=phrase.text) if phrase else decision

    def _take(self, action: Action) -> None:
        self.is_damaged |= action.number != self._next
        self._next = action.number + len(action.decisions) + 1
        self.actions[action.number] = action
        for decision in action.decisions:
            self.decisions[decision.number] = decision
            self._by_student[decision.student].append(decision)
        ended = action.withdraws
        if action.undoes in self.actions:
            self._undone.add(action.undoes)
            ended = tuple(decision.number for decision in self.actions[action.undoes].decisions)
        for number in ended:
            self._ended_by[number].append(action)
        if any(decision.kind == "phrase" for decision in self.touched_by(action)):
            self.phrases = {each.subject: each for each in self.history("") if not self.ended_by(each)}
