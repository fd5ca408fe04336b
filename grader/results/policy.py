"""The settings that decide grades besides the rubric's checks. A results folder keeps them."""

from dataclasses import dataclass, fields
from decimal import Decimal

from grader.model.plan import LatePolicy


@dataclass(frozen=True)
class Policy:
    """Named as the flags are. None stands for a setting that is not made."""

    due: str | None = None
    timezone: str | None = None
    late_penalty: Decimal | None = None
    late_penalty_per_day: Decimal | None = None
    grace_minutes: int | None = None
    slip_cost: Decimal | None = None
    seed: str | None = None

    @classmethod
    def of(cls, late: LatePolicy, slip_cost: Decimal | None, seed: str | None = None) -> "Policy":
        return cls(
            late.due,
            late.timezone,
            late.percent or None,
            late.percent_per_day or None,
            late.grace_minutes or None,
            slip_cost,
            seed,
        )

    @property
    def late(self) -> LatePolicy:
        return LatePolicy(
            self.due or None,
            self.late_penalty or Decimal(0),
            self.late_penalty_per_day or Decimal(0),
            self.grace_minutes or 0,
            self.timezone or None,
        )

    @property
    def settings(self) -> dict[str, object]:
        """Those that are made."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def over(self, other: "Policy") -> "Policy":
        """These settings, and the other's where none is made here."""
        return Policy(**other.settings | self.settings)  # type: ignore[arg-type]
