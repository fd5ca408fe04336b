"""The two files that a handout gains: ``check.pyz``, and the tests that show its checks one by one."""

import re

from grader.assignment.rubric import HANDOUT_SEED, Rubric
from grader.grading.planning import compile_plan
from grader.model.plan import Plan
from grader.selfcheck.archive import runnable_zip
from grader.selfcheck.folder import CHECK_FILE, TEST_FILE
from grader.selfcheck.frozen import PLAN_FILE, Frozen, for_students, freeze
from grader.selfcheck.handout import handout_files
from grader.selfcheck.hints import digested_mistakes
from grader.selfcheck.python_versions import oldest_python, require_python

_OWN = (
    "reports/github.py",
    "selfcheck/start.py",
    "selfcheck/command.py",
    "selfcheck/folder.py",
    "selfcheck/selection.py",
    "selfcheck/terminal.py",
)

# Valid even in Python 2.7, so that an old Python prints the message and not a SyntaxError.
_MAIN = """\
import os
import sys

if sys.version_info < (3, {minor}):
    sys.stderr.write(
        "The self-check needs Python 3.{minor} or later, and this is Python %d.%d.\\n" % sys.version_info[:2]
        + "Try 'python3 check.pyz', or 'py check.pyz' on Windows, or install a newer one from python.org.\\n"
    )
    sys.exit(2)

try:
    archive = os.path.dirname(os.path.abspath(__file__))
    # Editors put the student's folder on the path, where a random.py would hide Python's own.
    theirs = os.path.realpath(os.path.dirname(archive))
    sys.path[:] = [archive] + [entry for entry in sys.path[1:] if os.path.realpath(entry) != theirs]
    from grader.selfcheck.start import start

    sys.exit(start(archive))
except KeyboardInterrupt:
    sys.stderr.write("\\nStopped.\\n")
    sys.exit(130)
"""

_TESTS = '''\
"""The checks of check.pyz as tests, for pytest, unittest or an editor's test panel. Do not edit."""

import functools
import json
import subprocess
import sys
import unittest
from pathlib import Path

__unittest = True  # keeps the lines of this file out of a failure's report


@functools.lru_cache(maxsize=None)
def _run_self_check():
    command = [sys.executable, str(Path(__file__).with_name("check.pyz")), "--report=tests"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)


def _must_pass(check_id):
    run = _run_self_check()
    feedback = json.loads(run.stdout)[check_id] if run.stdout else run.stderr.decode(errors="replace")
    if isinstance(feedback, dict):
        raise unittest.SkipTest(feedback["skipped"])
    if feedback is not None and "pytest" in sys.modules:
        sys.modules["pytest"].fail(feedback, pytrace=False)
    if feedback is not None:
        raise AssertionError(feedback)
'''


def public_plan(rubric: Rubric) -> Plan:
    """The plan on the handout's seed. With the staff's seed, students could read the graded cases."""
    return compile_plan(rubric, HANDOUT_SEED)


def with_hints(rubric: Rubric, plan: Plan) -> Frozen:
    """What students may read of a plan. That takes in the hints, unless the rubric turns them off."""
    has_hints = rubric.data.get("selfcheck", {}).get("hints", True)
    return for_students(plan, digested_mistakes(plan) if has_hints else ())


def handout(
    rubric: Rubric, solution: bool = False, notebook: bool = False, python: str | None = None
) -> dict[str, bytes]:
    """The students' folder, with the self-check in it."""
    plan = public_plan(rubric)
    if python is not None:
        require_python(rubric, plan, python)
    frozen = with_hints(rubric, plan)
    main = _MAIN.format(minor=oldest_python(rubric, frozen.plan).removeprefix("3."))
    program = runnable_zip({"__main__.py": main.encode(), PLAN_FILE: freeze(frozen)}, _OWN)
    own = {CHECK_FILE: program, TEST_FILE: _test_file(frozen.plan).encode()}
    return handout_files(rubric, plan, solution, notebook, python) | own


def _test_file(plan: Plan) -> str:
    """Every test is written out, since some editors find tests by reading the file."""
    counted = [check for check in plan.checks if check.counted]
    text = _TESTS
    classes: set[str] = set()
    for part in dict.fromkeys(check.part for check in counted):
        text += f"\n\nclass {_unused('Test' + _word(part).title(), classes)}(unittest.TestCase):"
        methods: set[str] = set()
        for check in (check for check in counted if check.part == part):
            name = _unused(f"test_{_word(check.id.partition('.')[2])}", methods)
            text += f"\n    def {name}(self):\n        {check.title!r}\n        _must_pass({check.id!r})\n"
    return text + '\n\nif __name__ == "__main__":\n    unittest.main()\n'


def _word(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name
