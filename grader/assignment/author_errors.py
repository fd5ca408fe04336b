"""Finding an author's errors while the plan is made, and saying where they are.

One that went unnoticed would first show on a student's work, and be taken for theirs.
"""

import ast
import builtins
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_type_hints

from grader.assignment.definitions import Case
from grader.assignment.documents import Key
from grader.assignment.importing import blame, describe, places_of
from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric
from grader.assignment.spelling import nearest, suggestion
from grader.compare.base import Unusable
from grader.errors import RubricError
from grader.model.result import Cell
from grader.model.text import one_line
from grader.runner.signals import Blocked, Fault, Skipped, Undefined
from grader.runner.toml_calls import namespace
from grader.runner.transport import CannotTravel

_CASE_FIELDS = (
    "about",
    "accept",
    "board",
    "drawing",
    "expected",
    "levels",
    "made",
    "one_of",
    "player",
    "readings",
    "shown",
    "via",
)
_SHAPES = get_args(get_type_hints(Cell)["shape"])


@contextmanager
def blaming(id: str, reference: Reference, fault: Callable[[str], RubricError]) -> Iterator[None]:
    """What goes wrong in the block becomes a RubricError that names the check, and if it can the line."""
    try:
        yield
    except Fault as error:
        raise fault(f"the reference fails this check: it {error}") from None
    except Unusable as error:
        raise fault(f"the reference {error}") from None
    except Skipped:
        raise fault("the reference is excused from a case, so that case needs accept.") from None
    except Blocked:
        raise fault(
            "the reference makes a node with no list of children, and the Game does not say how to move."
        ) from None
    except CannotTravel as error:
        raise fault(f"a case holds what cannot be sent to a student's process: {error}.") from None
    except RubricError:
        raise
    except Exception as error:
        problem = describe(error)
        if isinstance(error, Undefined):
            problem = f"{error.name!r} is not under [files]. {suggestion(error.name, reference.work.wanted)}"
        elif isinstance(error, SyntaxError):
            problem += ". A field must be plain data, or have a repr that makes it again."
        if places := places_of(error, reference.paths):
            raise RubricError(one_line(f"{places[-1]}: in the check {id}, {problem}", 600)) from error
        raise fault(problem) from error


def check_game(rubric: Rubric, reference: Reference) -> None:
    game = reference.game

    def fault(key: str, problem: str) -> RubricError:
        for layer in reversed(reference.layers):
            if layer.document.has(["game", key]):
                break
            if layer.checks and (adapter := layer.checks.last_subclass_of("Game")):
                return RubricError(
                    f"{layer.checks.path}, line {adapter.lineno}: {adapter.name}.{key}: {problem}"
                )
        return rubric.fault(["game", key], problem)

    def must_be_among(key: str, what: str, known: list[str]) -> None:
        if (name := getattr(game, key)) not in known:
            raise fault(key, f"there is no {what} {name!r}. {suggestion(name, known)}")

    for key in ("state", "tree"):
        if getattr(game, key) != getattr(type(game), key):
            must_be_among(key, "name under [files] called", rubric.wanted)
    _check_reader(reference)
    if not game.state:
        return
    if len(game.samples) != 2:
        raise fault("state", "needs samples beside it: two different boards.")
    boards = [reference.read_board(sample) for sample in game.samples]
    if None in boards or boards[0] == boards[1]:
        raise fault("samples", "read() in states.py must read these as two different boards.")
    attributes = [name for name in dir(reference.work.game.new(game.samples[0])) if not name.startswith("__")]
    for key in ("board", "turn", "moves", "play", "isover", "draw"):
        if key == "board" or getattr(game, key) != getattr(type(game), key):
            must_be_among(key, f"attribute of the reference's {game.state} called", attributes)


