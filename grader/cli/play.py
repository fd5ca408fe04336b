from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import confinement_option, paint, warn_if_unconfined
from grader.errors import RubricError, UsageError
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement

if TYPE_CHECKING:
    from grader.matches.game import PlayableGame


class _Games(click.Group):
    """Each assignment is a subcommand, since each game has options of its own for its starting board."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from grader.assignment.shipped import ROOT, shipped_names

        return [name for name in shipped_names() if (ROOT / "reference" / name / "play.py").exists()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        from grader.assignment.rubric import load_rubric
        from grader.matches.game import load_game

        return _command_for(load_game(load_rubric(cmd_name)))


@click.group(cls=_Games, short_help="Play an assignment's game.", subcommand_metavar="ASSIGNMENT ...")
def command() -> None:
    """Play a game at the terminal: against the computer, against a friend, or by watching the computer.

    The computer is the reference solution, or a submission. 'grader play nim --help' lists the options.
    """


def _command_for(game: PlayableGame) -> click.Command:
    @click.command(game.rubric.name, help=getattr(game.rules, "RULES", None))
    @click.option(
        "--people",
        type=click.IntRange(0, 2),
        metavar="N",
        default=1,
        show_default=True,
        help="How many people play. The computer takes the other places.",
    )
    @click.option(
        "--first",
        type=click.Choice(["person", "computer", "A", "B"], case_sensitive=False),
        default="A",
        metavar="[person|computer|A|B]",
        help="Who moves first. The default is A, which is the person in a game against the computer.",
    )
    @click.option(
        "--submission",
        type=Path,
        metavar="PATH",
        help="A folder, file or archive to play as the computer, in place of the reference.",
    )
    @confinement_option
    def play(**chosen: Any) -> int:
        return _play(game, **chosen)

    play.short_help = one_line(game.rubric.data.get("title", ""))
    for option in game.options:
        flag = "--" + option.name.replace("_", "-")
        play.params.append(click.Option([flag], default=option.default, show_default=True, help=option.help))
    return play


def _play(
    game: PlayableGame,
    people: int,
    first: str,
    submission: Path | None,
    confinement: Confinement,
    **board: Any,
) -> int:
    from grader.matches.computer import open_computer
    from grader.matches.game import blaming
    from grader.matches.match import introduce, play_match

    if people == 2 and submission:
        raise UsageError("--submission plays as the computer, and with --people 2 there is none.")
    if (people, first) in ((0, "person"), (2, "computer")):
        raise UsageError(f"with --people {people} there is no {first} to go first. Use --first A or B.")
    try:
        with blaming(game.paths), ExitStack() as stack:
            state = game.start(int(first == "B" or (first, people) == ("computer", 1)), board)
            computer = None
            if people < 2:
                computer = stack.enter_context(open_computer(game, state, submission, confinement))
            if computer and submission:
                warn_if_unconfined(computer.protections)
                for doubt in computer.submission.doubts:
                    click.echo(f"grader: {one_line(doubt, 1000)}", err=True)
            seats = (None if people else computer, computer)
            played_by = one_line(f"the code in {submission}") if submission else "the reference"
            if game.too_large(state):
                played_by = "a shortcut until the game is small enough for the reference"
            introduce(game, seats, played_by)
            forfeit = play_match(game, state, seats, paint)
    except KeyboardInterrupt:
        click.echo("\nGame abandoned.")
        return 130
    if forfeit and not submission:
        raise RubricError(f"the reference cannot move. {forfeit.reason}")
    if forfeit:
        click.echo(f"The computer cannot move. {forfeit.reason}", err=True)
    return 1 if forfeit else 0
