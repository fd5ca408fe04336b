"""The answer is any of several right ones, such as a best move."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from grader.compare.base import Credits, Sample, Unusable, above_chance
from grader.compare.equal import Equal
from grader.compare.values import kind_of
from grader.model.domain import InJudge


@dataclass(frozen=True)
class OneOf(Equal):
    """``answers`` takes fields of the case, and gives every right answer. It may call the reference.

    Without it, each case lists them under ``accept``. ``chance`` is how often a guess would be right: that
    share of right answers earns next to nothing.
    """

    answers: Callable[..., Iterable[Any]] | None = field(default=None, compare=False)
    chance: float = 0.5

    def right_answers(self, sample: Sample) -> list[Any]:
        if self.answers is None:
            return super().right_answers(sample)
        if not (answers := sorted(map(sample.plain, sample.apply(self.answers)), key=repr)):
            raise Unusable(f"has no right answer: {self.answers.__name__}() gives none.")
        return answers

    def signature(self, value: Any, domain: InJudge) -> Any:
        """Which wrong move was picked depends on the order in which the student tries them."""
        return "choice" if kind_of(value) else super().signature(value, domain)

    def share(self, credits: Credits) -> float:
        return above_chance(sum(credit for _, credit in credits) / len(credits), self.chance)
