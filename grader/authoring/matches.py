"""The match checks are fair: nobody who plays rightly forfeits, and it is not luck that decides a level."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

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
_GAMES_TO_CONFIRM = 30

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
    def percent(self) -> Decimal:
        return tally("", self.played).percent

    @cached_property
    def misses(self) -> list[float]:
        return chances_to_miss(self.trial.match, self.played)

    @property
    def earned(self) -> Decimal:
        return points_for(tally("", self.graded).percent, self.trial.match.levels)


def prove_matches(
    plan: Plan, solutions: Sequence[Solution], games: int | None, pool: SandboxPool
) -> tuple[list[Claim], dict[str, Decimal]]:
    """A claim for each match, and what the reference earns in each.

    ``games`` is how many to play on other seeds. With None, it is as many as the match has, and more
    before any warning.
    """
    trials = list(_trials(plan, solutions))

    def record(sandbox: Sandbox, trial: Trial) -> Record:
        match = trial.match
        graded = _play(sandbox, plan, trial, match.games, match.seed)
        more = match.games if games is None else games + games % 2
        found = Record(trial, graded, _play(sandbox, plan, trial, more, f"{match.seed}/others"))
        if games is None and any(_warnings(found)):
            # Among a few games, one odd result is enough to raise a doubt.
            further = _play(sandbox, plan, trial, _GAMES_TO_CONFIRM, f"{match.seed}/further")
            return replace(found, others=found.others + further)
        return found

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
    rows = [["", "earns", "scores", *(f"misses {points(level.least)}%" for level in match.levels)]]
    for each in records:
        # A student's random player would draw other numbers, so what this one earns says nothing.
        earns = points(each.earned) if each.trial.work else ""
        scores = f"{each.percent:.0f}% of {len(each.played)}"
        rows.append([each.trial.name, earns, scores, *map(_how_often, each.misses)])
    details = list(_aligned(rows))
    if min(len(each.played) for each in records) < _FEW_GAMES:
        details.append("So few games show only gross luck. For more, give --games 100.")
    faults = (fault for each in records for fault in _faults(plan, each))
    warnings = [warning for each in records for warning in _warnings(each)]
    if not check.extra and not any(each.earned for each in records if each.trial.work):
        warnings.append(f"No right solution earns anything in {check.id}.")
    summary = f"The match {check.id} has {match.games} games against {match.opponent.name}."
    return Claim(summary, tuple(faults), tuple(warnings), tuple(details))


def _warnings(record: Record) -> Iterator[str]:
    trial = record.trial
    for level, miss in zip(trial.match.levels, record.misses, strict=True):
        target = f"{points(level.least)}% in {trial.check.id}"
        if trial.work and RARE < miss < 1 - RARE:
            yield (
                f"Luck decides whether {trial.name} reaches {target}: it would miss it on about "
                f"{miss:.0%} of seeds. Move the level away from {record.percent:.0f}%, or play more games."
            )
        elif not trial.work and miss < 0.5:
            yield f"A random player would reach {target} on about {1 - miss:.0%} of seeds. Raise that level."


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
