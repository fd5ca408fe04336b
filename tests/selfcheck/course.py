"""A very small assignment with secrets that are easy to look for, and ways to run what is built from it."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

SOLUTION = """\
def double(n):
    return n + n  # solution-secret


def negate(n):
    return 0 - n
"""
SKELETON = (
    "def double(n):\n    raise NotImplementedError\n\n\ndef negate(n):\n    raise NotImplementedError\n"
)
WRONG = SOLUTION.replace("n + n", "n * n")
HANGING = SOLUTION.replace("    return 0 - n", "    while True:\n        pass")
HIDDEN_CASE = "987654321"

RUBRIC = """\
title = "Sums"
seed = "seed-secret"

[files]
"sums.py" = ["double", "negate"]

[limits]
cpu_seconds = 0.4

[checks]
double.small.points = 4
double.large = { points = 3, hidden = true }
negate.small.points = 2
negate.shared = { points = 1, hidden = true }
"""
_CHECKS = """\
from cases import drawn, large
from probes import through_probe

from grader.checks import check


@check("double() doubles", id="double.small", cases=drawn)
def doubles(student, n):
    return student.double(n)


@check("double() doubles a large number", id="double.large", function="double", cases=large)
def doubles_a_large_number(work, n):
    return through_probe(work, n)


@check("negate() negates", id="negate.small", cases=drawn)
def negates(student, n):
    return student.negate(n)


@check("negate() undoes itself", id="negate.shared", cases=drawn)
def undoes_itself(student, n):
    return student.negate(student.negate(n))
"""
_FILES = {
    "reference/sums/checks.py": _CHECKS,
    "student_template/sums/sums.py": SKELETON,
    "reference/sums/sums.py": SOLUTION,
    "reference/sums/probes.py": "def through_probe(work, n):\n    return work['double'](n)\n",
    "reference/sums/cases.py": f"""\
def drawn(random):  # cases-secret
    return [{{"n": 3}}, {{"n": random.randrange(10**11, 10**12)}}]


def large(random):
    return [{{"n": {HIDDEN_CASE}}}]
""",
    "reference/sums/mistakes.toml": """\
[squares]
check = "double.small"
summary = "square the number"
hint = "This is the hint-secret."
old = "n + n"
new = "n * n"
""",
}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def write_course(folder, rubric=RUBRIC):
    """The path of the rubric."""
    return write(folder, {**_FILES, "rubrics/sums.toml": rubric}) / "rubrics" / "sums.toml"


@functools.cache
def oldest_python():
    """Python 3.10 where there is one, else this interpreter."""
    named = os.environ.get("GRADER_TEST_PYTHON310")
    found = named or shutil.which("python3.10")
    if not found:
        return sys.executable
    # A version manager's shim may be there with no Python behind it.
    asked = [found, "-c", "import sys; assert sys.version_info[:2] == (3, 10); print(sys.executable)"]
    answer = subprocess.run(asked, capture_output=True, text=True, check=bool(named))
    return answer.stdout.strip() or sys.executable


def environment(**more):
    """As on a student's machine: nothing of ours, but for the cache that keeps out of the user's own."""
    ours = ("GRADER_", "PYTHON", "PYTEST_", "GITHUB_", "NO_COLOR")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    more.setdefault("GRADER_CACHE", os.environ["GRADER_CACHE"])
    return kept | {name: str(value) for name, value in more.items()}


def run(*command, cwd=Path("/"), **variables):
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def check(folder, *arguments, **settings):
    """Without site-packages, so nothing that is installed can help."""
    return run(oldest_python(), "-S", folder / "check.pyz", *arguments, **settings)
