"""From a game that was played to one that can be shown, and the choice of a lost game for a student."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.matches.game import Game
from grader.matches.lessons import LostGame, find_lesson, with_mover
from grader.matches.lookahead import Lookahead
from grader.matches.referee import Played, states_of
from grader.model.board import Cell, board_from
from grader.model.plan import Match
from grader.model.replay import Lesson, Replay, Step

# For all of a submission's matches. In Kalah or Connect Four they take less than half a second.
MOST_POSITIONS = 30_000
# Of a match's lost games, the shortest are searched.
_MOST_SEARCHED = 4
# Of a longer game, the end is kept.
MOST_MOVES_SHOWN = 150


def lost_games(game: Game, matches: Mapping[str, tuple[Match, Sequence[Played]]]) -> dict[str, Replay]:
    """One for each match that has a loss, under the same key. The student is the first player."""
    losses = [
        (id, match, lost)
        for id, (match, played) in matches.items()
        if (lost := [each for each in played if each.winner == 1])
    ]
    replays, positions = {}, MOST_POSITIONS
    for done, (id, match, lost) in enumerate(losses):
        share = positions // (len(losses) - done)
        search = Lookahead(game, share)
        shown, lesson = _choose(game, match, lost, search)
        positions -= share - search.positions_left
        replay = replay_of(game, match.board, shown, ("your agent", match.opponent.name))
        replays[id] = replace(replay, lesson=lesson)
    return replays


def replay_of(game: Game, board: Mapping[str, Any], played: Played, names: Sequence[str]) -> Replay:
    """``names`` are those of the two players, in the order in which the referee was given them."""
    states, skipped = states_of(game, board, played.moves), _skipped(played)
    cells: dict[Cell, int] = {}
    steps = [_drawn(game, states[skipped], cells)]
    for turn in range(skipped, len(played.moves)):
        state = states[turn]
        move = game.describe(state, game.moves(state)[played.moves[turn]])
        steps.append(replace(_drawn(game, states[turn + 1], cells), player=game.mover(state), move=move))
    players = (names[played.side], names[1 - played.side])
    if played.forfeit:
        ending = f"The game is forfeited, as {players[game.mover(states[-1])]} gives no legal move here."
    elif over := game.ending(states[-1]):
        ending = over[1]
    else:
        ending = f"The game is a draw, as it has not ended after {len(played.moves)} moves."
    return Replay(players, tuple(steps), ending, played.opening, skipped, tuple(cells))


def _choose(game: Game, match: Match, lost: Sequence[Played], search: Lookahead) -> tuple[Played, Lesson]:
    """A forfeit comes first, since it is a fault whatever the strength of play."""
    for played in lost:
        if played.forfeit:
            state = states_of(game, match.board, played.moves)[-1]
            text = f"The first forfeit came at move {len(played.moves) + 1} of its game."
            return played, Lesson(text, board=with_mover(game, state))
    searched = []
    for played in sorted(lost, key=lambda each: len(each.moves))[:_MOST_SEARCHED]:
        states = states_of(game, match.board, played.moves)
        shown = range(max(played.opening, _skipped(played)), len(played.moves))
        turns = [turn for turn in shown if game.mover(states[turn]) == played.side]
        searched.append(LostGame(played, states, turns))
    chosen, lesson = find_lesson(game, searched, search)
    return chosen.played, lesson


def _skipped(played: Played) -> int:
    return max(len(played.moves) - MOST_MOVES_SHOWN, 0)


def _drawn(game: Game, state: Any, cells: dict[Cell, int]) -> Step:
    """Adds to ``cells`` those that no earlier step had."""
    if not hasattr(game.rules, "draw"):
        return Step(game.show(state))
    board = board_from(*game.rules.draw(state))
    rows = (" ".join(str(cells.setdefault(cell, len(cells))) for cell in row) for row in board.rows)
    return Step("\n".join(rows), board.caption)
