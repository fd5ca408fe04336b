"""A round is one opening, which two agents play from both sides. It is a worker's job, and what is kept."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grader.batch.job import WorkerSetup
from grader.cache import digest
from grader.errors import UsageError
from grader.grading.grader import require_sandbox
from grader.matches.game import Game, game_of
from grader.matches.players import Player, Program, instructors, seat
from grader.matches.referee import MOST_MOVES, Played, play_games, states_of
from grader.model.plan import Json, Opponent
from grader.model.submission import Submission
from grader.results.database import pack, unpack
from grader.results.fingerprint import grading_digest
from grader.results.store import Store
from grader.sandbox.clock import MOST_STRETCH
from grader.sandbox.sandbox import Sandbox

GAMES = 2

Board = Mapping[str, Json]
"""The keywords of the game's ``start``."""


@dataclass(frozen=True)
class Round:
    """It carries the code, so a worker needs no shared disk."""

    key: str
    """A digest of all that the games depend on."""
    seed: str
    agents: tuple[Submission | Opponent, Submission | Opponent]


@dataclass(frozen=True)
class Outcome:
    key: str
    games: tuple[Played, ...] = ()
    has_moved: tuple[bool, ...] = (False, False)
    """For each of the two, whether it made any legal move."""
    protections: tuple[str, ...] = ()
    failure: str = ""
    """Why the grader itself could not play the round."""

    @property
    def is_final(self) -> bool:
        """Whether another try would end the same."""
        forfeits = (each.forfeit for each in self.games if each.forfeit)
        return not self.failure and not any(forfeit.depends_on_machine for forfeit in forfeits)


def rules_digest(setup: WorkerSetup, board: Board, code: str) -> str:
    """Of what every game depends on. A change to a rubric's cases or points replays none."""
    plan = replace(
        setup.plan, title="", checks=(), units={}, reference={}, mistakes=(), repairs=False, left_out={}
    )
    return digest([grading_digest(plan, setup.confinement, code), json.dumps(board, sort_keys=True)])


def kept_outcome(store: Store, key: str) -> Outcome | None:
    data = store.read(f"{key}.games.gz")
    return None if data is None else unpack(Outcome, data)


def keep_outcome(store: Store, outcome: Outcome) -> None:
    store.write(f"{outcome.key}.games.gz", pack(outcome))


class RoundWorker:
    """Referees one round after another. The sandboxes start with the first."""

    def __init__(self, setup: WorkerSetup, board: Board) -> None:
        self._setup, self._board = setup, board
        self._sandbox: Sandbox | None = None

    def do(self, job: Round) -> Outcome:
        # Outside the try, because a sandbox that cannot start must stop the whole tournament.
        if self._sandbox is None:
            require_sandbox(self._setup.plan, self._setup.confinement)
            self._sandbox = Sandbox(self._setup.confinement, self._setup.private)
        seats = seat(self._sandbox, 0), seat(self._sandbox, 1)
        protections = tuple(each for each in seats[0].protections if each in seats[1].protections)
        try:
            game = game_of(self._setup.plan)
            first, second = (self._player(game, *each) for each in zip(seats, job.agents, strict=True))
            games = play_games(game, (first, second), GAMES, job.seed, self._board)
            movers = {mover for played in games for mover in self._movers(game, played)}
        except UsageError:
            raise
        except Exception as error:
            return self.failed(job, f"{type(error).__name__}: {error}")
        return Outcome(job.key, tuple(map(_slim, games)), (0 in movers, 1 in movers), protections)

    def failed(self, job: Round, cause: str) -> Outcome:
        return Outcome(job.key, failure=cause)

    def most_seconds(self, job: Round) -> float:
        limits = self._setup.plan.limits
        moves = GAMES * MOST_MOVES * limits.seconds_in_a_match
        return (MOST_STRETCH + 1) * (2 * limits.total_seconds + moves) + 120

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def _player(self, game: Game, sandbox: Sandbox, agent: Submission | Opponent) -> Player:
        if isinstance(agent, Opponent):
            return instructors(sandbox, self._setup.plan, game, agent)
        return Program(sandbox, self._setup.plan, game, agent)

    def _movers(self, game: Game, played: Played) -> set[int]:
        """Which of the two moved in this game: 0 is the first."""
        states = states_of(game, self._board, played.moves)[played.opening : -1]
        return {int(game.mover(state) != played.side) for state in states}


def _slim(played: Played) -> Played:
    """Without what no page of a tournament shows."""
    return replace(played, forfeit=played.forfeit and replace(played.forfeit, call="", printed=""))
