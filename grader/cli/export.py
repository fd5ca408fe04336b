"""``grader export``"""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from grader.batch.export import ACCEPTABLE, export_grades
from grader.cli.batch_display import NUMBER, counted, heading, item
from grader.cli.options import encoding_option
from grader.model.result import points
from grader.model.text import one_line
from grader.sites.table import GRADEBOOKS


@click.command()
@click.argument("results", metavar="DIR", type=Path)
@click.option("--to", required=True, type=click.Choice(list(GRADEBOOKS), case_sensitive=False))
@click.option("--out", required=True, type=Path, metavar="FILE", help="The file to upload.")
@click.option("--template", type=Path, metavar="FILE", help="The gradebook as the course site exports it.")
@click.option(
    "--column",
    metavar="TITLE",
    help="The column to fill, when its title does not tell or it holds grades from elsewhere.",
)
@click.option("--out-of", type=NUMBER, metavar="POINTS", help="Scale to this, not to the column's maximum.")
@click.option(
    "--accept",
    multiple=True,
    type=click.Choice(ACCEPTABLE),
    help="Also write the scores of results with this status. May be given twice.",
)
@click.option(
    "--feedback", type=Path, metavar="ZIP", help="Also write each student's feedback, as the site takes it."
)
@encoding_option
def command(results: Path, to: str, out: Path, out_of: Decimal | None, **options: Any) -> None:
    """Write a batch's scores as a gradebook upload, and its feedback as a zip."""
    summary = export_grades(results, to, out, out_of=out_of, **options)
    click.echo(
        f"Wrote {counted(summary.written, 'score')} out of {points(summary.maximum)} "
        f"to {one_line(summary.column)!r} in {one_line(str(out))}"
    )
    if feedback := summary.feedback:
        short = ", and a short text beside each score" if feedback.commented else ""
        place = one_line(str(options["feedback"]))
        click.echo(f"Wrote feedback on {counted(feedback.delivered, 'submission')} to {place}{short}")
    _section(
        "Not written", summary.held, "Settle these with 'grader review' or --overrides, or use --accept."
    )
    _section("Left as they are", summary.closed)
    _section("Replaced", summary.replaced)
    _section("Not matched to a row", summary.unmatched, "A --roster on the batch can link names to ids.")
    _section("No result", summary.without_result)
    _section("Notices", summary.notices)
    if feedback:
        _section("No feedback file", feedback.undelivered)
    _section("Zeros to check", summary.zeros)
    heading(f"In {GRADEBOOKS[to].title}")
    for number, step in enumerate(summary.steps, 1):
        item(f"{number}. {step}")


def _section(title: str, lines: Sequence[str], advice: str = "") -> None:
    if lines:
        heading(f"{title} ({len(lines)})")
        for line in lines:
            item(line)
        if advice:
            item(advice, dim=True)
