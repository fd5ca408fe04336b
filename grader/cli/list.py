from collections.abc import Mapping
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
    left_out: Mapping[str, str] = {}
    if assignment is None:
        rows = [(each.name, each.max_score, each.title) for each in list_assignments()]
    else:
        from grader.assignment.rubric import load_rubric
        from grader.grading.planning import declared_checks, tests_left_out

        rubric = load_rubric(assignment)
        checks, left_out = declared_checks(rubric), tests_left_out(rubric)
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
    if left_out:
        lines = (f"  {one_line(name)}: {one_line(why)}" for name, why in left_out.items())
        click.echo("\n".join(["", "Left out:", *lines]), err=True)
