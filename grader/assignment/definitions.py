"""The ``check`` decorator and ``forbid``, and what they record."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

from grader.compare.base import Comparison
from grader.compare.equal import Equal
from grader.compare.score import Score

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


RULES = "__rules__"
"""The global of a checks.py that lists its calls of ``forbid``."""


@dataclass(frozen=True)
class RuleDefinition:
    id: str | None
    table: dict[str, Any]
    """Its keys, as a rubric would write them."""
    where: str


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
        if isinstance(self.body.compare, Score) or isinstance(compare, Score):
            raise TypeError(f"a check with Score() has one body. Make the {decorator} a check of its own")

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
            With ``Score``, the default is what its top level is worth.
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
    _validate(points, id)
    if seconds is not None and not (type(seconds) in (int, float) and 0 < seconds <= 86_400):
        raise TypeError(f"seconds must be a number above 0, not {seconds!r}")
    how = _comparison(compare or Equal())
    if isinstance(how, Score) and all_or_nothing:
        raise TypeError("the levels of Score() give its points, so for all_or_nothing give it only one")

    def record(body: BodyFunction) -> CheckDefinition:
        first = BodyDefinition(_function(body), _kept(cases), how, shown, advice, max_calls or {}, seconds)
        return CheckDefinition(
            title, points, id, function, hidden, extra, as_handed_in, all_or_nothing, first
        )

    return record


def forbid(
    title: str | None = None,
    *,
    imports: Iterable[str] = (),
    calls: Iterable[str] = (),
    constructs: Iterable[str] = (),
    function: str | None = None,
    file: str | None = None,
    points: float = 1,
    id: str | None = None,
    hidden: bool = False,
    extra: bool = False,
    advice: str = "",
) -> None:
    """Add a check that reads the student's code, and fails at the line that uses any of these.

    Args:
        title: The default says what is forbidden.
        imports: Modules, such as ``itertools``.
        calls: Functions and methods: ``sorted``, ``math.sqrt``, ``.sort``.
        constructs: Such as ``loop``, ``comprehension``, ``recursion``, ``global`` and ``lambda``.
        function: Read this function, method or class, with the student's helpers that it uses.
        file: Or read this file. The default is all the files that students write.
        id: ``PART.NAME``. The default is made of the function or file and the first forbidden thing.

    The other arguments are those of ``check``.
    """
    forbidden = {"constructs": constructs, "calls": calls, "imports": imports}
    lists = {key: [names] if isinstance(names, str) else list(names) for key, names in forbidden.items()}
    if not all(isinstance(name, str) for names in lists.values() for name in names):
        raise TypeError('name what is forbidden in quotes, as in calls=["sorted"]')
    _validate(points, id)
    given = {
        "title": title,
        "function": function,
        "file": file,
        "hidden": hidden,
        "extra": extra,
        "advice": advice,
    }
    table = {"forbid": lists, "points": points} | {key: value for key, value in given.items() if value}
    caller = sys._getframe(1)
    where = f"{caller.f_code.co_filename}, line {caller.f_lineno}"
    names = vars(sys.modules["checks"]) if "checks" in sys.modules else caller.f_globals
    names.setdefault(RULES, []).append(RuleDefinition(id, table, where))


def _validate(points: float | None, id: str | None) -> None:
    if points is not None and not (type(points) in (int, float) and 0 <= points <= 1e6):
        raise TypeError(f"points must be a number from 0 up, not {points!r}")
    if id is not None and not all(id.partition(".")):
        raise TypeError(f"an id is PART.NAME, not {id!r}")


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
