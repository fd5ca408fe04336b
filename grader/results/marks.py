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
    rejoined,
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
    amount = read_points(text, criterion.max_score)
    if not 0 <= amount <= criterion.max_score:
        raise ValueError(f"{criterion.name} takes 0 to {points(criterion.max_score)}, not {points(amount)}.")
    return Decision(
        "", "mark", amount, "", criterion.name, out_of=criterion.max_score, percent=read_percent(text)
    )


def read_marks(file: SavedFile, criteria: Sequence[Criterion]) -> DecisionSheet:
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
    rows = []
    for saved in sheet.rows:
        row = rejoined(sheet, saved, comment)
        sheet.check_width(row)
        try:
            decisions = [mark_for(each, row.text(at)) for each, at in columns.items() if row.text(at)]
        except ValueError as error:
            raise sheet.fault(row, str(error)) from None
        decisions += [Decision("", "comment", text=_typed(row.prose(comment)))] * bool(row.text(comment))
        if not decisions:
            continue
        if not (person := people.read(row)):
            raise sheet.fault(row, "there is a mark, but no student.")
        who = _typed(row.text(marker)) or PurePath(sheet.name).name
        marked_on = Basis(row.text(work).removeprefix(_WORK_PREFIX), None) if row.text(work) else None
        signed = (replace(each, who=who, basis=marked_on) for each in decisions)
        rows.append(DecisionRow(sheet.name, row.line, person, tuple(signed)))
    unknown = [repr(tidy(cell)) for cell in sheet.header if heading(cell) not in known]
    notice = f"{sheet.name}: nothing was read from {listed(unknown)}. {expected}" if unknown else None
    return DecisionSheet(tuple(rows), (notice,) if notice else ())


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
    found: dict[tuple[str, str, str], tuple[DecisionRow, Decision]] = {}
    for student, row in assigned:
        for decision in row.decisions:
            key = (student, decision.who, decision.subject)
            first_row, first = found.setdefault(key, (row, replace(decision, student=student)))
            if first.amount != decision.amount:
                raise UsageError(
                    f"{first_row.place} and {row.place} mark the same {decision.subject} differently "
                    f"({row.person}). Keep one."
                )
            if decision.text not in first.text:
                found[key] = (first_row, replace(first, text=f"{first.text} {decision.text}"))
    return [decision for _, decision in found.values()], notices


def marks_sheet(records: ClassRecords, students: Iterable[GradedWork], marker: str) -> bytes:
    """For a marker to fill in elsewhere. ``work`` ties each mark to the work as it is now.

    The marks so far have a column of their own, so that a cell which nobody touched decides nothing.
    """

    def lines() -> Iterator[Sequence[str]]:
        criteria = records.run.criteria
        yield (
            "id",
            "name",
            "section",
            *(each.name for each in criteria),
            "comment",
            "so far",
            "marker",
            "work",
        )
        for graded in students:
            student = graded.student
            ruling = Ruling.of(records.log.standing(student.id))
            who = records.log.marker_of(student.id) or marker
            so_far = ", ".join(mark.summary for mark in map(ruling.mark, criteria) if mark)
            own = [each.text for each in ruling.comments if (each.origin, each.who) == ("marks", who)]
            section = records.run.sections.get(student.id, "")
            ending = ("".join(own), so_far, who, _WORK_PREFIX + graded.files)
            yield [
                as_text(text) for text in (student.id, student.name, section, *[""] * len(criteria), *ending)
            ]

    return table_csv(lines())
