"""``grader doctor``: what student code can and cannot do on this machine."""

import platform
import textwrap
from collections.abc import Iterator

import click

from grader.cli.options import confinement_option, paint
from grader.errors import GraderError, UsageError
from grader.model.text import printable
from grader.sandbox import wasm
from grader.sandbox.confinement import PRIVATE_FILES, PROTECTIONS, Confinement
from grader.sandbox.doctor.trials import DoctorReport, Trial, examine

_PROMISES = PROTECTIONS | {PRIVATE_FILES: "solutions, submissions and results are closed to it"}


@click.command("doctor")
@confinement_option
def command(confinement: Confinement) -> None:
    """Try each protection against student code, and say what is missing and why."""
    findings = examine(confinement)
    click.echo(f"Python {platform.python_version()} on {platform.system()} {platform.release()}")
    if findings.is_wasm:
        click.echo("Student code runs in WebAssembly, on Python {}.{}".format(*wasm.PYTHON))
    click.echo()
    for name in _PROMISES:
        if name in findings.protections or name in findings.missing:
            click.echo("\n".join(_section(name, findings)) + "\n")
    if findings.broken:
        attempts = ", ".join(trial.attempt for trial in findings.broken)
        raise GraderError(f"a protection that should hold does not. Student code could: {attempts}")
    if findings.refusal:
        raise UsageError(findings.refusal)
    if findings.missing:
        click.echo(f"Missing: {', '.join(findings.missing)}. Grading works, and each result lists what held.")
        click.echo("To grade with them all or not at all, pass --confinement required.")
    else:
        click.echo("Every protection holds.")


def _section(name: str, findings: DoctorReport) -> Iterator[str]:
    if name in findings.missing:
        state, style, words = "missing", "warn", printable(findings.missing[name])
    elif any(trial.protection == name for trial in findings.broken):
        state, style, words = "BROKEN", "bad", "an attempt got through"
    else:
        state, style, words = "holds", "good", _PROMISES[name]
    yield f"{paint(name, 'strong')}: {paint(state, style)}"
    yield textwrap.fill(words, 78, initial_indent="  ", subsequent_indent="  ", break_long_words=False)
    for trial in findings.trials:
        if trial.protection == name:
            yield f"    {trial.attempt:<26}{_outcome(trial)}"


def _outcome(trial: Trial) -> str:
    if trial.refusal is None:
        return paint("succeeded", "warn")
    return f"stopped ({printable(trial.refusal)})" if trial.telling else "fails without confinement too"
