"""The conversation with a submission: one child for as long as it may be reused, and then a fresh one."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from grader.compare.base import Comparison, comparison_of
from grader.compare.shapes import is_text, row
from grader.games.judge.boards import Boards
from grader.judge.accidents import Accident, from_crash, from_stop, steady
from grader.judge.loading import Loader, Unloadable
from grader.judge.replies import Crash, Frame, Garbled, expect, is_call, is_notes, is_summary, read
from grader.model.identity_cache import cached_by_identity
from grader.model.messages import Ask, EditTrial, Notes, StandInCall, StandInSpec, Tag
from grader.model.plan import Check, Limits, Plan, Question, Route
from grader.model.result import Verdict
from grader.model.submission import Submission
from grader.model.text import one_line, printable
from grader.runner import bytecode
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox

# A stand-in is slower than the function that it replaces, since its arguments must be packed.
STAND_IN_MARGIN = 2
# Each call that reaches the judge earns back about what it cost to send, up to this many times the limit.
MOST_REFUND = 6
_SECONDS_A_CALL, _SECONDS_A_BYTE = 3e-4, 3e-6

# A limit is put down to slow code, and not to one endless call, if this much went on calls that returned.
SLOW_SHARE = 0.25

_NAMES = ("board", "turn", "node_state", "children", "children_style")
_MOST_REMEMBERED = 1000  # bytes
_CALL = json.dumps([Tag.CALL]).encode()[:-1]


class OutOfTime(Exception):
    """The submission's total budget is spent."""


class Answer(NamedTuple):
    tag: Tag
    value: Any = None
    accident: Accident | None = None
    notes: Notes | None = None


@dataclass(frozen=True)
class Replacements:
    """The stand-ins under which a function is asked. Functions whose stand-ins are equal share a child."""

    specs: tuple[StandInSpec, ...]
    replaces: Mapping[str, frozenset[str]]
    """For each name that a stand-in may call, the graded functions that it stands for."""
    moves: Mapping[str, str]
    """For a stand-in that must keep to the student's reading of the rules, its table of moves as JSON."""
    only_for: str
    """The judged function, if a faulty one is the same code under another name: both would be replaced."""
    answer: Callable[[StandInCall, Route, str], bytes] = field(compare=False)


@dataclass(frozen=True)
class Transcript:
    answers: list[Answer] = field(default_factory=list)
    """One for each question, up to the one that the child did not survive."""
    printed: str = ""
    fresh: bool = True
    """Whether these were the first questions that the child was asked."""
    used: frozenset[str] = frozenset()
    """The graded functions whose stand-ins this child has called so far, on behalf of this function."""
    misfits: frozenset[str] = frozenset()


