"""The whole of a shipped rubric: in a batch, from cold, and on a class such as a course really has."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from benchmarks import ours
from benchmarks.bench import Bench, Trial
from benchmarks.classes.rolls import kalah_right, nim_mixed, nim_right
from benchmarks.comparison import on_right_work, one_by_one
from benchmarks.figures import Row, duration, share
from benchmarks.peers import PEERS
from benchmarks.processes import timed

_OWN_RUBRIC = 'extends = "nim"\n[checks]\nnim.moves.points = 20\n'


def right_nim(bench: Bench, cores: int, *options: str) -> Trial:
    return bench.trial("nim", nim_right, bench.sizes.ours, cores, *options)


def nim(bench: Bench) -> Iterator[Row]:
    whole, pytest, *baseline = bench.by_turns(
        right_nim(bench, 1),
        on_right_work(bench, PEERS["pytest"]),
        *bench.baseline_trials("nim", nim_right, bench.sizes.ours, 1),
    )
    yield share("All of `nim` on one core, against pytest's eight checks", whole.each, pytest.each, 1 / 3)
    for other in baseline:
        yield share("All of `nim` on one core, against the baseline", whole.each, other.each, 1)


def cold(bench: Bench) -> Iterator[Row]:
    source, students = bench.class_of(nim_right, bench.sizes.cold)
    rubric = bench.new_folder("course") / "own.toml"
    rubric.write_text(_OWN_RUBRIC, encoding="utf-8")
    bench.announce("grader grade, with a course's own rubric")
    commands = [partial(ours.grade_right_work, rubric, source / name) for name in students]
    bench.record("`grader grade`, the first time with a rubric", 1, 1, [timed(1, commands[0])])
    for cores, where in ((1, "one core"), (2, "two cores")):
        runs, theirs = one_by_one(bench, PEERS["pytest"], cores, commands)
        timing = bench.record("`grader grade`, a new process and student each time", 1, cores, runs)
        pytest = bench.record("pytest, `eight`, by turns with that", 1, cores, theirs).each
        yield share(f"One `grader grade` on {where}, against one pytest run", timing.each, pytest, 1.5)


def kalah(bench: Bench) -> Iterator[Row]:
    timing, nim = bench.by_turns(bench.trial("kalah", kalah_right, bench.sizes.kalah, 1), right_nim(bench, 1))
    yield share("All of `kalah` on one core, against `nim`", timing.each, nim.each, 2)


def mixed(bench: Bench) -> Iterator[Row]:
    size = bench.sizes.ours
    batch = bench.batch("nim", nim_mixed, size, 2)
    written = sum(path.stat().st_size for path in batch.out.rglob("*") if path.is_file())
    yield Row(
        f"A mixed class of {size} on two cores",
        f"{duration(batch.seconds)}, {written / 1e6:.1f} MB written",
        f"{duration(batch.seconds / size)} and {written / size / 1e3:.0f} kB each",
    )
    for other in bench.by_turns(*bench.baseline_trials("nim", nim_mixed, size, 2), rounds=1):
        yield share("The mixed class, against the baseline", batch.seconds, other.whole, 1)
    kinds = ", ".join(f"{count} {kind.value}" for kind, count in Counter(batch.kinds.values()).most_common())
    bench.notes.append(f"The mixed class has {kinds}. Wrong work is drawn from the known mistakes of `nim`.")
