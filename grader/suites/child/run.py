"""Running one test under real pytest in this process, with a plugin that picks it and notes how it went."""

import doctest
import io
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from traceback import walk_tb
from types import FrameType
from typing import Any

import pytest

from grader.model.text import first_difference
from grader.runner.signals import TimedOut
from grader.suites.child import loaded_tests
from grader.suites.child.doctests import Failure, failure_in
from grader.suites.child.gradescope import share_set_by
from grader.suites.child.session import OpenSession, may_share
from grader.suites.child.subtests import Subtests

try:
    import pytest_timeout
except ImportError:  # the sandbox's own limit then stops a test that hangs
    pytest_timeout = None

# Before it had these hooks, pytest-timeout could only read the clock.
_HAS_TIMER = hasattr(pytest_timeout, "TimeoutHooks") and hasattr(signal, "setitimer")
_PLUGINS = [pytest_timeout, loaded_tests] if _HAS_TIMER else [loaded_tests]
_SETTINGS = "pytest.ini"
# Built-in plugins that cost time, write files, or take over what the sandbox has set up.
_UNUSED = (
    "cacheprovider",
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

_sessions: dict[tuple[str, ...], OpenSession] = {}

Hook = Generator[None, Any, None]


class PytestRun:
    """With no ``test``, it only collects. ``is_slowed`` says whether a stand-in has been called.

    ``options`` are the course's own arguments for pytest, and ``may_skip`` is a number of subtests.
    """

    def __init__(
        self,
        options: Sequence[str],
        test: str = "",
        may_skip: float = 0,
        seconds: float = 0,
        is_slowed: Callable[[], bool] = bool,
    ) -> None:
        self._options, self._test, self._seconds, self._is_slowed = options, test, seconds, is_slowed
        self._streams = sys.stdout, sys.stderr
        self.items: list[pytest.Item] = []
        self.error: BaseException | None = None
        """The first exception that ended any part of the test. Skipping is one too."""
        self.has_run = False
        self.xfail: str | None = None
        """The reason, if the test is expected to fail."""
        self.example: Failure | None = None
        """The example of a doctest that the error ended."""
        self.subtests = Subtests(may_skip)
        self._shares_session = False
        self._complaints = io.StringIO()
        self._compared: tuple[object, object] = (None, None)

    def __dir__(self) -> list[str]:
        """pytest searches all that a plugin lists for hooks and fixtures, and that is slow."""
        return [name for name in vars(PytestRun) if name.startswith("pytest_")]

    @property
    def has_passed(self) -> bool:
        return self.has_run and not self.error and self.share in (None, 1)

    @property
    def complaint(self) -> str:
        """What pytest says of settings that it cannot use."""
        return " ".join(self._complaints.getvalue().split()).removeprefix("ERROR: ")[-400:]

    @property
    def subtest(self) -> str:
        """The values of the subtest that the error ended."""
        return self.subtests.failed.get(id(self.error), "")

    @property
    def share(self) -> float | None:
        """How much of its points the test itself has awarded, if it does that."""
        return next((share_set_by(item) for item in self.items if item.nodeid == self._test), None)

    @property
    def difference(self) -> str:
        """Where the test failed on comparing two texts of several lines, the first line that differs."""
        one, other = self._compared
        for frame, _ in walk_tb(self.error.__traceback__ if self.error else None):
            if frame.f_code.co_name == "assertEqual":
                one, other = frame.f_locals.get("first"), frame.f_locals.get("second")
        if type(one) is bytes and type(other) is bytes:
            one, other = one.decode(errors="replace"), other.decode(errors="replace")
        if type(one) is not str or type(other) is not str or "\n" not in one.rstrip() + other.rstrip():
            return ""
        number, *lines = first_difference(one.splitlines(True), other.splitlines(True))
        return f"the texts differ first in line {number}: " + " != ".join(each or "no line" for each in lines)

    def run(self, root: str, file: str, *more_plugins: object) -> None:
        """No settings file is read, and no conftest.py outside ``root``."""
        file = os.path.join(root, file)
        try:
            with self.watching():
                if not more_plugins and (session := self.session_in(root)):
                    with session.collected(file, self) as items:
                        for item in items:
                            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
                else:
                    _write_settings(root)
                    pytest.main([file, *self._arguments(root)], [*_PLUGINS, *more_plugins, self])
        except pytest.UsageError:
            pass  # as with ``pytest.main``, the test has then not run
        except BaseException as error:
            self._note(error)
        finally:
            self.pytest_timeout_cancel_timer()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """pytest's own report goes nowhere. The streams are given back while the test runs."""
        environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_VERSION": pytest.__version__}
        with (
            _environment_with(environment),
            redirect_stdout(io.StringIO()),
            redirect_stderr(self._complaints),
            self.subtests.noting(),
        ):
            yield

    @contextmanager
    def own_streams(self) -> Iterator[None]:
        with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
            yield

    def session_in(self, root: str) -> OpenSession | None:
        """None if the tests in that folder need a whole run of pytest."""
        if not may_share(root):
            return None
        # pytest starts by reading the conftest.py files around what it is given, and would keep those.
        outside = os.path.join(os.path.dirname(root), _SETTINGS)
        arguments = (outside, *self._arguments(root))
        if arguments not in _sessions:
            _write_settings(root)
            _write_settings(os.path.dirname(root))
            with suppress(Exception):  # the whole run then says what is wrong with the options
                _sessions[arguments] = OpenSession(arguments, _PLUGINS)
        self._shares_session = arguments in _sessions
        return _sessions.get(arguments)

    def _arguments(self, root: str) -> list[str]:
        arguments = ["-c", os.path.join(root, _SETTINGS), f"--rootdir={root}", f"--confcutdir={root}"]
        arguments += [f"--basetemp={os.path.join(os.path.dirname(root), 'tmp')}", "--capture=no"]
        arguments += ["--tb=native", "--color=no", "--no-header", "--no-summary"]
        arguments += [*(f"-pno:{name}" for name in _UNUSED), *self._options]
        arguments.append("--doctest-glob=*")  # for a file that is not Python, whatever its name
        # Any number turns pytest-timeout on. The timer is ours, and has each test's own limit.
        return [*arguments, "--timeout=1"] if _HAS_TIMER else arguments

    def _note(self, error: BaseException | None) -> None:
        is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        if self.error is not None:
            return
        self.example = failure_in(error)
        if isinstance(self.example, doctest.UnexpectedException):
            self.error = self.example.exc_info[1]
        else:
            self.error = self.example or ((error and error.__cause__) or error if is_wrapper else error)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Hook:
        if failure := (yield).excinfo:
            self._note(failure[1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Hook:
        """Without this, each instance of a parametrized test would pay for collecting all the others."""
        yield
        if self._shares_session:  # so no hook of the course's can look for them
            name = metafunc.definition.nodeid
            wanted = [call for call in metafunc._calls if f"{name}[{call.id}]" == self._test]
            metafunc._calls = wanted or metafunc._calls

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Hook:
        yield
        self.items = items[:]
        items[:] = [item for item in items if item.nodeid == self._test][:1]
        for item in items:  # Nobody reads pytest's traceback, and a deep one takes long to write.
            vars(item)["_repr_failure_py"] = lambda *arguments, **keywords: "It fails."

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
        with self.own_streams():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Hook:
        """Called for the setup, each subtest, the call and the teardown."""
        self.pytest_exception_interact(call)
        report = (yield).get_result()
        self.pytest_exception_interact(call)  # what a unittest test raised is filled in only now
        self.xfail = getattr(report, "wasxfail", self.xfail)
        if report.failed and not call.excinfo:
            self._note(AssertionError("it passes, but has a strict xfail mark."))
        if call.when == "call":
            self.has_run = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        """Count processor time. pytest-timeout's own timer reads the clock, and so depends on the load."""
        if not self._seconds:
            return True
        has_more = True

        def expire(number: int, frame: FrameType | None) -> None:
            nonlocal has_more
            if has_more and self._is_slowed():
                has_more = False  # a stand-in doubles the limit, as it does the sandbox's
                signal.setitimer(signal.ITIMER_PROF, self._seconds, _AGAIN)
                return
            self._note(error := TimedOut())
            raise error

        vars(expire)["is_limit"] = True  # so that an endless loop can still be proved, long before it
        signal.signal(signal.SIGPROF, expire)
        signal.setitimer(signal.ITIMER_PROF, self._seconds, _AGAIN)
        return True

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_cancel_timer(self) -> bool:
        with suppress(AttributeError):  # Windows has no such timer
            signal.setitimer(signal.ITIMER_PROF, 0)
        return True


@contextmanager
def _environment_with(variables: dict[str, str]) -> Iterator[None]:
    """Also undoes a test's own changes. ``patch.dict`` would take every variable out and put it back."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())


def _write_settings(root: str) -> None:
    """A ``pythonpath`` starts from the folder of this file."""
    with open(os.path.join(root, _SETTINGS), "w") as empty:
        empty.write("[pytest]\n")
