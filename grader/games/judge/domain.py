"""What games add to the judge: drawings, the student's own names, and stand-ins that keep to their rules."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from grader.games.interface import Interface
from grader.games.judge.boards import Boards, Choices
from grader.games.judge.case_tree import beside, root_of, with_choice, with_wrong_node
from grader.games.judge.chosen_move import with_outcomes
from grader.games.judge.skips import with_skips
from grader.games.judge.successors import Successors, move_table
from grader.games.judge.wrong_node import WrongNode
from grader.model.codec import decode
from grader.model.explanation import Example, Explanation, Retry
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

    def explain_answer(
        self,
        explanation: Explanation,
        question: Question,
        right: str,
        is_own: Callable[[Any], bool],
        is_right: Callable[[Any], bool],
    ) -> Explanation:
        """A tree's mark is on the move that was chosen, or else on the root."""
        if question.drawing:
            root, note = root_of(question), beside(explanation.actual, right)
            tree = with_choice(root, is_own, is_right) or with_wrong_node(root, {(): note})
            explanation = replace(explanation, tree=tree, key=question.key)
        if question.outcomes:
            explanation = with_outcomes(explanation, question, self, is_own, is_right)
        return explanation

    def look_closer(self, example: Example, retry: Retry) -> Example:
        if not example.question.drawing:
            return example
        if not example.explanation.tree:  # it is not the value that is wrong
            return with_skips(example, retry)
        return WrongNode(example, retry, self).example() if example.question.parts else example

    def illustrate(self, shown: Counterexample, example: Example, names: Mapping[str, str]) -> Counterexample:
        call = shown.call
        for key in _OWNERS:
            if all(map(str.isidentifier, names.get(key, "").split("."))):
                call = re.sub(rf"\.{getattr(self.game, key)}\b(?!\()", f".{names[key]}", call)
        texts = (example.explanation.sentence, shown.expected, shown.actual, *_labels(shown.tree))
        board = example.explanation.board or self.draw(example.question.board)
        return replace(shown, call=call, board=board, key=self.key("\n".join(texts)))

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
