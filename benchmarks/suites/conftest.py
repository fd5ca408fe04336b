"""Ordinary pytest suites for the shipped assignments, such as a careful instructor writes from the handout.

Each graded function has a class of tests. They accept any order of moves and any best move, and import inside
the test, so that one broken file fails only the tests that need it. Run one in a folder of work:
``python -m pytest PATH/test_nim.py``.
"""

import resource
from importlib import import_module

import pytest

# Work that grows without end must not take the machine with it.
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class Modules:
    def __getattr__(self, name):
        return import_module(name)


@pytest.fixture
def work():
    """``work.nim`` is the student's nim.py."""
    return Modules()
