"""Opening pytest's session in the fork server, so that every child starts with it open.

The tests here are made up. No course's test may come near the fork server, since a child that answers visible
checks could then read a hidden one.
"""

import sys
from unittest.mock import patch

from grader.suites.child.run import PytestRun
from grader.suites.child.staging import tests_folder

_MODULE = "test_warming"
# They pass and fail in the usual ways, and so fill pytest's caches and make its late imports.
_TESTS = b"""
import unittest
import pytest

@pytest.mark.parametrize("word", ["a"])
def test_passes(word):
    assert len(word) == 1

def test_fails():
    assert sorted([1, 2]) == [2, 1]

class Case(unittest.TestCase):
    def test_fails(self):
        self.assertEqual([1], [2])
"""


def warm_up() -> None:
    for name in ("test_passes[a]", "test_fails", "Case::test_fails"):
        with tests_folder({f"{_MODULE}.py": _TESTS}) as root, patch.object(sys, "path", [root, *sys.path]):
            PytestRun([], f"{_MODULE}.py::{name}").run(root, f"{_MODULE}.py")
        sys.modules.pop(_MODULE, None)
