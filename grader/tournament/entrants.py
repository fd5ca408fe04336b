"""Who takes part: each submission that has code, and the instructor's players as landmarks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from grader.cache import digest
from grader.intake.names import listed
from grader.model.codec import encode
from grader.model.plan import RANDOM, SOLUTION, Opponent, Plan
from grader.model.result import Status, Submitter
from grader.model.submission import Submission
from grader.results.adjustments import adjust
from grader.results.fingerprint import files_digest
from grader.results.ledger import GradedWork
from grader.results.records import ClassRecords, submission_in
from grader.review.copies import corrected
from grader.sites.gradebooks.people import label

_MOST_NAMED = 10


@dataclass(frozen=True, eq=False)
class Entrant:
    token: str
    """A digest of who this is and of their code.

    Opponents and openings are drawn from it. Were they drawn from the id alone, anybody with the class list
    could draw them again, and so tell who is who on the students' page.
    """
    name: str
    agent: Submission | Opponent
    student: Submitter | None = None
    """None for a landmark."""
    is_hidden: bool = False
    """Whether this is the opponent of hidden checks only."""

    @property
    def label(self) -> str:
        return label(self.student.name, self.student.id) if self.student else self.name


def students_of(records: ClassRecords) -> tuple[list[Entrant], list[str]]:
    """With a notice of each kind of absence. A group is one entrant, and work corrected at the desk plays."""
    entrants, excused, without_code = [], [], []
    for graded in (*records.handed_in(), *records.absentees()):
        who = label(graded.student.name, graded.student.id)
        if adjust(records.gist(graded), records.terms(graded)).status is Status.EXCUSED:
            excused.append(who)
        elif entrant := _entrant(records, graded):
            entrants.append(entrant)
        else:
            without_code.append(who)
    reasons = {"as excused": excused, "with no code that can be read": without_code}
    return entrants, [f"Left out, {why}: {listed(who, _MOST_NAMED)}." for why, who in reasons.items() if who]


def landmarks_of(plan: Plan) -> Iterator[Entrant]:
    """Each match's opponent, the solution and the random player, once each."""
    matches = [(check.match.opponent, check.hidden) for check in plan.checks if check.match]
    solution = Opponent(SOLUTION, "the instructor's solution", plan.reference)
    # A course may hand out a random player of its own, and one is enough.
    names = {opponent.name for opponent, is_hidden in matches if not is_hidden}
    others = [each for each in (solution, Opponent(RANDOM, "a random player")) if each.name not in names]
    # A player has the name that students already know it by, and never one that only a hidden check gives it.
    players = sorted([*matches, *((each, False) for each in others)], key=lambda player: player[1])
    seen = set()
    for opponent, is_hidden in players:
        if opponent.agent not in seen:
            seen.add(opponent.agent)
            token = digest([opponent.agent, json.dumps(encode(opponent.files), sort_keys=True)])
            yield Entrant(token, opponent.name, opponent, is_hidden=is_hidden)


def _entrant(records: ClassRecords, graded: GradedWork) -> Entrant | None:
    student = graded.student
    try:
        upload = corrected(records, graded)
        work = submission_in(upload, records.run.outline)
    except Exception:  # As in a batch, one student's files never stop the rest.
        return None
    token = digest([student.id, files_digest(upload)])
    return Entrant(token, student.name or student.id, work, student) if work else None
