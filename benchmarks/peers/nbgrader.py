"""nbgrader. One ``autograde`` command takes the whole class."""

import json
import shutil

from benchmarks.checks import IMPORTS, Passed, light_checks
from benchmarks.notebooks import code_cell, notebook
from benchmarks.peers.peer import Desk, Peer

_TEST_CELL = {"grade": True, "solution": False, "locked": True, "points": 1, "schema_version": 3}
_READER = """\
import json
from nbgrader.api import Gradebook

with Gradebook("sqlite:///gradebook.db") as book, open("passed.json", "w") as file:
    notebooks = book.notebook_submissions("lab", "light")
    json.dump({n.student.id: [grade.name for grade in n.grades if grade.score == 1] for n in notebooks}, file)
"""


def _prepare(desk: Desk) -> None:
    tests = [
        code_cell(f"{check.setup}\nassert {check.condition}", nbgrader={**_TEST_CELL, "grade_id": check.name})
        for check in light_checks()
    ]
    desk.write("source/light/lab.ipynb", notebook([code_cell("\n".join(IMPORTS)), *tests]))
    desk.write("nbgrader_config.py", 'c.CourseDirectory.course_id = "games"\n')
    desk.run("nbgrader", "generate_assignment", "light")
    for student in desk.students:
        submitted = shutil.copytree(student, desk.folder / "submitted" / student.name / "light")
        shutil.copy(desk.folder / "release" / "light" / "lab.ipynb", submitted)


def _grade(desk: Desk) -> None:
    desk.run("nbgrader", "autograde", "light", "--quiet")


def _read(desk: Desk) -> Passed:
    desk.run("python", "-c", _READER)
    passed = json.loads((desk.folder / "passed.json").read_bytes())
    return {name: frozenset(checks) for name, checks in passed.items()}


PEER = Peer(
    "nbgrader",
    "0.9.6",
    "One `nbgrader autograde` for the whole class, with no feedback pages. "
    "A notebook of eight test cells imports the student's files.",
    _prepare,
    _grade,
    _read,
    starts_kernels=True,
)
