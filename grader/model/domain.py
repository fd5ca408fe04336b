"""The one interface between the core and what an assignment is about.

The core runs bodies, compares plain values and charges each fault once. A *domain* adds objects of its own
kind: ``grader.games`` adds states and trees. It has one class for each place where the grader works, and
``grader.grading`` hands them to the core. The methods here are those of a domain that adds nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:  # a child has no need of these, which are slow to import
    import ast
    from pathlib import Path

    from grader.model.explanation import Example, Explanation, Retry
    from grader.model.messages import StandInSpec
    from grader.model.plan import Json, Question
    from grader.model.result import Counterexample

Case = Mapping[str, Any]
MISSING: Any = object()


class InChild:
    """Beside the student's code, and beside the reference."""

    modules: ClassVar[Mapping[str, ModuleType]] = {}
    """Any code of the assignment's or the student's may import these."""
    on_work: ClassVar[Collection[str]] = ()
    """The attributes of this object that a body can reach through ``work``."""

    def __init__(self, work: Any, settings: Mapping[str, Json], adapter: CodeType | None) -> None:
        self.supplied: Mapping[str, Any] = {}
        """Further parameters that a body may take."""
        self.names: dict[str, str] = {}
        """The attribute names that the student chose in place of the handout's."""

    def learn(self, names: Mapping[str, str]) -> None:
        """Take in the names that earlier checks found, in this child or another."""

    def maker(self, name: str, arguments: Sequence[Any]) -> Callable[..., Any] | None:
        """What a body's ``student.name(*arguments)`` calls, if not the student's own class."""
        return None

    def describe(self, answer: Any) -> Json:
        """An answer that is one of the domain's objects, as ``{"is": label}``."""
        return None

    def advice(self, error: BaseException) -> str:
        """A sentence for the student whose code raised this."""
        return ""

    def allow_misspelling(self, function: str, spelling: str) -> None:
        """A misspelt method is charged once, so the student's other code may go on using that name."""

    def pack(self, value: Any, transport: Any) -> Json:
        """One of the domain's objects in a case: ``{kind: content}``."""
        return None

    def unpack(self, kind: str, content: Any, transport: Any) -> Any:
        return None

    def stand_in(self, spec: StandInSpec, on_use: Callable[[], None]) -> Any:
        """A right version of this function or class, if ``InJudge.supplies`` it."""
        return None

    def translate(self, thing: Any, name: str) -> Any:
        """An attribute of one of the student's objects, as the reference would have it; or MISSING."""
        return MISSING

    def are_same(self, one: Any, other: Any) -> bool:
        """Whether two values of an attribute are two ways to write the same thing."""
        return False

    def fit_to_caller(
        self, spec: StandInSpec, value: Any, arguments: Sequence[Any], extras: list[Any]
    ) -> Any:
        """A stand-in's answer, as the student's own function would give it.

        It is asked where the spec has settings, or there are ``extras``: arguments that only theirs takes.
        """
        return value


class InJudge:
    """In the judge. A *label* is ``[kind, content]``: what the child could tell of an object."""

    free_names: Collection[str] = ()
    """The keys that ``InChild.names`` may have."""
    importable: Mapping[str, str] = {}
    """Further names that a call in the feedback may use, each with its module."""
    methods: Sequence[str] = ()
    attributes: Sequence[str] = ()
    """What the handout says that the domain's objects have, for the search for slips."""
    translated: frozenset[str] = frozenset()
    """The attributes that a stand-in reads through ``InChild.translate``."""

    def is_label(self, value: Any) -> bool:
        return type(value) is list and len(value) == 2 and value[0] == "other" and type(value[1]) is str

    def identity(self, label: Any) -> Any:
        """Equal for two labels of the same object."""
        return tuple(label)

    def show_answer(self, label: Any) -> str:
        return str(label[1])

    def new_choices(self) -> Any:
        """Where comparisons note the choices that were one student's to make."""
        return None

    def supplies(self, name: str, parameters: int) -> bool:
        """Whether the domain has a stand-in for this, which needs nothing of the reference."""
        return False

    def stand_in_settings(self, name: str, choices: Any) -> Json:
        """How the stand-in for this function must keep to the student's choices."""
        return None

    def explain_answer(
        self,
        explanation: Explanation,
        question: Question,
        right: str,
        is_own: Callable[[Any], bool],
        is_right: Callable[[Any], bool],
    ) -> Explanation:
        """With what the case can show of a wrong value. ``right`` is the right one in words."""
        return explanation

    def look_closer(self, example: Example, retry: Retry) -> Example:
        """The smallest part of the example's case that goes wrong too, and where in that it goes wrong."""
        return example

    def illustrate(self, shown: Counterexample, example: Example, names: Mapping[str, str]) -> Counterexample:
        """With a drawing of its case, and under the ``names`` that the student chose."""
        return shown

    def remarks(self, names: Mapping[str, str]) -> list[str]:
        """Sentences about the names that the student chose."""
        return []


class InPlanning:
    """While the plan is made. A *layer* is a rubric's place among those that extend each other."""

    modules: ClassVar[Mapping[str, ModuleType]] = InChild.modules
    given_files: ClassVar[Mapping[str, Path]] = {}
    """The files of those modules. A rubric may hand them out without having a copy."""
    probe_files: ClassVar[Mapping[str, Path]] = {}
    """Further files of a reference folder that go to the child, each with the one to use if it has none."""
    child_names: ClassVar[Mapping[str, str]] = {}
    """Further names of ``grader.checks`` that a child has, each with its module there."""
    case_fields: ClassVar[Collection[str]] = ()
    """The fields of a case that have a meaning here."""

    def __init__(self, reference: Any) -> None:
        """The reference has its layers, helpers and definitions by now, and gets its ``work`` next."""
        self.settings: Mapping[str, Json] = {}
        self.adapter = ""
        """These two go into the plan. The second is source code."""
        self.in_judge = InJudge()
        self.rewritten: Mapping[str, str] = {}
        """This course's own text for any of the ``given_files``."""
        self.renamed: Mapping[str, str] = {}
        """This course's names for the graded names of the rubrics that it extends."""
        self.partners: Mapping[str, str] = {}
        """For a graded method, another of its class that is tried only through it, and replaced with it."""

    def beside_reference(self, work: Any) -> InChild:
        return InChild(work, self.settings, None)

    def verify(self) -> None:
        """Raise RubricError if the author's settings do not fit the reference."""

    def take_over(self, dropped: Collection[str]) -> Collection[str]:
        """Of the graded names that students no longer write, those that the domain supplies instead."""
        return ()

    def own_name(self, layer: int, function: str) -> str:
        """This course's name for a function that an inherited check judges."""
        return function

    def reword(self, layer: int, text: str) -> str:
        """A title, a sentence or a call of an inherited check, with this course's names."""
        return text

    def judged_by(self, layer: int, call: ast.Call) -> str | None:
        """The graded function behind a body's call of something in ``InChild.supplied``."""
        return None

    def as_typed(self, call: ast.Call) -> ast.expr:
        """What a student would type for such a call."""
        return call

    def may_skip(self, case: Case, uses: Collection[str]) -> bool:
        """Whether a body that uses these names can leave this case out."""
        return False

    def take_case(self, case: Case, where: str) -> None:
        """Called before a case is run. Raises RubricError for a faulty field."""

    def complete(
        self, question: Question, case: Case, layer: int, ask_part: Callable[[Case], Question | None] | None
    ) -> Question:
        """With what the feedback draws. ``ask_part`` puts the same body to a smaller case.

        That gives None for the case itself, and is None where the reference's answer is not the right one.
        """
        return question
