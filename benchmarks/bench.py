"""One run of the benchmark: its classes, and the timings taken so far."""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import ours
from benchmarks.classes.rolls import Kind, Roll, light_right, sort_of, write_class
from benchmarks.figures import Timing
from benchmarks.peers.peer import Peer
from benchmarks.processes import PeakMemory, timed
from benchmarks.sizes import Sizes
from grader.sandbox.confinement import PROTECTIONS


@dataclass(frozen=True)
class Trial:
    """One side of a comparison. ``run`` does it afresh, and gives the seconds that count."""

    what: str
    size: int
    cores: int
    run: Callable[[], float]


@dataclass(frozen=True)
class Batch:
    seconds: float
    source: Path
    out: Path
    kinds: dict[str, Kind]
    peak_bytes: int
    """0 unless memory was sampled."""


@dataclass
class Bench:
    sizes: Sizes
    peers: list[Peer]
    """Those to compare on the eight checks."""
    environments: Path
    scratch: Path
    baseline: Path | None = None
    """The ``grader`` command of another version, to take turns with this one."""
    real: Path | None = None
    """Real students' work, laid out as ``sections/real.py`` says."""
    timings: list[Timing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    protections: set[str] = field(default_factory=lambda: set(PROTECTIONS))
    peers_run: set[Peer] = field(default_factory=set)
    _classes: dict[tuple[Roll, int], tuple[Path, dict[str, Kind]]] = field(default_factory=dict)
    _batches: dict[tuple[object, ...], Batch] = field(default_factory=dict)
    _started: float = field(default_factory=time.monotonic)

    def announce(self, text: str) -> None:
        print(f"[{time.monotonic() - self._started:4.0f} s] {text}", file=sys.stderr, flush=True)

    def new_folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.scratch))

    def record(self, what: str, size: int, cores: int, runs: list[float]) -> Timing:
        self.timings.append(Timing(what, size, cores, tuple(runs)))
        return self.timings[-1]

    def class_of(self, roll: Roll, size: int) -> tuple[Path, dict[str, Kind]]:
        if (roll, size) not in self._classes:
            folder = self.new_folder(f"class-{roll.__name__}-{size}")
            self._classes[roll, size] = folder, write_class(roll, size, folder)
        return self._classes[roll, size]

    def warm_up(self) -> None:
        """The first command after an edit compiles the grader's bytecode, which no user waits for twice."""
        ours.batch("nim", self.class_of(light_right, 1)[0], self.new_folder("warm-up"))

    def by_turns(self, *trials: Trial, rounds: int | None = None) -> list[Timing]:
        """A shared machine's speed drifts from minute to minute. Taking turns gives each the same share."""
        runs: list[list[float]] = [[] for _ in trials]
        for _ in range(rounds or self.sizes.runs):
            for trial, seconds in zip(trials, runs, strict=True):
                self.announce(f"{trial.what}: {trial.size} on {trial.cores} of the cores")
                seconds.append(trial.run())
        return [
            self.record(trial.what, trial.size, trial.cores, seconds)
            for trial, seconds in zip(trials, runs, strict=True)
        ]

    def trial(self, rubric: str | Path, roll: Roll, size: int, cores: int, *options: str) -> Trial:
        what = ", ".join([_describe(rubric, roll), *(f"`{flag}`" for flag in options[:1])])
        return Trial(what, size, cores, lambda: self._grade(rubric, roll, size, cores, *options).seconds)

    def baseline_trials(self, rubric: str | Path, roll: Roll, size: int, cores: int) -> list[Trial]:
        """One, if there is a baseline. Its marks are its own affair, but it must have been confined."""

        def run(program: Path) -> float:
            source, out = self.class_of(roll, size)[0], self.new_folder("baseline")
            seconds = timed(
                cores, partial(ours.batch, rubric, source, out, "--jobs", str(cores), program=program)
            )
            ours.confirm(out, size, lambda result: True)
            return seconds

        what = f"baseline {_describe(rubric, roll)}"
        return [Trial(what, size, cores, partial(run, self.baseline))] if self.baseline else []

    def batch(
        self, rubric: str | Path, roll: Roll, size: int, cores: int, *options: str, sample: bool = False
    ) -> Batch:
        """A batch that is run once, however many sections look at its results."""
        key = (rubric, roll, size, cores, options, sample)
        if key not in self._batches:
            what = _describe(rubric, roll) + ", memory sampled" * sample
            self.announce(f"{what}: {size} on {cores} of the cores")
            self._batches[key] = self._grade(rubric, roll, size, cores, *options, sample=sample)
            self.record(what, size, cores, [self._batches[key].seconds])
        return self._batches[key]

    def _grade(
        self, rubric: str | Path, roll: Roll, size: int, cores: int, *options: str, sample: bool = False
    ) -> Batch:
        """Time ``grader batch`` into a new folder, and confirm its marks."""
        source, kinds = self.class_of(roll, size)
        options = ("--regrade", *options, *(() if "--scheduler" in options else ("--jobs", str(cores))))
        memory, out = PeakMemory(), self.new_folder(f"results-{roll.__name__}-{size}")
        grade = partial(ours.batch, rubric, source, out, *options, watch=memory if sample else None)
        seconds = timed(cores, grade)
        self.protections &= ours.confirm(out, size, partial(_is_as_meant, kinds))
        return Batch(seconds, source, out, kinds, memory.bytes)


def _describe(rubric: str | Path, roll: Roll) -> str:
    return f"grader, `{Path(rubric).stem}`, {sort_of(roll)} work"


def _is_as_meant(kinds: dict[str, Kind], result: dict[str, Any]) -> bool:
    kind = kinds[result["student"]["id"]]
    if kind is Kind.HANGING:
        return any(check["verdict"] == "timeout" for check in result["checks"])
    return bool(result["automatic_score"] == result["max_score"]) == (kind is not Kind.WRONG)
