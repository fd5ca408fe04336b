"""check50, offline. The checks import the student's code, which is quicker than ``check50.run``."""

import json

from benchmarks.checks import IMPORTS, Passed, light_checks
from benchmarks.peers.peer import Desk, Peer

_HEAD = "import os, sys\nimport check50\n"
_CHECK = """
@check50.check()
def {check.name}_check():
    {check.title!r}
    sys.path.insert(0, os.getcwd())
    {imports}
    {check.setup}
    if not ({check.condition}):
        raise check50.Failure("wrong answer")
"""


def _prepare(desk: Desk) -> None:
    checks = [_CHECK.format(check=check, imports="; ".join(IMPORTS)) for check in light_checks()]
    desk.write("checks/__init__.py", "".join([_HEAD, *checks]))
    desk.write("checks/.cs50.yml", "check50: true\n")


def _grade(desk: Desk) -> None:
    words = ("--dev", desk.folder / "checks", "--output", "json", "--output-file", "results.json")
    for student in desk.students:
        # Left alone, it starts a worker for each core of the machine, however few it may use.
        desk.run("check50", *words, cwd=student, accept=(0, 1), CHECK50_WORKERS="1")


def _read(desk: Desk) -> Passed:
    reports = {each.name: json.loads((each / "results.json").read_bytes()) for each in desk.students}
    return {
        name: frozenset(
            check["name"].removesuffix("_check") for check in report["results"] if check["passed"]
        )
        for name, report in reports.items()
    }


PEER = Peer(
    "check50",
    "3.5.0",
    "`check50 --dev CHECKS --output json`, offline, with one worker and the student's code imported into it, "
    "a process for each student.",
    _prepare,
    _grade,
    _read,
)