class Session:
    def __init__(
        self,
        sandbox: Sandbox,
        plan: Plan,
        submission: Submission,
        boards: Boards,
        deadline: float | None = None,
    ) -> None:
        """``deadline`` is that of an earlier session with the same student, if there was one."""
        self._limits, self._clock, self.boards = plan.limits, sandbox.clock, boards
        self.deadline = deadline or self._clock.now() + plan.limits.total_seconds
        self.loader = Loader(sandbox, plan, submission, self.deadline)
        self.names: dict[str, str] = {}
        """The attribute names that the student chose, as learnt so far."""
        self._process: Process | None = None
        self._fresh, self._has_seen_hidden = True, False
        self._replacements: Replacements | None = None
        self._judged = ""
        """The function that the child was last asked about."""
        self._used: set[str] = set()
        self._spent = 0.0
        """The share of the allowance that was gone at the latest answer."""
        self._refundable = 0.0

    def open(self, with_demos: bool = True) -> Process:
        if self._clock.now() > self.deadline:
            raise OutOfTime
        if self._process is None:
            self._process = self.loader.load(with_demos)
            self._fresh, self._has_seen_hidden, self._judged = True, False, ""
        return self._process

    def close(self) -> None:
        """End the child. The next question starts another."""
        if self._process:
            self._process.close()
            self._process = None

    def ask(
        self,
        check: Check,
        route: Route,
        questions: Sequence[Question],
        replacements: Replacements | None = None,
        trace: bool = False,
        loop: Frame | None = None,
        trial: EditTrial | None = None,
    ) -> Transcript:
        """With ``trace``, each answer also says which line of the check's function returned it.

        With ``loop``, the child exits if that loop goes round and round.
        With ``trial``, there is an answer to every question under each of its edits in turn.
        """
        # A child that has seen hidden cases could give them away in its answers to visible ones.
        if not self._fresh and (replacements != self._replacements or self._has_seen_hidden > check.hidden):
            self.close()
        try:
            # A demo could fill a cache with a faulty function's answers, before its stand-in is there.
            process = self.open(with_demos=replacements is None)
        except Unloadable as failure:
            sentence = f"cannot run: loading the file {failure.accident.sentence}"
            return Transcript([Answer(Tag.CRASH, accident=replace(failure.accident, sentence=sentence))])
        fresh, comparison = self._fresh, comparison_of(route)
        self._fresh, self._has_seen_hidden, self._replacements = False, check.hidden, replacements
        is_new_function, self._judged = check.function != self._judged, check.function
        if is_new_function:
            self._used = set()
        request: Ask = {
            "code": bytecode.pack(route.code, "checks.py"),
            "body": route.body,
            "observer": comparison.observer,
            "counted": list(questions[0].max_calls),
            "cases": [],
            "function": check.function,
            "stand_ins": replacements.specs if replacements and is_new_function else (),
            "names": self.names,
            "trace": trace,
            "loop": (loop.path, loop.line) if loop else None,
            "trial": trial,
        }
        limits = _limits_for(route, self._limits)
        answers: list[Answer] = []
        count = len(questions) * (len(trial["edits"]) if trial else 1)
        summary, self._spent, self._refundable = None, 0.0, MOST_REFUND * limits.cpu_seconds
        try:
            self.loader.allow(process, _enforced(limits, route, STAND_IN_MARGIN if self._used else 1))
            process.send(_with_cases(request, route, questions))
            summary = self._listen(process, route, comparison, limits, answers, count, bool(trial))
        except (Stopped, Garbled) as error:
            accident = replace(from_stop(error, limits), was_answering=self._spent > SLOW_SHARE)
            if accident.verdict is Verdict.TIMEOUT and self._clock.now() > self.deadline:
                raise OutOfTime from None
            # A child that answers everything and then dies has not answered its last question properly.
            answers[min(len(answers), count - 1) :] = [Answer(Tag.CRASH, accident=accident)]
        printed = steady(printable(process.printed()))[:3000]
        if summary is None:
            self.close()
        elif not check.hidden and not trial:
            self.names.update(
                {key: one_line(name, 80) for key, name in summary["names"].items() if key in _NAMES}
            )
        misfits = self._used.intersection(summary["misfits"] if summary else ())
        return Transcript(answers, printed, fresh, frozenset(self._used), frozenset(misfits))

    def _listen(
        self,
        process: Process,
        route: Route,
        comparison: Comparison,
        limits: Limits,
        answers: list[Answer],
        count: int,
        is_trial: bool,
    ) -> Any:
        """Fill ``answers``, and give the child's summary if it is fit for more."""
        read_answer = _reader(comparison, self.boards, limits)
        while len(answers) < count:
            line = process.receive()
            if line.startswith(_CALL):
                self._serve(process, line, route, limits)
                continue
            answers.append(answer := read_answer(line))
            self._spent = process.spent
            if answer.accident and answer.accident.hit_limit:
                return None
            if is_trial:  # its steps are what limits it
                self.loader.allow(process, limits)
        tag, rest = read(process.receive())
        if tag is not Tag.DONE:
            raise Garbled
        return expect(row(is_summary), rest)[0]

    def _serve(self, process: Process, line: bytes, route: Route, limits: Limits) -> None:
        """Answer a stand-in's call, but only for a function that has been replaced."""
        call: StandInCall = expect(row(is_call), read(line)[1])[0]
        if not self._replacements or call["name"] not in self._replacements.replaces:
            raise Garbled
        if not self._used:
            self.loader.allow(process, _enforced(limits, route, STAND_IN_MARGIN))
        self._used |= self._replacements.replaces[call["name"]]
        moves = self._replacements.moves.get(call["name"], "[]")
        reply = b"{}" if call["arguments"] is None else self._replacements.answer(call, route, moves)
        refund = min(_SECONDS_A_CALL + _SECONDS_A_BYTE * (len(line) + len(reply)), self._refundable)
        self._refundable -= refund
        process.was_waiting(refund)
        process.send(reply)


def _with_cases(request: Ask, route: Route, questions: Sequence[Question]) -> bytes:
    """The request as JSON. A route's cases are most of it, and are written once for all students."""
    cases = _all_cases(questions) if questions is route.questions else _cases(questions)
    return json.dumps(request).replace('"cases": []', f'"cases": {cases}', 1).encode()


def _cases(questions: Sequence[Question]) -> str:
    return json.dumps([(question.arguments, question.settings) for question in questions])


_all_cases = cached_by_identity(_cases)


def _limits_for(route: Route, limits: Limits) -> Limits:
    return limits if route.seconds is None else _scaled(limits, route.seconds / limits.cpu_seconds)


def _enforced(limits: Limits, route: Route, margin: float) -> Limits:
    return _scaled(limits, margin + route.spare_seconds / limits.cpu_seconds)


def _scaled(limits: Limits, factor: float) -> Limits:
    return replace(limits, cpu_seconds=limits.cpu_seconds * factor, wall_seconds=limits.wall_seconds * factor)


@lru_cache(maxsize=64)
def _reader(comparison: Comparison, boards: Boards, limits: Limits) -> Callable[[bytes], Answer]:
    """Most lines have been seen before, such as ["value",false]. Each is parsed only once."""

    def parse(line: bytes) -> Answer:
        tag, rest = read(line)
        if len(rest) not in (1, 2):
            raise Garbled
        body, notes = rest[0], expect(is_notes, rest[1]) if rest[1:] else None
        if tag is Tag.VALUE and comparison.is_answer(body, boards):
            return Answer(tag, comparison.prepared(body), None, notes)
        if tag is Tag.FAULT:
            sentence = steady(one_line(expect(is_text, body), 500))
            return Answer(tag, None, Accident(Verdict.WRONG, sentence, "", signature=sentence), notes)
        if tag is Tag.CRASH:
            return Answer(tag, None, from_crash(Crash.read(body), limits), notes)
        if tag is Tag.SKIPPED or (tag is Tag.BLOCKED and is_text(body)):
            return Answer(tag, body, None, notes)
        raise Garbled

    recall = lru_cache(maxsize=8192)(parse)
    return lambda line: parse(line) if len(line) > _MOST_REMEMBERED else recall(line)
