"""Putting the rows of overrides files and marks sheets into the log, without ever counting one twice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from grader.results.adjustments import basis
from grader.results.decision_log import Action, DecisionLog
from grader.results.decisions import Basis, Decision
from grader.results.ledger import GradedWork, LedgerEntry
from grader.results.records import ClassRecords
from grader.results.ruling import Ruling, is_same_sheet
from grader.sites.gradebooks.people import label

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
        log.add(BATCH, "overrides", _scores(records, everybody), stamped, sorted(leaving))
    return gone


def file_marks(
    records: ClassRecords,
    everybody: Mapping[str, GradedWork],
    cells: Sequence[Decision],
    seen: Mapping[str, LedgerEntry],
    who: str = BATCH,
) -> tuple[Action | None, list[str]]:
    """Add the cells that are new. Call it inside the log's ``writing``.

    The notices name each cell that is not in force afterwards, and each mark that replaces another marker's.
    """
    log, new, replaced = records.log, [], []
    for cell in cells:
        if cell.downloaded_at > log.next_number:  # The sheet is from another folder.
            cell = replace(cell, downloaded_at=0)
        if _is_known(log, cell):
            continue
        standing = log.standing(cell.student)
        alike = (
            old
            for old in log.history(cell.student)
            if is_same_sheet(old, cell) and old.as_typed == cell.as_typed
        )
        made_on = (
            cell.basis
            or next((old.basis for old in alike), None)
            or _seen_basis(records, everybody[cell.student], seen, standing)
        )
        new.append(replace(cell, basis=made_on))
        if cell.kind == "comment":
            replaced += [old.number for old in standing if old.kind == "comment" and is_same_sheet(old, cell)]
    marks_before = [_marks_for(log, cell) for cell in cells]
    action = log.add(who, "marks", _scores(records, everybody), new, replaced)
    notices = []
    for cell, before in zip(cells, marks_before, strict=True):
        if outcome := _outcome(log, cell, before):
            student = everybody[cell.student].student
            notices.append(f"{label(student.name, student.id)}: {_signed(cell)} {outcome}")
    return action, notices


def forget_marks(records: ClassRecords, everybody: Mapping[str, GradedWork]) -> None:
    log = records.log
    with log.writing():
        filed = (each for each in log.decisions.values() if each.origin == "marks" and not log.ended_by(each))
        log.add(BATCH, "marks", _scores(records, everybody), withdraws=[each.number for each in filed])


def _is_known(log: DecisionLog, cell: Decision) -> bool:
    """Whether the same has been said since the sheet was downloaded, as by an older copy of that sheet.

    What was corrected, or withdrawn at the desk, does not come back. An undone or forgotten import does.
    """
    for old in log.history(cell.student):
        # A mark that agrees with another marker's is kept, in case theirs is taken back.
        is_second = cell.kind == "mark" and cell.downloaded_at and old.who != cell.who
        if old.number >= cell.downloaded_at and old.content == cell.content and not is_second:
            ender = log.ended_by(old)
            if ender is None or (ender.undoes is None and (ender.origin == "desk" or ender.decisions)):
                return True
    return False


def _outcome(log: DecisionLog, cell: Decision, before: Sequence[Decision]) -> str | None:
    if cell.kind == "comment":
        is_there = any(each.content == cell.content for each in log.standing(cell.student))
        return None if is_there else "has been corrected or withdrawn, and does not come back."
    marks = _marks_for(log, cell)
    if not marks:
        return "has been withdrawn at the desk, and stays so."
    if marks[0].amount == cell.amount:
        if before and before[0].amount != cell.amount and before[0].who != cell.who:
            return f"replaces {_signed(before[0])}, which the sheet showed."
        return None
    ruling = Ruling.of(log.standing(cell.student))
    if any(each.amount == cell.amount and not ruling.is_confirmed(each) for each in marks):
        return f"clashes with {_signed(marks[0])}, and replaces nothing. Choose one at the desk."
    return f"has been replaced by {_signed(marks[0])}, which stays."


def _marks_for(log: DecisionLog, cell: Decision) -> Sequence[Decision]:
    """The one in force, and then its rivals."""
    return Ruling.of(log.standing(cell.student)).marks.get(cell.subject, ())


def _signed(mark: Decision) -> str:
    return f"{mark.summary} from {mark.who}"


def _scores(records: ClassRecords, everybody: Mapping[str, GradedWork]) -> Callable[[str], str]:
    return lambda id: records.score(everybody[id]) if id in everybody else ""


def _seen_basis(
    records: ClassRecords, graded: GradedWork, seen: Mapping[str, LedgerEntry], decisions: Sequence[Decision]
) -> Basis:
    """The work and its score as the last run showed them, under the policies that come with the file."""
    now = basis(records.gist(graded), records.terms(graded, decisions))
    entry = seen.get(graded.owner)
    return replace(now, work=entry.basis.work, score=entry.basis.score) if entry else now
