"""Noting how each ``subTest`` goes, which not every version of pytest reports."""

import reprlib
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import pytest

SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


class Subtests:
    def __init__(self, may_skip: float) -> None:
        """A test goes on after that many skipped subtests. One more is a skip of the whole test."""
        self._may_skip = may_skip
        self._entered: list[str] = []
        self.failed: dict[int, str] = {}
        """By the id of each exception that left a subtest, the values of that one and those round it."""
        self.skipped: list[tuple[str, BaseException]] = []
        self.passed = 0

    @contextmanager
    def noting(self) -> Iterator[None]:
        with ExitStack() as undo:
            # The second is the ``subtests`` fixture, from pytest 9 on.
            for owner, name in ((unittest.TestCase, "subTest"), (getattr(pytest, "Subtests", None), "test")):
                if owner:
                    undo.enter_context(patch.object(owner, name, self._watched(getattr(owner, name))))
            yield

    def _watched(self, real: Any) -> Any:
        @contextmanager
        def subtest(owner: object, /, *message: object, **values: object) -> Iterator[None]:
            with real(owner, *message, **values):
                self._entered.append(_described(*message, **values))
                described = ", ".join(filter(None, self._entered))
                try:
                    yield
                    self.passed += 1
                except BaseException as error:
                    if not isinstance(error, SKIPS) or len(self.skipped) >= self._may_skip:
                        self.failed.setdefault(id(error), described)
                        raise
                    self.skipped.append((described, error))
                finally:
                    self._entered.pop()

        return subtest


def _described(msg: object = None, **values: object) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 80
    short.maxlist = short.maxtuple = short.maxset = short.maxdict = 12
    named = [f"{name}={short.repr(value)}" for name, value in values.items()]
    return ", ".join(named if msg is None else [short.repr(msg), *named])
