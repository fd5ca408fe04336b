"""The benchmark is not run in CI. These keep what it gives the other graders true."""

import subprocess
import sys

from benchmarks.checks import IMPORTS, light_checks
from grader import write_handout


def test_the_eight_checks_are_plain_python_that_the_solution_passes(tmp_path):
    write_handout("nim", tmp_path, solution=True)
    lines = [*IMPORTS, *(f"{check.setup}\nprint({check.condition})" for check in light_checks())]
    ran = subprocess.run(
        [sys.executable, "-c", "\n".join(lines)], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.stdout.split() == ["True"] * 8, ran.stderr
