"""A program prints the same lines as the reference."""

from dataclasses import dataclass
from typing import Any

from grader.compare.base import Sample, Unusable
from grader.compare.equal import Equal, accepted
from grader.compare.shapes import is_text, row
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question
from grader.model.text import first_difference, one_line

_is_answer = row(is_text, is_text)
_LINES_BEFORE = 4


@dataclass(frozen=True)
class Prints(Equal):
    """Spaces at the end of a line, and empty lines at the end, make no difference.

    Nor do the prompts of ``input()``, unless ``prompts`` is set. An answer is the output without them, and
    with them. Either may match, since a prompt that was written with ``print`` looks just the same.
    """

    prompts: bool = False

    observer = "grader.runner.observers:printed"
    has_return_line = False

    def right_answers(self, sample: Sample) -> list[Any]:
        texts = sample.case.get("accept", ())
        if isinstance(texts, str) or not all(map(is_text, texts)):
            raise Unusable("is compared by what it prints, so accept must be a list of texts.")
        listed, own = [[text, text] for text in texts], sample.observe()
        # The reference's own output adds the form with its prompts.
        is_listed = any(self.matches(own, each, sample.domain) for each in listed)
        return [*listed, own] if is_listed or not listed else listed

    def is_answer(self, value: Any, domain: InJudge) -> bool:
        return _is_answer(value)

    def matches(self, value: Any, right: Any, domain: InJudge) -> bool:
        return any(_lines(value[form]) == _lines(right[form]) for form in {self.prompts, True})

    def signature(self, value: Any, domain: InJudge) -> Json:
        return _lines(value[self.prompts])

    def answer_key(self, value: Any) -> str:
        return repr(_lines(value[self.prompts]))

    def explain(self, question: Question, value: Any, domain: InJudge) -> Explanation:
        own, right = _lines(value[self.prompts]), _lines(accepted(question)[0][self.prompts])
        number, theirs, wanted = first_difference(own, right)
        if not theirs:
            so_far = f"stops after line {number - 1} of its output" if own else "prints nothing"
            sentence = f"{so_far}, where {wanted} should {'follow' if own else 'come first'}."
        elif not wanted:
            sentence = f"prints {theirs} as line {number}, where it should print no more."
        else:
            sentence = f"prints {theirs} as line {number}, not {wanted}."
        return Explanation(sentence, _up_to(own, number), _up_to(right, number))

    def describe(self, question: Question, domain: InJudge) -> str:
        return _up_to(_lines(accepted(question)[0][self.prompts]), 1 + _LINES_BEFORE)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []


def _up_to(lines: list[str], number: int) -> str:
    """This line, after the few before it."""
    start = max(number - 1 - _LINES_BEFORE, 0)
    shown = [one_line(line, 120) for line in lines[start:number]]
    return "\n".join(["..."] * bool(start) + shown + ["..."] * (len(lines) > number)) or "no output"
