"""otter-grader without containers. With its API, unlike ``otter run``, a class costs one start-up."""

import json
from zipfile import ZipFile

from benchmarks.checks import IMPORTS, Passed, light_checks
from benchmarks.notebooks import code_cell, notebook
from benchmarks.peers.peer import Desk, Peer

_HEAD = 'from otter.test_files import test_case\n\nOK_FORMAT = False\nname = "light"\n'
_TEST = """
@test_case(name={check.name!r}, points=1)
def test_{check.name}(Nim, GameTree, minimax, best_move):
    {check.setup}
    assert {check.condition}
"""
_DRIVER = """\
import json, pathlib
from otter.api import grade_submission

passed = {}
for path in pathlib.Path("zips").iterdir():
    cases = grade_submission(str(path), "autograder.zip", quiet=True).results["light"].test_case_results
    passed[path.stem] = [case.test_case.name for case in cases if case.passed]
pathlib.Path("passed.json").write_text(json.dumps(passed))
"""


def _prepare(desk: Desk) -> None:
    desk.write("tests/light.py", "".join([_HEAD, *(_TEST.format(check=check) for check in light_checks())]))
    desk.write("grade_all.py", _DRIVER)
    desk.run("otter", "generate")
    (desk.folder / "zips").mkdir()
    for student in desk.students:
        with ZipFile(desk.folder / "zips" / f"{student.name}.zip", "w") as archive:
            archive.writestr("lab.ipynb", notebook([code_cell("\n".join(IMPORTS))]))
            for file in student.iterdir():
                archive.write(file, file.name)


def _grade(desk: Desk) -> None:
    desk.run("python", "grade_all.py")


def _read(desk: Desk) -> Passed:
    passed = json.loads((desk.folder / "passed.json").read_bytes())
    return {name: frozenset(checks) for name, checks in passed.items()}


PEER = Peer(
    "otter-grader",
    "7.0.0",
    "`otter.api.grade_submission` for each student in one process, with no container and no PDF. "
    "A one-cell notebook imports the student's files.",
    _prepare,
    _grade,
    _read,
    starts_kernels=True,
    needs=("ipykernel==7.4.0",),
)
