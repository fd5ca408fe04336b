"""Noting the values of each ``subTest`` that fails, which not every version of pytest reports."""

import reprlib
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import pytest


@contextmanager
def noting_subtests() -> Iterator[dict[int, str]]:
    """Gives, by the id of each exception that left a subtest, the values of that one and those round it."""
    failed: dict[int, str] = {}
    entered: list[str] = []

    def noting(real: Any) -> Any:
        @contextmanager
        def subtest(self: object, /, *message: object, **values: object) -> Iterator[None]:
            with real(self, *message, **values):
                entered.append(_described(*message, **values))
                try:
                    yield
                except BaseException as error:
                    failed.setdefault(id(error), ", ".join(filter(None, entered)))
                    raise
                finally:
                    entered.pop()

        return subtest

    with ExitStack() as undo:
        # The second is the ``subtests`` fixture, from pytest 9 on.
        for owner, name in ((unittest.TestCase, "subTest"), (getattr(pytest, "Subtests", None), "test")):
            if owner:
                undo.enter_context(patch.object(owner, name, noting(getattr(owner, name))))
        yield failed


def _described(msg: object = None, **values: object) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 80
    short.maxlist = short.maxtuple = short.maxset = short.maxdict = 12
    named = [f"{name}={short.repr(value)}" for name, value in values.items()]
    return ", ".join(named if msg is None else [short.repr(msg), *named])
