"""Confinement as a user meets it: through ``grader grade``."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from grader.api import write_handout
from grader.sandbox.sandbox import Sandbox
from tests.command import GRADER
from tests.sandbox.helpers import CHECKOUT, alive, cpu_ticks, descendants, eventually

# The method is written, but gives right answers only if it gets at the solution.
BORROWER = """
_Own = Nim

class Nim(_Own):
    def isover(self):
        {fetch}
        return solution["Nim"].isover(self)
"""
READS = "solution = {{'__name__': 'solution'}}; exec(open({path!r}).read(), solution)"
IMPORTS = "import importlib; solution = vars(importlib.import_module('grader.reference.nim.nim'))"


@pytest.fixture(scope="module")
def solution(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solution") / "work"
    write_handout("nim", folder, solution=True)
    return folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The package as pip lays it out, with the reference inside it."""
    packages = tmp_path_factory.mktemp("installed") / "site-packages"
    shutil.copytree(CHECKOUT / "grader", packages / "grader")
    for name in ("reference", "rubrics", "student_template"):
        shutil.copytree(CHECKOUT / name, packages / "grader" / name)
    return packages


def with_code(solution, folder, code):
    work = shutil.copytree(solution, folder / "work")
    with (work / "nim.py").open("a") as file:
        file.write(code)
    return work


def command(work, *options):
    return [*GRADER, "grade", "nim", work, "--format", "json", "--no-repairs", *options]


def grade(work, confinement, cwd):
    done = subprocess.run(command(work, "--confinement", confinement), cwd=cwd, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("where", "how"), [("checkout", READS), ("installed", IMPORTS)], ids=["read", "import"]
)
def test_borrowing_the_reference_works_only_with_confinement_off(solution, installed, tmp_path, where, how):
    with Sandbox() as sandbox:
        if not {"filesystem", "private-files"} & set(sandbox.protections):
            pytest.skip(sandbox.missing["filesystem"])
    cwd = CHECKOUT if where == "checkout" else installed
    fetch = how.format(path=str(CHECKOUT / "reference/nim/nim.py"))
    work = with_code(solution, tmp_path, BORROWER.format(fetch=fetch))
    control, confined = grade(work, "off", cwd), grade(work, "auto", cwd)
    assert (control["score"], control["protections"]) == (control["max_score"], ["limits"])
    assert confined["score"] < confined["max_score"]
    assert "PermissionError" in json.dumps(confined["checks"])


def test_the_plain_path_gives_the_same_marks(solution, tmp_path):
    work = with_code(solution, tmp_path, BORROWER.format(fetch="return False"))
    forked, plain = grade(work, "auto", CHECKOUT), grade(work, "plain", CHECKOUT)
    assert 0 < plain["score"] < plain["max_score"]
    assert plain["checks"] == forked["checks"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_run_that_is_cut_short(solution, open_folder, tmp_path, ending):
    work = with_code(solution, tmp_path, BORROWER.format(fetch="while True: pass"))
    environment = os.environ | {"TMPDIR": str(open_folder)}
    with subprocess.Popen(command(work), cwd=CHECKOUT, env=environment, start_new_session=True) as grader:
        assert eventually(lambda: any(cpu_ticks(pid) > 20 for pid in descendants(grader.pid)[1:]))
        started = descendants(grader.pid)
        assert list(open_folder.iterdir())
        os.killpg(grader.pid, ending)
    assert grader.returncode == (130 if ending == signal.SIGINT else -ending)
    assert eventually(lambda: not any(map(alive, started)))
    assert list(open_folder.iterdir()) == []
