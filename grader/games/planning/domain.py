"""What games add to the making of a plan: a course's adapter, its boards, and the drawings of its cases."""

import ast
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from types import CodeType
from typing import Any

from grader.assignment.calls import member_of
from grader.assignment.documents import read_text
from grader.assignment.questions import as_json
from grader.assignment.reference import Reference
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.games.child.adapter import Game
from grader.games.child.domain import GameInChild, last_game_among
from grader.games.interface import Interface
from grader.games.judge.boards import Boards
from grader.games.judge.case_tree import right_number
from grader.games.judge.chosen_move import Move
from grader.games.judge.packing import packed
from grader.games.planning.adapter import (
    TOYS_FILE,
    own_attributes,
    renames,
    rewording,
    toys_for,
    with_adapter,
)
from grader.games.planning.drawings import Drawing, as_nodes
from grader.games.planning.states_file import PLAIN_BOARDS, StatesFile
from grader.model.codec import encode
from grader.model.domain import Case, InPlanning
from grader.model.plan import Question
from grader.runner.work import Work

# The methods of a Game that ask a state something, each with the setting that names the student's method.
_QUESTIONS = {"has_lost": "isover", "is_drawn": "draw", "successors": "moves"}
# The fields that speak of a case as a whole, and so do not pass to the nodes of its tree.
_OF_THE_WHOLE = ("about", "accept", "drawing", "expected", "made", "outcomes", "shown")
_GIVEN, _PROBES, _CHILD_NAMES = {"toys.py": TOYS_FILE}, {"states.py": PLAIN_BOARDS}, {"Game": Game.__module__}


