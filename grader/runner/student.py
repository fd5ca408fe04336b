"""The student's code as the body of a check sees it."""

from typing import Any

from grader.runner.work import Work


class Student:
    """``student.solve`` is their function of that name, whichever of their files holds it.

    Constants and ungraded helpers are found in the same way. ``student["Stack"]`` is the class itself, for
    ``isinstance`` and the like.
    """

    def __init__(self, work: Work) -> None:
        self.__work = work

    def __getitem__(self, name: str) -> Any:
        return self.__work[name]

    def __getattr__(self, name: str) -> Any:
        work = self.__work
        if name.startswith("__"):
            raise AttributeError(name)
        if not work.is_wanted(name):
            return work.ungraded(name)
        if work.as_handed_in(name) is not None and not callable(work[name]):
            return work[name]  # a graded constant
        vars(self)[name] = found = _Graded(work, name)
        return found


class _Graded:
    """Finds its function at each call, so that it follows a replacement, and keeps what it returns."""

    def __init__(self, work: Work, name: str) -> None:
        self.__work, self.__name = work, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        work, name = self.__work, self.__name
        function = None if keywords else work.domain.maker(name, arguments)
        if function is None:
            function = work[name]
        made = function(*arguments, **keywords)
        work.kept.append(made)
        return made

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__work[self.__name], name)
