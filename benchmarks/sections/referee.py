"""Two random players of connect-four under our referee, beside kaggle-environments' ConnectX."""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks import ours
from benchmarks.bench import Bench, Trial
from benchmarks.figures import Row, faster
from benchmarks.peers.peer import environment_with
from benchmarks.processes import BenchmarkError, pinned, run, timed
from grader.assignment.shipped import ROOT

_KAGGLE = "kaggle-environments==1.33.3"
_AGENT = """\
import random

def choose_move(board, time_left):
    return random.choice(board.legal_moves())
"""
# The opponent is the same code, in a sandbox of its own. Both start from the empty board, as in ConnectX.
_RUBRIC = """\
extends = "connect-four"
drop = ["search", "tactics", "play"]

[checks.chance.games]
opponent = "chance.choose_move"
games = {games}
levels = {{ 25 = 1 }}
"""
_CONNECTX = """\
import time
from kaggle_environments import evaluate

started = time.perf_counter()
results = evaluate("connectx", ["random", "random"], num_episodes={games})
assert len(results) == {games} and all(sum(rewards) == 0 for rewards in results)
print(time.perf_counter() - started)
"""


def referee(bench: Bench) -> Iterator[Row]:
    games, folder = 4 * bench.sizes.ours, bench.new_folder("referee")
    (folder / "reference" / "chance").mkdir(parents=True)
    (folder / "rubrics").mkdir()
    game = (ROOT / "reference" / "connect-four" / "play.py").read_text()
    (folder / "reference" / "chance" / "play.py").write_text(f"{game}\nOPENING = 0\n")
    (folder / "reference" / "chance" / "chance.py").write_text(_AGENT)
    (folder / "rubrics" / "chance.toml").write_text(_RUBRIC.format(games=games))
    (folder / "agent.py").write_text(_AGENT)
    # Its other games need libraries of many gigabytes.
    installs = [["--no-deps", _KAGGLE], ["jsonschema", "numpy", "requests"]]
    python = environment_with(installs, bench.environments / "kaggle", bench.announce) / "bin" / "python"

    def grade() -> None:
        run([ours.GRADER, "grade", "chance", "agent.py", "--format", "json", "--out", "result.json"], folder)
        result = json.loads((folder / "result.json").read_bytes())
        tally = result["checks"][0]["tally"]
        if tally["won"] + tally["drawn"] + tally["lost"] != games or result["status"] != "graded":
            raise BenchmarkError(f"two random players did not finish their games: {tally}")
        bench.protections &= set(result["protections"])

    def connectx() -> float:
        with pinned(1):
            return float(run([python, "-c", _CONNECTX.format(games=bench.sizes.ours)], folder).split()[-1])

    grade()  # compiles the plan
    own, other = bench.by_turns(
        Trial("grader, games of two random players", games, 1, partial(timed, 1, grade)),
        Trial(f"{_KAGGLE}, the same", bench.sizes.ours, 1, connectx),
    )
    yield faster("A game of two random players, against ConnectX", own.each, other.each, 4)
    bench.notes.append(
        "Our games are timed as one whole `grader grade`, with both players confined. "
        "For ConnectX only the call of `evaluate` is timed, and nothing is confined."
    )
