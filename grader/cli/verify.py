import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from grader.cli.options import paint, seed_option
from grader.model.text import one_line, printable

if TYPE_CHECKING:
    from grader.authoring.report import Report

_BAR = 24
_ERASE = "\r\x1b[K"


@click.command(short_help="Prove that a rubric is sound.")
@click.argument("assignment")
@click.option("--no-mutants", is_flag=True, help="Leave out the mutants and the pairs of mistakes.")
@click.option(
    "--games",
    type=click.IntRange(0, 100_000),
    metavar="N",
    help="Games on other seeds for each solution in each match, to estimate its luck.",
)
@seed_option
def command(assignment: str, no_mutants: bool, games: int | None, seed: str | None) -> int:
    """Grade the reference, the skeleton, the other correct solutions, the known mistakes and mutants of
    the reference, and see that each gets what it should. Exits with 1 if one does not."""
    from grader.authoring.verify import verify

    try:
        report = verify(assignment, mutants=not no_mutants, games=games, seed=seed, progress=_show_progress)
    finally:
        if sys.stderr.isatty():
            click.echo(_ERASE, err=True, nl=False)
    click.echo("\n".join(_lines(report)))
    return 0 if report.ok else 1


def _show_progress(what: str, done: int, total: int) -> None:
    """One changing line in a terminal. In a log, a line as each step starts and for every 25 done."""
    if sys.stderr.isatty():
        bar = ("#" * (_BAR * done // total)).ljust(_BAR, "-")
        click.echo(f"{_ERASE}[{bar}] {done}/{total} {what}", err=True, nl=False)
    elif done % 25 == 0:
        click.echo(f"Trying {what}: {done}/{total}", err=True)


def _lines(report: "Report") -> Iterator[str]:
    for claim in report.claims:
        word, style = (
            ("FAULT", "bad") if claim.faults else ("warn ", "warn") if claim.warnings else ("ok   ", "good")
        )
        yield f"{paint(word, style)}  {claim.summary}"
        yield from (f"         {one_line(line, 1000)}" for line in claim.details)
        yield from (f"       - {one_line(fault, 1000)}" for fault in (*claim.faults, *claim.warnings))
    if report.survivors:
        yield ""
        yield "Add a case that catches each survivor. If it is as right as the reference, put its entry,"
        yield f"with the reason, in {one_line(report.equivalent_file, 1000)}."
    for survivor in report.survivors:
        yield ""
        for line in printable(survivor.diff).split("\n"):
            yield paint(line, {"-": "bad", "+": "good"}.get(line[:1], "faint"))
        yield f"\n{printable(survivor.entry)}"
    count = len(report.faults)
    verdict = "is sound." if report.ok else f"has {count} fault{'s' if count > 1 else ''}."
    yield "\n" + paint(f"The rubric {one_line(report.assignment)} {verdict}", "strong")
