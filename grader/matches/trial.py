"""Asking the instructor's own players for one move, so that a fault of the rubric's costs no student."""

from grader.assignment.rubric import Rubric
from grader.judge.accidents import locate
from grader.matches.game import game_of
from grader.matches.messages import ENTRY
from grader.matches.players import Forfeit, Program, instructors
from grader.model.plan import SOLUTION, Opponent, Plan
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox


def try_players(rubric: Rubric, plan: Plan) -> None:
    """Raises RubricError unless the solution and each opponent can move."""
    matches = {check.id: check.match for check in plan.checks if check.match}
    if not matches:
        return
    game, solution = game_of(plan), Opponent(SOLUTION, "", plan.reference)
    # This is the author's own code, which has already run in this process.
    with Sandbox(Confinement.OFF, entry=ENTRY) as sandbox:
        for number, (id, match) in enumerate(matches.items()):
            for opponent in [match.opponent] if number else [solution, match.opponent]:
                player = instructors(sandbox, plan, game, opponent)
                move = player.move(game.start(0, match.board))
                if isinstance(move, Forfeit) and isinstance(player, Program):
                    who = "your solution" if opponent is solution else "the opponent"
                    problem = f"{who} cannot play as play.py asks. {move.call} {move.accident.sentence}"
                    # Without a function, a frame is only where the definition starts.
                    frames = (frame for frame in move.accident.frames if frame.function)
                    where = f" See {line}." if (line := locate(frames, player.loader.sources)) else ""
                    raise rubric.fault(
                        ["checks", *id.split(".", 1), "opponent"], one_line(problem + where, 600)
                    )
