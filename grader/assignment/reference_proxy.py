"""``grader.checks.reference``: the solution, for the code that makes cases and right answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.games.child.adapter import Game
from grader.runner.student import Student
from grader.runner.work import Work

_current: list[Work] = []


class ReferenceProxy:
    """``reference.minimax`` is the solution's function, under whatever name a course has given it."""

    @property
    def game(self) -> Game:
        """The adapter, working on the solution."""
        return _work().game

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        work = _work()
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
