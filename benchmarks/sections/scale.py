"""More cores, more submissions, and the same ones again."""

from collections.abc import Iterator
from functools import partial
from statistics import mean

from benchmarks import ours
from benchmarks.bench import Batch, Bench
from benchmarks.classes.rolls import nim_right
from benchmarks.figures import Row, faster, share
from benchmarks.processes import SAMPLE_SECONDS, timed
from benchmarks.sections.rubrics import right_nim

_MOST_MB = 300


def cores(bench: Bench) -> Iterator[Row]:
    one, two = bench.by_turns(right_nim(bench, 1), right_nim(bench, 2))
    yield faster("`nim` on two cores, against one", two.each, one.each, 1.8)


def rerun(bench: Bench) -> Iterator[Row]:
    size = bench.sizes.medium
    first = bench.batch("nim", nim_right, size, 2)
    runs = [timed(2, partial(ours.batch, "nim", first.source, first.out)) for _ in range(bench.sizes.runs)]
    again = bench.record("grader, `nim`, a rerun with nothing changed", size, 2, runs)
    yield share(f"A rerun of {size:,}, against the first run", again.whole, first.seconds, 1 / 20)


def sampled(bench: Bench, size: int, turn: int = 0) -> Batch:
    """With a decision stored for every student."""
    overrides = bench.scratch / f"overrides-{size}-{turn}.csv"
    rows = (f"{name},100,Shown in the lab\n" for name in bench.class_of(nim_right, size)[1])
    overrides.write_text("".join(["id,score,reason\n", *rows]), encoding="utf-8")
    return bench.batch("nim", nim_right, size, 2, "--overrides", str(overrides), sample=True)


def scale(bench: Bench) -> Iterator[Row]:
    small, large = bench.sizes.medium, bench.sizes.large
    # A machine's speed drifts during the long batch, so short ones run before it and after it.
    before = [sampled(bench, small, turn) for turn in (1, 2)]
    more = sampled(bench, large)
    after = [sampled(bench, small, turn) for turn in (3, 4)]
    fewer, seconds = before[0], mean(each.seconds for each in (*before, *after))
    yield share(f"{large:,} submissions, against {small:,}", more.seconds, seconds, 11)
    peak = more.peak_bytes / 1e6
    measured = f"{peak:.0f} MB against {fewer.peak_bytes / 1e6:.0f} MB for {small:,}"
    yield Row(f"Memory for {large:,}", measured, f"{peak:.0f} MB", f"under {_MOST_MB} MB", peak < _MOST_MB)
    bench.notes.append(
        f"Memory is the peak of PSS summed over the process tree, sampled every {SAMPLE_SECONDS} s. "
        "Sampling takes some processor time, so only the batches marked for it are sampled."
    )
