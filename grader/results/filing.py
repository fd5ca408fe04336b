"""Putting the rows of overrides files and marks sheets into the log, without ever counting one twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.results.adjustments import basis
from grader.results.decisions import Basis, Decision
from grader.results.ledger import GradedWork, LedgerEntry
from grader.results.records import ClassRecords

BATCH = "grader batch"
"""Who withdraws a row that is no longer in the files."""


def file_overrides(
    records: ClassRecords,
    everybody: Mapping[str, GradedWork],
    decisions: Sequence[Decision],
    seen: Mapping[str, LedgerEntry],
) -> list[Decision]:
    """Make the log's overrides those given, and return the ones that this withdraws.

    ``seen`` has the results that the file's author could have looked at.
    """
    log = records.log
    with log.writing():
        filed = [each for each in log.decisions.values() if each.origin == "overrides"]
        # A row that somebody withdrew at the desk stays withdrawn when its file is passed again.
        held = {(each.student, each.content): each for each in filed if log.is_filed(each)}
        first_basis = {
            (who, each.as_typed): each.basis for each in filed for who in (each.student, each.named)
        }
        new = [each for each in decisions if (each.student, each.content) not in held]
        given = {(each.student, each.content) for each in decisions}
        gone = [each for key, each in held.items() if key not in given and not log.ended_by(each)]
        leaving = {each.number for each in gone}
        extensions = {each.student: each for each in new if each.is_extension}
        stamped = []
        for each in new:
            stay = [other for other in log.standing(each.student) if other.number not in leaving]
            if each.student in extensions:
                stay.append(replace(extensions[each.student], origin="overrides"))
            made_on = (
                first_basis.get((each.student, each.as_typed))
                or first_basis.get((each.named, each.as_typed))
                or _seen_basis(records, everybody[each.student], seen, stay)
            )
            stamped.append(replace(each, basis=made_on))
        log.add(BATCH, "overrides", stamped, sorted(leaving))
    return gone


def file_marks(
    records: ClassRecords,
    everybody: Mapping[str, GradedWork],
    decisions: Sequence[Decision],
    seen: Mapping[str, LedgerEntry],
    who: str = BATCH,
) -> int:
    """Add those that are new, and return how many were. Call it inside the log's ``writing``."""
    new, replaced = [], []
    for each in decisions:
        standing = records.log.standing(each.student)
        if not _is_known(records, each):
            typed = ("marks", each.who, each.as_typed)
            history = records.log.history(each.student)
            before = next(
                (old.basis for old in history if (old.origin, old.who, old.as_typed) == typed), None
            )
            made_on = each.basis or before or _seen_basis(records, everybody[each.student], seen, standing)
            new.append(replace(each, basis=made_on))
            if each.kind == "comment":
                same = ("comment", "marks", each.who)
                replaced += [old.number for old in standing if (old.kind, old.origin, old.who) == same]
    records.log.add(who, "marks", new, replaced)
    return len(new)


def forget_marks(records: ClassRecords) -> None:
    log = records.log
    with log.writing():
        filed = (each for each in log.decisions.values() if each.origin == "marks" and not log.ended_by(each))
        log.add(BATCH, "marks", withdraws=[each.number for each in filed])


def _is_known(records: ClassRecords, decision: Decision) -> bool:
    """Whether a cell only repeats what its marker last said, or else what another marker did."""
    alike = [
        each
        for each in records.log.history(decision.student)
        if (each.kind, each.subject) == (decision.kind, decision.subject)
        # What was withdrawn at the desk does not come back with the same sheet. An undone import does.
        and (not (ender := records.log.ended_by(each)) or (ender.origin == "desk" and not ender.undoes))
    ]
    own = [each for each in alike if each.who == decision.who]
    latest = [*own[-1:], *[each for each in own if each.origin == "marks"][-1:]]
    known = [*latest, *(each for each in alike if each.who != decision.who and not latest)]
    return any(each.content == decision.content for each in known)


def _seen_basis(
    records: ClassRecords, graded: GradedWork, seen: Mapping[str, LedgerEntry], decisions: Sequence[Decision]
) -> Basis:
    """The work and its score as the last run showed them, under the policies that come with the file."""
    now = basis(records.gist(graded), records.terms(graded, decisions))
    entry = seen.get(graded.owner)
    return replace(now, work=entry.basis.work, score=entry.basis.score) if entry else now
