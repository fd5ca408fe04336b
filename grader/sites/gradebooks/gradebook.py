"""What the four platforms' gradebooks have in common: a table, one column to fill, and a person a row."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from grader.errors import UsageError
from grader.model.text import one_line
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.spreadsheet import CsvStyle, Sheet, SheetRow, heading, tidy

_STUDENT_NUMBER = re.compile(r"\d+|[A-Za-z]{0,2}\d[\d-]{3,}[A-Za-z]?")
# Blackboard exports these words for an attempt that has no grade yet.
_NO_GRADE = ("", "-", "needs grading", "needs marking", "in progress")
_NOT_POINTS = re.compile(r"(?:in)?complete|pass(?:ed)?|fail(?:ed)?|[a-f][+\u2212-]?", re.IGNORECASE)


@dataclass(frozen=True)
class TargetColumn:
    """What is known of the column to fill, to find it in a template or to name it in a new file."""

    assignment: str
    title: str
    maximum: Decimal
    column: str | None = None
    """As the user named it."""
    filled_before: Collection[str] = ()
    """The headings of the columns that earlier exports of these results filled."""
    is_scale_given: bool = False
    """Whether the user chose the maximum."""

    def was_filled(self, cell: str) -> bool:
        return heading(cell) in map(heading, self.filled_before)


@dataclass(frozen=True)
class Gradebook:
    """A platform's file, ready to take scores."""

    sheet: Sheet
    people: Sequence[Person | None]
    """Whom each row is about."""
    column: int
    maximum: str = ""
    """As the file writes it, which also shows its decimal mark. Empty when it does not say."""
    closed: Mapping[int, str] = field(default_factory=dict)
    """Rows that must stay as they are, each with the reason."""
    takes_extra_credit: bool = True
    """False if the site's import skips a score over the maximum."""
    notices: tuple[str, ...] = ()
    excusal: str = ""
    """What excuses a student, if the site's import has a word for it."""

    @property
    def title(self) -> str:
        return tidy(self.sheet.header[self.column])

    @property
    def grades(self) -> dict[int, str]:
        """What the column holds already, by row."""
        cells = {at: row.text(self.column) for at, row in enumerate(self.sheet.rows) if self.people[at]}
        return {
            at: cell
            for at, cell in cells.items()
            if at not in self.closed and cell.casefold() not in _NO_GRADE
        }


@dataclass(frozen=True)
class UploadSheet:
    """A filled gradebook, as the site is to get it."""

    sheet: Sheet
    has_feedback: bool = False
    """Whether each score has a short text beside it."""
    notices: tuple[str, ...] = ()


def as_it_is(book: Gradebook, filled: Sheet, feedback: Mapping[int, str]) -> UploadSheet:
    return UploadSheet(filled)


@dataclass(frozen=True)
class GradebookFormat:
    title: str
    is_heading: Callable[[str], bool]
    headings: str
    """Those that its files have, for the message about a file that lacks them."""
    prepare: Callable[[Sheet, TargetColumn], Gradebook]
    fresh: Callable[[Sequence[Person], TargetColumn], Gradebook] | None
    """A new file for these people."""
    own_ids: bool
    """Whether its downloads and its gradebook number people alike."""
    numbers_teams: bool = False
    """Whether a number in its downloads may be a team's, so that the name must agree too."""
    warnings: Callable[[Gradebook, Sequence[Person]], Iterable[str]] = lambda book, scored: ()
    """About the rows that get a score."""
    takes_feedback: bool = False
    """Whether its gradebook has a column for comments."""
    for_upload: Callable[[Gradebook, Sheet, Mapping[int, str]], UploadSheet] = as_it_is
    """Takes the filled sheet, and by row the plain text that goes with each score. That may be empty."""


def new_sheet(header: Sequence[str], rows: Sequence[Sequence[str]], style: CsvStyle | None = None) -> Sheet:
    numbered = tuple(SheetRow(line, tuple(cells)) for line, cells in enumerate(rows, 2))
    return Sheet("the new file", tuple(header), numbered, style or CsvStyle())


def number_and_login(person: Person) -> tuple[str, str]:
    """A student number and a username, as far as they are known. A folder's name may be either."""
    numbers = [text for text in person.ids if _STUDENT_NUMBER.fullmatch(text) and text != person.username]
    logins = [text for text in person.ids if text not in numbers and " " not in text]
    return next(iter(numbers), ""), person.username or next(iter(logins), "")


def choose_column(sheet: Sheet, titles: Mapping[int, str], target: TargetColumn) -> int:
    """The column to fill, out of those that hold grades. ``titles`` has their names without ids or points."""
    if target.column is not None:
        wanted = heading(target.column)
        for matches in (
            [at for at in titles if heading(sheet.header[at]) == wanted],
            [at for at, title in titles.items() if heading(title) == wanted],
            [at for at in titles if _words(target.column) <= _words(sheet.header[at])],
        ):
            if matches:
                break
    else:
        names = (heading(target.assignment), heading(target.title))
        matches = [at for at in titles if target.was_filled(sheet.header[at])]
        matches = matches or [
            at for at, title in titles.items() if _words(target.assignment) <= _words(title)
        ]
        matches = matches or [at for at, title in titles.items() if heading(title) in names]
        if len(titles) == 1:
            matches = list(titles)
    if len(matches) == 1:
        return matches[0]
    if not titles:
        raise UsageError(
            f"{sheet.name} has no column for grades. Create the assignment, then export it again."
        )
    choices = ", ".join(repr(tidy(sheet.header[at])) for at in matches or titles)
    trouble = "several columns" if matches else "no column"
    raise UsageError(
        f"{sheet.name} has {trouble} for {target.column or target.assignment!r}. "
        f"Choose with --column: {choices}."
    )


def check_column(book: Gradebook, target: TargetColumn) -> None:
    """Refuse a column whose grades are not points, or may be another assignment's or a person's own."""
    name, grades = book.sheet.name, list(book.grades.values())
    if word := next(filter(_NOT_POINTS.fullmatch, grades), None):
        raise not_in_points(name, book.title, word)
    if grades and target.column is None and not target.was_filled(book.title):
        raise UsageError(
            f"{name}: the column {book.title!r} already has a grade for {len(grades)} of the students. To "
            f'replace them, give --column "{one_line(book.title)}". If it is not this assignment\'s column, '
            "create that one on the site, and export the gradebook again."
        )


def not_in_points(file: str, column: str, sign: str) -> UsageError:
    return UsageError(
        f"{file}: the column {column!r} is not graded in points, since it has {sign!r}. Set the assignment "
        "to points on the site and export the gradebook again, or choose another column with --column."
    )


def without_thousands(maximum: str) -> str:
    """``1,000`` in a heading is a thousand: no site writes three decimals there."""
    return re.sub(r"[, ](?=\d{3}\b)", "", maximum)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
