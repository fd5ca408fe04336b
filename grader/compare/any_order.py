"""The answer has the reference's items, in any order."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RIGHT, Answered, Comparison, Credits, Finding, Sample, Unusable
from grader.compare.equal import Equal, accepted
from grader.compare.values import identity, items_of, kind_of, show
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Question
from grader.model.text import listing


@dataclass(frozen=True)
class AnyOrder(Equal):
    """A list, tuple, set or generator with each item as often as the reference gives it."""

    observer = "grader.runner.observers:items"

    def right_answers(self, sample: Sample) -> list[Any]:
        answers = super().right_answers(sample)
        if not all(map(kind_of, answers)):
            raise Unusable(f"gives {answers[0]!r:.80}, which is no collection.")
        return answers

    def weigh(self, question: Question, value: Any, domain: InJudge) -> Finding | None:
        if not kind_of(value) or (kind_of(value) == "dict") != (kind_of(accepted(question)[0]) == "dict"):
            return super().weigh(question, value, domain)
        return max(
            (_against(right, value, domain) for right in accepted(question)), key=lambda each: each.credit
        )

    def share(self, credits: Credits) -> float:
        return Comparison.share(self, credits)

    def collection(self, answered: Answered) -> str:
        return next(filter(None, (kind_of(value) for _, value in answered)), "")


def _against(right: Any, value: Any, domain: InJudge) -> Finding:
    keys, right_keys = ([identity(item, domain) for item in items_of(each)] for each in (value, right))
    own, wanted = Counter(keys), Counter(right_keys)
    if own == wanted:
        if "set" not in kind_of(right) or "set" in kind_of(value):
            return RIGHT
        return Finding(
            1, remark=f"It gives a {kind_of(value)} where the handout says a set. That costs nothing."
        )
    items = dict(zip((*keys, *right_keys), (*items_of(value), *items_of(right)), strict=True))
    lacking, extra = ([show(items[key], domain) for key in each] for each in (wanted - own, own - wanted))

    def explain() -> Explanation:
        faults = [
            f"lacks {listing(lacking, ' and ')}" if lacking else "",
            f"has {listing(extra, ' and ')} too many" if extra else "",
        ]
        return Explanation("; it also ".join(filter(None, faults)) + ".", show(value, domain))

    overlap = (own & wanted).total() / (own | wanted).total()
    return Finding(min(overlap, 0.9), [sorted(lacking), sorted(extra)], explain)
