"""``grader tournament``"""

import time
from pathlib import Path
from typing import Any

import click

from grader.cli.batch_display import Progress, counted, heading, item
from grader.cli.options import confinement_option, paint, warn_if_unconfined
from grader.model.text import one_line
from grader.results import folder_layout
from grader.tournament.run import TournamentSummary, run_tournament

_MOST_SHOWN = 10
_FILES = {
    folder_layout.TOURNAMENT: "ratings, who beat whom, and replays",
    folder_layout.STANDINGS: "every rating",
    folder_layout.TOURNAMENT_FOR_STUDENTS: "the only one to share: it uses aliases",
    folder_layout.ALIASES: "each student's alias",
}


@click.command()
@click.argument("results", metavar="DIR", type=Path)
@click.option(
    "--games",
    type=int,
    metavar="N",
    help="For each pair, an even number.  [default: 2, and up to 10 in a small class]",
)
@click.option("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Play on the Dask cluster at this address.")
@confinement_option
def command(results: Path, **options: Any) -> None:
    """Play a graded class against each other, and rate it. It changes no score.

    DIR is a results folder of 'grader batch'. It keeps the games, so a rerun plays only what is new.
    """
    started = time.monotonic()
    with Progress("Playing games") as progress:
        summary = run_tournament(results, progress=progress.update, **options)
    warn_if_unconfined(summary.protections)

    click.echo(paint(one_line(summary.title), "strong"))
    agents = counted(sum(each.rank is not None for each in summary.standings), "agent")
    kept = summary.games - summary.played
    work = f": {summary.played:,} played and {kept:,} unchanged" if kept else " played"
    click.echo(f"{agents}, {counted(summary.games, 'game')}{work} in {time.monotonic() - started:.1f} s")
    _show_ratings(summary)
    if summary.notices:
        heading("Notices")
        for notice in summary.notices:
            item(notice)
    heading("Results")
    width = max(map(len, _FILES))
    for name, what in _FILES.items():
        click.echo(f"  {one_line(str(results / name))}{' ' * (width - len(name))}  {paint(what, 'faint')}")


def _show_ratings(summary: TournamentSummary) -> None:
    """The best students, and every landmark."""
    heading("Ratings", "with 95% intervals")
    students = [each for each in summary.standings if each.rank]
    best = {each.entrant for each in students[:_MOST_SHOWN]}
    for each in summary.standings:
        figures = f"{each.rating.value:>5} ± {each.rating.high - each.rating.value:<3}"
        if each.rank is None:
            click.echo(paint(f"      {figures}  {one_line(each.entrant.label)}", "faint"))
        elif each.entrant in best:
            click.echo(f"  {each.rank:>3} {figures}  {each.entrant.label}")
    if len(students) > len(best):
        item(f"... and {len(students) - len(best):,} more", dim=True)
