"""The answer equals the reference's."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from grader.compare.base import (
    RIGHT,
    Answered,
    Comparison,
    Context,
    Credits,
    Finding,
    Sample,
    Unusable,
    above_chance,
)
from grader.compare.values import identity, is_opaque, items_of, kind_of, label_of, show, unseen_difference
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question
from grader.model.text import listing

NEAR_MISS = 0.8


def accepted(question: Question) -> list[Any]:
    return cast(list[Any], question.expected)


@dataclass(frozen=True)
class Equal(Comparison):
    """The same value as the reference gives, or one of those that the case lists under ``accept``.

    A list equals a tuple of the same items. A set equals only a set, and 1 and 0 do for True and False.
    """

    has_return_line = True

    def expect(self, sample: Sample) -> Json:
        answers = self.right_answers(sample)
        if any(map(is_opaque, answers)):
            raise Unusable(
                "gives an object that cannot be compared. Return plain data from the body: "
                "list() of a generator, or the attributes that matter."
            )
        return answers

    def right_answers(self, sample: Sample) -> list[Any]:
        if "accept" in sample.case:
            return list(map(sample.plain, sample.case["accept"]))
        return [sample.observe()]

    def matches(self, value: Any, right: Any, domain: InJudge) -> bool:
        return identity(value, domain) == identity(right, domain)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        findings = [
            RIGHT if value in accepted(question) else self.weigh(question, value, context.domain)
            for question, value in answered
        ]
        if all(finding is RIGHT for finding in findings):
            return findings
        # Where None is the right answer to some case, a wrong None is no sign of a forgotten ``return``.
        if any(None in accepted(question) for question, _ in answered):
            return findings
        for position, (_, value) in enumerate(answered):
            if value is None and (finding := findings[position]):
                findings[position] = _as_nothing(finding)
        return findings

    def weigh(self, question: Question, value: Any, domain: InJudge) -> Finding | None:
        """For an answer that is not written exactly as a right one is."""
        if any(self.matches(value, right, domain) for right in accepted(question)):
            return RIGHT
        if is_opaque(value, "unreadable"):
            return None
        credit = NEAR_MISS if self.is_near(question, value, domain) else 0
        return Finding(credit, self.signature(value, domain), partial(self.explain, question, value, domain))

    def is_near(self, question: Question, value: Any, domain: InJudge) -> bool:
        """An object that holds the right answer, or no ``return`` in place of ``return False``."""
        if type(value) is dict and "holds" in value:
            return any(self.matches({"is": value["holds"]}, right, domain) for right in accepted(question))
        return value is None and accepted(question)[0] is False

    def signature(self, value: Any, domain: InJudge) -> Any:
        if label := label_of(value, domain):
            # Which of several wrong objects was picked depends on the order in which they were tried.
            return "object" if label[0] == "other" else label[0]
        if kind_of(value) in ("list", "tuple"):
            return [self.signature(item, domain) for item in items_of(value)]
        return int(value) if type(value) is bool else value

    def explain(self, question: Question, value: Any, domain: InJudge) -> Explanation:
        own, right = show(value, domain), question.words or self.describe(question, domain)
        sentence = f"returns {own}, not {right}."
        kinds = [kind_of(each) for each in (value, accepted(question)[0])]
        if all(kinds) and kinds[0] != kinds[1] and set(kinds) != {"list", "tuple"}:
            sentence += f" It must give a {kinds[1]}."
        elif type(self) is Equal and len(accepted(question)) == 1 and not question.words:
            # Other ways of comparing overlook some differences, so they might point at a harmless one.
            sentence = f"{sentence} {unseen_difference(value, accepted(question)[0], domain)}".rstrip()
        return domain.explain_answer(
            Explanation(sentence, own),
            question,
            self.describe(question, domain),
            lambda other: self.matches(value, other, domain),
            lambda other: any(self.matches(other, each, domain) for each in accepted(question)),
        )

    def describe(self, question: Question, domain: InJudge) -> str:
        return listing([show(each, domain) for each in accepted(question)], " or ")

    def share(self, credits: Credits) -> float:
        groups: dict[Hashable, list[float]] = {}
        for question, credit in credits:
            groups.setdefault(self.group(question), []).append(credit)
        if not 2 <= len(groups) <= 3:
            return super().share(credits)
        # Each of the few right answers counts the same, so that giving the commonest earns little.
        return above_chance(
            sum(sum(each) / len(each) for each in groups.values()) / len(groups), 1 / len(groups)
        )


def _as_nothing(finding: Finding) -> Finding:
    def explain() -> Explanation:
        assert finding.explain
        return replace(finding.explain(), is_nothing=True)

    return replace(finding, explain=explain)
