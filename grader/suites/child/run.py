"""One run of real pytest in this process, with a plugin that picks one test and notes how it went."""

import io
import os
import signal
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, redirect_stdout, suppress
from traceback import walk_tb
from types import FrameType
from typing import Any
from unittest.mock import patch

import pytest

from grader.model.text import first_difference
from grader.runner.signals import TimedOut
from grader.suites.child.subtests import noting_subtests

try:
    import pytest_timeout
except ImportError:  # the sandbox's own limit then stops a test that hangs
    pytest_timeout = None

# Built-in plugins that cost time, write files, or take over what the sandbox has set up.
_UNUSED = (
    "cacheprovider",
    "doctest",
    "faulthandler",
    "junitxml",
    "pastebin",
    "stepwise",
    "setuponly",
    "setupplan",
    "threadexception",
    "unraisableexception",
)
# Code that swallows the first TimedOut gets another this many seconds later.
_AGAIN = 0.1

Hook = Generator[None, Any, None]


class PytestRun:
    """With no ``test``, it only collects. ``is_slowed`` says whether a stand-in has been called."""

    def __init__(self, test: str = "", seconds: float = 0, is_slowed: Callable[[], bool] = bool) -> None:
        self._test, self._seconds, self._is_slowed = test, seconds, is_slowed
        self._streams = sys.stdout, sys.stderr
        self.items: list[pytest.Item] = []
        self.error: BaseException | None = None
        """The first exception that ended any part of the test. Skipping is one too."""
        self.has_run = False
        self.subtest = ""
        """The values of the subtest that the error ended."""
        self._compared: tuple[object, object] = (None, None)

    @property
    def difference(self) -> str:
        """Where the test failed on comparing two texts of several lines, the first line that differs."""
        one, other = self._compared
        for frame, _ in walk_tb(self.error.__traceback__ if self.error else None):
            if frame.f_code.co_name == "assertMultiLineEqual":
                one, other = frame.f_locals.get("first"), frame.f_locals.get("second")
        if type(one) is not str or type(other) is not str or "\n" not in one.rstrip() + other.rstrip():
            return ""
        number, *lines = first_difference(one.splitlines(True), other.splitlines(True))
        return f"the texts differ first in line {number}: " + " != ".join(each or "no line" for each in lines)

    def run(self, root: str, file: str) -> None:
        """No settings file is read, and no conftest.py outside ``root``."""
        outer = os.path.dirname(root)
        settings = os.path.join(outer, "pytest.ini")
        with open(settings, "w") as empty:
            empty.write("[pytest]\n")
        arguments = [os.path.join(root, file), "-c", settings, f"--rootdir={root}", f"--confcutdir={root}"]
        arguments += [f"--basetemp={os.path.join(outer, 'tmp')}", "--capture=no", "--tb=native", "--color=no"]
        arguments += ["--no-header", "--no-summary", *(f"-pno:{name}" for name in _UNUSED)]
        plugins: list[object] = [self]
        if pytest_timeout and hasattr(signal, "setitimer") and self._seconds:
            plugins.insert(0, pytest_timeout)
            arguments.append(f"--timeout={self._seconds}")
        environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        try:
            # pytest's own report goes nowhere. The streams are given back while the test runs.
            with (
                patch.dict(os.environ, environment),
                redirect_stdout(io.StringIO()),
                redirect_stderr(io.StringIO()),
                noting_subtests() as subtests,
            ):
                pytest.main(arguments, plugins)
                self.subtest = subtests.get(id(self.error), "")
        except BaseException as error:
            self._note(error)
        finally:
            self.pytest_timeout_cancel_timer()

    def _note(self, error: BaseException | None) -> None:
        is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        if self.error is None:
            self.error = (error and error.__cause__) or error if is_wrapper else error

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Hook:
        if failure := (yield).excinfo:
            self._note(failure[1])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.items = items[:]
        items[:] = [item for item in items if item.nodeid == self._test][:1]

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        self._note(call.excinfo.value if call.excinfo else None)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        if op == "==" and self.error is None:
            self._compared = left, right

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._note(excinfo.value)

    pytest_internalerror = pytest_keyboard_interrupt

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Hook:
        with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Hook:
        """Called for the setup, each subtest, the call and the teardown."""
        self.pytest_exception_interact(call)
        yield
        self.pytest_exception_interact(call)  # what a unittest test raised is filled in only now
        if call.when == "call":
            self.has_run = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        """Count processor time. pytest-timeout's own timer reads the clock, and so depends on the load."""
        has_more = True

        def expire(number: int, frame: FrameType | None) -> None:
            nonlocal has_more
            if has_more and self._is_slowed():
                has_more = False  # a stand-in doubles the limit, as it does the sandbox's
                signal.setitimer(signal.ITIMER_PROF, self._seconds, _AGAIN)
                return
            self._note(error := TimedOut())
            raise error

        signal.signal(signal.SIGPROF, expire)
        signal.setitimer(signal.ITIMER_PROF, self._seconds, _AGAIN)
        return True

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_cancel_timer(self) -> bool:
        with suppress(AttributeError):  # Windows has no such timer
            signal.setitimer(signal.ITIMER_PROF, 0)
        return True
