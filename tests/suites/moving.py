"""Making an assignment from a course's folder, as an instructor would, and grading work on it."""

import base64
import io
import json
import zipfile

from grader.api import open_grader
from grader.platforms.bundle import assemble
from tests.authoring.small import write
from tests.command import grader

SUMS = """\
def double(n):
    return 2 * n


def sign(n):
    return (n > 0) - (n < 0)
"""


def new(root, files):
    """Gives the rubric's path, and what the command advised."""
    write(root / "mine", files)
    ran = grader("new", "hw", "--from", "mine", cwd=root)
    assert ran.returncode == 0, ran.stderr
    return root / "rubrics" / "hw.toml", ran.stderr


def graded(rubric, *versions):
    """The checks of each version of sums.py, by id."""
    with open_grader(rubric, repairs=False) as opened:
        results = [opened.grade_files({"sums.py": text.encode()}) for text in versions]
    assert {result.status.value for result in results} == {"graded"}
    return [{check.id: check for check in result.checks} for result in results]


def failed(checks):
    return [id for id, check in checks.items() if not check.passed]


def all_that_students_get(rubric):
    files = assemble(rubric, "github")[0]
    plan = zipfile.ZipFile(io.BytesIO(files.pop("check.pyz"))).read("plan.json")
    sent = [
        base64.b64decode(content)
        for check in json.loads(plan)["plan"]["checks"]
        for _, content in check["body"]["questions"][0]["arguments"]["files"]["dict"]
    ]
    return b"".join([plan, *sent, *files.values()]).decode()
