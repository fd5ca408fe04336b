"""What several commands share."""

import os
import shutil
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import click

from grader.errors import UsageError
from grader.sandbox.confinement import Confinement

confinement_option = click.option(
    "--confinement",
    type=click.Choice([each.value for each in Confinement]),
    default=Confinement.AUTO.value,
    envvar="GRADER_CONFINEMENT",
    callback=lambda context, option, value: Confinement(value),
    help="auto: the Linux sandbox, or else WebAssembly. required: the same, with every protection. "
    "wasm: WebAssembly. off: limits only, so student code can do all that you can. "
    "plain: the same, with a fresh process each time.",
)

seed_option = click.option(
    "--seed",
    envvar="GRADER_SEED",
    help="Draw other random cases than the assignment's own. Also read from GRADER_SEED.",
)

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The code page of any CSV file that is not Unicode, such as cp1250.  [default: cp1252]",
)


def _points(context: click.Context, option: click.Parameter, text: str | None) -> Decimal | None:
    try:
        return None if text is None else Decimal(text.replace(",", "."))
    except ArithmeticError:
        raise UsageError(f"--slip-cost takes a number of points, and not {text!r}.") from None


slip_cost_option = click.option(
    "--slip-cost",
    metavar="POINTS",
    callback=_points,
    help="A slip, such as a missing colon, costs at most this. It replaces the rubric's [slips] cost.",
)

repairs_option = click.option(
    "--no-repairs",
    "repairs",
    flag_value=False,
    default=True,
    help="Do not search for slips, or for the line that holds a mistake. No slip is forgiven then.",
)

_STYLES: dict[str, dict[str, Any]] = {
    "good": {"fg": "green"},
    "bad": {"fg": "red", "bold": True},
    "warn": {"fg": "yellow"},
    "strong": {"bold": True},
    "faint": {"dim": True},
}


def paint(text: str, style: str) -> str:
    """Coloured for standard output, unless that is no terminal or NO_COLOR is set."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty()
    return text if is_plain else click.style(text, **_STYLES[style])


def terminal_width() -> int:
    return min(100, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 100


def warn_if_unconfined(protections: Sequence[str]) -> None:
    lacking = [name for name in ("filesystem", "network", "processes") if name not in protections]
    if protections and lacking:
        click.echo(
            f"grader: student code ran without these protections: {', '.join(lacking)}. See 'grader doctor'.",
            err=True,
        )
