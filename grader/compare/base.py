"""What every way of comparing is made of."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Protocol

from grader.compare.pasting import counting
from grader.compare.shapes import freeze, is_shallow
from grader.games.judge.boards import Boards
from grader.model.plan import Json, Question, Route
from grader.model.result import Branch

Answered = Sequence[tuple[Question, Any]]
Credits = Sequence[tuple[Question, float]]


@dataclass(frozen=True)
class Words:
    """A wrong answer, explained."""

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


@dataclass(frozen=True)
class Stop:
    """How a case ended that gave no answer to compare."""

    sentence: str
    is_declared: bool
    """Whether the body or the observer failed the case. Otherwise the student's code crashed or ran on."""
    function: str
    """The outermost function of the student's that was running, if that is known."""


@dataclass(frozen=True)
class Finding:
    """The judgement of one answer."""

    credit: float
    """1 for a right answer, and less the less of it is right."""
    signature: Any = None
    """What is wrong, in a form that is equal for two students who made the same mistake.

    It is ``()`` where such students could differ for reasons that are no mistake.
    """
    explain: Callable[[], Words] | None = None
    roundabout: bool = False
    """A poor example to lead with, if there is another: one that is right under some other reading, say."""
    habit: str = ""
    """Names a fault that would show in several checks of one function, and is charged only in the first."""
    remark: str = ""
    """For a right answer that differs from the handout in a way that costs nothing."""


RIGHT = Finding(1)
RAISED = "an exception"
"""The gist of any call that raised."""


@dataclass
class Style:
    """What a student's answers show of the choices that were theirs to make."""

    held: list[tuple[Any, Any]] = field(default_factory=list)
    """Boards, and how a new state of the student's holds each."""
    moves: dict[Any, Any] = field(default_factory=dict)
    """The boards that follow each board, once the student's moves are known to be right."""
    reading: int | None = None
    """The reading of the rules that their moves follow best, if they show one."""
    grows_past_the_end: bool = False
    """Whether their tree was seen to go on below a state that is lost or drawn."""


@dataclass(frozen=True)
class Context:
    boards: Boards
    style: Style = field(default_factory=Style)
    charged: frozenset[str] = frozenset()
    """The habits for which an earlier check of this function has taken points."""


class Sample(Protocol):
    """One case while the plan is made, with the reference at hand."""

    case: Mapping[str, Any]

    def observe(self) -> Any:
        """What the observer sees on the reference."""

    def plain(self, value: Any) -> Json:
        """A value as the child would send it."""

    def apply(self, function: Callable[..., Any]) -> Any:
        """Call a function of the author's with the case's fields that it names."""

    def readings(self, board: Any) -> list[list[Any]]:
        """The boards one move away, under each reading of the rules."""

    def has_ended(self, board: Any) -> bool: ...


class Unusable(Exception):
    """The reference's answer cannot be compared in this way. The message follows "the reference"."""


@dataclass(frozen=True)
class Comparison(ABC):
    """Owns the right answer's form, the judging, the partial credit and the wording."""

    observer: ClassVar[str] = "value"
    """What the child looks at: a key of ``grader.runner.observers.OBSERVERS``."""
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

    def about(self, subject: str, boards: Boards) -> str:
        """The call to show, given the expression that the body returns."""
        return subject

    def replay(self, question: Question, stop: Stop, boards: Boards) -> str:
        """Code that runs into the same stop. It may have come after the body, while the observer looked."""
        counted = (name for name in question.max_calls if stop.is_declared and name in stop.sentence)
        return counting(question, next(counted, "")) or self.about(question.call, boards)

    def watched(self, arguments: Iterable[str]) -> Iterable[str]:
        """The arguments that feedback may look at after the call."""
        return ()

    @abstractmethod
    def expect(self, sample: Sample) -> Json:
        """The right answer, as the plan keeps it."""

    def is_answer(self, value: Any, boards: Boards) -> bool:
        """Whether the observer could have sent this."""
        return is_shallow(value)

    def prepared(self, value: Any) -> Any:
        """The same answer in a form that is quicker to judge. It is made once for all who give it."""
        return value

    @abstractmethod
    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        """A finding for each answer, or None where the question does not apply."""

    @abstractmethod
    def describe(self, question: Question, boards: Boards) -> str:
        """The right answer in words."""

    def group(self, question: Question) -> Hashable:
        """Equal for two questions that have the same right answer."""
        return freeze(question.expected)  # type: ignore[no-any-return]

    def gist(self, value: Any) -> str:
        """Equal for equal answers of the function, under any comparison. Empty where none was seen."""
        return repr(value)

    def for_any_student(self) -> "Comparison":
        """Where wrong answers vary with the student's other choices, one under which they do not."""
        return self

    def share(self, credits: Credits) -> float:
        """How much of the work is right, with little for what guessing would get."""
        return above_chance(sum(credit for _, credit in credits) / len(credits), 0)

    def learn(self, answered: Answered, context: Context, passed: bool) -> None:
        """Note in ``context.style`` what these answers show of the student's own choices."""
        return

    def doubt(self, answered: Answered, boards: Boards) -> str:
        """Why a person should look, if points were lost on these answers."""
        return ""

    def collection(self, answered: Answered) -> str:
        """Where any type of collection is right, the student's own, for a stand-in to keep to."""
        return ""

    def move_table(self, questions: Sequence[Question], style: Style) -> list[tuple[Json, Json]]:
        """Where the rules can be read in several ways, the moves that a stand-in must keep to."""
        return []


def above_chance(share: float, chance: float) -> float:
    # A real attempt with one sign the wrong way round does worse than a guess, and still shows some work.
    return max(share / 3, (share - chance) / (1 - chance))


def comparison_of(route: Route) -> Comparison:
    comparison: Comparison = _find_class(route.comparison)(**route.options)
    return comparison


_find_class = cache(pkgutil.resolve_name)
