from pathlib import Path

import click

from grader.api import write_handout
from grader.cli.options import confinement_option
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement


@click.command(short_help="Write the students' folder.")
@click.argument("assignment")
@click.option("--out", type=Path, required=True, metavar="DIR")
@click.option("--solution", is_flag=True, help="Fill it with the reference, and close it to other users.")
@click.option("--notebook", is_flag=True, help="Give the skeleton as one Jupyter notebook.")
@click.option("--force", is_flag=True, help="Replace files in DIR that differ.")
@click.option("--python", metavar="VERSION", help="The Python that will grade, for the README to name.")
@confinement_option
def command(
    assignment: str,
    out: Path,
    solution: bool,
    notebook: bool,
    force: bool,
    python: str | None,
    confinement: Confinement,
) -> None:
    """Write the handout, the skeleton and the self-check of ASSIGNMENT into a folder."""
    for path in write_handout(
        assignment,
        out,
        solution=solution,
        notebook=notebook,
        force=force,
        python=python,
        confinement=confinement,
    ):
        click.echo(one_line(str(path), 1000))
