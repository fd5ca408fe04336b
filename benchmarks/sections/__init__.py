"""The sections of the benchmark. Each takes its measurements, and gives its rows of the table."""

from collections.abc import Callable, Iterable

from benchmarks.bench import Bench
from benchmarks.figures import Row
from benchmarks.sections import (
    class_page,
    clock,
    cluster,
    desk,
    grades,
    light,
    lines,
    real,
    referee,
    repairs,
    rubrics,
    scale,
    tournament,
    wasm,
)

SECTIONS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "real": real.real,
    "eight": light.eight,
    "wrong": light.wrong,
    "nim": rubrics.nim,
    "cold": rubrics.cold,
    "cores": scale.cores,
    "rerun": scale.rerun,
    "kalah": rubrics.kalah,
    "mixed": rubrics.mixed,
    "dask": cluster.dask,
    "scale": scale.scale,
    "page": class_page.page,
    "desk": desk.desk,
    "grades": grades.grades,
    "clock": clock.clock,
    "repairs": repairs.repairs,
    "lines": lines.lines,
    "referee": referee.referee,
    "ratings": tournament.ratings,
    "tournament": tournament.tournament,
    "wasm": wasm.speed,
    "same": wasm.same_grades,
}
