"""The figures of a run, as Markdown."""

from collections.abc import Iterable, Sequence

from benchmarks import ours
from benchmarks.bench import Bench
from benchmarks.figures import Row, Timing, duration

_MET = {True: "yes", False: "**no**", None: ""}
_METHOD = (
    "A submission's time is the wall time of the whole batch, start-up included, divided by its size. "
    "Every process is pinned to the cores shown. No two submissions in a batch have the same code. "
    "Except in rerun and scale, the sides of a comparison take turns. Ratios are of medians."
)


def render(bench: Bench, rows: Sequence[Row], machine: str) -> str:
    peers = sorted(bench.peers_run, key=lambda peer: peer.name)
    tools = [("grader", ours.HOW), *((f"{peer.name} {peer.version}", peer.how) for peer in peers)]
    confinement = f"Confinement: {', '.join(sorted(bench.protections))}."
    blocks = [
        "## Targets",
        _table(
            ("Work", "Measured", "Figure", "Target", "Met"),
            ((row.work, row.measured, row.figure, row.target, _MET[row.met]) for row in rows),
        ),
        "## Timings",
        _table(
            ("Batch", "Size", "Cores", "Runs", "Median, whole", "Median, each", "Range, each"),
            map(_timing_cells, bench.timings),
        ),
        "## Method",
        machine,
        _table(("Tool", "How it was run"), tools),
        "\n".join(f"- {note}" for note in (_METHOD, confinement + " No peer is confined.", *bench.notes)),
    ]
    return "\n\n".join(blocks)


def _timing_cells(timing: Timing) -> Sequence[str]:
    counts = (f"{timing.size:,}", str(timing.cores), str(len(timing.runs)))
    least, most = (duration(end(timing.runs) / timing.size) for end in (min, max))
    spread = f"{least} to {most}" if len(timing.runs) > 1 else ""
    return (timing.what, *counts, duration(timing.whole), duration(timing.each), spread)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
