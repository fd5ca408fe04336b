"""An overrides file: scores, changes, extensions and excusals, each with its reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from grader.batch.decision_rows import (
    DecisionRow,
    DecisionSheet,
    assign_rows,
    read_percent,
    read_points,
    rejoined,
)
from grader.batch.decisions import Decision
from grader.batch.lateness import read_days, read_due
from grader.errors import UsageError
from grader.gradebooks.people import Person
from grader.gradebooks.roster import PERSON_HEADINGS, WHO, PersonColumns
from grader.gradebooks.spreadsheet import SavedFile, Sheet, SheetRow, read_sheet, tidy
from grader.intake.names import listed

_COLUMNS = {
    "score": ("score", "newscore", "finalscore", "override", "points", "grade", "mark"),
    "change": ("change", "adjustment", "adjust", "delta"),
    "due": ("due", "duedate", "extension"),
    "days_late": ("dayslate", "latedays"),
    "reason": ("reason", "reasons", "comment", "comments", "note", "notes", "why"),
}
_HEADINGS = frozenset((*PERSON_HEADINGS, *(heading for each in _COLUMNS.values() for heading in each)))
_AT_MOST_ONE = {"score": "score", "excuse": "score", "due": "extension", "days_late": "extension"}


def read_overrides(file: SavedFile, maximum: Decimal) -> DecisionSheet:
    sheet = read_sheet(file, _HEADINGS.__contains__, f"{WHO}, a score and a reason")
    people = PersonColumns.of(sheet)
    columns = {name: sheet.column(*headings) for name, headings in _COLUMNS.items()}
    if all(column is None for column in columns.values()):
        raise UsageError(f"{sheet.name} needs a score or a change column. It has: {', '.join(sheet.header)}.")
    rows = []
    for saved in sheet.rows:
        row = rejoined(sheet, saved, columns["reason"])
        sheet.check_width(row)
        cells = {name: row.text(column) for name, column in columns.items()}
        decisions = tuple(replace(each, who=sheet.name) for each in _decisions(sheet, row, maximum, **cells))
        if person := people.read(row):
            rows.append(DecisionRow(sheet.name, row.line, person, decisions))
        elif any(each.kind != "comment" for each in decisions):
            raise sheet.fault(row, "there is a score, but no student.")
    return DecisionSheet(tuple(rows), tuple(_columns_passed_over(sheet, columns)))


def _columns_passed_over(sheet: Sheet, columns: dict[str, int | None]) -> Iterator[str]:
    for name, headings in _COLUMNS.items():
        titles = [repr(tidy(sheet.header[column])) for column in sheet.columns(*headings)]
        if titles[1:]:
            yield f"{sheet.name}: the {name} was read from {titles[0]}, and not from {listed(titles[1:])}."
    if all(column is None for name, column in columns.items() if name != "reason"):
        yield f"{sheet.name} has no score or change column, so it gives only comments."


def _decisions(
    sheet: Sheet,
    row: SheetRow,
    maximum: Decimal,
    score: str,
    change: str,
    due: str,
    days_late: str,
    reason: str,
) -> Iterator[Decision]:
    if score and change:
        raise sheet.fault(row, "give a score or a change, not both.")
    if due and days_late:
        raise sheet.fault(row, "give a due date or the days late, not both.")
    if score.startswith(("+", "-", "\N{MINUS SIGN}")):
        raise sheet.fault(
            row, f"the score {score!r} has a sign. To add or take points, use a 'change' column."
        )
    try:
        if due:
            yield Decision("", "due", None, reason, read_due(due).isoformat())
        if days_late:
            yield Decision("", "days_late", read_days(days_late), reason)
        if score.casefold() in ("ex", "excused"):
            yield Decision("", "excuse", None, reason)
        elif score:
            yield Decision("", "score", read_points(score, maximum), reason, percent=read_percent(score))
        elif change and (amount := read_points(change, maximum)):
            yield Decision("", "change", amount, reason, percent=read_percent(change))
        elif change:
            yield Decision("", "confirm", None, reason)
        elif reason and not (due or days_late):
            yield Decision("", "comment", None, reason)
    except (UsageError, ValueError) as error:
        raise sheet.fault(row, str(error)) from None


def assign_overrides(
    rows: Sequence[DecisionRow], people: Sequence[tuple[Person, str]]
) -> tuple[list[Decision], list[str]]:
    """The decisions with their students' ids, and notices. A repeated row counts once."""
    assigned, notices = assign_rows(rows, people, "override")
    by_student: dict[str, list[tuple[DecisionRow, Decision]]] = defaultdict(list)
    for student, row in assigned:
        by_student[student] += [(row, decision) for decision in row.decisions]
    for found in by_student.values():
        for (row, one), (other_row, other) in combinations(found, 2):
            if what := _clash(row, one, other_row, other):
                second = f"line {other_row.line}" if row.file == other_row.file else other_row.place
                raise UsageError(
                    f"{row.place} and {second} change the same {what} ({other_row.person}). Keep one."
                )
            if one.kind == "change" and one.content == other.content and row.person == other_row.person:
                notices.append(
                    f"{other_row.place} repeats {row.place} ({row.person}), and counts once. "
                    "To add both, give them different reasons."
                )
    decisions = {
        (student, decision.content): replace(decision, student=student, named=str(row.person))
        for student, found in by_student.items()
        for row, decision in reversed(found)
    }
    return list(reversed(decisions.values())), notices


def _clash(row: DecisionRow, one: Decision, other_row: DecisionRow, other: Decision) -> str | None:
    if one.kind == other.kind == "change":
        # A change for each member of a group is not meant to add up on their one score.
        are_members = row.file == other_row.file and row.person != other_row.person
        return "score" if are_members and one.content != other.content else None
    what = _AT_MOST_ONE.get(one.kind)
    differ = (one.kind, one.amount, one.subject) != (other.kind, other.amount, other.subject)
    return what if differ and what == _AT_MOST_ONE.get(other.kind) else None
