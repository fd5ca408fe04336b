"""A session of pytest that stays open, and collects and runs one test file after another.

To start pytest takes several times as long as to collect and run a small test. The session is rewound after
each test, so the next finds no fixture, conftest.py or result of an earlier one. That cannot undo what a test
does to pytest itself, so such a test gets a whole run of its own.
"""

import io
import os
import pdb
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

import pytest

from grader.suites.child.rewinding import Bookmark

# pytest has no public way to leave a session open, and a later version may have other private ones.
_KNOWN_VERSIONS = (8, 9)
# Hooks, plugins, and the ways to get at the configuration or the session.
_REACHES_PYTEST = re.compile(rb"\b_?pytest_|\b_pytest\b|pytestconfig|(request|node)\.(config|session)\b")
# A conftest.py that skips must do so while pytest starts.
_SKIPS_ALL = re.compile(rb"importorskip|allow_module_level|SkipTest")


def may_share(root: str) -> bool:
    """Whether an open session will do for the tests in this folder."""
    if pytest.version_tuple[0] not in _KNOWN_VERSIONS:
        return False
    for folder, _, names in os.walk(root):
        for name in (each for each in names if each.endswith(".py")):
            with open(os.path.join(folder, name), "rb") as file:
                text = file.read()
            if _REACHES_PYTEST.search(text) or (name == "conftest.py" and _SKIPS_ALL.search(text)):
                return False
    return True


class OpenSession:
    """It leaves no trace in the interpreter, except inside ``collected``."""

    def __init__(self, arguments: Sequence[str], plugins: Sequence[object]) -> None:
        from _pytest.config import _prepareconfig

        path, finders = sys.path[:], sys.meta_path[:]
        with _undoing_imports_and_warnings([], []), patch.object(pdb, "set_trace", pdb.set_trace):
            config = self._config = _prepareconfig([*arguments], [*plugins])
            session = self._session = pytest.Session.from_config(config)
            config._do_configure()
            config.hook.pytest_sessionstart(session=session)
            self._path = sys.path[: len(sys.path) - len(path)]
            self._finders = [each for each in sys.meta_path if each not in finders]
        # It has the null device open, and a forked child closes every file that it inherits.
        logs: Any = config.pluginmanager.get_plugin("logging-plugin")
        logs.log_file_handler.setStream(io.StringIO()).close()
        self._plugins = config.pluginmanager.get_plugins()
        self._start = Bookmark(self._plugins)

    @contextmanager
    def collected(self, file: str, plugin: object, *finders: object) -> Iterator[Sequence[pytest.Item]]:
        """Gives the tests that the ``plugin`` has kept. The ``finders`` of modules go before pytest's."""
        config, session = self._config, self._session
        with _undoing_imports_and_warnings(self._path, [*finders, *self._finders]):
            try:
                config.pluginmanager.register(plugin)
                config.args = [file]
                config.hook.pytest_collection(session=session)
                try:
                    yield [] if session.testsfailed else session.items
                finally:
                    with suppress(Exception):  # only a test that was interrupted is still set up
                        session._setupstate.teardown_exact(None)
            finally:
                for added in config.pluginmanager.get_plugins() - self._plugins:
                    config.pluginmanager.unregister(added)
                self._start.rewind()


@contextmanager
def _undoing_imports_and_warnings(path: list[str], finders: list[Any]) -> Iterator[None]:
    """Inside the block, the ``path`` and the ``finders`` come first."""
    before = sys.path, sys.meta_path
    sys.path, sys.meta_path = path + sys.path, finders + sys.meta_path
    try:
        with warnings.catch_warnings():
            yield
    finally:
        sys.path, sys.meta_path = before
