"""A pytest plugin that notes which tests of a file a course's own run would pass over, and why."""

from collections.abc import Generator
from typing import Any

import pytest

from grader.suites.child.loaded_tests import LoadTests


class Selection:
    def __init__(self) -> None:
        self.left_out: dict[str, str] = {}
        """The reason for each test, or for the whole file, by pytest's name for it."""
        self.elsewhere: list[str] = []
        """The tests in other files that the file's ``load_tests`` asks for."""
        self.is_done = False
        self._loader: LoadTests | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> "pytest.CollectReport | None":
        """pytest never ignores a file that it is given by name, so ask whether it otherwise would."""
        if isinstance(collector, LoadTests):
            self._loader = collector
        if not isinstance(collector, pytest.File):
            return None
        for path in (collector.path, *collector.path.parents):
            if collector.config.rootpath in path.parents:
                hooks = collector.session.gethookproxy(path.parent)
                if hooks.pytest_ignore_collect(collection_path=path, config=collector.config):
                    self.left_out[collector.nodeid] = "a conftest.py says to ignore it"
                    return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.left_out[report.nodeid] = f"it is skipped: {report.longrepr[2].removeprefix('Skipped: ')}"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        before = items[:]
        self.is_done = not (yield).excinfo
        for item in before:
            if item not in items:
                self.left_out[item.nodeid] = "pytest's settings or a conftest.py deselect it"
            elif why := self._why_not_loaded(item):
                self.left_out[item.nodeid] = why
        if self._loader:
            own = {item.nodeid.partition("::")[0] for item in before}
            self.elsewhere = [name for name in self._loader.ordinary if name.partition("::")[0] not in own]

    def _why_not_loaded(self, item: pytest.Item) -> str:
        is_unittest = type(item).__name__ == "TestCaseFunction"
        if not self._loader or not is_unittest or item.nodeid in self._loader.ordinary:
            return ""
        if item.nodeid in self._loader.varied:
            return "load_tests gives it only with other data, and those count"
        return "load_tests does not return it"
