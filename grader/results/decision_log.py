"""Every decision ever made on an assignment, with who, when and why. Nothing in it is changed or deleted."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.assignment.cache import digest
from grader.model.codec import decode, encode
from grader.results.database import Database
from grader.results.decisions import Decision, Origin


@dataclass(frozen=True)
class Action:
    """One entry of the log. It is saved whole or not at all, and is undone as one."""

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
    new_ids: Mapping[str, str] = field(default_factory=dict)
    """From here on, the earlier decisions about each of these ids are about the new one."""


class DecisionLog:
    def __init__(self, database: Database, assignment: str) -> None:
        self._database, self._assignment = database, assignment
        self._load()

    def _load(self) -> None:
        self.actions: dict[int, Action] = {}
        self.decisions: dict[int, Decision] = {}
        self.phrases: dict[str, Decision] = {}
        """The reusable comments as they now stand, by key."""
        self._next = 1
        self._by_student: dict[str, list[Decision]] = defaultdict(list)
        self._ended_by: dict[int, list[Action]] = defaultdict(list)
        self._undone: set[int] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Read what other processes have added."""
        rows = self._database.run(
            "SELECT number, data, digest FROM actions WHERE assignment = ? AND number >= ? ORDER BY number",
            self._assignment,
            self._next,
        )
        for number, data, stored_digest in rows:
            text = self._database.checked(data, stored_digest, f"action {number} in the log of decisions")
            self._take(decode(Action, json.loads(text)))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Inside this block the log is up to date, and nobody else can add to it."""
        saved = None
        try:
            with self._database.transaction():
                self.catch_up()
                saved = self._next
                yield
        except BaseException:
            if saved is not None and saved != self._next:
                self._load()  # What the block added did not reach the disk.
            raise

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
        when = _now()
        stamped = tuple(
            replace(each, who=each.who or who, when=when, origin=origin, number=number)
            for number, each in enumerate(decisions, self._next + 1)
        )
        self.append(Action(self._next, who, when, origin, stamped, tuple(withdraws), undoes))

    def change_ids(self, who: str, new_ids: Mapping[str, str]) -> None:
        """Call it inside ``writing``."""
        if decided := {old: new for old, new in new_ids.items() if self.history(old)}:
            self.append(Action(self._next, who, _now(), "overrides", new_ids=decided))

    def append(self, action: Action) -> None:
        text = json.dumps(encode(action), separators=(",", ":"))
        self._database.run(
            "INSERT INTO actions VALUES (?, ?, ?, ?)", self._assignment, action.number, text, digest([text])
        )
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

    def is_filed(self, decision: Decision) -> bool:
        """Whether it is a row that an overrides file still has, even if somebody withdrew it at the desk."""
        ender = self.ended_by(decision)
        return decision.origin == "overrides" and (ender is None or ender.origin != "overrides")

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
        if action.new_ids:
            self._take_new_ids(action.new_ids)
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

    def _take_new_ids(self, new_ids: Mapping[str, str]) -> None:
        self._by_student = defaultdict(list)
        for number, decision in self.decisions.items():
            if decision.student in new_ids:
                decision = self.decisions[number] = replace(decision, student=new_ids[decision.student])
            self._by_student[decision.student].append(decision)
        for number, action in self.actions.items():
            decisions = tuple(self.decisions[each.number] for each in action.decisions)
            self.actions[number] = replace(action, decisions=decisions)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
