"""What overrides files and marks files share: rows of decisions, and finding whom each row means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from grader.errors import UsageError
from grader.results.decisions import Decision
from grader.sites.gradebooks.people import Person, pair, strangers
from grader.sites.gradebooks.spreadsheet import Sheet, SheetRow, read_number

_MOST_FAULTS = 100


@dataclass(frozen=True)
class DecisionRow:
    file: str
    line: int
    person: Person
    decisions: tuple[Decision, ...]
    """Without the student's id. There are none in a row that only names somebody."""
    is_new: bool = True
    """False in a file that the folder keeps, which must not stop a run that it did not stop before."""

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(frozen=True)
class DecisionSheet:
    rows: tuple[DecisionRow, ...]
    notices: tuple[str, ...]


def refuse_for(faults: Sequence[str]) -> None:
    """Name them all at once, so that one round of corrections is enough."""
    if len(faults) > 1:
        more = [f"and {len(faults) - _MOST_FAULTS:,} more."] if faults[_MOST_FAULTS:] else []
        start = f"{len(faults):,} things need correcting, so nothing was changed:"
        raise UsageError("\n  ".join((start, *faults[:_MOST_FAULTS], *more)))
    if faults:
        raise UsageError(faults[0])


def row_fault(sheet: Sheet, row: SheetRow, person: Person | None, what: object) -> str:
    about = f", about {person}" if person else ""
    return f"{sheet.name}, line {row.line}{about}: {what}"


def read_points(text: str, maximum: Decimal) -> Decimal:
    """``7.5``, or ``75%`` of the maximum. Raises ValueError with a message for the user."""
    amount = read_number(text.removesuffix("%"))
    return round(amount * maximum / 100 if text.endswith("%") else amount, 4)


def read_percent(text: str) -> Decimal | None:
    return read_number(text.removesuffix("%")) if text.endswith("%") else None


def rejoined(sheet: Sheet, row: SheetRow, reason: int | None) -> SheetRow:
    """A typed reason may hold commas. One that starts with a bare number is the rest of ``87,5``."""
    if reason != len(sheet.header) - 1 or reason is None or row.text(reason).rstrip("%").isdigit():
        return row
    rest = (cell.strip() for cell in row.cells[reason:])
    return replace(row, cells=(*row.cells[:reason], f"{sheet.style.delimiter} ".join(rest)))


def assign_rows(
    rows: Sequence[DecisionRow],
    people: Sequence[tuple[Person, str]],
    noun: str,
    earlier: Mapping[DecisionRow, str] | None = None,
) -> tuple[list[tuple[str, DecisionRow]], list[str]]:
    """Each row with the id that it is about, and notices. ``people`` has everyone, with such an id.

    A row that no longer fits exactly one of them stays with the id that ``earlier`` has for it.
    """
    assigned, notices, faults = [], [], []
    everybody = [person for person, _ in people]
    # Each person is looked up once, however many rows and files name them.
    named = list(dict.fromkeys(row.person for row in rows))
    matches = dict(zip(named, pair(named, everybody), strict=True))
    by_id_alone = dict(zip(named, pair([replace(each, name="") for each in named], everybody), strict=True))
    own_ids = {id: place for place, (_, id) in enumerate(people) if id.endswith(")")}
    for row in rows:
        matched, numbered = matches[row.person], by_id_alone[row.person]
        # One student's id beside another's name is a slip, and either could be meant.
        places = matched if set(matched) <= set(numbered) and matched else sorted({*matched, *numbered})
        if numbered and not matched:
            places += pair([Person(row.person.name)], everybody)[0]
        # An id that scores.csv made up, such as "4021 (member)", is known to no other list.
        places = places or [own_ids[id] for id in row.person.ids[:1] if id in own_ids]
        owners = list(dict.fromkeys(people[place][1] for place in places))
        if not row.decisions:
            notices.append(f"{row.place}: no score is given for {row.person}, so nothing was changed.")
        elif len(owners) != 1 and earlier and row in earlier:
            assigned.append((earlier[row], row))
        elif not owners:
            notices.append(f"{row.place}: no student matches {row.person}, so the {noun} was not applied.")
        elif owners[1:]:
            choices = " or ".join(str(people[place][0]) for place in places[:4])
            if row.is_new:
                way_out = "Give an id that fits the name" if row.person.name else "Give the name too"
                faults.append(f"{row.place}: {row.person} could be {choices}. {way_out}.")
            notices.append(f"{row.place}: {row.person} could be {choices}, so the {noun} was not applied.")
        else:
            assigned.append((owners[0], row))
            if strangers(row.person, everybody[places[0]]):
                notices.append(f"{row.place}: {row.person} was taken to be {everybody[places[0]]}.")
    refuse_for(faults)
    return assigned, notices
