"""The points that a check gives for a figure where more is better, such as the share of games won."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, order=True)
class Level:
    least: Decimal
    """The lowest figure that reaches it."""
    points: Decimal


def points_for(figure: Decimal, levels: Sequence[Level]) -> Decimal:
    return max((level.points for level in levels if figure >= level.least), default=Decimal(0))


def next_level(figure: Decimal, levels: Sequence[Level]) -> Level | None:
    """None once the top one is reached."""
    return min((level for level in levels if figure < level.least), default=None)
