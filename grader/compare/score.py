"""The answers are numbers, and their mean earns points by levels. Nothing is compared with the reference."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Decimal
from decimal import Context as Arithmetic
from itertools import pairwise
from statistics import fmean
from typing import Any

from grader.compare.base import (
    RIGHT,
    Answered,
    Comparison,
    Context,
    Credits,
    Finding,
    Sample,
    Unusable,
    comparison_of,
)
from grader.compare.values import show
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.levels import Level, next_level, points_for
from grader.model.plan import Check, Json, Question
from grader.model.result import Figure, points
from grader.model.text import MOST_CALL

# A float keeps this many digits exactly. Any after them are left over from its arithmetic.
_EXACT_DIGITS = 15
_SHOWN_DIGITS = 6
_MOST_POINTS = 1_000_000


@dataclass(frozen=True)
class Score(Comparison):
    """``levels`` has the points for each figure that the answers' mean may reach: ``{500: 5, 1000: 10}``.

    ``unit`` follows each figure in the feedback, as in "742 nodes".
    """

    levels: Mapping[float, float] = field(hash=False)
    lower_is_better: bool = False
    unit: str = ""

    has_return_line = True

    def __post_init__(self) -> None:
        if isinstance(self.levels, Mapping):
            levels = {_read(figure): worth for figure, worth in self.levels.items()}
            object.__setattr__(self, "levels", levels)
        if problem := _problem_with(self.levels, self.lower_is_better):
            raise TypeError(problem)
        if not isinstance(self.unit, str):
            raise TypeError(f'unit must be a word, as in unit="nodes", not {self.unit!r:.60}')

    def options(self) -> dict[str, Json]:
        return super().options() | {"levels": {str(figure): worth for figure, worth in self.levels.items()}}

    @property
    def top_points(self) -> float:
        return max(self.levels.values())

    def expect(self, sample: Sample) -> Json:
        """None, so that students cannot read in the self-check how the reference does."""
        if not _is_number(answer := sample.observe()):
            shown = show(answer, sample.domain.in_judge)
            raise Unusable(
                f"gives {shown}, but the body of a check with Score() must return a finite number."
            )
        return None

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        def no_number(value: Any) -> Finding:
            shown = show(value, context.domain)
            problem = "is too large to be a score" if type(value) in (int, float) else "is no finite number"
            explanation = Explanation(f"gives {shown}, which {problem}.", shown, is_nothing=value is None)
            return Finding(0, shown, lambda: explanation)

        return [RIGHT if _is_number(value) else no_number(value) for _, value in answered]

    def describe(self, question: Question, domain: InJudge) -> str:
        return "a finite number"

    def share(self, credits: Credits) -> float:
        """A score may be negative, or better when low, so no number could stand for a case that gave none."""
        return 0

    def figure(self, answered: Answered) -> Figure:
        """It is rounded towards the worse, and never across a level, so it earns just what the mean does."""
        mean = _exact(self._sign * fmean(value for _, value in answered))
        in_levels = (len(level.least.as_tuple().digits) for level in self._ladder)
        digits = max(_SHOWN_DIGITS, mean.adjusted() + 1, *in_levels)
        rounded = Arithmetic(digits, ROUND_FLOOR).plus(mean)
        ahead = next_level(rounded, self._ladder)
        aim = self._turned(ahead.least) if ahead else None
        return Figure(self._turned(rounded), self.unit, self.lower_is_better, aim)

    def credit(self, figure: Decimal) -> float:
        """The share of the check's points, which a rubric may have changed, that this figure earns."""
        return float(points_for(self._turned(figure), self._ladder)) / self.top_points

    def account(self, answered: Answered, out_of: Decimal) -> str:
        """The figure in words. Below the top level, also what the next is worth and where to start."""
        figure = self.figure(answered)
        start = f"The mean of {len(answered)} cases is" if len(answered) > 1 else "The result is"
        if figure.next_level is None:
            return f"{start} {self._spoken(figure.value)}, which reaches the top level."
        worth = points(round(out_of * Decimal(self.credit(figure.next_level)), 4))
        text = (
            f"{start} {self._spoken(figure.value)}. The next level is {self._spoken(figure.next_level)} "
            f"or {'less' if self.lower_is_better else 'more'}, for {worth} point{'s' * (worth != '1')}."
        )
        worst = min(answered, key=lambda pair: self._sign * pair[1])
        call = worst[0].call
        if any(value != worst[1] for _, value in answered) and len(call) <= MOST_CALL and "\n" not in call:
            text += f" The worst case is {call}, with {self._spoken(self.figure([worst]).value)}."
        return text

    @property
    def _sign(self) -> int:
        return -1 if self.lower_is_better else 1

    @property
    def _ladder(self) -> list[Level]:
        """With the figures turned so that more is better."""
        return [Level(self._turned(_exact(figure)), _exact(worth)) for figure, worth in self.levels.items()]

    def _turned(self, figure: Decimal) -> Decimal:
        return -figure if self.lower_is_better else figure

    def _spoken(self, figure: Decimal) -> str:
        return f"{points(figure)} {self.unit}".strip()


def score_of(check: Check) -> Score | None:
    """How it is scored, if it gives a score."""
    comparison = comparison_of(check.body) if check.body.comparison == Score.path() else None
    return comparison if isinstance(comparison, Score) else None


def _is_number(value: Any) -> bool:
    """True counts as 1, so that the mean can be a share of games won."""
    return type(value) in (bool, int, float) and abs(value) < 10**_EXACT_DIGITS


def _read(figure: Any) -> Any:
    """The keys of a table are text in TOML, and in a plan's JSON."""
    with suppress(ValueError):
        return json.loads(figure) if isinstance(figure, str) else figure
    return figure


def _exact(number: float) -> Decimal:
    return Decimal(f"{number + 0.0:.{_EXACT_DIGITS}g}")


def _problem_with(levels: object, lower_is_better: bool) -> str:
    if not isinstance(levels, Mapping) or not levels:
        return f"levels must give the points for each figure, as in {{500: 5, 1000: 10}}, not {levels!r:.60}"
    for figure, worth in levels.items():
        if isinstance(figure, bool) or not _is_number(figure):
            return f"the level {figure!r:.60} must be a finite number"
        if not _is_number(worth) or not 0 < worth <= _MOST_POINTS:
            return f"the level {figure} must be worth a number of points above 0, not {worth!r:.60}"
    for easier, harder in pairwise(sorted(levels, reverse=bool(lower_is_better))):
        if levels[harder] <= levels[easier]:
            problem = f"the level {harder} is harder to reach than {easier}, so it must be worth more"
            is_reversed = levels[harder] < levels[easier] and not lower_is_better
            return problem + (". If less is better, add lower_is_better=True" if is_reversed else "")
    return ""
