"""From a results folder to its tournament's files, top to bottom."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from grader.batch.job import WorkerSetup
from grader.batch.results_folder import ResultsFolder
from grader.batch.runners import Runner, check_jobs, open_runner
from grader.cache import code_digest, digest
from grader.errors import GraderError, UsageError
from grader.grading.grader import require_sandbox
from grader.intake.names import listed
from grader.matches.game import FILE, Game, game_of
from grader.matches.players import may_keep_real_time
from grader.model.module_names import owner_of
from grader.model.plan import Plan
from grader.model.submission import Submission
from grader.results import folder_layout
from grader.results.opening import open_records, require_finished, run_turn
from grader.results.records import ClassRecords
from grader.results.store import Store
from grader.sandbox.confinement import Confinement
from grader.tournament.aliases import aliases_of
from grader.tournament.entrants import Entrant, landmarks_of, students_of
from grader.tournament.page import TournamentPage
from grader.tournament.pairing import default_openings, pairs_of
from grader.tournament.rounds import (
    GAMES,
    Board,
    Outcome,
    Round,
    RoundWorker,
    keep_outcome,
    kept_outcome,
    rules_digest,
)
from grader.tournament.standings import Pair, Standing, standings_of
from grader.tournament.tables import aliases_csv, standings_csv

_MOST_NAMED = 10


@dataclass(frozen=True)
class TournamentSummary:
    title: str
    standings: Sequence[Standing]
    games: int
    played: int
    """How many of the games this run played. The others were kept from earlier ones."""
    notices: Sequence[str]
    protections: tuple[str, ...]
    """Those that held in every game."""


def run_tournament(
    out: str | os.PathLike[str],
    *,
    games: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    confinement: Confinement = Confinement.AUTO,
    progress: Callable[[int, int], None] | None = None,
) -> TournamentSummary:
    """Play the class that was graded into ``out``, as ``grader tournament`` does.

    ``games`` is for each pair. ``progress`` is called with how many games are done, and how many are to play.
    Raises UsageError, or GraderError, after which the same call carries on.
    """
    out = Path(out)
    check_jobs(jobs, scheduler)
    if games is not None and (games < GAMES or games % GAMES):
        raise UsageError(
            f"--games takes an even number, not {games}: each opening is played from both sides."
        )
    records = open_records(out)
    # This keeps a batch out. A desk goes on as usual, since it writes none of these files.
    with run_turn(out, with_desk=False), ExitStack() as stack:
        require_finished(records)
        plan = _stored_plan(records)
        game, board = _game_and_board(plan)
        students, notices = students_of(records)
        if not students:
            raise UsageError(" ".join([f"nobody in {out} can play.", *notices]))
        landmarks = list(landmarks_of(plan))

        setup = WorkerSetup(plan, Confinement(confinement), records.private_paths)
        openings = games // GAMES if games else default_openings(len(students) + len(landmarks))
        rules = rules_digest(setup, board, records.run.code)
        rounds = dict(_rounds(students, landmarks, openings, records.run.seed, rules))

        kept = {key: found for key in rounds if (found := kept_outcome(records.store, key))}
        # In the order of their keys they are shuffled, so the first few tell how long the rest will take.
        unplayed = [rounds[key][1] for key in sorted(rounds) if key not in kept]
        if scheduler is None:
            require_sandbox(plan, setup.confinement)
        runner = open_runner(stack, RoundWorker(setup, board), jobs, scheduler, records.run.code)
        known = kept | _play(unplayed, runner, records.store, progress)
        outcomes = [(pair, known[key]) for key, (pair, _) in rounds.items()]

        standings = standings_of([*students, *landmarks], outcomes)
        notices += _notices(standings, outcomes)
        aliases = aliases_of(records, students)
        files = {
            folder_layout.STANDINGS: standings_csv(standings),
            folder_layout.ALIASES: aliases_csv(aliases),
            folder_layout.TOURNAMENT: TournamentPage(game, board, standings).render(plan.title, notices),
            folder_layout.TOURNAMENT_FOR_STUDENTS: TournamentPage(game, board, standings, aliases).render(
                plan.title
            ),
        }
        notices += _write(records, files)
    held = [outcome.protections for _, outcome in outcomes]
    protections = tuple(name for name in held[0] if all(name in each for each in held))
    return TournamentSummary(
        plan.title, standings, GAMES * len(rounds), GAMES * len(unplayed), notices, protections
    )


def _stored_plan(records: ClassRecords) -> Plan:
    plan = records.store.plan(records.run.grading) if records.run.code == code_digest() else None
    if plan is None:
        raise UsageError(
            f"another version of the grader wrote {records.out}. Run the same 'grader batch' again, "
            "which keeps your decisions, and then this command."
        )
    return plan


def _game_and_board(plan: Plan) -> tuple[Game, Board]:
    """The board is that of the first visible match, or else the game's usual one."""
    again = "docs/reference/play.md says what goes in it. Then run the batch again, and this command."
    if not plan.game:
        raise UsageError(f"{plan.name} has no game to play. Its reference folder needs a {FILE}: {again}")
    board = next((check.match.board for check in plan.checks if check.match and not check.hidden), {})
    try:
        game = game_of(plan)
        start = game.start(0, board)
        function, _, too_large = game.function, game.moves(start), game.too_large(start)
    except Exception as error:
        raise UsageError(f"the {FILE} of {plan.name} cannot start a game ({error}). {again}") from None
    if too_large:
        raise UsageError(f"the agents cannot play the first board of {plan.name}. {too_large}")
    if owner_of(function) not in {each.name for each in plan.outline.wanted}:
        raise UsageError(f"{plan.name} does not ask for {function}(), so the class has no agents to play.")
    return game, board


