from decimal import Decimal

import click

from grader.api import list_assignments
from grader.cli.options import paint
from grader.model.result import points
from grader.model.text import one_line


@click.command(short_help="List the shipped assignments, or one's checks.")
@click.argument("assignment", required=False)
def command(assignment: str | None) -> None:
    """List the assignments that come with the grader, or the checks of ASSIGNMENT by the names that a rubric
    uses."""
    if assignment is None:
        rows = [(each.name, each.max_score, each.title) for each in list_assignments()]
    else:
        from grader.assignment.rubric import load_rubric
        from grader.grading.planning import declared_checks

        checks = declared_checks(load_rubric(assignment))
        rows = [
            (
                id,
                Decimal(str(check["points"])),
                check["title"] + (" (extra credit)" if check.get("extra") else ""),
            )
            for id, check in checks.items()
        ]
    room = max((len(name) for name, _, _ in rows), default=0)
    digits = max((len(points(worth)) for _, worth, _ in rows), default=0)
    for name, worth, title in rows:
        label = paint(name.ljust(room), "strong")
        unit = "point " if worth == 1 else "points"
        click.echo(f"{label}  {points(worth):>{digits}} {unit}  {one_line(title, 1000)}")
