"""``python -m benchmarks``"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.bench import Bench
from benchmarks.figures import Row
from benchmarks.machine import describe_machine
from benchmarks.peers import PEERS
from benchmarks.processes import BenchmarkError
from benchmarks.report import render
from benchmarks.sections import SECTIONS
from benchmarks.sections.class_page import find_chromium
from benchmarks.sizes import FULL, QUICK


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--only", multiple=True, type=click.Choice(list(SECTIONS)), help="Run this section. Repeatable."
)
@click.option(
    "--skip", multiple=True, type=click.Choice(list(SECTIONS)), help="Leave this one out. Repeatable."
)
@click.option(
    "--peer", multiple=True, type=click.Choice(list(PEERS)), help="In eight, run this peer only. Repeatable."
)
@click.option("--quick", is_flag=True, help="Small batches, run once. Start-up then weighs too much.")
@click.option(
    "--runs", type=click.IntRange(1), metavar="N", help="Take N turns in each comparison that repeats."
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Path(__file__).parents[1] / "out" / "benchmarks",
    metavar="DIR",
    help="Where the peers stay installed, and the classes are built.  [default: out/benchmarks]",
)
@click.option(
    "--baseline",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The grader command of another version, to compare with in eight, nim and mixed.",
)
@click.option(
    "--real",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="Real students' work, for the section real. docs/performance.md says where to get it.",
)
@click.option("--keep", is_flag=True, help="Keep the classes and their results, to profile or look into.")
def main(
    only: tuple[str, ...],
    skip: tuple[str, ...],
    peer: tuple[str, ...],
    quick: bool,
    runs: int | None,
    cache: Path,
    baseline: Path | None,
    real: Path | None,
    keep: bool,
) -> None:
    """Measure the grader against its targets, and print the figures as Markdown.

    A missed target is only reported. A wrong or disputed score ends the run with status 1.
    """
    if sys.platform != "linux":
        raise click.ClickException("the benchmark needs Linux, to pin processes and read their memory.")
    sizes = QUICK if quick else FULL
    if runs:
        sizes = replace(sizes, runs=runs)
    machine = describe_machine()
    cache.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="run-", dir=cache))
    peers = [PEERS[name] for name in dict.fromkeys(peer or PEERS)]
    bench = Bench(sizes, peers, cache / "envs", scratch, baseline and baseline.absolute(), real)
    if quick:
        bench.notes.append("This was a quick run: its batches are too small to settle any target.")
    chosen = [name for name in SECTIONS if name in (only or SECTIONS) and name not in skip]
    rows: list[Row] = []
    try:
        if {"page", "desk"} & set(chosen):
            find_chromium()
        bench.warm_up()
        for name in chosen:
            for row in SECTIONS[name](bench):
                bench.announce(f"  {row.work}: {row.figure}")
                rows.append(row)
    except BenchmarkError as error:
        raise click.ClickException(str(error)) from None
    else:
        click.echo(render(bench, rows, machine))
    finally:
        if keep:
            bench.announce(f"the classes and results are in {scratch}")
        else:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
