"""The ``check`` decorator, and what it records."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

from grader.compare.base import Comparison
from grader.compare.equal import Equal

Case = dict[str, Any]
Cases = Iterable[object] | Callable[..., Iterable[object]]
BodyFunction = Callable[..., object]
CallLimits = Mapping[str, int | Callable[..., int]]


@dataclass(frozen=True)
class BodyDefinition:
    """A body, with the cases that it is given and the way that its answers are compared."""

    function: FunctionType
    cases: Cases
    compare: Comparison
    shown: str | None
    advice: str
    max_calls: CallLimits
    seconds: float | None


@dataclass
class CheckDefinition:
    title: str
    points: float | None
    id: str | None
    function: str | None
    hidden: bool
    extra: bool
    as_handed_in: bool
    all_or_nothing: bool
    body: BodyDefinition
    others: dict[str, BodyDefinition] = field(default_factory=dict)
    """Its further bodies, by the name of their decorator."""

    def also(
        self, *, cases: Cases, compare: Comparison | None = None, shown: str | None = None
    ) -> Callable[[BodyFunction], BodyFunction]:
        """Decorate a second body, whose cases come on top and carry a third of the partial credit."""
        return self._recorder("also", cases, compare, shown)

    def corners(
        self, *, cases: Cases, compare: Comparison | None = None, shown: str | None = None
    ) -> Callable[[BodyFunction], BodyFunction]:
        """Decorate a body for rare cases. Only work that is otherwise right is asked them."""
        return self._recorder("corners", cases, compare, shown)

    def fallback(
        self, *, cases: Cases, compare: Comparison | None = None, shown: str | None = None
    ) -> Callable[[BodyFunction], BodyFunction]:
        """Decorate a body to use in place of the first, if a rubric drops a file that the first one needs."""
        return self._recorder("fallback", cases, compare, shown)

    def _recorder(
        self, decorator: str, cases: Cases, compare: Comparison | None, shown: str | None
    ) -> Callable[[BodyFunction], BodyFunction]:
        def record(function: BodyFunction) -> BodyFunction:
            if decorator in self.others:
                raise TypeError(f"the check {self.title!r} has its {decorator} already")
            self.others[decorator] = replace(
                self.body,
                function=_function(function),
                cases=_kept(cases),
                compare=_comparison(compare or self.body.compare),
                shown=shown,
            )
            return function

        return record


def check(
    title: str,
    *,
    points: float | None = None,
    cases: Cases = ({},),
    compare: Comparison | None = None,
    id: str | None = None,
    function: str | None = None,
    max_calls: CallLimits | None = None,
    all_or_nothing: bool = False,
    seconds: float | None = None,
    hidden: bool = False,
    extra: bool = False,
    as_handed_in: bool = False,
    shown: str | None = None,
    advice: str = "",
) -> Callable[[BodyFunction], CheckDefinition]:
    """Make a function at the top level of ``checks.py`` the body of a check.

    Args:
        title: A sentence that a student understands.
        points: What it is worth. The rubric can set this instead, and has the last word.
        cases: Smallest first. Each is the body's one argument, a tuple of its arguments, or a dictionary of
            fields. A function that gives them may take a seeded ``random.Random``.
        compare: How the student's answer is compared with the reference's. The default is ``Equal()``.
        id: ``PART.NAME``. The default is the name of the judged function, and then that of the body.
        function: What is judged: ``solve``, ``Stack.push``. The default is what the body calls last.
        max_calls: For an argument or a graded function, the most calls that one case may make of it.
            Each is a number, or a function of the case's fields.
        all_or_nothing: Give no partial credit.
        seconds: Processor time for all the cases together, in place of the rubric's limit.
        hidden: Show students only the title, the verdict and the points.
        extra: Extra credit: leave its points out of the maximum.
        as_handed_in: Never put a right function in place of a faulty one that this check relies on.
        shown: The call to print in the feedback, with ``{field}`` for each field of the case.
        advice: A sentence added to any failure.
    """
    if not isinstance(title, str) or not title:
        raise TypeError('a check starts with its title: @check("isover() is true with one object left", ...)')
    if points is not None and not (type(points) in (int, float) and 0 <= points <= 1e6):
        raise TypeError(f"points must be a number from 0 up, not {points!r}")
    if seconds is not None and not (type(seconds) in (int, float) and 0 < seconds <= 86_400):
        raise TypeError(f"seconds must be a number above 0, not {seconds!r}")
    if id is not None and not all(id.partition(".")):
        raise TypeError(f"an id is PART.NAME, not {id!r}")
    how = _comparison(compare or Equal())

    def record(body: BodyFunction) -> CheckDefinition:
        first = BodyDefinition(_function(body), _kept(cases), how, shown, advice, max_calls or {}, seconds)
        return CheckDefinition(
            title, points, id, function, hidden, extra, as_handed_in, all_or_nothing, first
        )

    return record


def _comparison(compare: object) -> Comparison:
    if not isinstance(compare, Comparison):
        name = getattr(compare, "__name__", "Equal")
        raise TypeError(f"compare takes a way of comparing, with its brackets: compare={name}()")
    if not type(compare).__module__.startswith("grader."):
        raise TypeError("compare takes one of the grader's own ways of comparing, and no subclass of one")
    return compare


def _function(body: object) -> FunctionType:
    if not isinstance(body, FunctionType) or "<" in body.__qualname__ or "." in body.__qualname__:
        raise TypeError("the body of a check must be a plain function at the top level of checks.py")
    return body


def _kept(cases: Cases) -> Cases:
    if not callable(cases) and not isinstance(cases, Iterable):
        raise TypeError(f"cases must be a list, or a function that gives one, not {cases!r:.60}")
    # The order of a set changes from run to run.
    return sorted(cases, key=repr) if isinstance(cases, (set, frozenset)) else cases
