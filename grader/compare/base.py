"""What every way of comparing is made of.

A new one needs ``expect``, ``judge`` and ``describe``. The other methods have defaults that suit most.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Protocol, TypeAlias

from grader.compare.pasting import counting
from grader.compare.shapes import freeze, is_shallow
from grader.model.explanation import Explanation
from grader.model.plan import Body, Json, Question

Answered = Sequence[tuple[Question, Any]]
Credits = Sequence[tuple[Question, float]]
Domain: TypeAlias = Any
"""An ``InJudge``. A domain's own comparisons get its own subclass."""


@dataclass(frozen=True)
class Stop:
    """How a case ended that gave no answer to compare."""

    is_declared: bool
    """Whether the body or the observer failed the case. Otherwise the student's code crashed or ran on."""
    label: str
    """What the observer calls this kind of fault, if it declared it."""
    function: str
    """The outermost function of the student's that was running, if that is known."""
    calls: Mapping[str, int]
    """The counts for ``max_calls``."""


@dataclass(frozen=True)
class Finding:
    """The judgement of one answer."""

    credit: float
    """1 for a right answer, and less the less of it is right."""
    signature: Any = None
    """What is wrong, in a form that is equal for two students who made the same mistake.

    It is ``()`` where such students could differ for reasons that are no mistake.
    """
    explain: Callable[[], Explanation] | None = None
    is_poor_example: bool = False
    """A poor example to lead with, if there is another: one that is right under some other reading, say."""
    fault_name: str = ""
    """Names a fault that would show in several checks of one function, and is charged only in the first."""
    remark: str = ""
    """For a right answer that differs from the handout in a way that costs nothing."""


RIGHT = Finding(1)
RAISED = "an exception"
"""The ``answer_key`` of any call that raised."""


@dataclass(frozen=True)
class Context:
    domain: Domain
    choices: Any
    """What this student's answers have shown of the choices that were theirs to make."""
    charged: frozenset[str] = frozenset()
    """The named faults for which an earlier check of this function has taken points."""


class Sample(Protocol):
    """One case while the plan is made, with the reference at hand."""

    case: Mapping[str, Any]
    domain: Any
    """An ``InPlanning``."""

    def observe(self) -> Any:
        """What the observer sees on the reference."""

    def plain(self, value: Any) -> Json:
        """A value as the child would send it."""

    def apply(self, function: Callable[..., Any]) -> Any:
        """Call a function of the author's with the case's fields that it names."""


class Unusable(Exception):
    """The reference's answer cannot be compared in this way. The message follows "the reference"."""


@dataclass(frozen=True)
class Comparison(ABC):
    """Owns the right answer's form, the judging, the partial credit and the wording."""

    observer: ClassVar[str] = "grader.runner.observers:value"
    """The function that looks at the answer in the child."""
    has_return_line: ClassVar[bool] = False
    """Whether the ``return`` that gave a wrong answer tells more than the ``def``."""
    stands_alone: ClassVar[bool] = True
    """Whether one answer can be judged without the others."""
    shares_crashes: ClassVar[bool] = False
    """Whether to overlook a crash that another check of the same function is charged for."""

    @classmethod
    def path(cls) -> str:
        """How a plan names this class."""
        return f"{cls.__module__}:{cls.__name__}"

    def options(self) -> dict[str, Json]:
        """The fields that judging needs. The others serve only while the plan is made."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def settings(self, sample: Sample) -> dict[str, Json]:
        """What the observer must know of this case."""
        return {}

    def about(self, subject: str, domain: Domain, /) -> str:
        """The call to show, given the expression that the body returns."""
        return subject

    def replay(self, question: Question, stop: Stop, domain: Domain, /) -> str:
        """Code that runs into the same stop. It may have come after the body, while the observer looked."""
        for name in question.max_calls:
            # A body may fail work that never calls what it is given. Counting the calls shows that.
            if stop.is_declared and stop.calls.get(name) == 0 and name in question.named:
                return counting(question, name)
        return self.about(question.call, domain)

    def watched(self, arguments: Iterable[str]) -> Iterable[str]:
        """The arguments that feedback may look at after the call."""
        return ()

    @abstractmethod
    def expect(self, sample: Sample) -> Json:
        """The right answer, as the plan keeps it."""

    def is_answer(self, value: Any, domain: Domain, /) -> bool:
        """Whether the observer could have sent this."""
        return is_shallow(value)

    def prepared(self, value: Any) -> Any:
        """The same answer in a form that is quicker to judge. It is made once for all who give it."""
        return value

    @abstractmethod
    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        """A finding for each answer, or None where the question does not apply."""

    @abstractmethod
    def describe(self, question: Question, domain: Domain, /) -> str:
        """The right answer in words."""

    def group(self, question: Question) -> Hashable:
        """Equal for two questions that have the same right answer."""
        return freeze(question.expected)  # type: ignore[no-any-return]

    def answer_key(self, value: Any) -> str:
        """Equal for equal answers of the function, under any comparison. Empty where none was seen."""
        return repr(value)

    def for_any_student(self) -> "Comparison":
        """Where wrong answers vary with the student's other choices, one under which they do not."""
        return self

    def share(self, credits: Credits) -> float:
        """How much of the work is right, with little for what guessing would get."""
        return above_chance(sum(credit for _, credit in credits) / len(credits), 0)

    def note_choices(self, answered: Answered, context: Context, passed: bool) -> None:
        """Note in ``context.choices`` what these answers show of the student's own choices."""
        return

    def review_reason(self, answered: Answered, domain: Domain, /) -> str:
        """Why a person should look, if points were lost on these answers."""
        return ""

    def collection(self, answered: Answered) -> str:
        """Where any type of collection is right, the student's own, for a stand-in to keep to."""
        return ""


def above_chance(share: float, chance: float) -> float:
    # A real attempt with one sign the wrong way round does worse than a guess, and still shows some work.
    return max(share / 3, (share - chance) / (1 - chance))


def comparison_of(body: Body) -> Comparison:
    comparison: Comparison = _find_class(body.comparison)(**body.options)
    return comparison


_find_class = cache(pkgutil.resolve_name)
