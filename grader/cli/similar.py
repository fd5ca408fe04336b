"""``grader similar``"""

import shlex
from pathlib import Path

import click

from grader.cli.batch_display import counted, heading, item
from grader.model.text import one_line
from grader.results import folder_layout
from grader.similarity.pairs import CAUTION
from grader.similarity.ranking import THRESHOLD
from grader.similarity.run import compare_class

_MOST_SHOWN = 20


@click.command()
@click.argument("results", metavar="DIR", type=Path)
@click.option(
    "--earlier",
    multiple=True,
    type=Path,
    metavar="PATH",
    help="An earlier term's results folder, or its download. May be given again.",
)
@click.option(
    "--sources",
    type=Path,
    metavar="FOLDER",
    help="Also write a folder of code for each student, for MOSS, JPlag or Dolos.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="The most pairs to list.  [default: two for every three students, and at least 20]",
)
@click.option(
    "--threshold",
    type=float,
    default=THRESHOLD,
    show_default=True,
    metavar="X",
    help="The least similarity to list, from 0 to 1.",
)
def command(
    results: Path, earlier: tuple[Path, ...], sources: Path | None, top: int | None, threshold: float
) -> None:
    """List pairs whose work is unusually alike. It changes no score."""
    ranking = compare_class(results, earlier, sources, top, threshold)
    pairs = ranking.pairs
    found = f"{counted(len(pairs), 'pair')} worth a look" if pairs else "no pair is unusually alike"
    click.echo(f"Compared {counted(ranking.compared, 'submission')}: {found}.")
    if pairs:
        item(CAUTION, indent=0, dim=True)
    for pair in pairs[:_MOST_SHOWN]:
        heading(f"{pair.similarity:.2f}", f"{pair.a.label} and {pair.b.label}")
        for sentence in pair.evidence:
            item(sentence, indent=6, dim=True)
    if ranking.notes:
        heading("Notices")
        for note in ranking.notes:
            item(note)
    heading("Results")
    rest = f"all {len(pairs):,} pairs" if pairs[_MOST_SHOWN:] else "the list"
    item(f"{results / folder_layout.SIMILAR}  {rest}")
    if sources:
        item(f"{sources}  a folder of code for each student, and the skeleton")
    if pairs:
        desk = f"grader review {one_line(shlex.quote(str(results)))}"
        click.echo(f"\nTo read them side by side, open Similar in: {desk}")
