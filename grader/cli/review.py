"""``grader review``"""

import getpass
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.errors import UsageError
from grader.model.text import one_line
from grader.sites.gradebooks.spreadsheet import tidy

if TYPE_CHECKING:
    from grader.review.desk import Desk


@click.command()
@click.argument("results", metavar="DIR", type=Path)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any free one]")
@click.option("--marker", metavar="NAME", help="Your name in the log of decisions.  [default: your login]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(results: Path, port: int, marker: str | None, no_browser: bool) -> None:
    """Settle doubts and mark by hand, in your browser."""
    from grader.review.server import page_that_leads_to, serve

    def announce(address: str, desk: "Desk") -> None:
        waiting = sum(seat.is_open for seat in desk.seats.values())
        click.echo(f"{one_line(desk.records.run.title)}: {waiting:,} of {len(desk.seats):,} need a person.")
        click.echo(f"Marking as {one_line(desk.marker)}. Each action is saved at once. Ctrl-C ends the desk.")
        click.echo(f"\n  {address}\n")
        if sys.stdout.isatty() and not no_browser:
            click.launch(stack.enter_context(page_that_leads_to(address, results)).as_uri())

    if not (name := tidy(getpass.getuser() if marker is None else marker)):
        raise UsageError("--marker takes a name.")
    # Closing the terminal ends the desk as Ctrl-C does, with the last decisions written to scores.csv.
    for each in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, each) and signal.getsignal(getattr(signal, each)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, each), signal.default_int_handler)
    with ExitStack() as stack:
        serve(results, name, port, announce)
