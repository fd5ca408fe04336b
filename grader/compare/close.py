"""The answer is a number near the reference's."""

import math
from dataclasses import dataclass
from typing import Any

from grader.compare.equal import Equal
from grader.compare.values import items_of, kind_of
from grader.model.domain import InJudge
from grader.model.plan import Question


@dataclass(frozen=True)
class Close(Equal):
    """Like ``Equal``, but numbers may differ by ``tolerance``, also inside lists, tuples and dictionaries.

    ``relative`` allows that share of the larger number instead, where that is more.
    """

    tolerance: float = 1e-9
    relative: float = 0

    def matches(self, value: Any, right: Any, domain: InJudge) -> bool:
        if type(value) in (int, float) and type(right) in (int, float):
            try:
                return math.isclose(value, right, rel_tol=self.relative, abs_tol=self.tolerance)
            except OverflowError:
                return bool(value == right)
        kinds = {kind_of(value), kind_of(right)}
        if not (kinds <= {"list", "tuple"} or kinds == {"dict"}):
            return super().matches(value, right, domain)
        own, rights = (
            sorted(items_of(each), key=repr) if kinds == {"dict"} else items_of(each)
            for each in (value, right)
        )
        return len(own) == len(rights) and all(
            self.matches(*pair, domain) for pair in zip(own, rights, strict=True)
        )

    def signature(self, value: Any, domain: InJudge) -> Any:
        """Two students with one mistake may add their numbers up in different orders."""
        if type(value) in (int, float) and abs(value) < 1e100:
            return f"{value + 0.0:.6g}"
        return super().signature(value, domain)

    def describe(self, question: Question, domain: InJudge) -> str:
        within = f" (within {self.tolerance:g})" if self.tolerance >= 1e-6 else ""
        return super().describe(question, domain) + within
