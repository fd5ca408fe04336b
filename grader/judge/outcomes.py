"""How the work did, before any of it is put into words.

An ``Outcome`` is for one body, a ``Mark`` for one check, and a ``Run`` for all the checks of one function.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from grader.compare.base import RAISED, Answered, Comparison, Context, Finding, comparison_of
from grader.compare.pasting import counting
from grader.judge.accidents import DODGED, Accident
from grader.judge.sealing import sealed_finding, sealed_notes
from grader.judge.session import Answer, Transcript
from grader.judge.stand_ins import StandIns
from grader.model.explanation import Explanation
from grader.model.messages import CrashKind, Notes, Tag
from grader.model.plan import Body, Check, Question
from grader.model.result import Figure, Location, Misconception, Verdict


@dataclass(frozen=True)
class Failure:
    question: Question
    position: int
    finding: Finding
    accident: Accident | None
    notes: Notes
    """What the child sent with its answer."""


@dataclass(frozen=True)
class Outcome:
    body: Body
    transcript: Transcript
    answered: Answered
    failures: tuple[Failure, ...]
    """Smallest case first."""
    judged: tuple[Question, ...]
    """Those that applied. With none, the body says nothing either way."""
    credit: float
    is_blocked: bool = False
    """Whether a stand-in could not answer, so that some cases were not judged."""
    remark: str = ""

    @cached_property
    def comparison(self) -> Comparison:
        return comparison_of(self.body)

    @property
    def verdict(self) -> Verdict:
        if not self.failures:
            return Verdict.PASSED if self.judged and not self.is_blocked else Verdict.SKIPPED
        accident = self.lead.accident
        return accident.verdict if accident else Verdict.WRONG

    @property
    def lead(self) -> Failure:
        """The failure to show: the smallest. A limit that was hit later hides no answer that was wrong."""
        return min(self.failures, key=lambda failure: failure.finding.is_poor_example)

    @property
    def hit_limit(self) -> bool:
        accident = self.failures[-1].accident if self.failures else None
        return accident is not None and accident.hit_limit

    @property
    def is_complete(self) -> bool:
        """Whether every case was judged, but for those of which the student need answer only one."""
        return len(self.judged) == len(self.body.questions) or all(
            each.one_of for each in self.body.questions
        )

    @property
    def answer_keys(self) -> set[str]:
        """The different answers that the function gave."""
        keys = {self.comparison.answer_key(value) for _, value in self.answered} - {""}
        if self.hit_limit:
            keys.add("no answer")
        elif any(answer.tag is Tag.CRASH for answer in self.transcript.answers):
            keys.add(RAISED)
        return keys

    @property
    def behaviour(self) -> str | None:
        """A digest of all the wrong answers. After a limit there is none: chance decides how many came."""
        if not self.failures or self.hit_limit:
            return None
        wrong = [(f.position, f.finding.signature) for f in self.failures if f.finding.signature != ()]
        return _digest(wrong)

    @property
    def verdicts(self) -> str:
        """A digest of which cases failed."""
        return _digest([failure.position for failure in self.failures])


@dataclass(frozen=True)
class Mark:
    check: Check
    verdict: Verdict
    credit: float = 0
    outcome: Outcome | None = None
    """That of the body to report. None when the check was not run."""
    tried: tuple[Outcome, ...] = ()
    stand_ins: StandIns | None = None
    follows: str | None = None
    """The id of the check whose fault this one only repeats, or waits for."""
    remark: str = ""
    """Said in place of the usual feedback."""
    is_partial: bool = False
    """Whether another function's fault may have kept some of its cases from being asked."""
    breach: tuple[Location, Misconception] | None = None
    """For a check that forbids something: the first line that uses it, and what that is."""
    figure: Figure | None = None
    falls_short: bool = False
    """For a check that gives a score: every case gave a number, but they do not earn all its points."""

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def is_sound(self) -> bool:
        """Whether it shows no fault. To be too weak for a level is none."""
        return self.passed or self.falls_short

    def bears_on(self, check: Check) -> bool:
        """How extra credit went makes no difference to a required check."""
        return check.extra or not self.check.extra

    def may_lead(self, later: "Mark") -> bool:
        """Whether a student can be sent here from a later check that fails by the same fault."""
        is_in_view = later.check.hidden or not self.check.hidden
        return self.check.counted and self.bears_on(later.check) and is_in_view

    @property
    def failures(self) -> tuple[Failure, ...]:
        return self.outcome.failures if self.outcome and not self.passed else ()

    @property
    def accident(self) -> Accident | None:
        """That of the failure to show."""
        return self.outcome.lead.accident if self.outcome and self.failures else None

    @property
    def hit_limit(self) -> bool:
        return any(outcome.hit_limit for outcome in self.tried)

    @property
    def ran_away(self) -> bool:
        accidents = (failure.accident for failure in self.failures if failure.accident)
        return self.hit_limit or any(accident.kind is CrashKind.RECURSION for accident in accidents)

    @property
    def used(self) -> frozenset[str]:
        """The functions whose stand-ins were called."""
        return frozenset().union(*(outcome.transcript.used for outcome in self.tried))

    @property
    def is_blocked(self) -> bool:
        return not self.passed and any(each.is_blocked for each in self.tried)

    @property
    def waits(self) -> bool:
        """Whether nothing is known against it, but it needs a stand-in that could not answer."""
        return self.verdict is Verdict.SKIPPED and self.is_blocked


