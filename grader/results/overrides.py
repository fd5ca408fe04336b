"""An overrides file: scores, changes, extensions and excusals, each with its reason."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, combinations

from grader.errors import UsageError
from grader.intake.names import listed
from grader.model.result import Submitter
from grader.results.decision_rows import (
    DecisionRow,
    DecisionSheet,
    assign_rows,
    read_percent,
    read_points,
    refuse_for,
    rejoined,
    row_fault,
)
from grader.results.decisions import Decision
from grader.results.lateness import read_days, read_due
from grader.sites.gradebooks.people import Person, group_key
from grader.sites.gradebooks.roster import GROUP_HEADINGS, PERSON_HEADINGS, WHO, PersonColumns
from grader.sites.gradebooks.spreadsheet import SavedFile, Sheet, read_sheet, tidy

_COLUMNS = {
    "score": ("score", "newscore", "finalscore", "override", "points", "grade", "mark"),
    "change": ("change", "adjustment", "adjust", "delta"),
    "due": ("due", "duedate", "extension"),
    "days_late": ("dayslate", "latedays"),
}
_FOR_THE_STUDENT, _FOR_STAFF = ("reason", "reasons", "comment", "comments", "why"), ("note", "notes")
_HEADINGS = frozenset(
    (*PERSON_HEADINGS, *GROUP_HEADINGS, *_FOR_THE_STUDENT, *_FOR_STAFF, *chain(*_COLUMNS.values()))
)
_AT_MOST_ONE = {"score": "score", "excuse": "score", "due": "extension", "days_late": "extension"}
_WAY_OUT = (
    "The folder keeps {} from an earlier run. Change that file and give it again, or pass --forget overrides "
    "with the files that are to hold."
)


def read_overrides(file: SavedFile, maximum: Decimal, is_new: bool = False) -> DecisionSheet:
    """A file that ``is_new`` is refused where it is ambiguous. One that a folder keeps gets a notice."""
    sheet = read_sheet(file, _HEADINGS.__contains__, f"{WHO}, a score and a reason")
    group = sheet.column(*GROUP_HEADINGS)
    only_groups = group is not None and not sheet.columns(*PERSON_HEADINGS)
    people = None if only_groups else PersonColumns.of(sheet)
    columns = {name: sheet.column(*headings) for name, headings in _COLUMNS.items()}
    reason, note = sheet.column(*_FOR_THE_STUDENT), sheet.column(*_FOR_STAFF)
    texts = [column for column in (reason, note) if column is not None]
    if not texts and all(column is None for column in columns.values()):
        raise UsageError(f"{sheet.name} needs a score or a change column. It has: {', '.join(sheet.header)}.")
    rows, faults = [], []
    for saved in sheet.rows:
        row = rejoined(sheet, saved, max(texts, default=None))
        person = people.read(row) if people else None
        if person is None and row.text(group):
            person = Person(row.text(group))
        cells = {name: row.text(column) for name, column in columns.items()}
        try:
            if fault := sheet.width_fault(row):
                raise ValueError(fault)
            found = list(_decisions(maximum, **cells, reason=row.prose(reason)))
        except (UsageError, ValueError) as error:
            faults.append(row_fault(sheet, row, person, error))
            continue
        if row.text(note) and not found:
            found = [Decision("", "note")]
        decisions = tuple(replace(each, who=sheet.name, note=row.prose(note)) for each in found)
        if person:
            rows.append(DecisionRow(sheet.name, row.line, person, decisions, is_new))
        elif any(each.kind not in ("comment", "note") for each in decisions):
            faults.append(row_fault(sheet, row, None, "there is a score, but no student."))
    refuse_for(faults)
    return DecisionSheet(tuple(rows), tuple(_columns_passed_over(sheet, is_new)))


def _columns_passed_over(sheet: Sheet, is_new: bool) -> Iterator[str]:
    for name, headings in (_COLUMNS | {"reason": _FOR_THE_STUDENT}).items():
        columns = sheet.columns(*headings)
        others = [
            at
            for at in columns[1:]
            if any(row.text(at) not in ("", row.text(columns[0])) for row in sheet.rows)
        ]
        if not others:
            continue
        first, *rest = (repr(tidy(sheet.header[at])) for at in (columns[0], *others))
        if is_new and name != "reason":
            raise UsageError(
                f"{sheet.name}: the {name} could be under {first} or {listed(rest)}, and they differ. "
                "Delete or rename the column that is not meant."
            )
        yield f"{sheet.name}: the {name} was read from {first}, and not from {listed(rest)}."
    if not sheet.columns(*chain(*_COLUMNS.values())):
        yield f"{sheet.name} has no score or change column, so it gives only comments."


def _decisions(
    maximum: Decimal, score: str, change: str, due: str, days_late: str, reason: str
) -> Iterator[Decision]:
    if score and change:
        raise ValueError("give a score or a change, not both.")
    if due and days_late:
        raise ValueError("give a due date or the days late, not both.")
    if score.startswith(("+", "-", "\N{MINUS SIGN}")):
        raise ValueError(f"the score {score!r} has a sign. To add or take points, use a 'change' column.")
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


def assign_overrides(
    rows: Sequence[DecisionRow],
    people: Sequence[tuple[Person, str]],
    groups: Sequence[Submitter] = (),
    filed: Sequence[Decision] = (),
    group_of: Mapping[str, str] | None = None,
) -> tuple[list[Decision], list[str]]:
    """The decisions with their students' ids, and notices. A repeated row counts once.

    ``filed`` has the rows that the log has already, and ``group_of`` the id of each member's group.
    """
    by_name = _groups_by_name(groups, people)
    for_groups, for_people = [], []
    for row in rows:
        name = group_key(row.person.name or next(iter(row.person.ids), ""))
        if name and name in by_name and row.decisions:
            for_groups += [(id, row) for id in by_name[name]]
        else:
            for_people.append(row)
    ids = {id for _, id in people} | {group.id for group in groups}
    earlier = _filed_for(for_people, [each for each in filed if each.student in ids])
    assigned, notices = assign_rows(for_people, people, "override", earlier)
    by_student: dict[str, list[tuple[DecisionRow, Decision]]] = defaultdict(list)
    for student, row in (*for_groups, *assigned):
        # A row that names a member, and was filed for their whole group, still reaches them all.
        if group_of and row in earlier and earlier[row] == group_of.get(student):
            student = earlier[row]
        by_student[student] += [(row, decision) for decision in row.decisions]
    for found in by_student.values():
        for (row, one), (other_row, other) in combinations(found, 2):
            if what := _clash(row, one, other_row, other):
                second = f"line {other_row.line}" if row.file == other_row.file else other_row.place
                way_out = "Keep one." if row.is_new else _WAY_OUT.format(row.file)
                raise UsageError(
                    f"{row.place} and {second} change the same {what} ({other_row.person}). {way_out}"
                )
            if one.kind == "change" and one.content == other.content and row.person == other_row.person:
                notices.append(
                    f"{other_row.place} repeats {row.place} ({row.person}), and counts once. "
                    "To add both, give them different reasons."
                )
    decisions: dict[object, Decision] = {}
    for student, found in by_student.items():
        for row, decision in found:
            named = replace(decision, student=student, named=str(row.person))
            decisions.setdefault((student, decision.content), named)
    return list(decisions.values()), notices


def _groups_by_name(
    groups: Sequence[Submitter], people: Sequence[tuple[Person, str]]
) -> dict[str, list[str]]:
    """The id of each group's submission. A roster's group that has none stands for each of its people."""
    on_roster = defaultdict(list)
    for person, id in people:
        if person.group:
            on_roster[group_key(person.group)].append(id)
    return {**on_roster, **{group_key(group.name): [group.id] for group in groups}}


def _filed_for(rows: Sequence[DecisionRow], filed: Sequence[Decision]) -> dict[DecisionRow, str]:
    """For each row that the log has, as it is or before an edit, the id that it is about there."""
    same = {(each.named, each.content): each for each in filed}
    given = {(str(row.person), each.content) for row in rows for each in row.decisions}
    edited = {(each.named, each.kind): each for key, each in same.items() if key not in given}
    found = {}
    for row in rows:
        for each in row.decisions:
            if old := same.get((str(row.person), each.content)) or edited.get((str(row.person), each.kind)):
                found[row] = old.student
    return found


def _clash(row: DecisionRow, one: Decision, other_row: DecisionRow, other: Decision) -> str | None:
    if one.kind == other.kind == "change":
        # The new file may be a corrected copy of the kept one, under another name.
        may_correct = row.is_new != other_row.is_new and one.text and one.text == other.text
        return "score, for the same reason" if may_correct and one.amount != other.amount else None
    what = _AT_MOST_ONE.get(one.kind)
    differ = (one.kind, one.amount, one.subject) != (other.kind, other.amount, other.subject)
    return what if differ and what == _AT_MOST_ONE.get(other.kind) else None
