import sys
from pathlib import Path

import click

from grader.cli.options import seed_option
from grader.model.text import one_line
from grader.platforms import NAMES


@click.command(short_help="Write the bundle for a course platform.")
@click.argument("assignment")
@click.option("--platform", type=click.Choice(NAMES), required=True)
@click.option(
    "--out", type=Path, required=True, metavar="PATH", help="A folder, or for Gradescope the name of a .zip."
)
@click.option("--force", is_flag=True, help="Replace files that differ.")
@click.option(
    "--python", metavar="VERSION", help="The Python that will grade, if not the platform's usual one."
)
@seed_option
def command(
    assignment: str, platform: str, out: Path, force: bool, python: str | None, seed: str | None
) -> int:
    """Verify the rubric of ASSIGNMENT, without generated mutants, then write what to upload or commit.
    Exits with 1, and writes nothing, if the rubric has a fault."""
    from grader.platforms.bundle import UnsoundRubric, write_bundle

    if sys.stderr.isatty():
        click.echo("Verifying the rubric...", err=True)
    try:
        bundle = write_bundle(assignment, platform, out, seed=seed, force=force, python=python)
    except UnsoundRubric as unsound:
        click.echo("grader: nothing was written, since the rubric is not sound:", err=True)
        for fault in unsound.faults:
            click.echo(f"  - {one_line(fault, 1000)}", err=True)
        return 1
    for path in bundle.paths:
        click.echo(one_line(str(path), 1000))
    for line in bundle.advice:
        click.echo(one_line(line, 1000), err=True)
    return 0
