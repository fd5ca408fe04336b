"""Canvas: ``Student, ID, SIS User ID, SIS Login ID, Section``, then a column for each assignment."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from grader.errors import UsageError
from grader.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    choose_column,
    new_sheet,
    number_and_login,
)
from grader.gradebooks.people import Person
from grader.gradebooks.roster import TEST_STUDENT, PersonColumns
from grader.gradebooks.spreadsheet import Sheet, as_text, heading, tidy

_HEADER = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_EXCUSED = "EX"
_ASSIGNMENT = re.compile(r"(.*?) ?\(\d+\)")
_TOTAL = re.compile(r"(current|final|override) (score|points|grade|status)", re.IGNORECASE)
# The importer takes any heading that contains one of these for a total, and drops the column.
_IGNORED = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_CLOSED = {_EXCUSED: "is excused", "N/A": "is N/A (not assigned, or anonymous and not yet posted)"}


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    section = sheet.column("section")
    if section is None or sheet.column("id") not in range(section):
        raise UsageError(f"{sheet.name} is not a Canvas gradebook: it needs the column ID, and then Section.")
    cells = {at: tidy(cell) for at, cell in enumerate(sheet.header) if at > section}
    titles = {at: match[1] for at, cell in cells.items() if (match := _ASSIGNMENT.fullmatch(cell))}
    if target.column or not titles:
        # A column that the user added by hand has no id, and proposes a new assignment.
        titles = {
            at: titles.get(at, cell) for at, cell in cells.items() if at in titles or not _TOTAL.search(cell)
        }
    column = choose_column(sheet, titles, target)
    # The row "Points Possible" is named in the site's language, but no student's row is without an id.
    read = map(PersonColumns.of(sheet).read, sheet.rows)
    people = [person if person and person.identifiers else None for person in read]
    above = takewhile(lambda pair: pair[1] is None, zip(sheet.rows, people, strict=True))
    maxima = (row.text(column) for row, _ in above if re.search(r"\d", row.text(column)))
    marks = (row.text(column).upper() for row in sheet.rows)
    closed = {at: _CLOSED[mark] for at, mark in enumerate(marks) if mark in _CLOSED}
    real = [None if person and person.name == TEST_STUDENT else person for person in people]
    sheet = replace(
        sheet, header=(*sheet.header[:column], _importable(sheet.header[column]), *sheet.header[column + 1 :])
    )
    return Gradebook(sheet, real, column, next(maxima, ""), closed, excusal=_EXCUSED)


def fresh(people: Sequence[Person], target: TargetColumn) -> Gradebook:
    rows = []
    for person in people:
        number, login = number_and_login(person)
        # Only Canvas's own ids go under ID. Any other number there would be taken for another user's.
        ids = (person.canvas_id, "") if person.canvas_id.isdigit() else ("", number)
        rows.append([*map(as_text, (person.name, *ids, login)), "", ""])
    title = _importable(target.column or target.title)
    notices = () if _ASSIGNMENT.fullmatch(title) else (_NO_ID.format(title),)
    # There is no Points Possible row, which would change the assignment's maximum.
    sheet = new_sheet((*_HEADER, as_text(title)), rows)
    return Gradebook(sheet, people, len(_HEADER), notices=notices, excusal=_EXCUSED)


def _importable(title: str) -> str:
    """``Nim Final grade (9042)`` is not dropped. The importer finds the assignment by its number."""
    return _IGNORED.sub(lambda words: words[0].capitalize(), title)


_NO_ID = (
    "Unless an assignment is called {!r}, Canvas will ask where these grades go. --column sets the title."
)

PLATFORM = GradebookFormat(
    "Canvas",
    {heading(cell) for cell in _HEADER}.__contains__,
    "Student, ID and Section",
    prepare,
    fresh,
    own_ids=True,
)
