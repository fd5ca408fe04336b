"""``grader.checks.reference``: the solution, for the code that makes cases and right answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.runner.student import Student
from grader.runner.work import Work

_current: list[Work] = []


class ReferenceProxy:
    """``reference.solve`` is the solution's function, under whatever name a course has given it.

    It also has what the domain supplies to a body, working on the solution.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        work = _work()
        if name in work.domain.supplied:
            return work.domain.supplied[name]
        return work[name] if work.is_wanted(name) else getattr(Student(work), name)


reference = ReferenceProxy()


def _work() -> Work:
    if not _current:
        raise RuntimeError("the reference is at hand only while the grader loads the assignment")
    return _current[-1]


@contextmanager
def standing_for(work: Work) -> Iterator[None]:
    _current.append(work)
    try:
        yield
    finally:
        _current.pop()
