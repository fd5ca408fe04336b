"""``python -m benchmarks.similarity.copies FOLDER``: how well planted copies stand out."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from random import Random

import click

from benchmarks.processes import BenchmarkError
from benchmarks.similarity.detectors import Scores, copydetect, ours
from benchmarks.similarity.disguises import HARDER, USUAL, Copy, Disguise
from benchmarks.similarity.solutions import (
    Solutions,
    assignment_option,
    folder_argument,
    read_solutions,
    skeleton_option,
)
from grader.similarity.pairs import Entrant
from grader.similarity.shortlist import Pair

STUDENTS = 30
"""The independent solutions in each class. The copies come on top."""

Plants = Mapping[str, Sequence[Disguise]]
"""By name, the copies that are made of one solution."""

CLASSES: dict[str, Plants] = {
    "no copies": {},
    "17 planted pairs": {
        **{name: [disguise] for name, disguise in USUAL.items()},
        "A ring of five": list(USUAL.values())[-4:],
    },
    "3 harder pairs": {name: [disguise] for name, disguise in HARDER.items()},
}


@dataclass
class Tally:
    planted: Counter[str] = field(default_factory=Counter)
    above: Counter[str] = field(default_factory=Counter)
    """Those that score more than 99% of their class's independent pairs."""
    listed: Counter[str] = field(default_factory=Counter)
    lengths: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, sort: str, scores: Scores, planted: Mapping[Pair, str]) -> None:
        independent = [scores.of_pair[pair] for pair in combinations(range(STUDENTS), 2)]
        self.lengths[sort].append(len(scores.listed))
        for pair, name in planted.items():
            self.planted[name] += 1
            self.above[name] += sum(each < scores.of_pair[pair] for each in independent) >= 0.99 * len(
                independent
            )
            self.listed[name] += pair in scores.listed


def plant(solutions: Solutions, plants: Plants, random: Random) -> tuple[list[Entrant], dict[Pair, str]]:
    spare, *texts = random.sample(solutions.texts, STUDENTS + 1)
    handed_in = [solutions.entrant(number, {solutions.file: text}) for number, text in enumerate(texts)]
    planted: dict[Pair, str] = {}
    for original, (name, disguises) in enumerate(plants.items()):
        ring = [original]
        for disguise in disguises:
            copy = Copy(texts[original], random, solutions.required, spare)
            for step in disguise:
                step(copy)
            ring.append(len(handed_in))
            handed_in.append(solutions.entrant(len(handed_in), copy.files(solutions.file)))
        planted |= dict.fromkeys(combinations(ring, 2), name)
    return handed_in, planted


def table(tallies: Mapping[str, Tally]) -> str:
    """Each cell of a disguise counts the pairs above 99% of the independent ones, and those listed."""
    first = next(iter(tallies.values()))
    rows = [["Disguise", "Pairs", *(f"{name}: above 99%, listed" for name in tallies)]]
    rows.append(["---", *["--:"] * (len(tallies) + 1)])
    for name, count in first.planted.items():
        rows.append(
            [name, str(count), *(f"{each.above[name]}, {each.listed[name]}" for each in tallies.values())]
        )
    for sort in CLASSES:
        spans = (f"{min(each.lengths[sort])} to {max(each.lengths[sort])}" for each in tallies.values())
        rows.append([f"Length of the list, with {sort}", "", *spans])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@folder_argument
@assignment_option
@skeleton_option
@click.option("--trials", type=click.IntRange(1), default=10, show_default=True, help="Classes of each sort.")
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--copydetect",
    "python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="PYTHON",
    help="The Python of an environment that has copydetect, to measure it too.",
)
def main(
    folder: Path, assignment: str, skeleton: Path | None, trials: int, seed: int, python: Path | None
) -> None:
    """Plant disguised copies among FOLDER's independent solutions, each one .py file, and look for them."""
    solutions, random = read_solutions(folder, assignment, skeleton, STUDENTS + 1), Random(seed)
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for sort, plants in list(CLASSES.items()) * trials:
        entrants, planted = plant(solutions, plants, random)
        found = ours(entrants, solutions.outline)
        try:
            found |= copydetect(entrants, solutions.outline, python.absolute()) if python else {}
        except BenchmarkError as error:
            raise click.ClickException(str(error)) from None
        for name, scores in found.items():
            tallies[name].add(sort, scores, planted)
    click.echo(table(tallies))


if __name__ == "__main__":
    main()
