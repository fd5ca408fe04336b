"""Finding the faulty constructor behind several failed checks, where no check judges that constructor.

Such a fault is charged to every check that it fails. But the feedback names it once, and spares the methods.
"""

from collections.abc import Iterable, Iterator

from grader.judge.examination import Examination
from grader.judge.excerpts import excerpts_of
from grader.judge.outcomes import Mark
from grader.judge.stand_ins import StandIns
from grader.judge.untouched import differs_from_reference
from grader.model.messages import CrashKind, StandInSpec


def faulty_constructors(marks: Iterable[Mark], exam: Examination) -> Iterator[tuple[str, str, str | None]]:
    """For each failed check that passes with a right constructor: its id, the class, and whom it follows."""
    suspects = [
        owner
        for owner in exam.plan.unjudged_classes
        if differs_from_reference(f"{owner}.__init__", exam.plan, exam.submission)
    ]
    victims: dict[str, list[Mark]] = {owner: [] for owner in suspects}
    for mark in filter(_is_worth_asking, marks):
        for owner, earlier in victims.items():
            again = exam.mark(mark.check, {}, _with_constructor(owner, mark.stand_ins, exam))
            if again.passed and owner in again.used:
                yield (
                    mark.check.id,
                    owner,
                    next((each.check.id for each in earlier if each.may_lead(mark)), None),
                )
                earlier.append(mark)
                break


def _is_worth_asking(mark: Mark) -> bool:
    """A limit could cost its whole time again, and a syntax error already names its line."""
    is_syntax_error = mark.accident and mark.accident.kind is CrashKind.SYNTAX
    return not (mark.check.as_handed_in or mark.hit_limit or is_syntax_error)


def _with_constructor(owner: str, others: StandIns | None, exam: Examination) -> StandIns:
    others = others or StandIns((), {})
    if owner in others.replaces:
        return others  # the whole class is replaced already
    members = {"__init__": "method"}
    spec: StandInSpec = {
        "name": owner,
        "excerpt": excerpts_of(exam.whole_plan).cut(owner, frozenset(members), False, exam.domain.translated),
        "is_supplied": False,
        "members": members,
        "is_whole": False,
        "parameters": -1,
        "keep_own": True,
        "settings": None,
        "collection": "",
    }
    return StandIns((spec, *others.specs), {**others.replaces, owner: frozenset({owner})})
