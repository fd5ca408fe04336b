"""The conversation with a submission: one child for as long as it may be reused, and then a fresh one.

An ``Examination`` owns each session.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from grader.compare.base import Comparison, comparison_of
from grader.compare.shapes import is_flag, is_text, row
from grader.judge.accidents import Accident, declared, from_crash, from_stop, steady
from grader.judge.loading import Loader, Unloadable
from grader.judge.replies import Crash, Frame, Garbled, expect, is_notes, is_summary, read
from grader.judge.sealing import is_in_the_work, sealed_accident
from grader.judge.stand_ins import StandIns
from grader.model.domain import InJudge
from grader.model.identity_cache import cached_by_identity
from grader.model.messages import Ask, EditTrial, Notes, Tag
from grader.model.plan import Body, Check, Limits, Question
from grader.model.result import Verdict
from grader.model.text import one_line, printable
from grader.runner import bytecode
from grader.sandbox.clock import Clock
from grader.sandbox.process import Process, Stopped

# The reference's function may be slower than the student's own was, and is reached through ours.
STAND_IN_MARGIN = 2

# A limit is put down to slow code, and not to one endless call, if this much went on calls that returned.
SLOW_SHARE = 0.25

_SECONDS_FOR_A_TRIAL, _STEPS_A_SECOND = 0.3, 200_000
_MOST_REMEMBERED = 1000  # bytes
_USED = json.dumps([Tag.USED]).encode()[:-1]


class OutOfTime(Exception):
    """The submission's total budget is spent."""


class Answer(NamedTuple):
    tag: Tag
    value: Any = None
    accident: Accident | None = None
    notes: Notes | None = None


@dataclass(frozen=True)
class Watch:
    """How a child is to be watched while it answers."""

    fresh: bool = False
    """It must have been asked nothing before."""
    trace: bool = False
    """Each answer also says which line of the check's function returned it."""
    loop: Frame | None = None
    """It exits if this loop goes round and round."""
    memory_mb: int = 0
    """It is stopped, and its stack taken, once it holds this much."""
    trial: EditTrial | None = None
    """It answers every question under each of these edits in turn."""


USUAL, FRESH, TRACED = Watch(), Watch(fresh=True), Watch(fresh=True, trace=True)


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
    """Those of them that the work uses in a way of its own, or keeps other data than."""
    is_sealed: bool = False
    """Whether the child had stand-ins. The values of its answers must then never be shown."""


@dataclass
class _Child:
    """A living child, and what it has been through."""

    process: Process
    stand_ins: StandIns | None = None
    is_fresh: bool = True
    has_seen_hidden: bool = False
    tries_edits: bool = False
    function: str = ""
    """The one that it was last asked about."""
    used: set[str] = field(default_factory=set)
    """The functions whose stand-ins it has called on behalf of that one."""
    misfits: set[str] = field(default_factory=set)

    def can_take(self, check: Check, stand_ins: StandIns | None, watch: Watch) -> bool:
        if self.process.is_closed:  # the sandbox has one child at a time, and may have started another
            return False
        if stand_ins != self.stand_ins:
            return False
        if self.is_fresh and not watch.fresh:
            return True
        # A child that has seen hidden cases could give them away in its answers to visible ones.
        if watch.fresh or (self.has_seen_hidden and not check.hidden):
            return False
        return bool(watch.trial) == self.tries_edits


