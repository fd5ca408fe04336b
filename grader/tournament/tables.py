"""A tournament's spreadsheets, which are both for staff."""

from collections.abc import Mapping, Sequence

from grader.results.scores import table_csv
from grader.sites.gradebooks.spreadsheet import as_text
from grader.tournament.entrants import Entrant
from grader.tournament.standings import Standing

_HEADER = ("id", "name", "rank", "rating", "low", "high", "won", "drawn", "lost", "forfeited")


def standings_csv(standings: Sequence[Standing]) -> bytes:
    """The students, best first."""
    rows = []
    for each in standings:
        if student := each.entrant.student:
            rating, record = each.rating, each.record
            counts = (record.won, record.drawn, record.lost, record.forfeited)
            figures = (each.rank, rating.value, rating.low, rating.high, *counts)
            rows.append((as_text(student.id), as_text(student.name), *map(str, figures)))
    return table_csv([_HEADER, *rows])


def aliases_csv(aliases: Mapping[Entrant, str]) -> bytes:
    """A row for each person to tell, so several for a group."""
    rows = [
        [as_text(cell or "") for cell in (person.id, person.name, person.username, person.email, alias)]
        for entrant, alias in aliases.items()
        if entrant.student
        for person in entrant.student.members or (entrant.student,)
    ]
    return table_csv([("id", "name", "username", "email", "alias"), *sorted(rows)])