class GameInPlanning(InPlanning):
    modules = GameInChild.modules
    given_files = _GIVEN
    probe_files = _PROBES
    child_names = _CHILD_NAMES
    case_fields = ("board", "drawing", "levels", "outcomes", "player", "readings", "via")

    def __init__(self, reference: Reference) -> None:
        super().__init__(reference)
        self._reference = reference
        self._states = StatesFile(vars(reference.helpers["states"]), reference.sources.probes["states.py"])
        self._readings: dict[Any, list[list[Any]]] = {}
        """For each board that a case has given them for."""
        self._adapter_code: CodeType | None = None
        self._adapter_place = ""
        self._by_layer = self._read_adapters()
        self._game = game = self._whole_interface()
        self._reworders = [rewording(each, game) for each in self._by_layer]
        self._boards = Boards(read_text(reference.sources.probes["states.py"]), game)
        self.in_judge = self._boards
        self.settings = encode(game)
        self.renamed = game.renamed
        if toys := toys_for(game):
            self.rewritten = {"toys.py": toys}
        if game.state and game.play:
            # The method that makes a move is tried only through the one that lists the moves.
            self.partners = {game.graded_name(game.moves): game.play}

    def _read_adapters(self) -> list[Interface]:
        """The settings as far as each layer. The last adapter with methods of its own goes to the child."""
        by_layer, game = [], Interface()
        for layer in self._reference.layers:
            if (file := layer.checks) and (node := file.last_subclass_of("Game")):
                module = file.cut(node)
                code = compile(module, str(file.path), "exec")
                names: dict[str, Any] = {"__name__": "checks"}
                exec(code, names)
                adapter = last_game_among(names)
                game = with_adapter(game, adapter, f"{file.path}, line {node.lineno}")
                self._adapter_place = f"{file.path}, line {node.lineno}: {node.name}"
                if any(map(callable, own_attributes(adapter).values())):
                    self.adapter, self._adapter_code = file.source_of(module), code
            by_layer.append(game)
        return by_layer

    def _whole_interface(self) -> Interface:
        """The last layer's, with what the earlier ones and the reference add to it."""
        game, found = self._by_layer[-1], self._reference.found
        renamed: dict[str, str] = {}
        for layer in self._reference.layers:
            if layer.checks:
                renamed |= renames(self._by_layer[layer.position], game)
        tree = getattr(*found[game.tree]) if game.tree in found else None
        parameters = list(inspect.signature(tree).parameters) if isinstance(tree, type) else []
        takes_children = len(parameters) == 2 and parameters[1] in (game.children, "children", "moves")
        return replace(game, renamed=renamed, tree_takes_children=takes_children)

    def beside_reference(self, work: Work) -> GameInChild:
        self._child = GameInChild(work, vars(self._game), self._adapter_code)
        return self._child

    def verify(self) -> None:
        game, usual = self._game, Interface()

        def fault(key: str, problem: str) -> RubricError:
            return RubricError(f"{self._adapter_place}.{key}: {problem}")

        def must_be_among(key: str, what: str, known: list[str]) -> None:
            if (name := getattr(game, key)) not in known:
                raise fault(key, f"there is no {what} {name!r}. {suggestion(name, known)}")

        for key in ("state", "tree"):
            if getattr(game, key) != getattr(usual, key):
                must_be_among(key, "name under [files] called", self._reference.rubric.wanted)
        wanted = self._reference.rubric.wanted
        for name in self._by_layer[-1].renamed.values():
            if name.partition(".")[0] not in wanted:
                raise fault(
                    "renamed", f"there is no name under [files] called {name!r}. {suggestion(name, wanted)}"
                )
        self._states.check_reader(self._reference.paths)
        if not game.state:
            return
        if len(game.samples) != 2:
            raise fault("state", "needs samples beside it: two different boards.")
        boards = [self._states.read(sample) for sample in game.samples]
        if None in boards or boards[0] == boards[1]:
            raise fault("samples", "read() in states.py must read these as two different boards.")
        state = self._child.game.new(game.samples[0])
        self._game = replace(game, kept_as=repr(getattr(state, game.board, None)))
        self.settings = encode(self._game)
        attributes = [name for name in dir(state) if not name.startswith("__")]
        for key in ("board", "turn", "moves", "play", "isover", "draw"):
            if key == "board" or getattr(game, key) != getattr(usual, key):
                must_be_among(key, f"attribute of the reference's {game.state} called", attributes)

    def take_over(self, dropped: Collection[str]) -> Collection[str]:
        if self._game.tree not in dropped:
            return ()
        self._game = replace(self._game, supplies_tree=True)
        self.settings = encode(self._game)
        return [self._game.tree]

    def own_name(self, layer: int, function: str) -> str:
        renamed = renames(self._by_layer[layer], self._game)
        owner, dot, method = function.partition(".")
        return renamed.get(function) or renamed.get(owner, owner) + dot + method

    def reword(self, layer: int, text: str) -> str:
        text = self._reworders[layer](text)
        if self._game.supplies_tree:  # the student has no such class to paste
            text = re.sub(rf"\b{self._game.tree}\(Toy\((\{{\w+\}})\)\)", r"toy_tree(\1)", text)
        return text

    def judged_by(self, layer: int, call: ast.Call) -> str | None:
        game, method = self._by_layer[layer], member_of("game", call.func)
        return game.graded_name(getattr(game, _QUESTIONS[method])) if method in _QUESTIONS else None

    def as_typed(self, call: ast.Call) -> ast.expr:
        game, method = self._game, member_of("game", call.func)
        if method in ("new", "reach"):
            arguments = call.args[1:] if method == "reach" else call.args
            return ast.Call(ast.Name(game.state), arguments, []) if game.state else arguments[0]
        if method == "toy":
            return ast.Call(ast.Name("Toy"), call.args, [])
        if method == "successors":
            return ast.Name(game.code_for_moves(ast.unparse(call.args[0])))
        if method not in _QUESTIONS:
            return call
        name = getattr(game, _QUESTIONS[method])
        if game.state:
            return ast.Call(ast.Attribute(call.args[0], name), [], [])
        return ast.Call(ast.Name(name), call.args, [])

    def may_skip(self, case: Case, uses: Collection[str]) -> bool:
        """The student's own moves may never reach the state."""
        return "reach" in uses and case.get("via", True) is not None

    def take_case(self, case: Case, where: str) -> None:
        for board in (self._board_of(case), case.get("via")):
            if board is not None:
                self._states.check_board(board, self._boards, where)
        if "readings" in case:
            if not isinstance(readings := case["readings"], (list, tuple)) or not readings:
                raise RubricError(f"{where}: readings must be a list of one or more, not {readings!r:.80}.")
            self._readings[self._states.read(case["board"])] = list(readings)

    def complete(
        self, question: Question, case: Case, layer: int, ask_part: Callable[[Case], Question | None] | None
    ) -> Question:
        about = question.about
        if case.get("via") and "board" in case:
            start = self._game.code_for(case["via"])
            about = f"The state is {case['board']}, reached from {start}. {about}".strip()
        question = replace(question, board=as_json(self._states.read(self._board_of(case))), about=about)
        # A field that the body takes is the author's own.
        if "outcomes" in case and "outcomes" not in question.arguments:
            question = replace(question, outcomes=packed(self._moves(case, layer)))
        if "drawing" not in case:
            return question
        drawing = case["drawing"] if isinstance(case["drawing"], Drawing) else Drawing(*case["drawing"])
        shared = {
            key: value for key, value in case.items() if key not in _OF_THE_WHOLE or key in question.arguments
        }
        parts: dict[int, tuple[int, Question]] = {}

        def part_of(node: Any) -> int | None:
            assert ask_part and drawing.case
            if (part := ask_part(shared | drawing.case(node))) is None:
                return None
            return parts.setdefault(id(part), (len(parts), part))[0]

        is_choice = right_number(question) is None
        root = as_nodes(drawing, self._child, part_of if ask_part and drawing.case else None, is_choice)
        return replace(
            question,
            drawing=packed(root),
            key=self.reword(layer, drawing.key),
            parts=packed([part for _, part in parts.values()]) if parts else "",
        )

    def _moves(self, case: Case, layer: int) -> list[Move]:
        outcomes, board = case["outcomes"], self._states.read(self._board_of(case))
        pairs = list(outcomes.items() if isinstance(outcomes, Mapping) else outcomes)
        if not all(isinstance(pair, (list, tuple)) and [*map(type, pair[1:])] == [str] for pair in pairs):
            raise TypeError(f"outcomes must give words for each move, not {outcomes!r:.80}")
        plain = self._reference.work.plain
        return [
            Move(plain(move), self.reword(layer, words), self._states.place(board, move))
            for move, words in pairs
        ]

    def readings(self, board: Any, as_written: bool = False) -> list[list[Any]]:
        """The boards one move away, under each reading of the rules.

        ``as_written`` is for a board as a case has it, and not as ``read`` gives it.
        """
        states, read = self._child.states, self._states.read
        readings = self._readings.get(read(board))
        if readings is None:
            readings = [[states.read(move) for move in states.moves(self._state(board, as_written))]]
        if all(reading == readings[0] for reading in readings):
            readings = readings[:1]
        return [list(dict.fromkeys(map(read, reading))) for reading in readings]

    def has_ended(self, board: Any) -> bool:
        game = self._child.game
        return bool(game.has_lost(self._state(board)) or game.is_drawn(self._state(board)))

    def _state(self, board: Any, as_written: bool = False) -> Any:
        if as_written or not self._game.samples:
            return self._child.game.new(as_json(board))
        return self._child.states.rebuild(board, None)

    def _board_of(self, case: Mapping[str, Any]) -> Any:
        if "board" not in case and "state" in case:
            return self._states.read(case["state"])
        return case.get("board")
