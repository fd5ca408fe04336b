"""The grader beside its peers, on the eight checks: with right work, and with wrong."""

from collections.abc import Iterator

from benchmarks import ours
from benchmarks.bench import Bench
from benchmarks.checks import RUBRIC, Passed, light_checks
from benchmarks.classes.rolls import LIGHT_MISTAKES, light_right, light_wrong, nim_wrong
from benchmarks.comparison import on_right_work, peer_trial
from benchmarks.figures import Row, faster, share
from benchmarks.peers import PEERS
from benchmarks.processes import BenchmarkError

_TIMES_AS_FAST = {
    "gradescope-utils": 3,
    "pytest": 15,
    "otter-grader": 100,
    "nbgrader": 100,
    "the baseline": 1,
}


def eight(bench: Bench) -> Iterator[Row]:
    sizes = bench.sizes
    expected = _marks_of_wrong_work(bench, len(LIGHT_MISTAKES))
    for check in light_checks():
        if all(check.name in checks for checks in expected.values()):
            raise BenchmarkError(f"no wrong submission fails {check.name}, so agreeing on it shows nothing.")
    # Wrong work goes first, and warms each peer's caches for the batches that count.
    bench.by_turns(*(peer_trial(bench, peer, light_wrong, expected) for peer in bench.peers), rounds=1)
    right, *theirs = bench.by_turns(
        bench.trial(RUBRIC, light_right, sizes.ours, 1),
        *(on_right_work(bench, peer) for peer in bench.peers),
        *bench.baseline_trials(RUBRIC, light_right, sizes.ours, 1),
    )
    for name, timing in zip([*(peer.name for peer in bench.peers), "the baseline"], theirs, strict=False):
        work = f"The eight checks on one core, against {name}"
        yield faster(work, right.each, timing.each, _TIMES_AS_FAST.get(name))
    scores = ", ".join(str(len(checks)) for checks in expected.values())
    bench.notes.append(
        "Every peer gave full marks to all the right work that it was timed on, and failed each check that "
        f"the grader fails on {len(expected)} wrong submissions that score {scores}."
    )


def wrong(bench: Bench) -> Iterator[Row]:
    size, expected = bench.sizes.wrong, _marks_of_wrong_work(bench, bench.sizes.peer)
    light, unittest, whole, pytest = bench.by_turns(
        bench.trial(RUBRIC, light_wrong, size, 1, "--no-repairs"),
        peer_trial(bench, PEERS["gradescope-utils"], light_wrong, expected),
        bench.trial("nim", nim_wrong, size, 1),
        peer_trial(bench, PEERS["pytest"], light_wrong, expected),
    )
    work = "Wrong work on the eight checks without repairs, against gradescope-utils"
    yield faster(work, light.each, unittest.each, 1)
    work = "Wrong work on all of `nim` with repairs, against pytest's eight checks"
    yield share(work, whole.each, pytest.each, 1 / 2)


def _marks_of_wrong_work(bench: Bench, size: int) -> Passed:
    batch = bench.batch(RUBRIC, light_wrong, size, 1)
    passed = ours.passed(batch.out)
    return {name: passed[name] for name in batch.kinds}
