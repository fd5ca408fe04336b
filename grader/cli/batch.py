"""``grader batch``"""

import time
from pathlib import Path
from typing import Any

import click

from grader.batch.run import grade_batch
from grader.cli.batch_display import NUMBER, Progress, show_summary
from grader.cli.options import (
    confinement_option,
    encoding_option,
    repairs_option,
    seed_option,
    slip_cost_option,
    warn_if_unconfined,
)
from grader.errors import GraderError
from grader.model.result import Status
from grader.results.folder_layout import KEPT


@click.command()
@click.argument("assignment")
@click.argument("source", type=Path)
@click.option(
    "--out", required=True, type=Path, metavar="DIR", help="The results folder. A rerun updates it."
)
@click.option("--roster", type=Path, metavar="FILE", help="The class list, to show who handed in nothing.")
@click.option(
    "--overrides",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="Scores, changes, extensions and excusals, with reasons. Files add up, also over runs.",
)
@click.option(
    "--marks",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="Marks for the rubric's [manual] criteria. May be given several times.",
)
@click.option(
    "--forget",
    multiple=True,
    type=click.Choice([*KEPT, "marks", "policy"]),
    help="Stop using what DIR keeps from earlier runs. The policy is lateness, slip cost and seed.",
)
@encoding_option
@click.option("--due", metavar="TIME", help="Such as 2026-10-05T23:59, with or without a UTC offset.")
@click.option(
    "--timezone", metavar="NAME", help="The course's, such as America/New_York.  [default: this machine's]"
)
@click.option(
    "--late-penalty", type=NUMBER, metavar="PERCENT", help="Of the maximum, taken once from late work."
)
@click.option("--late-penalty-per-day", type=NUMBER, metavar="PERCENT", help="For each day or part of a day.")
@click.option(
    "--grace-minutes", type=click.IntRange(0), metavar="N", help="Work is not late until this long after."
)
@slip_cost_option
@repairs_option
@click.option("--regrade", is_flag=True, help="Grade everything again, changed or not.")
@click.option("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
@seed_option
@confinement_option
def command(assignment: str, source: Path, out: Path, **options: Any) -> None:
    """Grade a whole class.

    SOURCE is a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope, zipped or unpacked, or a
    folder or zip with one entry for each student.
    """
    started = time.monotonic()
    with Progress() as progress:
        summary = grade_batch(assignment, source, out, progress=progress.update, **options)
    if summary.protections is not None:
        warn_if_unconfined(summary.protections)
    show_summary(summary, out, time.monotonic() - started)
    if failed := sum(standing.status is Status.GRADER_ERROR for standing in summary.standings):
        raise GraderError(
            f"the grader failed on {failed} of the submissions. The same command tries those again."
        )
