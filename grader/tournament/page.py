"""The tournament's page, for staff or for students.

The template sees only the values that are made here, and no entrant. So it cannot show students a name.
"""

import base64
import gzip
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.matches.game import Game
from grader.matches.referee import Played
from grader.matches.replays import replay_of
from grader.model.result import Tally
from grader.reports.pages import assets, template
from grader.tournament.entrants import Entrant
from grader.tournament.pairing import MOST_FOR_ALL_PAIRS
from grader.tournament.ratings import AVERAGE, Rating
from grader.tournament.rounds import Board
from grader.tournament.standings import Standing, points_of

_MOST_WITH_TWO_REPLAYS = 100
"""In a larger class, an agent has one."""
_MOST_UNPACKED = 600_000
"""Bytes of replays that need no script. The rest are gzipped to a twentieth, and unpacked when opened."""
_HIDDEN_NAME = "another of the instructor's players"


@dataclass(frozen=True)
class Meeting:
    """An agent's games against one opponent."""

    place: int
    """The opponent's, among the rows."""
    points: float
    games: int

    @property
    def result(self) -> str:
        return "level" if 2 * self.points == self.games else "won" if 2 * self.points > self.games else "lost"

    @property
    def own(self) -> str:
        return _halves(self.points)

    @property
    def score(self) -> str:
        return f"{self.own}\N{EN DASH}{_halves(self.games - self.points)}"


@dataclass(frozen=True)
class ShownGame:
    title: str
    html: str
    packed: str
    """In place of the ``html``: the same, gzipped and in base 64."""


@dataclass(frozen=True)
class Row:
    name: str
    rank: int | None
    rating: Rating
    record: Tally
    meetings: Mapping[int, Meeting]
    """By the opponent's place, best first."""
    replays: Sequence[ShownGame]
    id: str
    forfeit: str


class TournamentPage:
    def __init__(
        self,
        game: Game,
        board: Board,
        standings: Sequence[Standing],
        aliases: Mapping[Entrant, str] | None = None,
    ) -> None:
        """With ``aliases``, it is the page for students."""
        self._game, self._board, self._is_for_staff = game, board, aliases is None
        self._names = {each.entrant: _shown_name(each.entrant, aliases) for each in standings}
        # Equal ratings go by the name that is shown, since any other order might say who is who.
        self._standings = sorted(standings, key=lambda each: (-each.rating.value, self._names[each.entrant]))
        self._places = {each.entrant: place for place, each in enumerate(self._standings)}
        self._students = sum(each.rank is not None for each in standings)
        self._in_replays = {
            each.entrant
            for each in standings
            if each.has_moved and (self._is_for_staff or not each.entrant.is_hidden)
        }
        self._bytes_of_replays = 0

    def render(self, title: str, notices: Sequence[str] = ()) -> bytes:
        rows = [self._row(each) for each in self._standings]
        page = template("tournament.html").render(
            assets=assets(("base.css", "drawings.css", "replay.css", "tournament.css"), "tournament.js"),
            title=title,
            rows=rows,
            notices=notices,
            is_for_staff=self._is_for_staff,
            students=self._students,
            games=sum(row.record.games for row in rows) // 2,
            is_all_pairs=self._students <= MOST_FOR_ALL_PAIRS,
            average=AVERAGE,
            lowest=min(row.rating.low for row in rows),
            highest=max(row.rating.high for row in rows),
        )
        return page.encode()

    def _row(self, standing: Standing) -> Row:
        entrant = standing.entrant
        against = sorted(standing.games.items(), key=lambda item: self._places[item[0]])
        meetings = (Meeting(self._places[other], points_of(games), len(games)) for other, games in against)
        chosen = list(self._worth_seeing(entrant, against))
        most = 2 if self._students <= _MOST_WITH_TWO_REPLAYS else 1
        return Row(
            self._names[entrant],
            standing.rank,
            standing.rating,
            standing.record,
            {meeting.place: meeting for meeting in meetings},
            [self._shown(entrant, number, *game) for number, game in enumerate(chosen[:most])],
            entrant.student.id if entrant.student and self._is_for_staff else "",
            standing.first_forfeit if self._is_for_staff else "",
        )

    def _worth_seeing(
        self, entrant: Entrant, against: Sequence[tuple[Entrant, Sequence[Played]]]
    ) -> Iterator[tuple[str, Entrant, Played]]:
        """Its win over the best opponent, its loss to the worst, and a draw."""
        games = [
            (other, each)
            for other, played in against
            for each in played
            if {entrant, other} <= self._in_replays
        ]
        # A game that was played out comes before a forfeit.
        for words, winner, order in (
            ("A win over", 0, games),
            ("A loss to", 1, games[::-1]),
            ("A draw with", None, games),
        ):
            if found := [(other, played) for other, played in order if played.winner == winner]:
                yield words, *min(found, key=lambda game: game[1].forfeit is not None)

    def _shown(self, entrant: Entrant, number: int, words: str, other: Entrant, played: Played) -> ShownGame:
        replay = replay_of(self._game, self._board, played, (self._names[entrant], self._names[other]))
        step_through = vars(template("replay.html").module)["step_through"]
        html: Markup = step_through(replay, f"g{self._places[entrant]}-{number}")
        title = f"{words} {self._names[other]}"
        self._bytes_of_replays += len(html)
        if self._bytes_of_replays <= _MOST_UNPACKED:
            return ShownGame(title, html, "")
        return ShownGame(title, "", base64.b64encode(gzip.compress(html.encode(), 6, mtime=0)).decode())


def _shown_name(entrant: Entrant, aliases: Mapping[Entrant, str] | None) -> str:
    if aliases is None:
        return entrant.name
    if entrant.student:
        return aliases[entrant]
    return _HIDDEN_NAME if entrant.is_hidden else entrant.name


def _halves(points: float) -> str:
    return f"{points:g}".replace(".5", "½").removeprefix("0") or "0"
