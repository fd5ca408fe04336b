"""For each kind of check, how to put one question to the student's code."""

from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any

from grader.child.attributes import sketch
from grader.child.signals import Excused, Fault
from grader.child.states import is_signature_error
from grader.child.work import Work

Probe = Callable[[Any], Any]
Options = dict[str, Any]
Namespace = dict[str, Any]


def _constructor(work: Work, options: Options, namespace: Namespace) -> Probe:
    def probe(ask: Any) -> Any:
        board = work.states.read(work.states.make(ask["board"]))
        if board is None and not work.states.holds_something():
            raise Fault(f"does not keep what it is given. Store it in self.{work.game['board']}.")
        return board

    return probe


def _successors(work: Work, options: Options, namespace: Namespace) -> Probe:
    states, read_board = work.states, namespace["read"]

    def probe(ask: Any) -> Any:
        if not states.readable:
            return by_behaviour(ask)
        state = states.after(ask.get("via"), ask["board"])
        before = states.read(state)
        moves = states.moves(state)
        boards = [states.read(move) for move in moves]
        answer: dict[str, Any] = {"moves": boards}
        if None in boards:
            answer["stranger"] = sketch(moves[boards.index(None)])
            bare = (
                read_board(move) if board is None else board
                for move, board in zip(moves, boards, strict=True)
            )
            answer["moves"] = [board for board in bare if board is not None]
        if states.read(state) != before:
            answer["changed"] = [states.read(state)]
        elif ask.get("twice") and len(states.moves(state)) != len(moves):
            answer["fickle"] = True
        return answer

    def by_behaviour(ask: Any) -> Any:
        if "via" in ask:
            raise Excused
        state = states.make(ask["board"])
        moves = states.moves(state)
        if not all(map(states.is_state, moves)):
            raise Fault(f"gives {sketch(moves)}. Each move must be a state.")
        return {"counts": sorted(len(states.moves(move)) for move in moves)}

    return probe


def _turns(work: Work, options: Options, namespace: Namespace) -> Probe:
    states = work.states

    def refusing(make: Callable[[], Any], sentence: str) -> Any:
        try:
            return make()
        except TypeError as error:
            if is_signature_error(error):
                raise Fault(sentence) from None
            raise

    def probe(ask: Any) -> Any:
        board, given = ask["board"], [] if ask["player"] is None else [ask["player"]]
        states.make(board)
        header = f"The constructor is {work.game['state']}({work.game['board']}, {work.game['turn']}=0)."
        player = refusing(states.turn_reader, f"cannot be told who is to move. {header}")
        state = refusing(lambda: states.make_as(board, *given), f"does not work without a player. {header}")
        seen = [[player(state)]]
        level = [state]
        for _ in range(2):
            level = [move for each in level for move in states.moves(each) if states.is_state(move)][:50]
            seen.append([player(each) for each in level])
        seen.append([player(state)])
        return [_distinct([work.plain(each) for each in players]) for players in seen]

    return probe


def _distinct(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if values.index(value) == index]


def _call(work: Work, options: Options, namespace: Namespace) -> Probe:
    return _evaluating(work, options, namespace, lambda value, ask: work.plain(value))


def _tree(work: Work, options: Options, namespace: Namespace) -> Probe:
    def walk(tree: Any, ask: Any) -> Any:
        return work.walk(tree, ask.get("levels", options.get("height")))

    return _evaluating(work, options, namespace, walk)


def _evaluating(
    work: Work, options: Options, namespace: Namespace, finish: Callable[[Any, Any], Any]
) -> Probe:
    def probe(ask: Any) -> Any:
        # Values are copied by their trip through JSON, so each question has arguments of its own.
        names = {**namespace, **ask["values"]}
        names.update({field: eval(_compiled(code), names) for field, code in ask.get("code", {}).items()})
        stand_ins = {
            name: eval(_compiled(code), names) for name, code in options.get("stand_ins", {}).items()
        }
        with work.replaced(**stand_ins):
            return finish(eval(_compiled(options["call"]), names), ask)

    return probe


@cache
def _compiled(code: str) -> CodeType:
    return compile(code, "<rubric>", "eval")


PROBES: dict[str, Callable[[Work, Options, Namespace], Probe]] = {
    "constructor": _constructor,
    "successors": _successors,
    "turns": _turns,
    "tree": _tree,
    "predicate": _call,
    "value": _call,
    "choice": _call,
    "call": _call,
}
