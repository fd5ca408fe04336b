"""``pytest --grade ASSIGNMENT [SUBMISSION...]`` shows each check as a test.

Every run of pytest on the machine loads this module, so it imports the grader only when asked to grade.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.grading.grader import Grader
    from grader.model.plan import Check
    from grader.model.result import Result


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("grader").addoption(
        "--grade",
        metavar="ASSIGNMENT",
        help="Grade each path, or this folder, with one test for each check. No test files are collected.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """``game_grader.pth`` sees only the command line, and ``--grade`` may come from elsewhere."""
    options = early_config.known_args_namespace
    if options.grade is None:
        return
    options.noconftest = True
    if early_config.inipath and not options.inifilename:
        raise pytest.UsageError(
            f"--grade: pytest found settings in {early_config.inipath}, which may be a student's. "
            "Put --grade on the command line, or name your own settings with -c."
        )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("grade") is not None:
        config.pluginmanager.register(_Grading(config))


class _Grading:
    """The hooks that are in force under ``--grade``."""

    def __init__(self, config: pytest.Config) -> None:
        self._chosen: dict[Path, list[str]] = {}
        self._submissions: list[SubmissionFile] = []
        # Not config.args, which falls back on the testpaths of the settings.
        for argument in config.getoption("file_or_dir") or ["."]:
            path, _, check = argument.partition("::")
            whole = Path(os.path.normpath(config.invocation_params.dir / path))
            self._chosen.setdefault(whole, []).append(check)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        from grader.api import open_grader
        from grader.errors import GraderError, UsageError

        config = session.config
        # pytest itself refuses a test's name after the path of a folder.
        config.args[:] = map(str, self._chosen)
        try:
            grader = open_grader(
                config.getoption("grade"),
                seed=os.environ.get("GRADER_SEED") or None,
                confinement=os.environ.get("GRADER_CONFINEMENT") or "auto",
                private=list(self._chosen),
            )
        except (UsageError, GraderError) as error:
            raise pytest.UsageError(f"--grade: {error}") from None
        config.add_cleanup(grader.close)
        ids = [check.id for check in grader.plan.checks if check.counted]
        for path, named in self._chosen.items():
            if unknown := [name for name in named if name and name not in ids]:
                raise pytest.UsageError(f"--grade: no check {unknown[0]!r}. Choose from {', '.join(ids)}.")
            is_inside = path.is_relative_to(config.rootpath)
            nodeid = (path.relative_to(config.rootpath) if is_inside else path).as_posix()
            submission = SubmissionFile.from_parent(session, path=path, nodeid=nodeid)
            submission.grader, submission.ids = grader, ids if "" in named else named
            self._submissions.append(submission)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        return pytest.CollectReport(collector.nodeid, "passed", None, [*self._submissions])

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        from grader.model.text import one_line
        from grader.reports.wording import score_line

        graded = [submission for submission in self._submissions if "result" in vars(submission)]
        if graded:
            terminalreporter.section("grader")
        for submission in graded:
            result = submission.result
            line = f"{submission.name}: {score_line(result)} ({result.status.value.replace('_', ' ')})"
            for text in (line, *(f"  {note}" for note in result.notes)):
                terminalreporter.line(one_line(text, 1000))


class SubmissionFile(pytest.File):
    grader: Grader
    ids: list[str]

    def collect(self) -> Iterator[CheckItem]:
        for check in self.grader.plan.checks:
            if check.id in self.ids:
                yield CheckItem.from_parent(self, name=check.id, check=check)

    @cached_property
    def result(self) -> Result:
        """Graded once and as a whole, since one check's verdict decides how the next is put."""
        return self.grader.grade(self.path)


class CheckItem(pytest.Item):
    parent: SubmissionFile

    def __init__(self, *, check: Check, **details: Any) -> None:
        super().__init__(**details)
        self._check = check

    def setup(self) -> None:
        # A failure of the grader's is an error, and not a test that the student failed.
        if self.parent.result.score is None:
            pytest.fail(" ".join(self.parent.result.notes), pytrace=False)

    def runtest(self) -> None:
        from grader.model.result import Status, points
        from grader.reports.text import explain

        result = self.parent.result
        check = next(check for check in result.checks if check.id == self._check.id)
        self.user_properties += [
            ("points", points(check.score)),
            ("max_points", points(check.required_points)),
        ]
        if result.status is Status.NOT_GRADABLE:
            pytest.fail(" ".join(result.notes), pytrace=False)
        if check.extra and not check.passed:
            pytest.skip(f"{check.call_to_action}: {check.message}")
        if not check.passed:
            pytest.fail(explain(check), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self._check.id}: {self._check.title}"
