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
    Words,
    above_chance,
)
from grader.compare.values import identity, is_opaque, items_of, kind_of, label_of, show
from grader.games.judge.boards import Boards, listing
from grader.games.judge.case_tree import beside, with_choice, with_wrong_values
from grader.model.plan import Json, Question
from grader.model.result import Branch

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

    def matches(self, value: Any, right: Any, boards: Boards) -> bool:
        return identity(value, boards) == identity(right, boards)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        findings = [
            RIGHT if value in accepted(question) else self.weigh(question, value, context.boards)
            for question, value in answered
        ]
        # Where None is the right answer to some case, a wrong None is no sign of a forgotten ``return``.
        if all(finding is RIGHT for finding in findings) or any(
            None in accepted(each) for each, _ in answered
        ):
            return findings
        pairs = zip(findings, answered, strict=True)
        return [_as_nothing(each) if each and value is None else each for each, (_, value) in pairs]

    def weigh(self, question: Question, value: Any, boards: Boards) -> Finding | None:
        """For an answer that is not written exactly as a right one is."""
        if any(self.matches(value, right, boards) for right in accepted(question)):
            return RIGHT
        if is_opaque(value, "unreadable"):
            return None
        credit = NEAR_MISS * self.is_near(question, value, boards)
        return Finding(credit, self.signature(value, boards), partial(self.explain, question, value, boards))

    def is_near(self, question: Question, value: Any, boards: Boards) -> bool:
        """A node in place of its state, or no ``return`` in place of ``return False``."""
        if type(value) is dict and "holds" in value:
            return any(self.matches({"is": value["holds"]}, right, boards) for right in accepted(question))
        return value is None and accepted(question)[0] is False

    def signature(self, value: Any, boards: Boards) -> Any:
        if label := label_of(value, boards):
            # Which of several equally bad states was picked depends on the order of the moves.
            return "object" if label[0] == "other" else label[0]
        if kind_of(value) in ("list", "tuple"):
            return [self.signature(item, boards) for item in items_of(value)]
        return int(value) if type(value) is bool else value

    def explain(self, question: Question, value: Any, boards: Boards) -> Words:
        own, right = show(value, boards), question.words or self.describe(question, boards)
        sentence = f"returns {own}, not {right}."
        kinds = [kind_of(each) for each in (value, accepted(question)[0])]
        if all(kinds) and kinds[0] != kinds[1] and set(kinds) != {"list", "tuple"}:
            sentence += f" It must give a {kinds[1]}."
        return Words(sentence, own, tree=self.drawing(question, value, boards), key=question.key)

    def drawing(self, question: Question, value: Any, boards: Boards) -> Branch | None:
        """The case's tree with the right values. The mark is on the move chosen, or else on the root."""
        if question.drawing is None:
            return None
        return with_choice(
            question,
            lambda state: self.matches(value, state, boards),
            lambda state: any(self.matches(state, right, boards) for right in accepted(question)),
        ) or with_wrong_values(question, beside(show(value, boards), self.describe(question, boards)), {})

    def describe(self, question: Question, boards: Boards) -> str:
        return listing([show(each, boards) for each in accepted(question)], " or ")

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
    def explain() -> Words:
        assert finding.explain
        return replace(finding.explain(), is_nothing=True)

    return replace(finding, explain=explain)
