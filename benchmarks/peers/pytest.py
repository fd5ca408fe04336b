"""pytest. It has no batch of its own, so each student gets a process."""

import re

from benchmarks.checks import IMPORTS, Passed, light_checks
from benchmarks.peers.peer import Desk, Peer

_OPTIONS = ("-q", "-rp", "--tb=line", "--assert=plain", "-p", "no:cacheprovider", "--disable-plugin-autoload")
_TEST = """
def test_{check.name}():
    {check.setup}
    assert {check.condition}
"""


def _prepare(desk: Desk) -> None:
    tests = [_TEST.format(check=check) for check in light_checks()]
    desk.write("tests/test_light.py", "\n".join([*IMPORTS, *tests]))
    desk.write("tests/pytest.ini", "[pytest]\n")


def _grade(desk: Desk) -> None:
    tests = desk.folder / "tests" / "test_light.py"
    for student in desk.students:
        report = desk.run("python", "-m", "pytest", *_OPTIONS, tests, cwd=student, accept=(0, 1))
        (student / "report.txt").write_text(report)


def _read(desk: Desk) -> Passed:
    line = re.compile(r"^PASSED \S*::test_(\w+)", re.MULTILINE)
    return {each.name: frozenset(line.findall((each / "report.txt").read_text())) for each in desk.students}


PEER = Peer(
    "pytest",
    "9.2.0",
    f"`python -m pytest {' '.join(_OPTIONS)} TESTS`, a process for each student.",
    _prepare,
    _grade,
    _read,
)
