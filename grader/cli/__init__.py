"""The ``grader`` command. Each subcommand is ``command`` in the module of its name, imported when run."""

import atexit
import gc
import importlib
import io
import os
import sys

import click

from grader import __version__
from grader.errors import GraderError, UsageError
from grader.model.text import printable

COMMANDS = (
    "grade",
    "batch",
    "review",
    "export",
    "similar",
    "tournament",
    "handout",
    "package",
    "verify",
    "new",
    "play",
    "list",
    "doctor",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"grader.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def cli() -> None:
    """Grade game-tree assignments. ASSIGNMENT is a shipped name or the path of a rubric file."""


def main() -> None:
    # Start-up makes many objects and no garbage, and nothing is worth collecting on the way out.
    gc.set_threshold(150_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="grader", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        _leave("interrupted", 130)
    except UsageError as error:
        _leave(str(error), 2)
    except (GraderError, OSError) as error:
        _leave(str(error), 3)
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        _leave(f"internal error: {error!r}. Set GRADER_DEBUG=1 to see where.", 3)


def _leave(message: str, status: int) -> None:
    click.echo(f"grader: {printable(message)}", err=True)
    sys.exit(status)
