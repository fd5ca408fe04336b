"""One run of the benchmark. It takes each measurement once, however many sections ask for it."""

import sys
import tempfile
import time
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
class Batch:
    timing: Timing
    source: Path
    out: Path
    """The results of the last run."""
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
    timings: list[Timing] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    protections: set[str] = field(default_factory=lambda: set(PROTECTIONS))
    peer_timings: dict[tuple[Peer, Roll], Timing] = field(default_factory=dict)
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

    def batch(
        self,
        rubric: str | Path,
        roll: Roll,
        size: int,
        cores: int,
        runs: int,
        *,
        scheduler: str | None = None,
        sample: bool = False,
    ) -> Batch:
        """Time ``grader batch``, into a new folder each time, and confirm its marks."""
        key = (rubric, roll, size, cores, runs, scheduler, sample)
        if key in self._batches:
            return self._batches[key]
        what = f"grader, `{Path(rubric).stem}`, {sort_of(roll)} work"
        what += ", on Dask" * bool(scheduler) + ", memory sampled" * sample
        self.announce(f"{what}: {size} submissions on {cores} of the cores")
        source, kinds = self.class_of(roll, size)
        options = ("--regrade", *(("--scheduler", scheduler) if scheduler else ("--jobs", str(cores))))
        memory, seconds = PeakMemory(), []
        for _ in range(runs):
            out = self.new_folder(f"results-{roll.__name__}-{size}")
            grade = partial(ours.batch, rubric, source, out, *options, watch=memory if sample else None)
            seconds.append(timed(cores, grade))
            self.protections &= ours.confirm(out, size, partial(_is_as_meant, kinds))
        self._batches[key] = Batch(self.record(what, size, cores, seconds), source, out, kinds, memory.bytes)
        return self._batches[key]


def _is_as_meant(kinds: dict[str, Kind], result: dict[str, Any]) -> bool:
    kind = kinds[result["student"]["id"]]
    if kind is Kind.HANGING:
        return any(check["verdict"] == "timeout" for check in result["checks"])
    return bool(result["score"] == result["max_score"]) == (kind is not Kind.WRONG)
