"""A pytest plugin for unittest's ``load_tests``, which pytest itself does not call."""

import doctest
import inspect
import os
import unittest
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pytest


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> "LoadTests | None":
    is_wanted = name == "load_tests" and isinstance(collector, pytest.Module) and callable(obj)
    return LoadTests.from_parent(collector, name=name) if is_wanted else None


class LoadTests(pytest.Collector):
    """Its items are only the tests that pytest could not run by itself."""

    ordinary: list[str]
    """The others that ``load_tests`` gives, as pytest names them. Some may be in other files."""
    varied: set[str]
    """The ordinary names of the items that are a test's method with other data."""

    def collect(self) -> Iterator["LoadedTest"]:
        module, loader = self.parent.obj, unittest.TestLoader()  # type: ignore[union-attr]
        classes = (each for each in vars(module).values() if isinstance(each, type))
        usual = [
            loader.loadTestsFromTestCase(each) for each in classes if issubclass(each, unittest.TestCase)
        ]
        self.ordinary, self.varied = [], set()
        seen: Counter[str] = Counter()
        for case in _flattened(module.load_tests(loader, unittest.TestSuite(usual), "test*.py")):
            ordinary = self._ordinary_name(case, module)
            if ordinary and _is_plain(case):
                self.ordinary.append(ordinary)
                continue
            self.varied.add(ordinary)
            name = f"{type(case).__name__}::{case._testMethodName}" if ordinary else case.id()
            name = _function_of(case).__name__ if isinstance(case, unittest.FunctionTestCase) else name
            seen[name] += 1
            is_numbered = ordinary or seen[name] > 1
            yield LoadedTest.from_parent(
                self, name=f"{name}[{seen[name]}]" if is_numbered else name, case=case
            )

    def _ordinary_name(self, case: unittest.TestCase, module: object) -> str:
        """Empty for a test whose class is none of the course's."""
        kind = type(case)
        if kind.__module__.partition(".")[0] in ("doctest", "unittest"):
            return ""
        path = self.path if getattr(module, kind.__name__, None) is kind else inspect.getfile(kind)
        file = os.path.relpath(path, self.config.rootpath).replace(os.sep, "/")
        return f"{file}::{kind.__name__}::{case._testMethodName}"


class LoadedTest(pytest.Item):
    def __init__(self, *, case: unittest.TestCase, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.case = case
        self.dtest: doctest.DocTest | None = getattr(case, "_dt_test", None)
        self.function = None if self.dtest else _function_of(case)
        given = {} if self.dtest else vars(case)
        self.parameters = {name: value for name, value in given.items() if not name.startswith("_")}

    def runtest(self) -> None:
        if self.dtest:
            self.case.debug()  # raises the example that failed, where run() would give a report
            return
        result = _Result()
        unittest.TestSuite([self.case]).run(result)  # a suite sets up the class and the module
        if result.raised:
            raise result.raised[0]


class _Result(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []

    def addError(self, test: object, err: Any) -> None:
        self.raised.append(err[1])

    addFailure = addError

    def addSubTest(self, test: object, subtest: object, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: object, reason: str) -> None:
        self.raised.append(pytest.skip.Exception(reason))

    def addExpectedFailure(self, test: object, err: object) -> None:
        self.raised.append(pytest.xfail.Exception(""))

    def addUnexpectedSuccess(self, test: object) -> None:
        self.raised.append(AssertionError("it is marked as an expected failure, and passes."))


def _flattened(tests: Any) -> Iterator[unittest.TestCase]:
    if isinstance(tests, unittest.TestCase):
        yield tests
        return
    if tests is None:
        raise TypeError("load_tests returns None, and not its tests")
    for each in tests:
        yield from _flattened(each)


def _function_of(case: unittest.TestCase) -> Any:
    return getattr(case, "_testFunc", None) or getattr(case, case._testMethodName)


def _is_plain(case: unittest.TestCase) -> bool:
    """Whether pytest would find it, and make one just like it."""
    kind, method = type(case), case._testMethodName
    with suppress(Exception):  # its class may need more arguments, or hold what cannot be compared
        return (
            method.startswith("test")
            and "<locals>" not in kind.__qualname__
            and vars(kind(method)) == vars(case)
        )
    return False
