"""Turning cases into questions, with the reference's answers. Checks in Python and in TOML meet here."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import CodeType
from typing import Any

from grader.assignment.author_errors import check_board, check_case
from grader.assignment.definitions import CallLimits, Case
from grader.assignment.reference import Reference
from grader.compare.base import Comparison, Context, Unusable
from grader.games.judge.case_tree import packed
from grader.games.planning.drawings import Drawing, as_data
from grader.model.plan import Json, Question
from grader.runner.bodies import Body
from grader.runner.signals import Skipped

# The fields that speak of a case as a whole, and so do not pass to the nodes of its tree.
_OF_THE_WHOLE = ("about", "accept", "drawing", "expected", "made", "shown")


@dataclass(frozen=True)
class Recipe:
    """How to make the questions of one route."""

    code: CodeType
    body: str
    comparison: Comparison
    where: str
    """The maker of the cases, for a message about one."""
    fields: Iterable[str]
    """Those that the body or the shown call uses."""
    arguments: Callable[[Case], dict[str, Json]]
    shown: Callable[[Case, str], str]
    """Takes a case, and perhaps a field to assign to its name first."""
    is_skippable: Callable[[Case], bool]
    max_calls: CallLimits = field(default_factory=dict)
    reword: Callable[[str], str] = str
    has_ended: Callable[[Any], bool] | None = None
    """Of a board, where the adapter is not to be asked."""


def make_questions(
    recipe: Recipe, cases: list[Case], reference: Reference, must_pass: bool = False
) -> tuple[Question, ...]:
    """With ``must_pass``, raises Unusable if the reference's own answers would be judged wrong."""
    for case in cases:
        check_case(case, recipe.fields, recipe.where)
    body = Body(reference.work, recipe.code, recipe.body, recipe.comparison.observer, list(recipe.max_calls))
    samples = [_Sample(case, recipe, body, reference) for case in cases]
    questions = tuple(sample.question() for sample in samples)
    reference.work.kept.clear()
    answered = [(q, seen) for q, sample in zip(questions, samples, strict=True) for seen in sample.observed]
    findings = recipe.comparison.judge(answered, Context(reference.boards)) if must_pass and answered else ()
    for finding, (question, _) in zip(findings, answered, strict=False):
        if finding and finding.explain:
            call = recipe.comparison.about(question.call, reference.boards)
            raise Unusable(f"fails this check: {call} {finding.explain().sentence}")
    return questions


def as_json(value: Any) -> Any:
    """As it comes out of a message."""
    return value if value is None or type(value) in (bool, int, str) else json.loads(json.dumps(value))


class _Sample:
    def __init__(self, case: Case, recipe: Recipe, body: Body, reference: Reference) -> None:
        self.case: Mapping[str, Any] = case
        self._recipe, self._body, self._reference = recipe, body, reference
        self._arguments = recipe.arguments(case)
        self.observed: list[Any] = []
        self._board = (
            case.get("board")
            if "board" in case or "state" not in case
            else reference.read_board(case["state"])
        )
        for board in (self._board, case.get("via")):
            if board is not None:
                check_board(reference, board, recipe.where)
        if "readings" in case:
            reference.readings[reference.read_board(case["board"])] = case["readings"]
        self._settings = recipe.comparison.settings(self)

    def question(self) -> Question:
        recipe, case, reference = self._recipe, dict(self.case), self._reference
        expected = recipe.comparison.expect(self)
        # Even where the case gives the answer, a fault in the body must show now and not on a student's work.
        with suppress(Skipped):
            self.observe()
        reached = (
            f"The state is {case['board']}, reached from {reference.game.code_for(case['via'])}."
            if case.get("via")
            else ""
        )
        is_skippable = recipe.is_skippable(case)
        question = Question(
            arguments=self._arguments,
            call=recipe.shown(case, ""),
            expected=as_json(expected),
            settings=self._settings,
            max_calls={
                name: self.apply(most) if callable(most) else most for name, most in recipe.max_calls.items()
            },
            board=as_json(reference.read_board(self._board)),
            about=" ".join(filter(None, [reached, recipe.reword(case.get("about", ""))])),
            words="" if "expected" in recipe.fields else recipe.reword(case.get("expected", "")),
            skippable=is_skippable,
            one_of=case.get("one_of", "") if is_skippable else "",
            named={
                name: call
                for name in (*recipe.max_calls, *recipe.comparison.watched(self._arguments))
                if name in self._arguments and (call := recipe.shown(case, name)).startswith(f"{name} = ")
            },
        )
        return self._drawn(question, case["drawing"]) if "drawing" in case else question

    def _drawn(self, question: Question, given: Any) -> Question:
        """With its tree, and a question for each different node."""
        drawing = given if isinstance(given, Drawing) else Drawing(*given)
        recipe = replace(self._recipe, max_calls={})
        shared = {k: v for k, v in self.case.items() if k not in _OF_THE_WHOLE or k in recipe.fields}
        parts: list[Question] = []
        positions: dict[str, int | None] = {repr(self._arguments): None}

        def part_of(node: Any) -> int | None:
            assert drawing.case
            sample = _Sample(shared | drawing.case(node), recipe, self._body, self._reference)
            if (key := repr(sample._arguments)) not in positions:
                positions[key] = None
                with suppress(Skipped):
                    parts.append(sample.question())
                    positions[key] = len(parts) - 1
            return positions[key]

        # A node's right answer is the reference's, which will not do where the case accepts another.
        has_parts = drawing.case and question.expected == self.observed
        data = as_data(drawing, self._reference, part_of if has_parts else None)
        return replace(question, drawing=as_json(data), key=recipe.reword(drawing.key), parts=packed(parts))

    def observe(self) -> Any:
        if not self.observed:
            self.observed.append(as_json(self._body.observe(self._arguments, self._settings)))
        return self.observed[0]

    def plain(self, value: Any) -> Json:
        packed: Json = self._reference.work.plain(value)
        return packed

    def apply(self, function: Callable[..., Any]) -> Any:
        parameters = inspect.signature(function).parameters.values()
        wanted = [each.name for each in parameters if each.name in self.case or each.default is each.empty]
        if unknown := [name for name in wanted if name not in self.case]:
            raise TypeError(f"{function.__name__}() takes {unknown[0]!r}, which is not a field of the case")
        return function(**{name: self.case[name] for name in wanted})

    def readings(self, board: Any) -> list[list[Any]]:
        reference, states = self._reference, self._reference.work.states
        readings = reference.readings.get(reference.read_board(board)) or [
            [states.read(move) for move in states.moves(self._state(board))]
        ]
        if all(reading == readings[0] for reading in readings):
            readings = readings[:1]
        return [list(dict.fromkeys(map(reference.read_board, reading))) for reading in readings]

    def has_ended(self, board: Any) -> bool:
        if self._recipe.has_ended:
            return self._recipe.has_ended(board)
        game = self._reference.work.game
        return bool(game.has_lost(self._state(board)) or game.is_drawn(self._state(board)))

    def _state(self, board: Any) -> Any:
        work = self._reference.work
        if board is self._board or not work.interface.samples:
            return work.game.new(as_json(board))
        return work.states.rebuild(board, None)
