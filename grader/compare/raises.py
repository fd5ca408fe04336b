"""The call raises an exception."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RAISED, RIGHT, Answered, Comparison, Context, Finding, Sample, Unusable
from grader.compare.shapes import either, is_shallow, is_text, list_of, record
from grader.compare.values import show
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question
from grader.model.text import one_line

_is_answer = either(record({"raised": list_of(is_text)}), record({"returned": is_shallow}))


@dataclass(frozen=True)
class Raises(Comparison):
    """An exception of this type or a subclass. Types are matched by name, so a student's own class counts."""

    exception: type[Exception] | str = Exception

    observer = "grader.runner.observers:exception"
    has_return_line = True

    @property
    def _name(self) -> str:
        return self.exception if isinstance(self.exception, str) else self.exception.__name__

    def options(self) -> dict[str, Json]:
        return {"exception": self._name}

    def expect(self, sample: Sample) -> Json:
        if self._name not in sample.observe().get("raised", ()):
            raise Unusable(f"does not raise {self._name}.")
        return "raises"

    def is_answer(self, value: Any, domain: InJudge) -> bool:
        return _is_answer(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        return [self._weigh(question, value, context.domain) for question, value in answered]

    def _weigh(self, question: Question, value: Any, domain: InJudge) -> Finding:
        if self._name in value.get("raised", ()):
            return RIGHT
        if "raised" in value:
            verb, own = "raises", one_line("".join(value["raised"][:1]), 60)
        else:
            verb, own = "returns", show(value["returned"], domain)
        explanation = Explanation(f"{verb} {own}. It must raise {self.describe(question, domain)}.", own)
        return Finding(0, [verb, value.get("returned", own) is None], lambda: explanation)

    def answer_key(self, value: Any) -> str:
        return RAISED if "raised" in value else repr(value["returned"])

    def describe(self, question: Question, domain: InJudge) -> str:
        return "an exception" if self._name == "Exception" else self._name
