"""The call leaves its arguments alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Unusable
from grader.compare.pasting import afterwards
from grader.compare.shapes import is_shallow, is_text, list_of, row
from grader.compare.values import show
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question
from grader.model.text import one_line

_is_answer = list_of(row(is_text, is_shallow))


@dataclass(frozen=True)
class Unchanged(Comparison):
    """Every field of the case is afterwards as it was. What the call returns is not looked at."""

    observer = "grader.runner.observers:changes"
    shares_crashes = True

    def watched(self, arguments: Iterable[str]) -> Iterable[str]:
        return arguments

    def expect(self, sample: Sample) -> Json:
        if changed := sample.observe():
            raise Unusable(f"changes {changed[0][0]}.")
        return None

    def is_answer(self, value: Any, domain: InJudge) -> bool:
        return _is_answer(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        def changed(question: Question, name: str, after: Any) -> Finding:
            shown = show(after, context.domain)
            sentence = f"changes the {one_line(name, 40)} that it is given. Work on a copy."
            explanation = Explanation(sentence, f"it has changed to {shown}", call=afterwards(question, name))
            return Finding(0, "changed", lambda: explanation)

        return [changed(question, *value[0]) if value else RIGHT for question, value in answered]

    def answer_key(self, value: Any) -> str:
        return ""

    def describe(self, question: Question, domain: InJudge) -> str:
        return "the same arguments afterwards as before"
