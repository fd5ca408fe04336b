from decimal import Decimal
from pathlib import Path

import click

from grader.cli.options import (
    confinement_option,
    paint,
    repairs_option,
    seed_option,
    slip_cost_option,
    terminal_width,
    warn_if_unconfined,
)
from grader.errors import GraderError, UsageError
from grader.reports.formats import FORMATS, render
from grader.safe_writes import refuse_to_replace, save_file
from grader.sandbox.confinement import Confinement


def _percent(context: click.Context, option: click.Parameter, text: str | None) -> Decimal | None:
    try:
        if text is None or 0 <= (percent := Decimal(text.removesuffix("%").replace(",", "."))) <= 100:
            return None if text is None else percent
    except ArithmeticError:
        pass
    raise UsageError(f"--fail-under takes a percentage from 0 to 100, not {text!r}.")


def _check_out(out: Path, assignment: str, submission: Path) -> None:
    from zipfile import is_zipfile

    from grader.grading.planning import private_paths

    if out.is_dir():
        raise UsageError(f"--out takes a file, and {out} is a folder.")
    if not out.is_file():
        return
    if submission.exists() and out.samefile(submission):
        raise UsageError(f"--out would replace the submission itself, {out}.")
    if is_zipfile(out):
        raise UsageError(f"--out {out} is a zip, perhaps the download. Choose another name.")
    receipt = _receipt(out.read_bytes())
    if not (receipt and receipt.exists()):
        refuse_to_replace("--out", out, [submission, *private_paths(assignment)])


def _receipt(report: bytes) -> Path | None:
    """An empty file in the cache, which tells a report of ours from a student's file in the same folder."""
    from grader.cache import cache_folder, digest

    folder = cache_folder()
    return folder / f"{digest([report])}.report" if folder else None


@click.command(short_help="Grade one submission.")
@click.argument("assignment")
@click.argument("submission", type=Path)
@click.option("--format", "format", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.option("--out", type=Path, metavar="FILE", help="Write the report here, not to standard output.")
@click.option(
    "--fail-under", metavar="PERCENT", callback=_percent, help="Exit with 1 when the score is below this."
)
@click.option(
    "--for-student", is_flag=True, help="Leave out all that gives a hidden check or an answer away."
)
@click.option("--verbose", "-v", is_flag=True, help="In the text report, explain every failed check in full.")
@slip_cost_option
@repairs_option
@seed_option
@confinement_option
def command(
    assignment: str,
    submission: Path,
    format: str,
    out: Path | None,
    fail_under: Decimal | None,
    for_student: bool,
    verbose: bool,
    slip_cost: Decimal | None,
    repairs: bool,
    seed: str | None,
    confinement: Confinement,
) -> int:
    """Grade SUBMISSION, which is a folder, a single file or an archive."""
    from grader.api import open_grader, require_one_student
    from grader.reports.text import render_text

    if out:
        _check_out(out, assignment, submission)
    with open_grader(
        assignment,
        seed=seed,
        confinement=confinement,
        private=[submission],
        slip_cost=slip_cost,
        repairs=repairs,
    ) as grader:
        require_one_student(submission, grader.plan)
        result, work = grader.read_and_grade(submission)
    warn_if_unconfined(result.protections)
    if for_student:
        result = result.for_student()
    if format == "text":
        report = (
            render_text(result, everything=verbose)
            if out
            else render_text(result, paint, terminal_width(), verbose)
        )
    else:
        report = render(format, result, work)
    if out:
        save_file(out, report.encode())
        if out.resolve().is_relative_to(submission.resolve()) and (receipt := _receipt(report.encode())):
            receipt.touch()
    else:
        click.echo(report if format == "text" else report.encode(), nl=False)
    if result.score is None:
        raise GraderError(" ".join(result.notes))
    # Nobody has marked by hand yet, so the bar is set against the checks alone.
    return 1 if fail_under is not None and result.score * 100 < fail_under * grader.plan.max_score else 0
