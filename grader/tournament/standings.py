"""From the games to each entrant's record, rating and rank."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from grader.judge.accidents import locate
from grader.matches.referee import Played, tally
from grader.model.result import Tally
from grader.model.submission import Submission
from grader.model.text import one_line
from grader.tournament.entrants import Entrant
from grader.tournament.ratings import AVERAGE, PairScore, Rating, rate
from grader.tournament.rounds import Outcome

Pair = tuple[Entrant, Entrant]


@dataclass(frozen=True)
class Standing:
    entrant: Entrant
    rating: Rating
    games: Mapping[Entrant, Sequence[Played]]
    """Against each opponent. In all of them, this entrant is the first player."""
    has_moved: bool
    rank: int | None = None
    """Among the students, who share one if their ratings are equal. A landmark has none."""

    @property
    def record(self) -> Tally:
        return tally("", [played for games in self.games.values() for played in games])

    @property
    def first_forfeit(self) -> str:
        """For staff: what went wrong, and where."""
        for played in (played for games in self.games.values() for played in games):
            if played.forfeit and played.winner == 1:
                accident, agent = played.forfeit.accident, self.entrant.agent
                sources = {each.path: each for each in agent.sources} if isinstance(agent, Submission) else {}
                # Where a real limit strikes is a matter of chance.
                place = None if played.forfeit.depends_on_machine else locate(accident.frames, sources)
                return one_line(f"It {accident.sentence}", 300) + (f" See {place}." if place else "")
        return ""


def standings_of(entrants: Iterable[Entrant], outcomes: Sequence[tuple[Pair, Outcome]]) -> list[Standing]:
    """Best first. They do not depend on the order of the entrants."""
    players = sorted(entrants, key=lambda entrant: entrant.token)
    movers = {
        each
        for pair, outcome in outcomes
        for each, moved in zip(pair, outcome.has_moved, strict=True)
        if moved
    }
    games: dict[Entrant, dict[Entrant, list[Played]]] = {player: defaultdict(list) for player in players}
    for (first, second), outcome in outcomes:
        # Between two agents that never move, whoever had to go second would "win".
        if outcome.games and (first in movers or second in movers):
            games[first][second] += outcome.games
            games[second][first] += map(_turned_round, outcome.games)

    ratings = _ratings(games, movers)
    of_students = sorted((ratings[each].value for each in players if each.student), reverse=True)
    return [
        Standing(
            player,
            ratings[player],
            dict(games[player]),
            player in movers,
            of_students.index(ratings[player].value) + 1 if player.student else None,
        )
        for player in sorted(players, key=lambda each: (-ratings[each].value, not each.student, each.label))
    ]


def _ratings(
    games: Mapping[Entrant, Mapping[Entrant, Sequence[Played]]], movers: Container[Entrant]
) -> dict[Entrant, Rating]:
    """The agents that never move are rated as one player, since only luck could tell them apart."""
    known: dict[Entrant | None, int] = {}
    numbers = {each: known.setdefault(each if each in movers else None, len(known)) for each in games}
    between: dict[tuple[int, int], list[Played]] = defaultdict(list)
    for player, against in games.items():
        for other, played in against.items():
            if numbers[player] < numbers[other]:
                between[numbers[player], numbers[other]] += played
    ratings = rate(
        len(known), [PairScore(*pair, len(each), points_of(each)) for pair, each in between.items()]
    )
    # They are no part of the average, or nearly everybody else would be above it.
    shift = AVERAGE - round(fmean(ratings[number].value for each, number in known.items() if each))
    ratings = [Rating(each.value + shift, each.low + shift, each.high + shift) for each in ratings]
    return {player: ratings[number] for player, number in numbers.items()}


def points_of(games: Iterable[Played]) -> float:
    """The first player's."""
    return sum(0.5 if played.winner is None else 1 - played.winner for played in games)


def _turned_round(played: Played) -> Played:
    """As the second player sees it."""
    return replace(played, side=1 - played.side, winner=None if played.winner is None else 1 - played.winner)
