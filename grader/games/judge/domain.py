"""What games add to the judge: drawings, the student's own names, and stand-ins that keep to their rules."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from grader.games.interface import Interface
from grader.games.judge.boards import Boards, Choices
from grader.games.judge.case_tree import beside, deepest_wrong_node, with_choice, with_wrong_values
from grader.games.judge.successors import Successors, move_table
from grader.model.codec import decode
from grader.model.explanation import Example, Retry
from grader.model.plan import Json, Plan, Question
from grader.model.result import Branch, Counterexample

# The attributes that a student may name as they like, each with the class that has it.
_OWNERS = {"board": "state", "turn": "state", "node_state": "tree"}


class GameInJudge(Boards):
    free_names = (*_OWNERS, "children", "children_method")

    def __init__(self, plan: Plan) -> None:
        game = decode(Interface, plan.domain)
        super().__init__(plan.probes["states.py"], game)
        self._checks = plan.checks
        self.methods = [game.moves, game.isover, game.draw]
        self.attributes = [game.node_state, game.children, game.board, game.turn]
        self.translated = frozenset(self.attributes)
        if "toys.py" in plan.outline.given:
            self.importable = {"Toy": "toys", "toy_tree": "toys"}

    def supplies(self, name: str, parameters: int) -> bool:
        return name == self.game.tree and parameters in (1, 2)

    def stand_in_settings(self, name: str, choices: Choices) -> Json:
        """For the class of trees: whether a state that is lost or drawn gets no children.

        For the function that gives the moves: those of the student's reading of the rules.
        """
        if name == self.game.tree:
            return bool(self.game.state) and not choices.grows_past_the_end
        table: Json = None
        for check in self._checks:
            for body in check.bodies:
                if check.function == name and body.comparison == Successors.path():
                    table = move_table(body.questions, choices) or table
        return table

    def draw_answer(
        self,
        question: Question,
        own: str,
        right: str,
        is_own: Callable[[Any], bool],
        is_right: Callable[[Any], bool],
    ) -> Branch | None:
        """The mark is on the move that was chosen, or else on the root."""
        if question.drawing is None:
            return None
        return with_choice(question, is_own, is_right) or with_wrong_values(question, beside(own, right), {})

    def smallest_part(self, example: Example, retry: Retry) -> Example:
        if example.question.parts and example.explanation.tree:
            return deepest_wrong_node(example, retry)
        return example

    def illustrate(self, shown: Counterexample, example: Example, names: Mapping[str, str]) -> Counterexample:
        call = shown.call
        for key in _OWNERS:
            if all(map(str.isidentifier, names.get(key, "").split("."))):
                call = re.sub(rf"\.{getattr(self.game, key)}\b(?!\()", f".{names[key]}", call)
        texts = (example.explanation.sentence, shown.expected, shown.actual, *_labels(shown.tree))
        return replace(
            shown, call=call, board=self.draw(example.question.board), key=self.key("\n".join(texts))
        )

    def remarks(self, names: Mapping[str, str]) -> list[str]:
        game = vars(self.game)
        return [
            f"{game[owner]} uses .{names[key]} where the handout says .{game[key]}. That costs nothing."
            for key, owner in _OWNERS.items()
            if key in names and game[owner]
        ]


def _labels(tree: Branch | None) -> Iterator[str]:
    if tree:
        yield tree.label
        for child in tree.children:
            yield from _labels(child)
