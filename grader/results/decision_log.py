"""Every decision ever made on an assignment, with who, when and why. Nothing in it is changed or deleted."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.cache import digest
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
    """The number of an action. Undoing an undo redoes what that undid."""
    new_ids: Mapping[str, str] = field(default_factory=dict)
    """From here on, the earlier decisions about each of these ids are about the new one."""
    scores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each student whom it is about, the score before and after. Formats 1 and 2 did not keep them."""


class DecisionLog:
    def __init__(self, database: Database, assignment: str) -> None:
        self._database, self._assignment = database, assignment
        self._load()

    def _load(self) -> None:
        self.actions: dict[int, Action] = {}
        self.decisions: dict[int, Decision] = {}
        self.phrases: dict[str, Decision] = {}
        """The reusable comments as they now stand, by key."""
        self.next_number = 1
        self._by_student: dict[str, list[Decision]] = defaultdict(list)
        self._ended_by: dict[int, list[Action]] = defaultdict(list)
        self._undone: set[int] = set()
        self._uses: dict[str, list[int]] = defaultdict(list)
        self.catch_up()

    def catch_up(self) -> None:
        """Read what other processes have added."""
        rows = self._database.run(
            "SELECT number, data, digest FROM actions WHERE assignment = ? AND number >= ? ORDER BY number",
            self._assignment,
            self.next_number,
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
                saved = self.next_number
                yield
        except BaseException:
            if saved is not None and saved != self.next_number:
                self._load()  # What the block added did not reach the disk.
            raise

    def add(
        self,
        who: str,
        origin: Origin,
        score_of: Callable[[str], str],
        decisions: Sequence[Decision] = (),
        withdraws: Sequence[int] = (),
        undoes: int | None = None,
    ) -> Action | None:
        """Call it inside ``writing``. ``score_of`` gives a student's score as the log then stands."""
        if not decisions and not withdraws and undoes is None:
            return None
        when = _now()
        stamped = tuple(
            replace(each, who=each.who or who, when=when, origin=origin, number=number)
            for number, each in enumerate(decisions, self.next_number + 1)
        )
        action = Action(self.next_number, who, when, origin, stamped, tuple(withdraws), undoes)
        before = {student: score_of(student) for student in self.students_of(action)}
        self._take(action)
        scores = {student: (score, score_of(student)) for student, score in before.items()}
        action = self.actions[action.number] = replace(action, scores=scores)
        self._save(action)
        return action

    def change_ids(self, who: str, new_ids: Mapping[str, str]) -> None:
        """Call it inside ``writing``."""
        if decided := {old: new for old, new in new_ids.items() if self.history(old)}:
            self.append(Action(self.next_number, who, _now(), "overrides", new_ids=decided))

    def append(self, action: Action) -> None:
        self._save(action)
        self._take(action)

    def _save(self, action: Action) -> None:
        text = json.dumps(encode(action), separators=(",", ":"))
        self._database.run(
            "INSERT INTO actions VALUES (?, ?, ?, ?)", self._assignment, action.number, text, digest([text])
        )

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

    def uses(self, phrase: str) -> list[Decision]:
        """Each time that the reusable comment with this key was given, with those that were taken back."""
        return [self.decisions[number] for number in self._uses.get(phrase, ())]

    def standing_uses(self, phrase: Decision) -> list[Decision]:
        return [use for use in self.uses(phrase.subject) if not self.ended_by(use)]

    def holds(self, action: Action) -> bool:
        """Whether it did something, and that has not been undone."""
        return action.undoes is None and action.number not in self._undone

    def last_action(self, who: str) -> Action | None:
        """What this marker's "undo" would take back."""
        return next(filter(self.holds, self._own_actions(who)), None)

    def last_undo(self, who: str) -> Action | None:
        """What this marker's "redo" would take back. There is none once they have done something new."""
        for action in self._own_actions(who):
            if action.undoes is None:
                break
            if not self.is_redo(action) and action.number not in self._undone:
                return action
        return None

    def is_redo(self, action: Action) -> bool:
        return action.undoes in self.actions and self.actions[action.undoes].undoes is not None

    def original(self, action: Action) -> Action:
        """What an undo or a redo is about. Any other action is its own original."""
        while action.undoes in self.actions:
            action = self.actions[action.undoes]
        return action

    def touched_by(self, action: Action) -> list[Decision]:
        """The decisions that an action made, ended or brought back."""
        action = self.original(action)
        return [*action.decisions, *filter(None, map(self.decisions.get, action.withdraws))]

    def students_of(self, action: Action) -> list[str]:
        """Whose decisions it changes. A reusable comment changes for all who have it."""
        touched = self.touched_by(action)
        for phrase in [each for each in touched if each.kind == "phrase"]:
            touched += self.standing_uses(phrase)
        return list(dict.fromkeys(each.student for each in touched if each.student))

    def _own_actions(self, who: str) -> Iterator[Action]:
        """The latest first."""
        return (
            each for each in reversed(self.actions.values()) if each.who == who and each.origin != "overrides"
        )

    def _as_today(self, decision: Decision) -> Decision:
        phrase = self.phrases.get(decision.subject) if decision.kind == "comment" else None
        return replace(decision, amount=phrase.amount, text=phrase.text) if phrase else decision

    def _take(self, action: Action) -> None:
        if action.new_ids:
            self._take_new_ids(action.new_ids)
        self.next_number = action.number + len(action.decisions) + 1
        self.actions[action.number] = action
        for decision in action.decisions:
            self.decisions[decision.number] = decision
            self._by_student[decision.student].append(decision)
            if decision.kind == "comment" and decision.subject:
                self._uses[decision.subject].append(decision.number)
        ended = action.withdraws
        if action.undoes in self.actions:
            undone = self.actions[action.undoes]
            self._undone.add(undone.number)
            if undone.undoes is not None:
                self._undone.discard(undone.undoes)
            ended = tuple(decision.number for decision in undone.decisions)
        for number in ended:
            self._ended_by[number].append(action)
        if any(decision.kind == "phrase" for decision in self.touched_by(action)):
            phrases = (each for each in self.history("") if each.kind == "phrase")
            self.phrases = {each.subject: each for each in phrases if not self.ended_by(each)}

    def _take_new_ids(self, new_ids: Mapping[str, str]) -> None:
        self._by_student = defaultdict(list)
        for number, decision in self.decisions.items():
            if decision.student in new_ids:
                decision = self.decisions[number] = replace(decision, student=new_ids[decision.student])
            self._by_student[decision.student].append(decision)
        for number, action in self.actions.items():
            decisions = tuple(self.decisions[each.number] for each in action.decisions)
            scores = {new_ids.get(student, student): each for student, each in action.scores.items()}
            self.actions[number] = replace(action, decisions=decisions, scores=scores)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
