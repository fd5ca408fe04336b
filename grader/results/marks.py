"""A marks sheet: a row for each student, and a column for each criterion that is marked by hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from grader.errors import UsageError
from grader.gradebooks.people import Person
from grader.gradebooks.roster import PERSON_HEADINGS, WHO, PersonColumns
from grader.gradebooks.spreadsheet import SavedFile, Sheet, as_text, heading, read_sheet, tidy
from grader.intake.names import listed
from grader.model.result import Criterion, points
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
from grader.results.decisions import Basis, Decision
from grader.results.ledger import GradedWork
from grader.results.records import ClassRecords
from grader.results.ruling import Ruling
from grader.results.scores import table_csv

_COMMENT, _MARKER, _WORK = ("comment", "comments"), ("marker", "ta"), ("work",)
_KNOWN = frozenset((*PERSON_HEADINGS, *_COMMENT, *_MARKER, *_WORK, "section", "group", "sofar", ""))
# So that a spreadsheet never takes a digest such as 12e45 for a number.
_WORK_PREFIX = "w"


def mark_for(criterion: Criterion, text: str) -> Decision:
    """Raises ValueError with a message for the user."""
    try:
        amount = read_points(text, criterion.max_score)
    except ValueError as error:
        raise ValueError(f"{criterion.name}: {error}") from None
    if not 0 <= amount <= criterion.max_score:
        raise ValueError(f"{criterion.name} takes 0 to {points(criterion.max_score)}, not {points(amount)}.")
    return Decision(
        "", "mark", amount, "", criterion.name, out_of=criterion.max_score, percent=read_percent(text)
    )


def read_marks(file: SavedFile, criteria: Sequence[Criterion]) -> DecisionSheet:
    """A cell's ``who`` is empty if its row names no marker."""
    known = _KNOWN | {heading(each.name) for each in criteria}
    sheet = read_sheet(file, lambda cell: bool(cell) and cell in known, f"{WHO}, and one for each criterion")
    people = PersonColumns.of(sheet)
    columns = {each: at for each in criteria if (at := _only_column(sheet, each.name)) is not None}
    comment, marker, work = (sheet.column(*headings) for headings in (_COMMENT, _MARKER, _WORK))
    names = listed([each.name for each in criteria], 20)
    expected = f"The rubric marks {names} by hand." if criteria else "The rubric has no [manual] criteria."
    if not columns and comment is None:
        raise UsageError(
            f"{sheet.name} has no column of marks. It has: {', '.join(sheet.header)}. {expected}"
        )
    rows, faults = [], []
    for saved in sheet.rows:
        row = rejoined(sheet, saved, comment)
        person, decisions = people.read(row), []
        if fault := sheet.width_fault(row):
            faults.append(row_fault(sheet, row, person, fault))
            continue
        for criterion, at in columns.items():
            try:
                if row.text(at):
                    decisions.append(mark_for(criterion, row.text(at)))
            except ValueError as error:
                faults.append(row_fault(sheet, row, person, error))
        if row.text(comment):
            decisions.append(Decision("", "comment", text=_typed(row.prose(comment))))
        if decisions and not person:
            faults.append(row_fault(sheet, row, None, "there is a mark, but no student."))
        elif decisions and person:
            marked_on, downloaded_at = _read_stamp(row.text(work))
            who = _typed(row.text(marker))
            signed = (
                replace(each, who=who, basis=marked_on, downloaded_at=downloaded_at) for each in decisions
            )
            rows.append(DecisionRow(sheet.name, row.line, person, tuple(signed)))
    refuse_for(faults)
    unknown = [repr(tidy(cell)) for cell in sheet.header if heading(cell) not in known]
    notice = f"{sheet.name}: nothing was read from {listed(unknown)}. {expected}" if unknown else None
    return DecisionSheet(tuple(rows), (notice,) if notice else ())


def _read_stamp(cell: str) -> tuple[Basis | None, int]:
    """The work that the row is about, and how far the log had got when the sheet was downloaded."""
    work, _, number = cell.removeprefix(_WORK_PREFIX).partition("-")
    return Basis(work, None) if work else None, int(number) if number.isdecimal() and len(number) < 10 else 0


def _only_column(sheet: Sheet, name: str) -> int | None:
    if sheet.columns(heading(name))[1:]:
        raise UsageError(f"{sheet.name} has several columns headed {name!r}. Keep one.")
    return sheet.column(heading(name))


def _typed(cell: str) -> str:
    """Less the apostrophe that ``as_text`` put before what looks like a formula."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


def assign_marks(
    rows: Sequence[DecisionRow], people: Sequence[tuple[Person, str]], filled_in_by: str = ""
) -> tuple[list[Decision], list[str]]:
    """The marks with their students' ids, and notices.

    Their author is ``filled_in_by``, or else the marker whom the row names, or else the file.
    """
    assigned, notices = assign_rows(rows, people, "mark")
    found: dict[tuple[str, str, int, str], tuple[DecisionRow, Decision]] = {}
    faults = []
    for student, row in assigned:
        for decision in row.decisions:
            who = filled_in_by or decision.who or PurePath(row.file).name
            key = (student, who, decision.downloaded_at, decision.subject)
            first_row, first = found.setdefault(key, (row, replace(decision, student=student, who=who)))
            if first.amount != decision.amount:
                faults.append(
                    f"{first_row.place} and {row.place} mark the same {decision.subject} differently "
                    f"({row.person}). Keep one."
                )
            if decision.text not in first.text:
                found[key] = (first_row, replace(first, text=f"{first.text} {decision.text}"))
    refuse_for(faults)
    return [decision for _, decision in found.values()], notices


def marks_sheet(records: ClassRecords, students: Iterable[GradedWork], marker: str) -> bytes:
    """For ``marker`` to fill in elsewhere, or for anybody if that is empty.

    What has been decided so far has a column of its own, so that a cell which nobody touched decides nothing.
    """
    log, criteria = records.log, records.run.criteria

    def lines() -> Iterator[Sequence[str]]:
        to_fill = (*(each.name for each in criteria), "comment")
        yield ("id", "name", "section", *to_fill, "so far", "marker", "work")
        for graded in students:
            student, ruling = graded.student, Ruling.of(log.standing(graded.student.id))
            so_far = [
                f"{mark.summary} ({mark.who})"
                for each in criteria
                for mark in ruling.marks.get(each.name, ())
            ]
            so_far += (f"{tidy(each.text)} ({each.who})" for each in ruling.comments)
            start = (student.id, student.name, records.run.sections.get(student.id, ""))
            ending = ("; ".join(so_far), marker, f"{_WORK_PREFIX}{graded.files}-{log.next_number}")
            yield [as_text(text) for text in (*start, *[""] * len(to_fill), *ending)]

    return table_csv(lines())
