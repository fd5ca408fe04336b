"""Trying the instructor's own rules and players, so that a fault of the rubric's costs no student."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any

from grader.assignment.rubric import Rubric, key_of
from grader.games.planning.states_file import check_drawing
from grader.judge.accidents import locate
from grader.matches.game import FILE, Game, game_of
from grader.matches.game_file import GameFile, blaming
from grader.matches.messages import ENTRY
from grader.matches.players import Forfeit, Program, instructors
from grader.matches.referee import MOST_MOVES
from grader.model.plan import SOLUTION, Opponent, Plan
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox

_RANDOM_GAMES = 20


def fault_in_rules(file: GameFile, board: Mapping[str, Any]) -> str:
    """Follows the file's name. Any error that its functions raise in some random games is let through."""
    game = file.game
    if type(getattr(game.rules, "OPENING", 0)) is not int:
        return "must set OPENING to a whole number."
    for seed in range(_RANDOM_GAMES):
        states = _a_random_game(game, board, seed)
        for state in states if hasattr(game.rules, "draw") else ():
            check_drawing(game.rules.draw(state), file.paths[-1])
        if list(map(game.show, states)) != list(map(game.show, _a_random_game(game, board, seed))):
            return "uses chance. In a match, the same moves must give the same game."
        if game.show(states[0]) != game.show(game.start(0, board)):
            return "changes a state in place. In a match, after() must give a new one."
    return ""


def _a_random_game(game: Game, board: Mapping[str, Any], seed: int) -> list[Any]:
    """Its states. On the way, each is asked all that a match and its feedback will ask."""
    random, states = Random(seed), [game.start(0, board)]
    while game.ending(state := states[-1]) is None and len(states) < MOST_MOVES:
        if not (moves := game.moves(state)):
            raise ValueError("moves() gives no move in a game that ending() says is not over")
        move = random.choice(moves)
        game.mover(state)
        game.describe(state, move)
        compile(game.rules.call(state), "the text from call()", "eval")
        states.append(game.rules.after(state, move))
    return states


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
                with blaming((Path(FILE),)):
                    move = player.move(game.start(0, match.board))
                if isinstance(move, Forfeit) and isinstance(player, Program):
                    who = "your solution" if opponent is solution else "the opponent"
                    problem = f"{who} cannot play as play.py asks. {move.call} {move.accident.sentence}"
                    # Without a function, a frame is only where the definition starts.
                    frames = (frame for frame in move.accident.frames if frame.function)
                    where = f" See {line}." if (line := locate(frames, player.loader.sources)) else ""
                    raise rubric.fault(key_of(id, "opponent"), one_line(problem + where, 600))
