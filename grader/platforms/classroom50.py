"""Classroom 50: a folder with ``autograder.py``, which runs in the student's checkout."""

import shutil
from pathlib import Path

from grader.platforms.job import PlatformJob, publish
from grader.platforms.platform import BundleParts, Platform
from grader.reports.classroom50 import render_classroom50
from grader.reports.markdown import render_markdown

_AUTOGRADER = b'''\
"""Grades the working folder with the program beside this file, and writes result.json there."""

import subprocess
import sys
from pathlib import Path

sys.exit(subprocess.call([sys.executable, str(Path(__file__).with_name("grader.pyz")), "."]))
'''
# Isolated, so that nothing in the student's checkout is imported. If it fails, the grader says so.
_INSTALL = (
    b'subprocess.call([sys.executable, "-I", "-m", "pip", "install", "-qU", "pytest", "pytest-timeout"])\n'
)


def _files(parts: BundleParts) -> dict[str, bytes]:
    install = _INSTALL if parts.plan.needs_pytest else b""
    return {"autograder.py": _AUTOGRADER.replace(b"sys.exit(", install + b"sys.exit("), **parts.program}


def _advice(parts: BundleParts) -> list[str]:
    return [
        "Commit the folder as CLASSROOM/autograders/ASSIGNMENT/ in the classroom50 repository, "
        "and use 'grader handout' for the students' template."
    ]


# The job's 15 minutes include setting the runner up.
PLATFORM = Platform("Classroom 50", _files, _advice, 720, "3.14", is_public=True, is_capped=True)


def run(job: PlatformJob, checkout: Path) -> None:
    """With no result.json and a failing exit status, the runner publishes 0 of 0, marked as an error."""
    report, notes = checkout / "result.json", checkout / "release-body.md"
    for committed in (report, notes):
        if committed.is_dir() and not committed.is_symlink():
            shutil.rmtree(committed)
        committed.unlink(missing_ok=True)
    result = job.grade(lambda grader: grader.grade(checkout), private=[checkout])
    publish(report, render_classroom50(result))
    publish(notes, render_markdown(result))
