from pathlib import Path

import click


@click.command(short_help="Start an assignment of your own.")
@click.argument("name")
def command(name: str) -> None:
    """Write a complete tic-tac-toe assignment under the current folder, to change into your own."""
    from grader.authoring.new import new_assignment

    paths = new_assignment(name, Path())
    click.echo("\n".join(map(str, paths)))
    click.echo(f"\nStart with {paths[0]}. After each change, run: grader verify {name}", err=True)
