"""Where a child starts when some checks are pytest tests.

The fork server imports this before any student code runs. So no check pays for importing or starting
pytest, and no file of a student's can take the place of a module that pytest needs.
"""

import importlib
from contextlib import suppress

from grader.grading.child import serve
from grader.suites.child import bodies as pytest_bodies
from grader.suites.child.warming import warm_up

__all__ = ["pytest_bodies", "serve", "warm_up"]

for _name in ("_pytest.unittest", "_pytest._argcomplete", "difflib", "getpass", "pdb", "unittest.mock"):
    with suppress(ImportError):
        importlib.import_module(_name)
