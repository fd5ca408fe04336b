"""How much the counted clock slows an agent, and how near a counted second is to a real one."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import agents
from benchmarks.bench import Bench
from benchmarks.figures import Row, share
from grader.runner import counted_clock
from grader.runner.counting import runnable

_TURNS = 15


def clock(bench: Bench) -> Iterator[Row]:
    counted: dict[str, Any] = {}
    exec(runnable(Path(agents.__file__).read_text(), "agents.py", is_counted=True), counted)
    for style, plain in agents.STYLES.items():
        turns = [(_seconds(counted["STYLES"][style]), _seconds(plain)) for _ in range(_TURNS)]
        with_clock, without = map(min, zip(*turns, strict=True))
        yield share(f"On the counted clock: {style}", with_clock, without, 1.5)
        counted_clock.restart()
        counted["STYLES"][style]()
        pace = with_clock / counted_clock.elapsed()
        yield Row(f"A counted second: {style}", f"{counted_clock.elapsed():.3f} s counted", f"{pace:.2f} s")
    bench.notes.append(f"Each agent's time is the least processor time of {_TURNS} turns.")


def _seconds(search: Callable[[], object]) -> float:
    start = time.process_time()
    search()
    return time.process_time() - start