def _check_reader(reference: Reference) -> None:
    """``read`` is tried on whatever a student's state holds, and a crash there would count as theirs."""
    for value in (None, 3, "?", [], [None], [[1], "x"], {"a": 1}, {1}, object(), len):
        try:
            reference.read_board(value)
        except Exception as error:
            problem = f"read({value!r}) must give None for what is no board, but raised {describe(error)}"
            raise blame(error, reference.paths, str(reference.rules_file), problem) from error


def check_names(rubric: Rubric, reference: Reference, key: Key, code: str, fields: Iterable[str]) -> None:
    """Every name in a call is one that the student's process will have."""
    nodes = list(ast.walk(ast.parse(code.strip(), mode="eval")))
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names = namespace(reference.work)
    known = {*names, *fields, *bound, *dir(builtins)}
    for name in (node.id for node in nodes if isinstance(node, ast.Name) and node.id not in known):
        offered = [key for key, value in names.items() if callable(value) and key[0] != "_"]
        hint = suggestion(name, offered)
        if any(name in case for cases in reference.made.values() for case in cases if isinstance(case, dict)):
            hint = f"A case's field goes in braces: {{{name}}}."
        raise rubric.fault(
            key, f"there is no {name!r} under [files], in probes.py or in a given file. {hint}"
        )


def check_case(case: Case, used: Iterable[str], where: str) -> None:
    for field in case.keys() - {*used, *_CASE_FIELDS}:
        if near := nearest(str(field), _CASE_FIELDS, 0.8):
            raise RubricError(f"{where} gives the unknown field {field!r}. Did you mean {near!r}?")
    for field in case.keys() & {"accept", "readings"}:
        if not isinstance(case[field], (list, tuple)) or not case[field]:
            raise RubricError(f"{where}: {field} must be a list of one or more, not {case[field]!r:.80}.")
    for field in case.keys() & ({"about", "expected", "one_of", "shown"} - {*used}):
        if not isinstance(case[field], str):
            raise RubricError(f"{where}: {field} must be text, not {case[field]!r:.80}.")


def check_board(reference: Reference, written: Any, where: str) -> None:
    """All that the feedback does with a board."""
    rules, file = reference.rules, reference.rules_file
    if file is None or repr(written) in reference.sound_boards:
        return
    reference.sound_boards.add(repr(written))
    board = reference.read_board(written)
    if board is None:
        raise RubricError(
            f"{where} gives the board {written!r:.80}, which read() in states.py does not take."
        )
    try:
        hash(board)
        is_plain = (
            isinstance(board, (tuple, str)) and reference.read_board(json.loads(json.dumps(board))) == board
        )
    except TypeError:
        is_plain = False
    if not is_plain:
        raise RubricError(
            f"{file}: read() must give text or nested tuples, and take what it gives: {board!r:.80}."
        )
    for form in rules.get("FORMS", ()):
        hash(form(board))
    if "form_of" in rules and rules["form_of"]([(board, board)]) not in rules.get("FORMS", ()):
        raise RubricError(f"{file}: form_of() must give one of FORMS.")
    if "show" in rules and not isinstance(rules["show"](board), str):
        raise RubricError(f"{file}: show() must give text.")
    if "key" in rules and not all(
        isinstance(rules["key"](text), str) for text in ("", reference.boards.show(board))
    ):
        raise RubricError(f"{file}: key() must give text.")
    if "draw" in rules:
        _check_drawing(rules["draw"](board), file)


def _check_drawing(drawing: Any, file: Path) -> None:
    try:
        rows, caption = drawing
        shapes = [shape for row in rows for shape, _ in row]
    except (TypeError, ValueError):
        caption = None
    if not isinstance(caption, str):
        raise RubricError(f"{file}: draw() must give rows of (shape, text) pairs, and a caption.")
    for shape in shapes:
        if shape not in _SHAPES:
            raise RubricError(
                f"{file}: draw() gives the unknown shape {shape!r}. {suggestion(str(shape), _SHAPES)}"
            )
