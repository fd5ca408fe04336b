"""A bundle is checked against the Python that its platform runs, and names that one."""

import json
import sys

import pytest

from grader.errors import UsageError
from grader.platforms.bundle import assemble
from tests.authoring.small import write
from tests.command import grader
from tests.judge.own_course import assignment
from tests.selfcheck.course import check
from tests.selfcheck.looking import unzipped

CHECKS = """
    @check("doubles", points=1, cases=[1, 2])
    def value(student, n):
        return student.double(n)
"""


def course(root, helper):
    """The helper is a function of probes.py that nothing calls, so that it may need any Python."""
    rubric = assignment(root, "def double(n):\n    return 2 * n\n", CHECKS)
    write(root, {"reference/own/probes.py": "def helper(a):\n    " + helper.replace("\n", "\n    ")})
    return rubric


@pytest.mark.parametrize(
    ("helper", "parsed_from", "complaint"),
    [
        ("from itertools import batched", 10, "itertools.batched needs Python 3.12 or later"),
        ("import math; math.cbrt(a)", 10, "math.cbrt needs Python 3.11 or later"),
        ("import tomllib", 10, "tomllib needs Python 3.11 or later"),
        ("try: pass\nexcept* ValueError: pass", 11, "this syntax needs Python 3.11 or later"),
        ("a[*a]", 11, "needs Python 3.11 or later"),
        ("type Pair = tuple", 12, "this syntax needs Python 3.1"),
        ('f"{a["key"]}"', 12, "this f-string needs Python 3.12 or later"),
        ("f\"{'\\t'.join(a)}\"", 12, "this f-string needs Python 3.12 or later"),
    ],
)
def test_newer_code_is_refused_by_its_line(tmp_path, helper, parsed_from, complaint):
    if sys.version_info.minor < parsed_from:
        pytest.skip("this Python cannot read it either")
    with pytest.raises(UsageError, match=rf"probes\.py, line \d: .*{complaint}.*fail on 3\.10"):
        assemble(course(tmp_path, helper), "gradescope")


def test_code_that_suits_every_version_is_accepted(tmp_path):
    helper = "try: import tomllib\nexcept ImportError: pass\n"
    helper += "a[(*a, 1)], f\"{a['key']:>{a}}\\n\\\"{{\", f'''{a['key']}\n#'''"
    assert "autograder.zip" in assemble(course(tmp_path, helper), "gradescope")[0]


def test_what_a_later_python_removed_is_refused_there(tmp_path):
    rubric = course(tmp_path, "a.assertEquals(1, 1)")
    assemble(rubric, "autolab")
    with pytest.raises(UsageError, match=r"assertEquals needs Python 3\.11 or earlier"):
        assemble(rubric, "prairielearn")


def test_the_command_writes_nothing_until_it_is_told_of_a_newer_image(tmp_path):
    rubric, out = course(tmp_path, "from itertools import batched"), tmp_path / "out.zip"
    command = ("package", rubric, "--platform", "gradescope", "--out", out)
    refused = grader(*command)
    assert (refused.returncode, out.exists(), "--python" in refused.stderr) == (2, False, True)
    assert "has Python 3.12" in grader(*command, "--python", "3.12").stderr
    assert b"sys.version_info < (3, 12)" in unzipped(out.read_bytes())["setup.sh"]
    grader("handout", rubric, "--out", tmp_path / "handout")
    assert "must run on Python 3.12." in (tmp_path / "handout/README.md").read_text()


@pytest.mark.parametrize(("asked", "version"), [(None, "3.12"), ("3.13", "3.13")])
def test_the_readme_names_the_python_that_the_bundle_asks_for(rubric, asked, version):
    github, prairielearn = (assemble(rubric, name, python=asked)[0] for name in ("github", "prairielearn"))
    assert f'python-version: "{version}"' in github[".github/workflows/check.yml"].decode()
    assert (
        json.loads(prairielearn["info.json"])["externalGradingOptions"]["image"] == f"python:{version}-slim"
    )
    for files in (github, unzipped(prairielearn["clientFilesQuestion/sums-handout.zip"])):
        assert f"graded with Python {version}." in files["README.md"].decode()


def test_a_check_stays_as_portable_as_it_was_written(tmp_path):
    body = """f"{ {'k': n}['k']} and " f'{student.double(n)}', {(n, 1): 0}[(*[n], 1)]"""
    rubric = assignment(
        tmp_path, "def double(n):\n    return 2 * n\n", CHECKS.replace("student.double(n)", body)
    )
    assert (
        grader("handout", rubric, "--python", "3.10", "--solution", "--out", tmp_path / "out").returncode == 0
    )
    assert check(tmp_path / "out").returncode == 0