class Session:
    def __init__(
        self, loader: Loader, limits: Limits, domain: InJudge, clock: Clock, deadline: float
    ) -> None:
        self._loader = loader
        self._limits = limits
        self._domain = domain
        self._clock = clock
        self._deadline = deadline
        self._child: _Child | None = None
        self.names: dict[str, str] = {}
        """The attribute names that the student chose, as learnt so far."""

    def load(self) -> None:
        """Start the first child. Raises Unloadable."""
        self._require_time()
        self._child = _Child(self._loader.load())

    def ask(
        self,
        check: Check,
        body: Body,
        questions: Sequence[Question],
        stand_ins: StandIns | None,
        watch: Watch,
    ) -> Transcript:
        self._require_time()
        try:
            child = self._child_for(check, stand_ins, watch)
        except Unloadable as failure:
            crash = Answer(Tag.CRASH, accident=failure.accident)
            return self._sealed([crash]) if stand_ins else Transcript([crash])
        was_fresh, is_new_function = child.is_fresh, check.function != child.function
        child.is_fresh, child.function = False, check.function
        child.has_seen_hidden, child.tries_edits = check.hidden, bool(watch.trial)
        if is_new_function:
            child.used, child.misfits = set(), set()
        if watch.memory_mb:
            child.process.stop_above(watch.memory_mb)
        request: Ask = {
            "code": bytecode.pack(body.code, "checks.py", self._limits.is_counted),
            "body": body.name,
            "observer": comparison_of(body).observer,
            "counted": list(questions[0].max_calls),
            "move_seconds": self._limits.move_seconds,
            "function": check.function,
            "names": self.names,
            "trace": watch.trace,
            "loop": (watch.loop.path, watch.loop.line) if watch.loop else None,
            "trial": watch.trial,
        }
        answers, summary = self._converse(child, request, body, questions)
        printed = "" if stand_ins else printed_by(child.process)
        if summary is None or watch.loop or watch.memory_mb:
            child.process.close()
        if summary and not check.hidden and not watch.trial:
            self._learn(summary["names"], is_sealed=bool(stand_ins))
        if not stand_ins:
            return Transcript(answers, printed, was_fresh)
        used, misfits = frozenset(child.used), frozenset(child.misfits)
        return replace(self._sealed(answers), fresh=was_fresh, used=used, misfits=misfits)

    def _learn(self, names: Mapping[str, str], is_sealed: bool) -> None:
        for key, name in names.items():
            if key in self._domain.free_names and name != self.names.get(key):
                texts = (source.text for source in self._loader.sources.values())
                if not is_sealed or is_in_the_work(name, texts):
                    self.names[key] = one_line(name, 80)

    def _sealed(self, answers: list[Answer]) -> Transcript:
        for at, answer in enumerate(answers):
            if answer.accident:
                answers[at] = answer._replace(
                    accident=sealed_accident(answer.accident, self._loader.functions)
                )
        return Transcript(answers, is_sealed=True)

    def _require_time(self) -> None:
        if self._clock.now() > self._deadline:
            raise OutOfTime

    def _child_for(self, check: Check, stand_ins: StandIns | None, watch: Watch) -> _Child:
        if self._child is None or not self._child.can_take(check, stand_ins, watch):
            loader = self._loader.with_stand_ins(stand_ins.specs) if stand_ins else self._loader
            self._child = _Child(loader.load(), stand_ins)
        return self._child

    def _converse(
        self, child: _Child, request: Ask, body: Body, questions: Sequence[Question]
    ) -> tuple[list[Answer], Any]:
        """The answers, and the child's summary if it is fit for more."""
        process, trial = child.process, request["trial"]
        limits = _limits_for(body, self._limits, trial)
        read_answer = _reader(comparison_of(body), self._domain, limits)
        count = len(questions) * len(trial["edits"]) if trial else len(questions)
        answers: list[Answer] = []
        spent = 0.0  # the share of the allowance that was gone at the latest answer
        try:
            self._loader.allow(process, _enforced(limits, body, STAND_IN_MARGIN if child.used else 1))
            # A body's cases are most of the request, and are written as JSON once for all students.
            cases = _all_cases(questions) if questions is body.questions else _cases(questions)
            process.send(f'{{"ask": {json.dumps(request)}, "cases": {cases}}}'.encode())
            while len(answers) < count:
                line = process.receive()
                if line.startswith(_USED):
                    self._note_use(child, line, _enforced(limits, body, STAND_IN_MARGIN))
                    continue
                answers.append(answer := read_answer(line))
                spent = process.spent
                if answer.accident and answer.accident.hit_limit:
                    return answers, None
                if trial:
                    self._loader.allow(process, limits)
            tag, rest = read(process.receive())
            if tag is not Tag.DONE:
                raise Garbled
            return answers, expect(row(is_summary), rest)[0]
        except (Stopped, Garbled) as error:
            accident = replace(from_stop(error, limits), was_answering=spent > SLOW_SHARE)
            if accident.verdict is Verdict.TIMEOUT:
                self._require_time()
            # A child that answers everything and then dies has not answered its last question properly.
            return [*answers[: count - 1], Answer(Tag.CRASH, accident=accident)], None

    def _note_use(self, child: _Child, line: bytes, limits: Limits) -> None:
        """From its first use of a stand-in, a function has these ``limits``."""
        name, is_misfit = expect(row(is_text, is_flag), read(line)[1])
        if not child.stand_ins or name not in child.stand_ins.replaces:
            raise Garbled
        if not child.used:
            self._loader.allow(child.process, limits)
        child.used |= child.stand_ins.replaces[name]
        if is_misfit:
            child.misfits |= child.stand_ins.replaces[name]


def printed_by(process: Process) -> str:
    """Fit to show, and the same on every run."""
    return steady(printable(process.printed()))[:3000]


def _cases(questions: Sequence[Question]) -> str:
    return json.dumps([(question.arguments, question.settings) for question in questions])


_all_cases = cached_by_identity(_cases)


def _limits_for(body: Body, limits: Limits, trial: EditTrial | None) -> Limits:
    if body.seconds is not None:
        limits = _scaled(limits, body.seconds / limits.cpu_seconds)
    if trial:  # Its steps are what limits it, but an edit may run on where none is counted.
        seconds = _SECONDS_FOR_A_TRIAL + trial["steps"] / _STEPS_A_SECOND
        return replace(limits, cpu_seconds=min(seconds, limits.cpu_seconds))
    return limits


def _enforced(limits: Limits, body: Body, margin: float) -> Limits:
    return _scaled(limits, margin + body.spare_seconds / limits.cpu_seconds)


def _scaled(limits: Limits, factor: float) -> Limits:
    return replace(limits, cpu_seconds=limits.cpu_seconds * factor, wall_seconds=limits.wall_seconds * factor)


@lru_cache(maxsize=64)
def _reader(comparison: Comparison, domain: InJudge, limits: Limits) -> Callable[[bytes], Answer]:
    """Most lines have been seen before, such as ["value",false]. Each is parsed only once."""

    def parse(line: bytes) -> Answer:
        tag, rest = read(line)
        if len(rest) not in (1, 2):
            raise Garbled
        content = rest[0]
        notes = expect(is_notes, rest[1]) if len(rest) == 2 else None
        if tag is Tag.VALUE and comparison.is_answer(content, domain):
            return Answer(tag, comparison.prepared(content), None, notes)
        if tag is Tag.FAULT:
            return Answer(tag, None, declared(steady(one_line(expect(is_text, content), 500))), notes)
        if tag is Tag.CRASH:
            return Answer(tag, None, from_crash(Crash.read(content), limits), notes)
        if tag in (Tag.SKIPPED, Tag.BLOCKED):
            return Answer(tag, None, None, notes)
        raise Garbled

    recall = lru_cache(maxsize=8192)(parse)
    return lambda line: parse(line) if len(line) > _MOST_REMEMBERED else recall(line)
