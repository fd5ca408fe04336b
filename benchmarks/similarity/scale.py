"""``python -m benchmarks.similarity.scale FOLDER``: time and memory as the class grows."""

import csv
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click

from benchmarks.classes.naming import Files
from benchmarks.machine import describe_machine
from benchmarks.ours import GRADER
from benchmarks.processes import BenchmarkError, Command, PeakMemory, run
from benchmarks.similarity.disguises import USUAL, Copy, Disguise, defined, pad, pieces, recomment, rename
from benchmarks.similarity.solutions import (
    Solutions,
    assignment_option,
    folder_argument,
    read_solutions,
)
from grader.assignment.planning import load_plan
from grader.batch.safe_writes import save_folder

_VARIANTS = 10
_COPY_EVERY = 100


def big_class(solutions: Solutions, size: int) -> Iterator[Files]:
    """Each function is from some solution, padded and renamed. One student in a hundred copies another."""
    random, required = Random(0), solutions.required
    variants = []
    vary: Disguise = (pad, rename, recomment)
    for text in solutions.texts * _VARIANTS:
        copy = Copy(text, random, required, "")
        for step in vary:
            step(copy)
        variants.append(pieces(copy.text))
    for number in range(size):
        if number % _COPY_EVERY == 1:
            copy = Copy(text, random, required, "")
            for step in USUAL["All five"]:
                step(copy)
            yield copy.files(solutions.file)
            continue
        own = [piece for piece in random.choice(variants) if defined(piece) not in required]
        own += (piece for name in required for piece in random.choice(variants) if defined(piece) == name)
        text = "\n".join(own)
        yield {solutions.file: text}


def measure(solutions: Solutions, rubric: Path, size: int) -> str:
    home = rubric.with_name(str(size))
    for number, files in enumerate(big_class(solutions, size)):
        save_folder({name: text.encode() for name, text in files.items()}, home / "class" / f"{number:05}")
    grading, _ = _cost(
        [GRADER, "batch", rubric, "class", "--out", "out", "--no-repairs", "--jobs", "1"], home
    )
    seconds, megabytes = _cost([GRADER, "similar", "out"], home)
    with (home / "out" / "similar.csv").open(encoding="utf-8-sig", newline="") as table:
        pairs = {(int(row["id_a"]), int(row["id_b"])) for row in csv.DictReader(table)}
    planted = {(number - 1, number) for number in range(1, size, _COPY_EVERY)}
    return (
        f"| {size:,} | {grading:.0f} s | {seconds:.1f} s | {megabytes:.0f} MB "
        f"| {len(planted & pairs)} of {len(planted)} | {len(pairs):,} |"
    )


def _cost(command: Command, folder: Path) -> tuple[float, float]:
    """The CPU seconds of the command and of the children that it waited for, and its peak megabytes."""
    before, memory = sum(os.times()[2:4]), PeakMemory()
    run(command, folder, watch=memory)
    return sum(os.times()[2:4]) - before, memory.bytes / 2**20


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@folder_argument
@assignment_option
@click.option(
    "--size", "sizes", type=click.IntRange(2), multiple=True, default=(1000, 10_000), help="Repeatable."
)
def main(folder: Path, assignment: str, sizes: tuple[int, ...]) -> None:
    """Grade and compare big classes that are put together from the solutions in FOLDER. It needs Linux.

    They are graded on the rubric's first check alone, which is about the least that grading can cost.
    """
    solutions = read_solutions(folder, assignment, None, 2)
    dropped = [check.id for check in load_plan(assignment).checks[1:]]
    parent = str(Path(assignment).absolute()) if Path(assignment).is_file() else assignment
    click.echo(f"{describe_machine()}\n")
    click.echo("| Students | CPU to grade | CPU to compare | Peak memory | Copies listed | Pairs listed |")
    click.echo("|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as work:
        rubric = Path(work, "one-check.toml")
        rubric.write_text(f"extends = {json.dumps(parent)}\ndrop = {json.dumps(dropped)}\n", encoding="utf-8")
        for size in sizes:
            try:
                click.echo(measure(solutions, rubric, size))
            except BenchmarkError as error:
                raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
