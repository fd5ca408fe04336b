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


def right_nim(bench: Bench, cores: int, scheduler: str = "") -> Trial:
    return bench.trial("nim", nim_right, bench.sizes.ours, cores, scheduler)


def nim(bench: Bench) -> Iterator[Row]:
    whole, pytest = bench.by_turns(right_nim(bench, 1), on_right_work(bench, PEERS["pytest"]))
    yield share("All of `nim` on one core, against pytest's eight checks", whole.each, pytest.each, 1 / 3)


def cold(bench: Bench) -> Iterator[Row]:
    source, students = bench.class_of(nim_right, bench.sizes.cold)
    bench.announce("grader grade nim")
    commands = [partial(ours.grade_right_work, "nim", source / name) for name in students]
    for cores, where in ((1, "one core"), (2, "two cores")):
        runs, theirs = one_by_one(bench, PEERS["pytest"], cores, commands)
        timing = bench.record("`grader grade nim`, a new process and student each time", 1, cores, runs)
        pytest = bench.record("pytest, `eight`, by turns with that", 1, cores, theirs).each
        yield share(f"One `grader grade nim` on {where}, against one pytest run", timing.each, pytest, 1.5)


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
    kinds = ", ".join(f"{count} {kind.value}" for kind, count in Counter(batch.kinds.values()).most_common())
    bench.notes.append(f"The mixed class has {kinds}. Wrong work is drawn from the known mistakes of `nim`.")
