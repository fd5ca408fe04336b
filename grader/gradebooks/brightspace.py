"""Brightspace: ``OrgDefinedId`` or ``Username``, ``Nim Lab Points Grade``, and a last column of ``#``."""

import re
from collections.abc import Sequence
from dataclasses import replace

from grader.errors import UsageError
from grader.gradebooks.gradebook import (
    Gradebook,
    GradebookFormat,
    TargetColumn,
    choose_column,
    new_sheet,
    number_and_login,
    without_thousands,
)
from grader.gradebooks.people import Person
from grader.gradebooks.roster import NAME_HEADINGS, PERSON_HEADINGS, PersonColumns
from grader.gradebooks.spreadsheet import Sheet, SheetRow, as_text, heading, tidy

_END = "End-of-Line Indicator"
_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: ?<.*>)?", re.IGNORECASE)


def prepare(sheet: Sheet, target: TargetColumn) -> Gradebook:
    if sheet.column("orgdefinedid", "username") is None:
        raise UsageError(f"{sheet.name} is not a Brightspace gradebook: it needs OrgDefinedId or Username.")
    titles = {
        at: match[1] for at, cell in enumerate(sheet.header) if (match := _COLUMN.fullmatch(tidy(cell)))
    }
    column = choose_column(sheet, titles, target)
    people = list(map(PersonColumns.of(sheet).read, sheet.rows))
    # Names help to find the rows, but the import does not take them.
    dropped = {*NAME_HEADINGS, heading(_END)}
    kept = [at for at, cell in enumerate(sheet.header) if heading(cell) not in dropped]
    upload = replace(
        sheet,
        header=(*(sheet.header[at] for at in kept), _END),
        rows=tuple(SheetRow(row.line, (*(row.cells[at] for at in kept), "#")) for row in sheet.rows),
    )
    return Gradebook(upload, people, kept.index(column), _maximum(sheet.header[column]))


def fresh(people: Sequence[Person], target: TargetColumn) -> Gradebook:
    title = target.column or target.title
    title = title if _COLUMN.fullmatch(title) else f"{title} Points Grade"
    keys = {person: number_and_login(person) for person in people}
    known = [person for person in people if any(keys[person])]
    used = [at for at in (0, 1) if any(keys[person][at] for person in known)]
    header = (*(("OrgDefinedId", "Username")[at] for at in used), as_text(title), _END)
    rows = [(*(as_text(keys[person][at]) for at in used), "", "#") for person in known]
    return Gradebook(new_sheet(header, rows), known, len(used), _maximum(title))


def _maximum(title: str) -> str:
    match = re.search(r"Max[ _-]?Points: ?(\d[\d,.]*)", tidy(title), re.IGNORECASE)
    return without_thousands(match[1]) if match else ""


PLATFORM = GradebookFormat(
    "Brightspace", PERSON_HEADINGS.__contains__, "OrgDefinedId or Username", prepare, fresh, own_ids=False
)
