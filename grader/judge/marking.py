"""How one version of a student's work did: all that is known before any of it is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from grader.judge.examination import Examination
from grader.judge.marks import Mark, Run
from grader.judge.scoring import Score


@dataclass(frozen=True)
class Marking:
    exam: Examination
    runs: Mapping[str, Run]
    """The run that counts for each function."""
    marks: Mapping[str, Mark]
    scores: Mapping[str, Score]
    """Of the checks that count."""
    is_finished: bool
    """False when the submission's total time ran out."""

    def failed(self, function: str, with_hidden: bool) -> list[Mark]:
        """The function's checks that count, and fail through no other function's fault."""
        own = (mark for mark in self.marks.values() if mark.check.function == function)
        seen = (mark for mark in own if mark.check.counted and mark.check.hidden <= with_hidden)
        return [mark for mark in seen if not mark.passed and not mark.waits]

    def gains(self, before: "Marking", with_hidden: bool = True) -> list[Decimal]:
        """For each check, how many more points it has here."""
        seen = (id for id in before.scores if before.marks[id].check.hidden <= with_hidden)
        return [self.scores[id].points - before.scores[id].points for id in seen]

    def improves_on(self, before: "Marking", with_hidden: bool = True) -> bool:
        gains = self.gains(before, with_hidden)
        return any(gains) and min(gains) >= 0
