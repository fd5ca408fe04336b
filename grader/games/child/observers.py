"""What to look at in a state or a tree, once the body that makes it is ready to be called."""

from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any, cast

from grader.games.child.calls import Recorder
from grader.games.child.domain import GameInChild
from grader.games.child.states import is_signature_error
from grader.runner.attributes import sketch
from grader.runner.observers import Subject
from grader.runner.signals import Fault, Skipped


def _domain(subject: Subject) -> GameInChild:
    return cast(GameInChild, subject.work.domain)


def tree(subject: Subject) -> Any:
    """With where its faults lie, and how code gets at a node's children."""
    subject.work.kept.append(root := subject.call())
    walk = _domain(subject).walker(root)
    return {**walk.observe(subject.settings.get("levels")), "places": walk.places, "reader": walk.reader}


def board(subject: Subject) -> Any:
    domain = _domain(subject)
    held = domain.states.read(subject.call())
    if held is None and not domain.states.holds_something():
        raise Fault(f"does not keep what it is given. Store it in self.{domain.interface.board}.")
    return held


def successors(subject: Subject) -> Any:
    states = _domain(subject).states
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
        unfinished = iter(_domain(subject).game.successors(state))
        if next(unfinished, None) is not None and states.read(state) != before:
            answer.update(changed=[states.read(state)], midway=True)
    return answer


def _count_successors(subject: Subject) -> Any:
    """For states whose boards cannot be read: how many moves follow each move."""
    states = _domain(subject).states
    if subject.arguments.get("via") is not None:
        raise Skipped
    moves = states.moves(subject.call())
    if not all(map(states.is_state, moves)):
        raise Fault(f"gives {sketch(moves)}. Each move must be a state.")
    return {"counts": sorted(len(states.moves(move)) for move in moves)}


def turns(subject: Subject) -> Any:
    """The players seen at the start, one move on, two moves on, and at the start again."""
    work, states, game = subject.work, _domain(subject).states, _domain(subject).game

    def following(level: list[Any]) -> list[Any]:
        return [move for each in level for move in states.moves(each) if states.is_state(move)][:50]

    game.new(game.samples[0])
    refusal = "no player"
    try:
        player = states.turn_reader()
        refusal = "no default"
        if subject.arguments.get("player") is None:
            states.make_as(game.samples[0])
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


def inner_calls(subject: Subject) -> Any:
    """The body's answer, and the calls of the student's functions on the ``states`` of the settings."""
    with Recorder(_domain(subject), set(subject.settings["states"])) as recorder:
        answer = subject.call()
    return {"answer": subject.work.plain(answer), "calls": recorder.outermost}


def evaluated(subject: Subject) -> Any:
    """The fingerprint of each state that is given to a function among the case's arguments."""
    domain, seen = _domain(subject), list[str]()

    def watched(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            seen.extend(filter(None, map(domain.fingerprint, (*arguments, *keywords.values()))))
            return function(*arguments, **keywords)

        return call

    functions = {name: held for name, held in subject.arguments.items() if isinstance(held, FunctionType)}
    with suppress(Fault):  # the body may fail the search for what it evaluates
        subject.call(**{name: watched(function) for name, function in functions.items()})
    return seen
