"""What a suite imports from gradescope-utils, so that nobody has to install that.

Its decorators only leave attributes on a test, such as ``__weight__``. Ours leave the same ones, so a course
may also keep a copy of the library beside its tests.
"""

import functools
import sys
import unittest
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from types import ModuleType
from typing import Any

_PACKAGE = "gradescope_utils.autograder_utils"
_MARKS = ("weight", "number", "visibility", "hide_errors", "leaderboard_column")

Decorator = Callable[[Any], Any]


@contextmanager
def gradescope_utils(handed_in: Collection[str]) -> Iterator[None]:
    """``handed_in`` are the names of the student's modules."""

    def check_submitted_files(paths: Iterable[str], base: str = "") -> list[str]:
        paths = [*paths]
        if others := [path for path in paths if not path.endswith(".py")]:
            raise unittest.SkipTest(f"a test cannot see whether {others[0]} was handed in")
        present = {name.rpartition(".")[2] for name in handed_in}
        return [path for path in paths if path.removesuffix(".py").rpartition("/")[2] not in present]

    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils": {},
        _PACKAGE: {},
        f"{_PACKAGE}.decorators": {
            "weight": lambda val: _marking(weight=val),
            "number": lambda val: _marking(number=str(val)),
            "visibility": lambda val: _marking(visibility=val),
            "hide_errors": lambda val="Test failed": _marking(hide_errors=val),
            "tags": lambda *names: _marking(tags=names),
            "partial_credit": lambda weight: _marking_with_setter("score", weight=weight),
            "leaderboard": lambda column_name, sort_order="desc": _marking_with_setter(
                "leaderboard_value", leaderboard_column=column_name
            ),
        },
        f"{_PACKAGE}.files": {
            "check_submitted_files": check_submitted_files,
            "SUBMISSION_BASE": "/autograder/submission",
        },
        # For a run_tests.py to import. Its main block is never run.
        f"{_PACKAGE}.json_test_runner": {
            "JSONTestRunner": unittest.TextTestRunner,
            "JSONTestResult": unittest.TestResult,
        },
    }
    for name, values in contents.items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update(values, __path__=[])
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own, module)
    try:
        yield
    finally:
        for name in contents:
            sys.modules.pop(name, None)


def marks_of(item: object) -> dict[str, Any]:
    """What the decorators say of one of pytest's items."""
    function = getattr(item, "function", None)
    marks = {name: getattr(function, f"__{name}__", None) for name in _MARKS}
    # Gradescope overlooks this on a class, but whoever wrote it there meant to hide the tests.
    marks["visibility"] = marks["visibility"] or getattr(getattr(item, "cls", None), "__visibility__", None)
    return {name: _plain(value) for name, value in marks.items() if value is not None}


def share_set_by(item: object) -> float | None:
    """How much of its weight a test has given with ``set_score``, from 0 to 1. None if it set no score."""
    function = getattr(item, "function", None)
    score, weight = getattr(function, "__score__", None), getattr(function, "__weight__", None)
    if score is None or not weight:
        return None
    share = _plain(score) / weight if isinstance(score, Real) else 0
    return min(1.0, share) if share > 0 else 0.0


def forget_score(item: object) -> None:
    getattr(getattr(item, "function", None), "__dict__", {}).pop("__score__", None)


def _plain(value: object) -> Any:
    return float(value) if isinstance(value, Real) else str(value)


def _marking(**marks: object) -> Decorator:
    def decorate(test: Any) -> Any:
        for name, value in marks.items():
            setattr(test, f"__{name}__", value)
        return test

    return decorate


def _marking_with_setter(name: str, **marks: object) -> Decorator:
    """The test gets a ``set_NAME`` argument, which leaves one more mark."""

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def with_setter(*arguments: Any, **keywords: Any) -> Any:
            keywords[f"set_{name}"] = functools.partial(setattr, with_setter, f"__{name}__")
            return test(*arguments, **keywords)

        return _marking(**marks)(with_setter)

    return decorate
