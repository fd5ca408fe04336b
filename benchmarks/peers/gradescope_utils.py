"""gradescope-utils: unittest with a runner that writes JSON. Each student gets a process."""

import json

from benchmarks.checks import IMPORTS, Passed, light_checks
from benchmarks.peers.peer import Desk, Peer

_HEAD = """
import unittest
from gradescope_utils.autograder_utils.decorators import number, weight

class Light(unittest.TestCase):"""
_TEST = """
    @weight(1)
    @number({check.name!r})
    def test_{check.name}(self):
        {check.setup}
        self.assertTrue({check.condition})
"""
_RUNNER = """\
import sys, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.insert(0, "")
from test_light import Light

with open("results.json", "w") as stream:
    JSONTestRunner(stream=stream).run(unittest.defaultTestLoader.loadTestsFromTestCase(Light))
"""


def _prepare(desk: Desk) -> None:
    tests = [_TEST.format(check=check) for check in light_checks()]
    desk.write("test_light.py", "\n".join([*IMPORTS, _HEAD, *tests]))
    desk.write("run_tests.py", _RUNNER)


def _grade(desk: Desk) -> None:
    for student in desk.students:
        desk.run("python", desk.folder / "run_tests.py", cwd=student)


def _read(desk: Desk) -> Passed:
    reports = {each.name: json.loads((each / "results.json").read_bytes()) for each in desk.students}
    return {
        name: frozenset(test["number"] for test in report["tests"] if test["score"] == 1)
        for name, report in reports.items()
    }


PEER = Peer(
    "gradescope-utils",
    "0.5.0",
    "`python run_tests.py` with `JSONTestRunner` and no test discovery, a process for each student.",
    _prepare,
    _grade,
    _read,
)
