"""The match checks are fair: nobody who plays rightly forfeits, and it is not luck that decides a level."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from grader.authoring.luck import chances_to_miss
from grader.authoring.report import Claim
from grader.authoring.sandbox_pool import SandboxPool
from grader.authoring.solutions import Solution
from grader.errors import NotGradable
from grader.intake.files import read_files
from grader.intake.find_work import find_work
from grader.judge.stand_ins import as_submission
from grader.judge.untouched import is_untouched_throughout
from grader.matches.game import game_of
from grader.matches.players import Program, RandomPlayer, instructors, seat
from grader.matches.referee import Played, play_games, tally
from grader.model.levels import points_for
from grader.model.plan import Check, Match, Plan
from grader.model.result import points
from grader.model.submission import Submission
from grader.sandbox.sandbox import Sandbox

# Luck decides a level unless it is missed, or reached, on at most this share of seeds.
RARE = 0.05
_FEW_GAMES = 20

REFERENCE, RANDOM_PLAYER = "the reference", "a random player"


@dataclass(frozen=True)
class Trial:
    """One player in one match."""

    check: Check
    match: Match
    name: str
    work: Submission | None
    """None for the random player."""


@dataclass(frozen=True)
class Record:
    trial: Trial
    graded: list[Played]
    """The games that would count in a grade."""
    others: list[Played]

    @property
    def played(self) -> list[Played]:
        return self.graded + self.others

    @property
    def earned(self) -> Decimal:
        return points_for(tally("", self.graded).percent, self.trial.match.levels)


def prove_matches(
    plan: Plan, solutions: Sequence[Solution], games: int | None, pool: SandboxPool
) -> tuple[list[Claim], dict[str, Decimal]]:
    """A claim for each match, and what the reference earns in each.

    ``games`` is how many to play on other seeds. With None, it is as many as the match has.
    """
    trials = list(_trials(plan, solutions))

    def record(sandbox: Sandbox, trial: Trial) -> Record:
        match = trial.match
        graded = _play(sandbox, plan, trial, match.games, match.seed)
        more = match.games if games is None else games + games % 2
        return Record(trial, graded, _play(sandbox, plan, trial, more, f"{match.seed}/others"))

    records = pool.each("matches", record, trials)
    own = [each for each in records if each.trial.name == REFERENCE]
    claims = [_claim(plan, [each for each in records if each.trial.check is one.trial.check]) for one in own]
    return claims, {each.trial.check.id: each.earned for each in own}


def _trials(plan: Plan, solutions: Sequence[Solution]) -> Iterator[Trial]:
    matches = [(check, check.match) for check in plan.checks if check.match and check.counted]
    works = []
    for solution in solutions if matches else ():
        with suppress(NotGradable):  # the claim about the solutions says so
            if not solution.lacks:
                works.append((solution, find_work(read_files(solution.path), plan.outline)))
    for check, match in matches:
        yield Trial(check, match, REFERENCE, as_submission(plan, {}))
        for solution, work in works:
            if check.id in solution.checks:
                yield Trial(check, match, solution.path.name, work)
        yield Trial(check, match, RANDOM_PLAYER, None)


def _play(sandbox: Sandbox, plan: Plan, trial: Trial, games: int, seed: str) -> list[Played]:
    game = game_of(plan)
    own = Program(seat(sandbox, 0), plan, game, trial.work) if trial.work else RandomPlayer(game)
    opponent = instructors(seat(sandbox, 1), plan, game, trial.match.opponent)
    return play_games(game, (own, opponent), games, seed, trial.match.board)


def _claim(plan: Plan, records: Sequence[Record]) -> Claim:
    check, match = records[0].trial.check, records[0].trial.match
    warnings = []
    rows = [["", "earns", "scores", *(f"misses {points(level.least)}%" for level in match.levels)]]
    for each in records:
        name, misses = each.trial.name, chances_to_miss(match, each.played)
        percent = tally("", each.played).percent
        rows.append([name, points(each.earned), f"{percent:.0f}%", *map(_how_often, misses)])
        for level, miss in zip(match.levels, misses, strict=True):
            least = f"{points(level.least)}%"
            if each.trial.work and RARE < miss < 1 - RARE:
                warnings.append(
                    f"Luck decides whether {name} reaches {least} in {check.id}: it would miss it on about "
                    f"{miss:.0%} of seeds. Move the level away from {percent:.0f}%, or play more games."
                )
            elif not each.trial.work and miss < 0.5:
                warnings.append(f"A random player usually reaches {least} in {check.id}. Raise that level.")
    games = len(records[0].played)
    caution = ["So few games show only gross luck. For more, give --games 100."] if games < _FEW_GAMES else []
    summary = (
        f"The match {check.id} has {match.games} games against {match.opponent.name}. "
        f"Estimated from {games} games each:"
    )
    faults = (fault for each in records for fault in _faults(plan, each))
    return Claim(summary, tuple(faults), tuple(warnings), (*_aligned(rows), *caution))


def _faults(plan: Plan, record: Record) -> Iterator[str]:
    trial, id = record.trial, record.trial.check.id
    if trial.work and is_untouched_throughout(trial.check.function, plan, trial.work):
        yield f"In {id}, {trial.name} earns nothing, since its {trial.check.function} is the skeleton's."
    for winner, loser, other in ((0, "the opponent", trial.name), (1, trial.name, "the opponent")):
        forfeits = [each.forfeit for each in record.played if each.forfeit and each.winner == winner]
        if forfeits:
            yield (
                f"In {id}, {loser} forfeits {len(forfeits)} of {len(record.played)} games to {other}: "
                f"{forfeits[0].call} {forfeits[0].accident.sentence}"
            )


def _how_often(share: float) -> str:
    """A few games cannot show that something never happens."""
    if share in (0, 1):
        return "every time" if share else "not seen"
    return f"on {min(max(share, 0.01), 0.99):.0%} of seeds"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
