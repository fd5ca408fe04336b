import click

from grader.api import list_assignments
from grader.cli.options import paint
from grader.model.result import points


@click.command(short_help="List the shipped assignments.")
def command() -> None:
    """List the assignments that come with the grader."""
    assignments = list_assignments()
    room = max(len(each.name) for each in assignments)
    for each in assignments:
        click.echo(
            f"{paint(each.name.ljust(room), 'strong')}  {points(each.max_score):>3} points  {each.title}"
        )
