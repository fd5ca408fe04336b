"""The player starts as given, and changes with each move as it does in the reference."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Stop, Unusable
from grader.compare.pasting import around
from grader.compare.shapes import either, freeze, is_shallow, list_of, record, row
from grader.compare.values import show
from grader.games.judge.boards import Boards
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question
from grader.model.text import listing

_WHEN = ("at the start", "after one move", "after two moves", "once it has been asked for its moves")
_REFUSALS = {
    "no player": ("cannot be told who is to move. The constructor is {header}.", "TypeError"),
    "no default": ("must work without a player, and then start with {first}: {header}.", "TypeError"),
    "not kept": ("does not keep the player. Store it in self.{turn}.", "no player"),
}


@dataclass(frozen=True)
class Turns(Comparison):
    """The body returns a state. Its player is looked at, and then those one and two moves on."""

    observer = "grader.games.child.observers:turns"
    shares_crashes = True

    def replay(self, question: Question, stop: Stop, boards: Boards) -> str:
        moves = boards.game.code_for_moves("@")
        return around(
            question.call, moves if stop.is_declared else f"{{a.{boards.game.turn} for a in {moves}}}"
        )

    def expect(self, sample: Sample) -> Json:
        seen: Json = sample.observe()
        if isinstance(seen, str):
            raise Unusable(f"fails this check: {seen}.")
        return seen

    def is_answer(self, value: Any, boards: Boards) -> bool:
        moves = list_of(row(either(boards.is_board, lambda board: board is None), is_shallow))
        seen = record({"levels": row(*[list_of(is_shallow)] * len(_WHEN)), "moves": moves})
        return seen(value) or value in list(_REFUSALS)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        return [_weigh(question, answer, context.domain) for question, answer in answered]

    def group(self, question: Question) -> Hashable:
        return repr(_expected(question)["levels"][0])

    def describe(self, question: Question, boards: Boards) -> str:
        return f"states in which player {_players(_expected(question)['levels'][1], boards)} is to move"


def _expected(question: Question) -> dict[str, Any]:
    return cast(dict[str, Any], question.expected)


def _players(players: list[Any], boards: Boards, last: str = " or ") -> str:
    return listing([show(player, boards) for player in players], last)


def _weigh(question: Question, answer: Any, boards: Boards) -> Finding | None:
    game, state, rights = boards.game, question.call, _expected(question)["levels"]
    if isinstance(answer, str):
        first = repr(game.players[0])
        header = f"{game.state}({game.board}, {game.turn}={first})"
        sentence, actual = (
            text.format(header=header, turn=game.turn, first=first) for text in _REFUSALS[answer]
        )
        explanation = Explanation(
            sentence,
            actual,
            _players(rights[0], boards),
            None,
            around(state, f"@.{game.turn}"),
            state,
            game.state or "",
        )
        return Finding(0, answer, lambda: explanation)
    seen = answer["levels"]
    wrong = [at for at, right in enumerate(rights) if right and any(each not in right for each in seen[at])]
    if not wrong:
        # With no moves there is no sign that turns pass.
        return _move_by_move(question, answer, boards) or (RIGHT if seen[0] and seen[1] else None)
    level, moves = wrong[0], game.code_for_moves("@")
    calls = (
        f"@.{game.turn}",
        f"{{a.{game.turn} for a in {moves}}}",
        f"{{b.{game.turn} for a in {moves} for b in {game.code_for_moves('a')}}}",
        f"list({moves})\n@.{game.turn}",
    )
    form = "{{{}}}" if level in (1, 2) else "{}"
    explanation = Explanation(
        f"has player {_players(seen[level], boards)} {_WHEN[level]}, "
        f"where player {_players(rights[level], boards)} is to move.",
        form.format(_players(seen[level], boards, ", ")),
        form.format(_players(rights[level], boards, ", ")),
        call=around(state, calls[level], "state" if level == 3 else ""),
        subject=state,
        function="" if level else game.state or "",
    )
    signature = [level, sorted(map(repr, seen[level])), sorted(map(repr, seen[1]))]
    # A constructor that is wrong from the start explains all that follows.
    return Finding(0, signature, lambda: explanation, is_poor_example=level > 0)


def _move_by_move(question: Question, answer: Any, boards: Boards) -> Finding | None:
    """In a game with extra turns either player may be next, depending on the move."""
    rights: dict[Any, list[Any]] = {}
    for board, player in _expected(question)["moves"]:
        rights.setdefault(boards.essence(freeze(board)), []).append(player)
    for board, player in answer["moves"]:
        right = [player] if board is None else rights.get(boards.essence(freeze(board)), [player])
        if player not in right:
            own, wanted = show(player, boards), _players(right, boards)
            sentence = (
                f"has player {own} after the move to {boards.show(board)}, where player {wanted} is to move."
            )
            return Finding(0, [boards.show(board), own], partial(Explanation, sentence, own, wanted))
    return None
