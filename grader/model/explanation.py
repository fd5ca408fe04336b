"""A wrong answer as it is explained to the student, on its way from a comparison to the feedback."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from grader.model.board import Board
from grader.model.plan import Json, Question
from grader.model.result import Branch


@dataclass(frozen=True)
class Explanation:
    sentence: str
    """Follows the call: "lacks [0, 1]."."""
    actual: str
    expected: str = ""
    """Where it is more exact than the comparison's usual wording."""
    tree: Branch | None = None
    call: str = ""
    """Where another call than the question's own shows the fault."""
    subject: str = ""
    """Where the sentence is about something other than the question's call."""
    function: str = ""
    """Where the fault lies in another function than the check's own."""
    is_nothing: bool = False
    """Whether the answer is a None that may come of a forgotten ``return``."""
    key: str = ""
    """How to read the tree."""
    about: str = ""
    """Text of several lines to show as it is, in place of the question's own."""
    has_no_line: bool = False
    """Whether nothing points to the function's code: a constant is at fault, say, or it was never run."""
    board: Board | None = None
    """Where it has more to show than the case's own."""


@dataclass(frozen=True)
class Example:
    """A failure to show. Where it can be, it is as a fresh child gave it, and so as pasting will give it."""

    question: Question
    explanation: Explanation
    returned: Sequence[tuple[str, int]] = ()
    """The file and line of the ``return`` that gave it, where that was traced."""
    earlier: tuple[Question, ...] = ()
    """What must be called first."""
    remark: str = ""


class Retry(Protocol):
    """Puts the body that failed to other questions, each time in a fresh child."""

    def wrong_answers(self, questions: Sequence[Question]) -> tuple[Mapping[int, Explanation], bool]:
        """The wrong answers by position, and whether every question was answered rightly."""

    def alone(self, question: Question) -> Example | None:
        """The wrong answer, with the line that returned it. None if it is right, or there is none."""

    def observe(self, question: Question, comparison: str, settings: Mapping[str, Json]) -> Any:
        """What the observer of another comparison sees. None if it fails, or nothing of it may be shown."""

    def accepts(self, question: Question, value: Json) -> bool: ...

    def right_answer(self, question: Question) -> str: ...
