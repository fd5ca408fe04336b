"""For each way of comparing, what to look at once a body is ready to be called. Observers never judge."""

import dis
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from traceback import walk_tb
from typing import Any, NamedTuple

from grader.games.child.states import is_signature_error
from grader.runner.attributes import sketch, snapshot
from grader.runner.signals import Fault, Skipped, Undefined
from grader.runner.work import Work

MOST_ITEMS = 20_000


class Subject(NamedTuple):
    """One case, ready to run."""

    work: Work
    call: Callable[[], Any]
    """Calls the body."""
    arguments: Mapping[str, Any]
    settings: Mapping[str, Any]


def _value(subject: Subject) -> Any:
    return subject.work.plain(subject.call())


def _items(subject: Subject) -> Any:
    """Like a value, but a generator or any other collection is listed."""
    value = subject.call()
    if isinstance(value, Iterable) and not isinstance(value, (list, tuple, set, frozenset, dict, str, bytes)):
        value = list(islice(value, MOST_ITEMS))
    return subject.work.plain(value)


def _exception(subject: Subject) -> Any:
    try:
        value = subject.call()
    except (Undefined, MemoryError, RecursionError):
        raise  # these are never a refusal that the student meant
    except Exception as error:
        if isinstance(error, NotImplementedError) and not _was_a_choice(error):
            raise
        return {"raised": [kind.__name__[:100] for kind in type(error).__mro__[:20]]}
    return {"returned": subject.work.plain(value)}


def _was_a_choice(error: Exception) -> bool:
    """Whether the function that raised it can also return. One that is not written yet cannot."""
    *_, (frame, _line) = walk_tb(error.__traceback__)
    return any(step.opname in ("RETURN_VALUE", "RETURN_CONST") for step in dis.get_instructions(frame.f_code))


def _changes(subject: Subject) -> Any:
    """Each argument that the call changed, with its value afterwards."""
    before = {name: snapshot(value, 12) for name, value in subject.arguments.items()}
    subject.call()
    after = subject.arguments.items()
    return [[name, subject.work.plain(value)] for name, value in after if snapshot(value, 12) != before[name]]


def _tree(subject: Subject) -> Any:
    """With where its faults lie, and how code gets at a node's children."""
    subject.work.kept.append(tree := subject.call())
    walk = subject.work.walker(tree)
    return {**walk.observe(subject.settings.get("levels")), "places": walk.places, "reader": walk.reader}


def _board(subject: Subject) -> Any:
    work = subject.work
    board = work.states.read(subject.call())
    if board is None and not work.states.holds_something():
        raise Fault(f"does not keep what it is given. Store it in self.{work.interface.board}.")
    return board


def _successors(subject: Subject) -> Any:
    states = subject.work.states
    if not states.readable:
        return _count_successors(subject)
    state = subject.call()
    before = states.read(state)
    moves = states.moves(state)
    boards = [states.read(move) for move in moves]
    answer: dict[str, Any] = {"moves": boards}
    if None in boards:
        answer["stranger"] = sketch(moves[boards.index(None)])
        read = subject.work.helpers["states"].read
        bare = (read(move) if board is None else board for move, board in zip(moves, boards, strict=True))
        answer["moves"] = [board for board in bare if board is not None]
    if states.read(state) != before:
        answer["changed"] = [states.read(state)]
    elif subject.settings.get("twice") and len(states.moves(state)) != len(moves):
        answer["fickle"] = True
    elif subject.settings.get("twice"):
        # A search that cuts off leaves a generator of moves part of the way through.
        unfinished = iter(subject.work.game.successors(state))
        if next(unfinished, None) is not None and states.read(state) != before:
            answer.update(changed=[states.read(state)], midway=True)
    return answer


def _count_successors(subject: Subject) -> Any:
    """For states whose boards cannot be read: how many moves follow each move."""
    states = subject.work.states
    if subject.arguments.get("via") is not None:
        raise Skipped
    moves = states.moves(subject.call())
    if not all(map(states.is_state, moves)):
        raise Fault(f"gives {sketch(moves)}. Each move must be a state.")
    return {"counts": sorted(len(states.moves(move)) for move in moves)}


def _turns(subject: Subject) -> Any:
    """The players seen at the start, one move on, two moves on, and at the start again."""
    work, states = subject.work, subject.work.states

    def following(level: list[Any]) -> list[Any]:
        return [move for each in level for move in states.moves(each) if states.is_state(move)][:50]

    work.game.new(work.interface.samples[0])
    refusal = "no player"
    try:
        player = states.turn_reader()
        refusal = "no default"
        if subject.arguments.get("player") is None:
            states.make_as(work.interface.samples[0])
    except TypeError as error:
        if is_signature_error(error):
            return refusal
        raise
    if player is None:
        return "not kept"
    state = subject.call()
    start, moves, replies = player(state), following([state]), []
    seen = [player(move) for move in moves]
    # Whether a move's own moves work is for the check of moves to say.
    with suppress(Exception, Fault):
        replies = [player(reply) for reply in following(moves)]
    levels = [[work.plain(each) for each in level] for level in ([start], seen, replies, [player(state)])]
    return {
        "levels": [[each for at, each in enumerate(level) if level.index(each) == at] for level in levels],
        "moves": [[states.read(move), each] for move, each in zip(moves, levels[1], strict=True)],
    }


OBSERVERS: dict[str, Callable[[Subject], Any]] = {
    "value": _value,
    "items": _items,
    "exception": _exception,
    "changes": _changes,
    "tree": _tree,
    "board": _board,
    "successors": _successors,
    "turns": _turns,
}