def _rounds(
    students: Sequence[Entrant], landmarks: Sequence[Entrant], openings: int, seed: str, rules: str
) -> Iterator[tuple[str, tuple[Pair, Round]]]:
    """Each with its key and its pair."""
    entrants = {each.token: each for each in (*students, *landmarks)}
    for tokens in pairs_of([each.token for each in students], [each.token for each in landmarks]):
        first, second = entrants[tokens[0]], entrants[tokens[1]]
        for number in range(openings):
            own_seed = digest([seed, *tokens, str(number)])
            key = digest([rules, own_seed])
            yield key, ((first, second), Round(key, own_seed, (first.agent, second.agent)))


def _play(
    rounds: Sequence[Round],
    runner: Runner[Round, Outcome],
    store: Store,
    progress: Callable[[int, int], None] | None,
) -> dict[str, Outcome]:
    """Each final outcome is kept as it comes, so a killed run loses only the games under way."""
    outcomes: dict[str, Outcome] = {}
    if progress and rounds:
        progress(0, GAMES * len(rounds))
    for outcome in chain.from_iterable(runner(iter(rounds))):
        if outcome.is_final:
            keep_outcome(store, outcome)
        outcomes[outcome.key] = outcome
        if progress:
            progress(GAMES * len(outcomes), GAMES * len(rounds))
    if failures := [outcome.failure for outcome in outcomes.values() if outcome.failure]:
        raise GraderError(
            f"the grader failed on {GAMES * len(failures):,} of the games ({min(failures)}). "
            "The others are kept, and the same command tries those again."
        )
    return outcomes


def _notices(standings: Sequence[Standing], outcomes: Sequence[tuple[Pair, Outcome]]) -> Iterator[str]:
    if idle := sorted(each.entrant.label for each in standings if each.rank and not each.has_moved):
        among = " Games between them do not count." if idle[1:] else ""
        yield f"Never made a legal move: {listed(idle, _MOST_NAMED)}.{among}"
    for each in standings:
        if each.rank is None and each.first_forfeit:
            yield f"A landmark forfeited: {each.entrant.name}. {each.first_forfeit}"
    agents = ((each.entrant.label, each.entrant.agent) for each in standings)
    if timed := [who for who, agent in agents if isinstance(agent, Submission) and may_keep_real_time(agent)]:
        yield f"May use threads or alarms, so that their games vary: {listed(sorted(timed), _MOST_NAMED)}."
    stopped = sorted(
        pair[played.winner == 0].label
        for pair, outcome in outcomes
        for played in outcome.games
        if played.forfeit and played.forfeit.depends_on_machine
    )
    if stopped:
        yield (
            f"A limit on real time, memory or printing ended {len(stopped):,} of the games, for "
            f"{listed(stopped, _MOST_NAMED)}. Those are forfeits until the next run plays them again."
        )


def _write(records: ClassRecords, files: Mapping[str, bytes]) -> Iterator[str]:
    """Gives the notices. A file with somebody's own changes in it is kept."""
    folder = ResultsFolder(records)
    folder.write(files)
    for name in files:
        if folder.earlier and (folder.earlier / name).exists():
            yield f"{name} had been edited. The edited file is in {folder.earlier}."
