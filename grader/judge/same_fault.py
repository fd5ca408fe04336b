"""One fault is told once. The other checks that it fails only point to the check that tells it.

Checks fail by the same fault if one repair puts them right, if one known mistake gives their wrong answers,
if they crash alike on the same line, or if only one line can be to blame. Without such evidence each is told,
since it may be a second fault.
"""

from collections.abc import Hashable, Iterable, Mapping

from grader.judge.investigation import Clues
from grader.judge.outcomes import Mark
from grader.model.result import Verdict


def followers(marks: Iterable[Mark], clues: Mapping[str, Clues]) -> dict[str, str]:
    """For each failed check that only repeats a fault, the id of the check that tells it."""

    def precedence(mark: Mark) -> tuple[bool, ...]:
        """The best teller has a hint, and fails without another function's being put right."""
        return mark.check.hidden, mark.check.extra, not _has_hint(clues[mark.check.id]), bool(mark.used)

    failed = [mark for mark in marks if mark.check.counted and not mark.is_sound]
    tellers: list[tuple[Mark, set[Hashable]]] = []
    follows = {}
    for mark in sorted((mark for mark in failed if not mark.follows), key=precedence):
        signs = _signs(mark, clues[mark.check.id])
        teller = next((each for each, its in tellers if its & signs and each.may_lead(mark)), None)
        if teller and not _has_hint(clues[mark.check.id]):
            follows[mark.check.id] = teller.check.id
        else:
            tellers.append((mark, signs))
    # The marking has tied some checks already, perhaps to one that has now turned out to be a follower.
    return follows | {
        each.check.id: follows.get(each.follows, each.follows) for each in failed if each.follows
    }


def _has_hint(clues: Clues) -> bool:
    """A known mistake is a fault of its own, unless a slip has only happened to give the same answers."""
    return clues.misconception is not None and not (clues.suspect and clues.suspect.is_slip)


def _signs(mark: Mark, clues: Clues) -> set[Hashable]:
    """What tells this check's fault from others."""
    signs: set[Hashable] = set()
    if (suspect := clues.suspect) and suspect.is_repair:
        signs.add(("repair", suspect.is_slip, frozenset(suspect.lines) or suspect.sentences))
    elif suspect and len(suspect.lines) == 1:
        signs.add(("line", suspect.lines))
    if mistake := clues.misconception or clues.named_elsewhere:
        signs.add(("mistake", mistake.id))
    if (accident := mark.accident) and (mark.verdict is Verdict.CRASHED or clues.is_endless):
        # An error's text often holds a value, which differs from case to case.
        error = accident.error.partition(":")[0]
        signs.update(
            (accident.kind, error, at.path, at.line) for at in (clues.frames or accident.frames)[-1:]
        )
    return signs
