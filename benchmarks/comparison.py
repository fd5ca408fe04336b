"""Timing a peer on the eight checks, and confirming that it marks as the grader does."""

from functools import partial

from benchmarks.bench import Bench
from benchmarks.checks import Passed, light_checks
from benchmarks.classes.naming import student
from benchmarks.classes.rolls import Roll, light_right, sort_of, write_class
from benchmarks.figures import Timing
from benchmarks.peers.peer import Desk, Peer, install
from benchmarks.processes import BenchmarkError, timed


def on_right_work(bench: Bench, peer: Peer) -> Timing:
    """Full marks are expected here, as they are of the grader."""
    sizes = bench.sizes
    size, runs = (sizes.kernel_peer, sizes.long_runs) if peer.starts_kernels else (sizes.peer, sizes.runs)
    everything = frozenset(check.name for check in light_checks())
    return time_peer(bench, peer, light_right, {student(number): everything for number in range(size)}, runs)


def time_peer(bench: Bench, peer: Peer, roll: Roll, expected: Passed, runs: int) -> Timing:
    """``expected`` is what the grader makes of the first students of the roll."""
    if (peer, roll) not in bench.peer_timings:
        environment = install(peer, bench.environments, bench.announce)
        what, seconds = f"{peer.name}, `eight`, {sort_of(roll)} work", []
        bench.announce(f"{what}: {len(expected)} submissions on 1 of the cores")
        for _ in range(runs):
            folder = bench.new_folder(peer.name)
            names = write_class(roll, len(expected), folder / "class")
            desk = Desk(environment, folder, tuple(folder / "class" / name for name in names))
            peer.prepare(desk)
            seconds.append(timed(1, partial(peer.grade, desk)))
            _confirm(peer, peer.read(desk), expected)
        bench.peer_timings[peer, roll] = bench.record(what, len(expected), 1, seconds)
    return bench.peer_timings[peer, roll]


def _confirm(peer: Peer, theirs: Passed, expected: Passed) -> None:
    for name, checks in expected.items():
        if name not in theirs:
            raise BenchmarkError(f"{peer.name} gave {name} no score.")
        if theirs[name] != checks:
            raise BenchmarkError(
                f"the scores disagree. For {name}, {peer.name} passes {sorted(theirs[name])} "
                f"and the grader passes {sorted(checks)}. Use --keep to look at the work."
            )
