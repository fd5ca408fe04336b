"""A marks sheet: a row for each student, and a column for each criterion that is marked by hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import PurePath

from grader.cache import digest
from grader.errors import UsageError
from grader.intake.names import listed
from grader.model.result import Criterion, points
from grader.results.adjustments import basis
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
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.roster import PERSON_HEADINGS, WHO, PersonColumns
from grader.sites.gradebooks.spreadsheet import SavedFile, Sheet, as_text, heading, read_sheet, tidy

_COMMENT, _MARKER, _WORK = ("comment", "comments"), ("marker", "ta"), ("work",)
_KNOWN = frozenset((*PERSON_HEADINGS, *_COMMENT, *_MARKER, *_WORK, "section", "group", "sofar", ""))


@dataclass(frozen=True)
class _Stamp:
    """The ``work`` cell of a sheet from the desk: what the row was made on."""

    work: str
    downloaded_at: int
    """How far the log had got."""
    shown: Sequence[str]
    """A fingerprint of each mark that the row came with."""

    @classmethod
    def read(cls, cell: str) -> "_Stamp":
        work, _, rest = cell.removeprefix("w").partition("-")
        number, *shown = rest.split("-")
        return cls(work, int(number) if number.isdecimal() and len(number) < 10 else 0, shown)

    def __str__(self) -> str:
        # The letter keeps a spreadsheet from taking a digest such as 12e45 for a number.
        return "-".join((f"w{self.work}", str(self.downloaded_at), *self.shown))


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


def read_marks(
    file: SavedFile, criteria: Sequence[Criterion], filled_in_by: str = "", place: str = ""
) -> DecisionSheet:
    """A cell's author is ``filled_in_by``, or else its row's marker, or else the file at ``place``."""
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
    rows, faults, contents = [], [], digest([file.data])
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
        stamp = _Stamp.read(row.text(work))
        changed = [each for each in decisions if _fingerprint(each) not in stamp.shown]
        if changed and not person:
            faults.append(row_fault(sheet, row, None, "there is a mark, but no student."))
        elif changed and person:
            who, source = filled_in_by or _typed(row.text(marker)), ""
            if not who:
                who = PurePath(sheet.name).name
                # Every download has the same name, so an edit of one may be another marker's copy.
                source = place if place and not stamp.downloaded_at else contents
            marked_on = Basis(stamp.work, None) if stamp.work else None
            signed = (
                replace(each, who=who, source=source, basis=marked_on, downloaded_at=stamp.downloaded_at)
                for each in changed
            )
            rows.append(DecisionRow(sheet.name, row.line, person, tuple(signed)))
    refuse_for(faults)
    unknown = [repr(tidy(cell)) for cell in sheet.header if heading(cell) not in known]
    notice = f"{sheet.name}: nothing was read from {listed(unknown)}. {expected}" if unknown else None
    return DecisionSheet(tuple(rows), (notice,) if notice else ())


def _fingerprint(mark: Decision) -> str:
    """The same for ``7.5``, ``7,50`` and ``75%`` of 10."""
    return digest((mark.kind, mark.summary))[:8]


def _only_column(sheet: Sheet, name: str) -> int | None:
    if sheet.columns(heading(name))[1:]:
        raise UsageError(f"{sheet.name} has several columns headed {name!r}. Keep one.")
    return sheet.column(heading(name))


def _typed(cell: str) -> str:
    """Less the apostrophe that ``as_text`` put before what looks like a formula."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


def assign_marks(
    rows: Sequence[DecisionRow], people: Sequence[tuple[Person, str]]
) -> tuple[list[Decision], list[str]]:
    """The marks with their students' ids, and notices."""
    assigned, notices = assign_rows(rows, people, "mark")
    found: dict[object, tuple[DecisionRow, Decision]] = {}
    faults = []
    for student, row in assigned:
        for decision in row.decisions:
            key = (student, decision.who, decision.source, decision.downloaded_at, decision.subject)
            first_row, first = found.setdefault(key, (row, replace(decision, student=student)))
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
    """For ``marker`` to fill in elsewhere, or for anybody if that is empty."""
    names = (each.name for each in records.run.criteria)
    header = ("id", "name", "section", *names, "comment", "so far", "marker", "work")
    return table_csv([header, *(_sheet_row(records, graded, marker) for graded in students)])


def _sheet_row(records: ClassRecords, graded: GradedWork, marker: str) -> list[str]:
    student, terms = graded.student, records.terms(graded)
    ruling = Ruling.of(terms.decisions)
    stale = ruling.stale(basis(records.gist(graded), terms), terms.works, terms.criteria)
    cells, shown = [], []
    so_far: list[str] = []
    for criterion in terms.criteria:
        so_far += (f"{each.summary} ({each.who})" for each in ruling.marks.get(criterion.name, ()))
        # A mark in doubt is left out, so that giving the same again settles it.
        if mark := ruling.undisputed_mark(criterion, stale):
            cells.append(points(mark.amount or Decimal(0)))
            shown.append(_fingerprint(mark))
        else:
            cells.append("")
    so_far += (f"{tidy(each.text)} ({each.who})" for each in ruling.comments)
    start = (student.id, student.name, records.run.sections.get(student.id, ""))
    stamp = _Stamp(graded.files, records.log.next_number, shown)
    return [as_text(text) for text in (*start, *cells, "", "; ".join(so_far), marker, str(stamp))]
