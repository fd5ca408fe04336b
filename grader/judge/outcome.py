"""How a submission did on one route: its failures, and the share of the work that is right."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from grader.compare.base import RAISED, Answered, Comparison, Context, Finding, Words, comparison_of
from grader.compare.pasting import counting
from grader.judge.accidents import DODGED, Accident
from grader.judge.session import Answer, Transcript
from grader.model.messages import Tag
from grader.model.plan import Question, Route
from grader.model.result import Verdict


@dataclass(frozen=True)
class Failure:
    question: Question
    position: int
    finding: Finding
    accident: Accident | None = None


@dataclass(frozen=True)
class Outcome:
    route: Route
    transcript: Transcript
    answered: Answered
    failures: tuple[Failure, ...]
    """Smallest case first."""
    judged: tuple[Question, ...]
    """Those that applied. With none, the route says nothing either way."""
    credit: float
    blocked_by: str = ""
    """A stand-in that could not answer, so that some cases were not judged."""
    remark: str = ""

    @cached_property
    def comparison(self) -> Comparison:
        return comparison_of(self.route)

    @property
    def verdict(self) -> Verdict:
        if not self.failures:
            return Verdict.PASSED if self.judged and not self.blocked_by else Verdict.SKIPPED
        accident = self.lead.accident
        return accident.verdict if accident else Verdict.WRONG

    @property
    def lead(self) -> Failure:
        """The failure to show: the smallest. A limit that was hit later hides no answer that was wrong."""
        return min(self.failures, key=lambda failure: failure.finding.roundabout)

    @property
    def hit_limit(self) -> bool:
        accident = self.failures[-1].accident if self.failures else None
        return accident is not None and accident.hit_limit

    @property
    def is_complete(self) -> bool:
        """Whether every case was judged, but for those of which the student need answer only one."""
        return len(self.judged) == len(self.route.questions) or all(
            each.one_of for each in self.route.questions
        )

    @property
    def gists(self) -> set[str]:
        """The different answers that the function gave."""
        crashed = any(answer.tag is Tag.CRASH for answer in self.transcript.answers)
        ending = "no answer" if self.hit_limit else RAISED if crashed else ""
        return {ending, *(self.comparison.gist(value) for _, value in self.answered)} - {""}

    @property
    def behaviour(self) -> str | None:
        """A digest of all the wrong answers. After a limit there is none: chance decides how many came."""
        if not self.failures or self.hit_limit:
            return None
        wrong = [(f.position, f.finding.signature) for f in self.failures if f.finding.signature != ()]
        return blake2b(json.dumps(wrong).encode(), digest_size=8).hexdigest()


def weigh(route: Route, questions: Sequence[Question], transcript: Transcript, context: Context) -> Outcome:
    comparison = comparison_of(route)
    pairs = _without_false_excuses(questions, transcript)
    answered = [(question, answer.value) for question, answer in pairs if answer.tag is Tag.VALUE]
    findings = iter(comparison.judge(answered, context) if answered else ())
    # Questions that the child did not live to see earn nothing.
    credits = [(question, 0.0) for question in questions[len(pairs) :]]
    failures, blocked_by, remark = [], "", ""
    for position, (question, answer) in enumerate(pairs):
        finding = next(findings) if answer.tag is Tag.VALUE else None
        if answer.accident:
            finding = Finding(0, answer.accident.signature)
        elif answer.tag is Tag.BLOCKED:
            blocked_by = answer.value
        elif question.max_calls and finding and finding.credit == 1:
            finding = _too_many_calls(question, answer) or finding
        if finding is not None:
            credits.append((question, finding.credit))
            remark = remark or finding.remark
            if finding.credit < 1:
                failures.append(Failure(question, position, finding, answer.accident))
    credit = float(bool(credits))
    if failures:
        accident = failures[-1].accident
        # How many answers came before a limit depends on the machine, so none of them counts.
        is_void = (accident and accident.hit_limit) or _is_constant(comparison, answered, questions)
        credit = 0.0 if is_void else comparison.share(credits)
    judged = tuple(question for question, _ in credits)
    return Outcome(route, transcript, answered, tuple(failures), judged, credit, blocked_by, remark)


def _too_many_calls(question: Question, answer: Answer) -> Finding | None:
    counts = (answer.notes or {}).get("calls", {})
    for name, most in question.max_calls.items():
        if (count := counts.get(name, most + 1)) > most:
            sentence = f"is right, but calls {name}() {_times(count)}, where at most {_times(most)} will do."
            words = Words(
                sentence,
                f"{name}() is called {_times(count)}",
                f"{name}() is called at most {_times(most)}",
                call=counting(question, name),
            )
            return Finding(0, [name, count], lambda: words)  # noqa: B023 (the loop ends here)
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