@dataclass(frozen=True)
class Run:
    """All the checks of one function, asked once."""

    marks: tuple[Mark, ...]
    review_reason: str = ""
    """Why a person should look: this run may not be the fair one."""
    answers_vary: bool = False
    """Whether the function's own answers were seen to differ, where those of its checks' bodies did not."""

    @property
    def passed(self) -> bool:
        """As far as the marking rule goes, which takes no account of levels."""
        return all(mark.is_sound for mark in self.marks)

    @property
    def essential(self) -> tuple[Mark, ...]:
        """Those that say whether the function is sound: the required ones, or all if it has none."""
        return tuple(mark for mark in self.marks if not mark.check.extra) or self.marks

    @property
    def fails(self) -> bool:
        return any(each.check.shows_faults and not (each.is_sound or each.waits) for each in self.essential)

    @property
    def used(self) -> frozenset[str]:
        return frozenset().union(*(mark.used for mark in self.marks))

    @property
    def is_partial(self) -> bool:
        return any(mark.is_partial for mark in self.marks)

    @property
    def is_blocked(self) -> bool:
        return any(mark.is_blocked for mark in self.marks)

    @property
    def is_sealed(self) -> bool:
        return any(mark.stand_ins for mark in self.marks)

    @property
    def collection(self) -> str:
        outcomes = (outcome for mark in self.marks for outcome in mark.tried)
        return next(filter(None, (each.comparison.collection(each.answered) for each in outcomes)), "")


def weigh(body: Body, questions: Sequence[Question], transcript: Transcript, context: Context) -> Outcome:
    comparison = comparison_of(body)
    pairs = _without_false_excuses(questions, transcript)
    answered = [(question, answer.value) for question, answer in pairs if answer.tag is Tag.VALUE]
    findings = iter(comparison.judge(answered, context) if answered else ())
    # Questions that the child did not live to see earn nothing.
    credits = [(question, 0.0) for question in questions[len(pairs) :]]
    failures, is_blocked, remark = [], False, ""
    for position, (question, answer) in enumerate(pairs):
        finding = next(findings) if answer.tag is Tag.VALUE else None
        if answer.accident:
            finding = Finding(0, answer.accident.signature)
        elif answer.tag is Tag.BLOCKED:
            is_blocked = True
        elif question.max_calls and finding and finding.credit == 1:
            finding = _too_many_calls(question, answer) or finding
        if finding is not None:
            notes = answer.notes or {}
            if transcript.is_sealed:
                finding, notes = sealed_finding(finding), sealed_notes(notes)
            credits.append((question, finding.credit))
            remark = remark or finding.remark
            if finding.credit < 1:
                failures.append(Failure(question, position, finding, answer.accident, notes))
    if not failures:
        credit = 1.0 if credits else 0.0
    elif failures[-1].accident and failures[-1].accident.hit_limit:
        credit = 0.0  # how many answers came before a limit depends on the machine, so none of them counts
    elif _is_constant(comparison, answered, questions):
        credit = 0.0
    else:
        credit = comparison.share(credits)
    judged = tuple(question for question, _ in credits)
    return Outcome(body, transcript, answered, tuple(failures), judged, credit, is_blocked, remark)


def _digest(value: object) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()


def _too_many_calls(question: Question, answer: Answer) -> Finding | None:
    counts = (answer.notes or {}).get("calls", {})
    for name, most in question.max_calls.items():
        if (count := counts.get(name, most + 1)) > most:
            sentence = f"is right, but calls {name}() {_times(count)}, where at most {_times(most)} will do."
            explanation = Explanation(
                sentence,
                f"{name}() is called {_times(count)}",
                f"{name}() is called at most {_times(most)}",
                call=counting(question, name),
            )
            return Finding(0, [name, count], lambda: explanation)  # noqa: B023 (the loop ends here)
    return None


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _without_false_excuses(
    questions: Sequence[Question], transcript: Transcript
) -> list[tuple[Question, Answer]]:
    """The student's code can forge an excuse, so one counts only where the plan allows it."""
    pairs = list(zip(questions, transcript.answers, strict=False))
    excused = [at for at, answer in enumerate(transcript.answers) if answer.tag in (Tag.SKIPPED, Tag.BLOCKED)]
    unmet = Counter(question.one_of for question in questions) if excused else Counter()
    for at in excused:
        question, answer = pairs[at]
        if answer.tag is Tag.BLOCKED:
            is_allowed = bool(transcript.used)
        else:
            unmet[question.one_of] -= 1
            is_allowed = question.skippable and (not question.one_of or unmet[question.one_of] > 0)
        if not is_allowed:
            pairs[at] = question, Answer(Tag.CRASH, accident=DODGED)
    return pairs


def _is_constant(comparison: Comparison, answered: Answered, questions: Sequence[Question]) -> bool:
    """One answer to everything, where the right answer varies, shows no work."""
    if not answered or any(value != answered[0][1] for _, value in answered):
        return False
    return len(set(map(comparison.group, questions))) > 1
