"""Timing a peer on the eight checks, and confirming that it marks as the grader does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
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
    return time_peer(bench, peer, light_right, _full_marks(size), runs)


def by_turns(
    bench: Bench, peer: Peer, cores: int, commands: Sequence[Callable[[], object]]
) -> tuple[list[float], list[float]]:
    """The times of our commands, and of one run of the peer after each.

    A shared machine's speed drifts from minute to minute, and taking turns gives both the same share of it.
    """
    desk = _desk(bench, peer, light_right, len(commands))
    ours, theirs = [], []
    for command, folder in zip(commands, desk.students, strict=True):
        ours.append(timed(cores, command))
        theirs.append(timed(cores, partial(peer.grade, replace(desk, students=(folder,)))))
    _confirm(peer, peer.read(desk), _full_marks(len(commands)))
    return ours, theirs


def time_peer(bench: Bench, peer: Peer, roll: Roll, expected: Passed, runs: int) -> Timing:
    """``expected`` is what the grader makes of the first students of the roll."""
    if (peer, roll) not in bench.peer_timings:
        what, seconds = f"{peer.name}, `eight`, {sort_of(roll)} work", []
        bench.announce(f"{what}: {len(expected)} submissions on 1 of the cores")
        for _ in range(runs):
            desk = _desk(bench, peer, roll, len(expected))
            seconds.append(timed(1, partial(peer.grade, desk)))
            _confirm(peer, peer.read(desk), expected)
        bench.peer_timings[peer, roll] = bench.record(what, len(expected), 1, seconds)
    return bench.peer_timings[peer, roll]


def _desk(bench: Bench, peer: Peer, roll: Roll, size: int) -> Desk:
    environment = install(peer, bench.environments, bench.announce)
    folder = bench.new_folder(peer.name)
    names = write_class(roll, size, folder / "class")
    desk = Desk(environment, folder, tuple(folder / "class" / name for name in names))
    peer.prepare(desk)
    return desk


def _full_marks(size: int) -> Passed:
    everything = frozenset(check.name for check in light_checks())
    return {student(number): everything for number in range(size)}


def _confirm(peer: Peer, theirs: Passed, expected: Passed) -> None:
    for name, checks in expected.items():
        if name not in theirs:
            raise BenchmarkError(f"{peer.name} gave {name} no score.")
        if theirs[name] != checks:
            raise BenchmarkError(
                f"the scores disagree. For {name}, {peer.name} passes {sorted(theirs[name])} "
                f"and the grader passes {sorted(checks)}. Use --keep to look at the work."
            )
