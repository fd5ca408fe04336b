from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import confinement_option, paint, warn_if_unconfined
from grader.errors import NotGradable, RubricError, UsageError
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement

if TYPE_CHECKING:
    from grader.matches.game_file import GameFile
    from grader.matches.players import Program


class _Games(click.Group):
    """Each assignment is a subcommand, since each game has options of its own for its starting board."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from grader.assignment.shipped import ROOT, shipped_names

        return [name for name in shipped_names() if (ROOT / "reference" / name / "play.py").exists()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        from grader.assignment.rubric import load_rubric
        from grader.matches.game_file import load_game

        return _command_for(load_game(load_rubric(cmd_name)))


@click.group(cls=_Games, short_help="Play an assignment's game.", subcommand_metavar="ASSIGNMENT ...")
def command() -> None:
    """Play a game at the terminal: against the computer, against a friend, or by watching the computer.

    The computer is the reference solution, or a submission. 'grader play nim --help' lists the options.
    """


def _command_for(file: GameFile) -> click.Command:
    @click.command(file.rubric.name, help=getattr(file.game.rules, "RULES", None))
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
        return _play(file, **chosen)

    play.short_help = one_line(file.rubric.data.get("title", ""))
    for option in file.options:
        flag = "--" + option.name.replace("_", "-")
        play.params.append(click.Option([flag], default=option.default, show_default=True, help=option.help))
    return play


def _play(
    file: GameFile,
    people: int,
    first: str,
    submission: Path | None,
    confinement: Confinement,
    **board: Any,
) -> int:
    from grader.matches.game_file import blaming
    from grader.matches.terminal import introduce, play_game

    game = file.game
    if people == 2 and submission:
        raise UsageError("--submission plays as the computer, and with --people 2 there is none.")
    if (people, first) in ((0, "person"), (2, "computer")):
        raise UsageError(f"with --people {people} there is no {first} to go first. Use --first A or B.")
    try:
        with blaming(file.paths), ExitStack() as stack:
            state = game.start(int(first == "B" or (first, people) == ("computer", 1)), board)
            computers = stack.enter_context(_computers(file, state, submission, confinement, 2 - people))
            seats = (computers[1] if people == 0 else None, computers[0] if computers else None)
            played_by = one_line(f"the code in {submission}") if submission else "the reference"
            if game.too_large(state):
                played_by = "a shortcut until the game is small enough for the reference"
            introduce(game, seats, played_by)
            forfeit = play_game(game, state, seats, paint)
    except KeyboardInterrupt:
        click.echo("\nGame abandoned.")
        return 130
    if forfeit and not submission:
        raise RubricError(f"the reference cannot move. {forfeit}")
    if forfeit:
        click.echo(f"The computer cannot move. {forfeit}", err=True)
    return 1 if forfeit else 0


@contextmanager
def _computers(
    file: GameFile, state: Any, work: Path | None, confinement: Confinement, count: int
) -> Iterator[list[Program]]:
    """This many of the submission at ``work``, or else of the reference, ready to play on from this state."""
    from grader.grading.planning import compile_plan, private_paths
    from grader.intake.files import read_files
    from grader.intake.find_work import find_work
    from grader.matches.messages import ENTRY
    from grader.matches.players import Program, seat
    from grader.sandbox.sandbox import Sandbox

    if not count:
        yield []
        return
    game, has_shortcut = file.game, hasattr(file.game.rules, "shortcut")
    if (reason := game.too_large(state)) and (work or not has_shortcut):
        others = "The reference, or two people," if has_shortcut else "Two people"
        raise UsageError(f"{reason} {others} can play on this board.")
    private = [*private_paths(file.rubric), *([work] if work and work.exists() else [])]
    with Sandbox(confinement, private, ENTRY, always_native=not work) as sandbox:
        plan = compile_plan(file.rubric)
        # A rubric can inherit a game, and drop the part that plays it.
        called = set(file.rubric.wanted).intersection(re.findall(r"\w+", game.rules.call(state)))
        if dropped := called - {each.name for each in plan.outline.wanted}:
            raise UsageError(
                f"{plan.name} does not ask for {min(dropped)}(), so the computer cannot play it. "
                "Two people can, with --people 2."
            )
        try:
            files = (
                read_files(work) if work else {name: text.encode() for name, text in plan.reference.items()}
            )
            found = find_work(files, plan.outline)
        except NotGradable as cause:
            raise UsageError(f"{work} cannot play. {cause}") from None
        if work:
            warn_if_unconfined(sandbox.protections)
            for doubt in found.doubts:
                click.echo(f"grader: {one_line(doubt, 1000)}", err=True)
        sandboxes = [sandbox, *(seat(sandbox, number) for number in range(1, count))]
        yield [Program(each, plan, game, found) for each in sandboxes]
