"""``python -m benchmarks.similarity.scale FOLDER``: time and memory as the class grows."""

import csv
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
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
from grader.batch.results_folder import ResultsFolder
from grader.grading.planning import load_plan
from grader.model.result import Submitter
from grader.results.database import pack
from grader.results.opening import open_records
from grader.safe_writes import save_folder
from grader.sites.downloads.merge_uploads import Upload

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


def grade(solutions: Solutions, assignment: str, size: int, home: Path) -> float:
    """The CPU seconds, on the rubric's first check alone: about the least that grading can cost."""
    dropped = [check.id for check in load_plan(assignment).checks[1:]]
    parent = str(Path(assignment).absolute()) if Path(assignment).is_file() else assignment
    (home / "one.toml").write_text(f"extends = {json.dumps(parent)}\ndrop = {json.dumps(dropped)}\n")
    for number, files in enumerate(big_class(solutions, size)):
        save_folder(_encoded(files), home / "class" / f"{number:05}")
    return _cost([GRADER, "batch", "one.toml", "class", "--out", "out", "--no-repairs", "--jobs", "1"], home)[
        0
    ]


def grow(solutions: Solutions, size: int, out: Path) -> None:
    """Adds students to the records without grading them. Each has their own code and another's result."""
    records = open_records(out)
    graded = list(records.ledger.entries.values())
    for number, files in islice(enumerate(big_class(solutions, size)), len(graded), None):
        entry, student = graded[number % len(graded)], Submitter(f"{number:05}", "")
        work = records.store.keep_work(Upload(_encoded(files)))
        records.store.keep_result(
            student.id, entry.graded.grading, work, pack(records.automatic(entry.graded))
        )
        records.ledger.record(replace(entry, graded=replace(entry.graded, student=student, work=work)))
    ResultsFolder(records).save_run(replace(records.run, students=tuple(records.ledger.entries)))


def measure(size: int, home: Path) -> str:
    seconds, megabytes = _cost([GRADER, "similar", "out"], home)
    with (home / "out" / "similar.csv").open(encoding="utf-8-sig", newline="") as table:
        pairs = {(int(row["id_a"]), int(row["id_b"])) for row in csv.DictReader(table)}
    planted = {(number - 1, number) for number in range(1, size, _COPY_EVERY)}
    return (
        f"| {size:,} | {seconds:.1f} s | {1000 * seconds / size:.1f} ms | {megabytes:.0f} MB "
        f"| {len(planted & pairs)} of {len(planted)} | {len(pairs):,} |"
    )


def _encoded(files: Files) -> dict[str, bytes]:
    return {name: text.encode() for name, text in files.items()}


def _cost(command: Command, folder: Path) -> tuple[float, float]:
    """The CPU seconds of the command and of the children that it waited for, and its peak megabytes."""
    before, memory = sum(os.times()[2:4]), PeakMemory()
    run(command, folder, watch=memory)
    return sum(os.times()[2:4]) - before, memory.bytes / 2**20


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@folder_argument
@assignment_option
@click.option(
    "--size", "sizes", type=click.IntRange(2), multiple=True, default=(100, 1000, 10_000), help="Repeatable."
)
def main(folder: Path, assignment: str, sizes: tuple[int, ...]) -> None:
    """Compare big classes that are put together from the solutions in FOLDER. It needs Linux.

    Only the smallest class is graded.
    """
    solutions = read_solutions(folder, assignment, None, 2)
    click.echo(f"{describe_machine()}\n")
    with tempfile.TemporaryDirectory() as work:
        try:
            seconds = grade(solutions, assignment, min(sizes), Path(work))
            click.echo(f"Grading {min(sizes):,} on one check took {seconds:.0f} s of CPU time.\n")
            click.echo("| Students | CPU time | For each | Peak memory | Copies listed | Pairs listed |")
            click.echo("|--:" * 6 + "|")
            for size in sorted(sizes):
                grow(solutions, size, Path(work, "out"))
                click.echo(measure(size, Path(work)))
        except BenchmarkError as error:
            raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
