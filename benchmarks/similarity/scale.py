"""``python -m benchmarks.similarity.scale FOLDER``: time and memory as the class grows."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import click

from benchmarks.classes.naming import Files
from benchmarks.machine import describe_machine
from benchmarks.similarity.disguises import USUAL, Copy, Disguise, defined, pad, pieces, recomment, rename
from benchmarks.similarity.solutions import Solutions, assignment_option, folder_argument, read_solutions
from grader.similarity.ranking import ClassComparison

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


def measure(solutions: Solutions, size: int) -> str:
    handed_in = list(big_class(solutions, size))
    started = time.process_time()
    entrants = [solutions.entrant(number, files) for number, files in enumerate(handed_in)]
    pairs = ClassComparison(entrants, solutions.outline).rank().pairs
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    planted = {(number - 1, number) for number in range(1, size, _COPY_EVERY)}
    found = planted.intersection((int(pair.a.id), int(pair.b.id)) for pair in pairs)
    return (
        f"| {size:,} | {seconds:.1f} s | {1000 * seconds / size:.1f} ms | {megabytes:.0f} MB "
        f"| {len(found)} of {len(planted)} | {len(pairs):,} |"
    )


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@folder_argument
@assignment_option
@click.option(
    "--size", "sizes", type=click.IntRange(2), multiple=True, default=(1000, 3000, 10_000), help="Repeatable."
)
def main(folder: Path, assignment: str, sizes: tuple[int, ...]) -> None:
    """Compare big classes that are put together from the solutions in FOLDER. It needs Linux."""
    solutions = read_solutions(folder, assignment, 2)
    click.echo(f"{describe_machine()}\n")
    click.echo(
        "| Students | CPU time | For each | Peak memory | Copies listed | Pairs listed |\n" + "|--:" * 6 + "|"
    )
    for size in sizes:
        # A fresh process, since a peak of memory is never forgotten.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            click.echo(process.submit(measure, solutions, size).result())


if __name__ == "__main__":
    main()
