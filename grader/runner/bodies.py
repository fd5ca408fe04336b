"""Running the body of a check: on the student's work in the child, and on the reference for the plan."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from importlib import import_module
from types import CodeType
from typing import Any

from grader.model.messages import Cases
from grader.runner.observers import Subject
from grader.runner.student import Student
from grader.runner.timed_cases import TIME_LEFT, Timing, timed_case
from grader.runner.transport import Transport
from grader.runner.work import Work


def supplied(work: Work) -> dict[str, Any]:
    """The parameters of a body that the grader fills in. The others are the fields of a case."""
    return {"student": Student(work), "work": work, **work.domain.supplied}


class BodyRunner:
    def __init__(
        self,
        work: Work,
        code: CodeType,
        name: str,
        observer: str,
        counted: Sequence[str],
        timing: Timing | None = None,
    ) -> None:
        """``counted`` names the arguments and graded functions whose calls are counted.

        ``timing`` is for a body that takes ``time_left``.
        """
        self._work = work
        self._counted = counted
        module, _, function = observer.partition(":")
        self._observe = getattr(import_module(module), function)
        self.names = run_module(code, work)
        self._function = self.names[name]
        parameters = self._function.__code__.co_varnames[: self._function.__code__.co_argcount]
        self._supplied = {key: value for key, value in supplied(work).items() if key in parameters}
        self.timing = timing if TIME_LEFT in parameters else None
        self.calls: dict[str, int] = {}
        """The counts of the latest case."""
        self._quick: Callable[[], Any] | None = None

    @contextmanager
    def in_trials(self, cases: Cases) -> Iterator[None]:
        """Inside the block only these cases are observed, many times each, and only for their verdicts.

        A body may have a quicker way for one case. Its ``for_trials`` takes the same arguments, and is a
        context manager that gives a function for the observed value, or None.
        """
        with ExitStack() as undo:
            if len(cases) == 1 and (for_trials := getattr(self._function, "for_trials", None)):
                transport = Transport(self._work, self.names)
                arguments = {name: transport.unpack(value) for name, value in cases[0][0].items()}
                self._quick = undo.enter_context(for_trials(**self._supplied, **arguments))
            yield
        self._quick = None

    def observe(self, packed: Mapping[str, Any], settings: Mapping[str, Any]) -> Any:
        if self._quick:
            return self._quick()
        transport = Transport(self._work, self.names)
        arguments = {name: transport.unpack(value) for name, value in packed.items()}
        self._work.kept.append(arguments)
        with self._work.until_observed as cleanup:
            watched = cleanup.enter_context(self._counting(arguments)) if self._counted else arguments
            clock = {TIME_LEFT: cleanup.enter_context(timed_case(self.timing))} if self.timing else {}
            call = partial(self._function, **{**self._supplied, **watched, **clock})
            return self._observe(Subject(self._work, call, arguments, settings))

    @contextmanager
    def _counting(self, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
        calls = self.calls = dict.fromkeys(self._counted, 0)

        def counter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(function)
            def counted(*args: Any, **keywords: Any) -> Any:
                calls[name] += 1
                return function(*args, **keywords)

            return counted

        def graded(name: str) -> Any:
            owner, _, method = name.partition(".")
            return getattr(self._work[owner], method) if method else self._work.function(name)

        wrapped = {name: counter(name, arguments[name]) for name in calls if name in arguments}
        replacements = {name: counter(name, graded(name)) for name in calls if name not in arguments}
        with self._work.replaced(**replacements):
            yield {**arguments, **wrapped}


def run_module(code: CodeType, work: Work) -> dict[str, Any]:
    """The names that a check's code defines. While it runs, the probes win over the student's modules."""
    names: dict[str, Any] = {"__name__": "checks"}
    displaced = {name: sys.modules.get(name) for name in ("checks", *work.helpers)}
    # A dataclass looks its module up while it is being defined.
    sys.modules.update(work.helpers, checks=sys.modules[__name__])
    try:
        exec(code, names)
    finally:
        for name, module in displaced.items():
            if module:
                sys.modules[name] = module
            else:
                del sys.modules[name]
    return names
