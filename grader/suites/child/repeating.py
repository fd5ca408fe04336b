"""Asking one test again and again, as the search for repairs does after each edit of the loaded work.

The test is staged and collected once. Each time, pytest then sets up its fixtures, calls it and tears it
down, without the hooks and reports, which take ten times as long. Whatever passes here is graded in the usual
way afterwards, so the danger is only in failing an edit that is right.
"""

import ast
import marshal
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any
from unittest.mock import DEFAULT

import pytest

from grader.source.statements import DEFINITIONS
from grader.suites.child.gradescope import forget_score
from grader.suites.child.run import PytestRun

# pytest's own fixtures that work only with its hooks.
_NEED_HOOKS = frozenset({"caplog", "subtests", "tmp_path"})


def collect_once(run: PytestRun, root: str, test: str, stage: ExitStack) -> "RepeatedTest | None":
    """None for a test that needs more of pytest, or holds data that cannot be made anew."""
    modules = _PlainModules(root)
    stage.enter_context(run.watching())
    if not (session := run.session_in(root)):
        return None
    file = os.path.join(root, test.partition("::")[0])
    for item in stage.enter_context(session.collected(file, run, modules)):
        if isinstance(item, pytest.Function) and _NEED_HOOKS.isdisjoint(item.fixturenames):
            stage.enter_context(run.own_streams())
            with suppress(ValueError):
                return RepeatedTest(item, run, modules)
    return None


class _PlainModules:
    """Imports the tests' modules with their asserts as they are, since nobody reads why one fails."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._imported: list[tuple[CodeType, dict[str, Any]]] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if (
            not spec
            or type(spec.loader) is not SourceFileLoader
            or not spec.loader.path.startswith(self._root)
        ):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = str(module.__file__)
        with open(file, "rb") as source:
            tree = ast.parse(source.read(), file)
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
        # pytest holds on to the functions and classes, so those must stay the same.
        tree.body = [each for each in tree.body if not isinstance(each, DEFINITIONS)]
        self._imported.append((compile(tree, file, "exec", dont_inherit=True), vars(module)))

    def refresh(self) -> None:
        """Make their imports and variables anew."""
        for code, names in self._imported:
            exec(code, names)


class RepeatedTest:
    """Raises ValueError if the test holds on to anything but plain data, functions and classes."""

    def __init__(self, item: pytest.Function, run: PytestRun, modules: _PlainModules) -> None:
        self._item: Any = item
        self._run, self._modules = run, modules
        # A failure in one subtest ends it, since the count of steps would not stop a second endless loop.
        vars(item)["failfast"] = True
        self._parameters = getattr(getattr(item, "callspec", None), "params", {})
        own = [
            each for each in getattr(item.cls, "__mro__", ()) if not each.__module__.startswith("unittest")
        ]
        attributes = {
            name: value
            for kind in reversed(own)
            for name, value in vars(kind).items()
            if not name.startswith("_") and name != "pytestmark"
        }
        # The student's code may change these in place.
        self._data = marshal.dumps([_data_in(self._parameters), _data_in(attributes)])
        for patch in getattr(item.function, "patchings", ()):
            # As in ``@patch("sys.stdin", StringIO("3"))``, which the first call would use up.
            marshal.dumps(_data_in({**patch.kwargs, "new": None if patch.new is DEFAULT else patch.new}))

    def passes(self) -> bool:
        """Raises any error other than a failed assertion."""
        item, run = self._item, self._run
        parameters, attributes = marshal.loads(self._data)
        self._parameters.update(parameters)
        for name, value in attributes.items():
            setattr(item.cls, name, value)
        run.error = item._obj = None  # a method then gets a new instance
        vars(item).pop("_instance", None)
        item._initrequest()
        forget_score(item)
        try:
            self._modules.refresh()
            try:
                item.session._setupstate.setup(item)
                item.runtest()
            finally:
                raised = vars(item).pop("_excinfo", None)  # by a unittest test
                item.session._setupstate.teardown_exact(None)
            if error := run.error or (raised and raised[0].value):
                raise error
        except (AssertionError, pytest.fail.Exception):
            return False
        return run.share in (None, 1)


def _data_in(values: dict[str, Any]) -> dict[str, Any]:
    """All but functions, classes, properties and the like."""
    return {
        name: value
        for name, value in values.items()
        if not isinstance(value, type) and not hasattr(type(value), "__get__")
    }
