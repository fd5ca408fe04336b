"""The four kinds of TOML check that compare plain values."""

from dataclasses import dataclass
from typing import Any, Literal

from grader.compare.base import Comparison, Credits, Sample
from grader.compare.equal import Equal, accepted
from grader.compare.one_of import OneOf
from grader.compare.values import items_of, kind_of, label_of
from grader.games.judge.boards import Boards
from grader.model.plan import Json, Question


@dataclass(frozen=True)
class TomlValue(Equal):
    """``Equal``, with the allowances and the partial credit that rubric format 1 has."""

    kind: Literal["predicate", "value", "choice", "call"] = "call"

    def expect(self, sample: Sample) -> Json:
        return self.right_answers(sample)

    def matches(self, value: Any, right: Any, boards: Boards) -> bool:
        """Any collection of its items does for a set, and a set does for a sorted list."""
        if not kind_of(value) or not kind_of(right):
            if label_of(value, boards) and label_of(right, boards):
                value, right = {"is": value["is"]}, {"is": right["is"]}
            return super().matches(value, right, boards)
        own, rights = items_of(value), items_of(right)
        if kind_of(right) not in ("list", "tuple"):
            rights = sorted(rights, key=_order)
        if {kind_of(value), kind_of(right)} - {"list", "tuple"}:
            own = sorted(own, key=_order)
        return len(own) == len(rights) and all(
            self.matches(*pair, boards) for pair in zip(own, rights, strict=True)
        )

    def is_near(self, question: Question, value: Any, boards: Boards) -> bool:
        if value is None:
            return self.kind == "predicate" and accepted(question) == [False]
        return super().is_near(question, value, boards)

    def signature(self, value: Any, boards: Boards) -> Any:
        return "list" if kind_of(value) else super().signature(value, boards)

    def share(self, credits: Credits) -> float:
        if self.kind == "choice":
            return OneOf().share(credits)
        return Comparison.share(self, credits) if self.kind == "call" else super().share(credits)


def _order(value: Any) -> str:
    if kind_of(value):
        return f"[{', '.join(map(_order, items_of(value)))}]"
    return repr(int(value) if type(value) is float and value.is_integer() else value)
