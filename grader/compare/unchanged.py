"""The call leaves its arguments alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Unusable, Words
from grader.compare.pasting import afterwards
from grader.compare.shapes import is_shallow, is_text, list_of, row
from grader.compare.values import show
from grader.games.judge.boards import Boards
from grader.model.plan import Json, Question
from grader.model.text import one_line

_is_answer = list_of(row(is_text, is_shallow))


@dataclass(frozen=True)
class Unchanged(Comparison):
    """Every field of the case is afterwards as it was. What the call returns is not looked at."""

    observer = "changes"
    shares_crashes = True

    def watched(self, arguments: Iterable[str]) -> Iterable[str]:
        return arguments

    def expect(self, sample: Sample) -> Json:
        if changed := sample.observe():
            raise Unusable(f"changes {changed[0][0]}.")
        return None

    def is_answer(self, value: Any, boards: Boards) -> bool:
        return _is_answer(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        def changed(question: Question, name: str, after: Any) -> Finding:
            shown = show(after, context.boards)
            sentence = f"changes the {one_line(name, 40)} that it is given. Work on a copy."
            words = Words(sentence, f"it has changed to {shown}", call=afterwards(question, name))
            return Finding(0, "changed", lambda: words)

        return [changed(question, *value[0]) if value else RIGHT for question, value in answered]

    def gist(self, value: Any) -> str:
        return ""

    def describe(self, question: Question, boards: Boards) -> str:
        return "the same arguments afterwards as before"
