"""Putting scores into a gradebook's rows, and accounting for every score and row that is left over."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from grader.model.result import points
from grader.model.text import one_line
from grader.sites.gradebooks.gradebook import Gradebook, GradebookFormat
from grader.sites.gradebooks.people import Person, group_key, pair, strangers
from grader.sites.gradebooks.spreadsheet import Sheet


@dataclass(frozen=True)
class Grade:
    person: Person
    score: Decimal | None
    """None when it is held back."""
    max_score: Decimal
    why_held: str = ""
    is_native: bool = False
    """Whether the person's main id is of the gradebook's own scheme."""
    excused: bool = False
    submission: str = ""
    """The id of the result that this is from."""


@dataclass(frozen=True)
class WrittenScore:
    submission: str
    person: Person
    """As the gradebook knows them."""
    score: Decimal


@dataclass(frozen=True)
class FilledGradebook:
    sheet: Sheet
    held: tuple[str, ...]
    closed: tuple[str, ...]
    unmatched: tuple[str, ...]
    without_result: tuple[str, ...]
    notices: tuple[str, ...]
    scored: Mapping[int, WrittenScore]
    """By row."""
    excused: tuple[str, ...]
    replaced: tuple[str, ...]

    @property
    def written(self) -> int:
        return len(self.scored) + len(self.excused)


def match_rows(
    book: Gradebook, grades: Sequence[Grade], platform: GradebookFormat
) -> tuple[dict[int, list[Grade]], list[str]]:
    """The grades that claim each row, and the people who have no row."""
    rows = [at for at, person in enumerate(book.people) if person]
    people = [person for person in book.people if person]
    teams = defaultdict(list)
    for row, person in zip(rows, people, strict=True):
        if person.group:
            teams[group_key(person.group)].append(row)
    claims = defaultdict(list)
    singles = []
    for grade in grades:
        team = teams.get(group_key(grade.person.name), ())
        for row in team:
            claims[row].append(grade)
        if not team:
            singles.append(grade)

    # Blind marking calls everybody "Participant", in the site's language, and no two teams share a name.
    is_blind = len(grades) > 1 and len({grade.person.name for grade in grades}) == 1
    unmatched = []
    for is_native in (True, False):
        some = [grade for grade in singles if grade.is_native is is_native]
        for grade, found in zip(some, pair([grade.person for grade in some], people, is_native), strict=True):
            places = found
            if platform.numbers_teams and not is_blind:
                places = [place for place in found if not strangers(grade.person, people[place])]
            if len(places) == 1:
                claims[rows[places[0]]].append(grade)
            elif places:
                unmatched.append(
                    f"{grade.person} could be {' or '.join(str(people[at]) for at in places[:4])}"
                )
            elif found:
                unmatched.append(f"{grade.person} has the number of {people[found[0]]}, but not the name")
            else:
                unmatched.append(str(grade.person))
    return claims, unmatched


def fill(
    book: Gradebook, claims: dict[int, list[Grade]], unmatched: Sequence[str], maximum: Decimal | None
) -> FilledGradebook:
    """A cell that gets nothing keeps what it had, since a blank can erase a grade."""
    held, closed, without_result, excused, notices = [], [], [], [], list(book.notices)
    scored, cells = {}, {}
    for at, (row, person) in enumerate(zip(book.sheet.rows, book.people, strict=True)):
        if person is None:
            continue
        old = row.text(book.column)
        keeps = f" (keeps {one_line(old, 20)})" if old else ""
        grades = claims.get(at, [])
        scores = {
            _scaled(grade.score, grade.max_score, maximum) for grade in grades if grade.score is not None
        }
        if not grades:
            without_result.append(str(person))
        elif at in book.closed:
            closed.append(f"{person}: {book.closed[at]} in the gradebook")
        elif book.excusal and all(grade.excused for grade in grades):
            cells[at] = book.excusal
            excused.append(str(person))
        elif not scores:
            held.append(f"{person}{keeps}: {grades[0].why_held}")
        elif len(scores) > 1:
            held.append(
                f"{person}{keeps}: has different scores as {' and '.join(str(g.person) for g in grades)}"
            )
        else:
            [score] = scores
            if maximum and score > maximum and not book.takes_extra_credit:
                notices.append(f"{person} gets the maximum, since the site would skip {points(score)}.")
                score = maximum
            text = points(score).replace(".", _decimal_mark(book))
            if _trimmed(old) != _trimmed(text):
                cells[at] = text
            given = next(grade for grade in grades if grade.score is not None)
            scored[at] = WrittenScore(given.submission, person, score)
    replaced = (
        f"{book.people[at]}: {one_line(old, 20)} becomes {cells[at]}"
        for at, old in book.grades.items()
        if at in cells
    )
    rows = (
        row.with_cell(book.column, cells[at]) if at in cells else row
        for at, row in enumerate(book.sheet.rows)
    )
    return FilledGradebook(
        replace(book.sheet, rows=tuple(rows)),
        tuple(held),
        tuple(closed),
        tuple(unmatched),
        tuple(without_result),
        tuple(notices),
        scored,
        tuple(excused),
        tuple(replaced),
    )


def _scaled(score: Decimal, max_score: Decimal, maximum: Decimal | None) -> Decimal:
    if maximum is None or maximum == max_score or not max_score:
        return score
    return (score * maximum / max_score).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _decimal_mark(book: Gradebook) -> str:
    """The decimal mark of the site's language, judged by how the file writes the maximum."""
    return "," if book.maximum.rfind(",") > book.maximum.rfind(".") else "."


def _trimmed(number: str) -> str:
    plain = number.replace(",", ".")
    return plain.rstrip("0").rstrip(".") if "." in plain else plain
