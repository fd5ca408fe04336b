"""Games between two players. The rules run here, so a player can do nothing but name its own moves."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from grader.matches.game import Game
from grader.matches.players import Forfeit, Player
from grader.model.result import Tally

# A game that goes on for longer is a draw.
MOST_MOVES = 1000
_TRIES_FOR_AN_OPENING = 50

Moves = tuple[int, ...]
"""The place of each move in ``Game.moves`` of its state."""


@dataclass(frozen=True)
class Played:
    side: int
    """Which of the game's players, 0 or 1, the first of the two was."""
    opening: int
    """How many of the moves were made at random, before the players took over."""
    moves: Moves
    winner: int | None
    """0 for the first of the two, 1 for the second, and None for a draw."""
    forfeit: Forfeit | None = None
    """Why the loser gave no further move."""


def play_games(
    game: Game, players: tuple[Player, Player], games: int, seed: str, board: Mapping[str, Any]
) -> list[Played]:
    """Each opening is played twice, with the sides swapped. More games begin with the same ones as fewer."""
    sides = ((opening, side) for opening in openings(game, board, seed) for side in (0, 1))
    try:
        return [
            _play(game, board, players, opening, side, Random(f"{seed}/{number}"))
            for number, (opening, side) in enumerate(islice(sides, games))
        ]
    finally:
        for player in players:
            player.close()


def openings(game: Game, board: Mapping[str, Any], seed: str) -> Iterator[Moves]:
    """They differ for as long as new ones are easily found. Two steady players would repeat a game."""
    random, seen = Random(seed), set()
    while True:
        tries = (_random_moves(game, board, random, game.opening) for _ in range(_TRIES_FOR_AN_OPENING))
        opening: Moves = ()
        for opening in tries:
            if opening not in seen:
                break
        seen.add(opening)
        yield opening


def _random_moves(game: Game, board: Mapping[str, Any], random: Random, most: int) -> Moves:
    """From the start. They stop short of one that would end the game."""
    state, moves = game.start(0, board), list[int]()
    while len(moves) < most:
        legal = game.moves(state)
        place = random.randrange(len(legal))
        state = game.rules.after(state, legal[place])
        if game.ending(state) is not None:
            break
        moves.append(place)
    return tuple(moves)


def states_of(game: Game, board: Mapping[str, Any], moves: Sequence[int]) -> list[Any]:
    """The first state, and the one after each move."""
    states = [game.start(0, board)]
    for place in moves:
        states.append(game.rules.after(states[-1], game.moves(states[-1])[place]))
    return states


def tally(opponent: str, played: Sequence[Played]) -> Tally:
    """As the first of the two players sees it."""
    ends = Counter(each.winner for each in played)
    forfeited = sum(each.winner == 1 and each.forfeit is not None for each in played)
    return Tally(opponent, ends[0], ends[None], ends[1] - forfeited, forfeited)


def _play(
    game: Game,
    board: Mapping[str, Any],
    players: tuple[Player, Player],
    opening: Moves,
    side: int,
    random: Random,
) -> Played:
    for player in players:
        player.begin(random.getrandbits(64))
    state, moves = states_of(game, board, opening)[-1], list(opening)
    while (ending := game.ending(state)) is None and len(moves) < MOST_MOVES:
        turn = int(game.mover(state) != side)
        move = players[turn].move(state)
        if isinstance(move, Forfeit):
            return Played(side, len(opening), tuple(moves), 1 - turn, move)
        moves.append(game.moves(state).index(move))
        state = game.rules.after(state, move)
    winner = None if ending is None or ending[0] is None else int(ending[0] != side)
    return Played(side, len(opening), tuple(moves), winner)
