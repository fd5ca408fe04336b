"""A class tournament: how long it takes, and how true its ratings are."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks import ours
from benchmarks.bench import Bench
from benchmarks.figures import Row, duration
from benchmarks.processes import BenchmarkError, run, timed
from benchmarks.simulated_players import simulate

_DEPTHS = (1, 2, 3, 4)
_AGENT = """\
# {name}
from math import inf

DEPTH = {depth}
WEIGHTS = {{(r, c): 6 - abs(r - 2.5) - abs(c - 3) for r in range(6) for c in range(7)}}


def search(board, depth, evaluate, alpha=-inf, beta=inf):
    if board.is_over():
        return 0 if board.winner() is None else -inf
    if depth == 0:
        return evaluate(board, board.player)
    for column in board.legal_moves():
        alpha = max(alpha, -search(board.play(column), depth - 1, evaluate, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def choose_move(board, time_left):
    def evaluate(board, player):
        if time_left() < 0.01:
            raise TimeoutError
        signs = {{player: 1, 1 - player: -1, None: 0}}
        return sum(weight * signs[board.cell(*cell)] for cell, weight in WEIGHTS.items())

    best = board.legal_moves()[0]
    empty = sum(board.cell(*cell) is None for cell in WEIGHTS)
    try:
        for depth in range(min(DEPTH, empty)):
            values = {{move: search(board.play(move), depth, evaluate) for move in board.legal_moves()}}
            if min(values.values()) < inf:
                best = min(values, key=values.get)
            if abs(values[best]) == inf:
                break
    except TimeoutError:
        pass
    return best
"""
# Grading is not what is timed, so it has only short matches.
_RUBRIC = 'extends = "connect-four"\ndrop = ["search", "tactics"]\n[checks]\n' + "".join(
    f"play.{name}.games = 2\n" for name in ("random", "blocker", "two", "four")
)


def tournament(bench: Bench) -> Iterator[Row]:
    for size in bench.sizes.agents:
        out = _graded(bench, size)
        bench.announce(f"a tournament: {size} on 2 of the cores")
        play = partial(run, [ours.GRADER, "tournament", out, "--jobs", "2"], out.parent)
        first, again = timed(2, play), timed(2, play)
        bench.record("grader, a `connect-four` tournament", size, 2, [first])
        page = (out / "tournament.html").stat().st_size / 1e6
        measured = f"{duration(again)} for a rerun; a page of {page:.1f} MB"
        yield Row(f"A `connect-four` tournament of {size}", measured, f"{first / 60:.1f} min")
        means = _mean_ratings(out)
        listed = ", ".join(f"{mean:.0f}" for mean in means)
        yield Row("Its mean ratings at depths 1 to 4", listed, "", "rising", means == sorted(means))


def ratings(bench: Bench) -> Iterator[Row]:
    for players, classes in ((8, 400), (30, 100), (300, 10)):
        for repeats, how in ((0, "independent games"), (1, "each opening decides both its games")):
            found = [simulate(players, repeats, seed) for seed in range(classes)]
            order, margin = fmean(each.order for each in found), fmean(each.margin for each in found)
            coverage = fmean(each.coverage for each in found)
            measured = f"rank correlation {order:.2f}, intervals of ± {margin:.0f}"
            yield Row(f"Ratings of {players} simulated players, {how}", measured, f"{coverage:.0%} covered")


def _graded(bench: Bench, size: int) -> Path:
    home = bench.new_folder(f"tournament-{size}")
    for number in range(size):
        depth = _DEPTHS[number % len(_DEPTHS)]
        folder = home / "class" / f"depth{depth}-{number}"
        folder.mkdir(parents=True)
        (folder / "agent.py").write_text(_AGENT.format(name=folder.name, depth=depth), encoding="utf-8")
    (home / "short.toml").write_text(_RUBRIC, encoding="utf-8")
    bench.announce(f"grading {size} agents for a tournament")
    ours.batch(home / "short.toml", home / "class", home / "graded", "--no-repairs")
    return home / "graded"


def _mean_ratings(out: Path) -> list[float]:
    found = defaultdict(list)
    with (out / "tournament.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["forfeited"] != "0":
                raise BenchmarkError(f"{row['id']} should not have forfeited. Use --keep to see why.")
            found[row["id"].partition("-")[0]].append(int(row["rating"]))
    return [fmean(found[f"depth{depth}"]) for depth in _DEPTHS]
