"""Autolab: ``autograde.tar`` and a Makefile, which run in a folder with the student's one file."""

import io
import sys
import tarfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from grader.grading.grader import Grader
from grader.model.result import Result, points
from grader.platforms.job import PlatformJob
from grader.platforms.platform import BundleParts, Platform
from grader.reports.autolab import render_autolab

_TAR, _MAKEFILE, _FOLDER = "autograde.tar", "autograde-Makefile", "autograde"
# The last is there when the assessment has a form.
_NOT_WORK = (_TAR, _MAKEFILE, "Makefile", "settings.json")

_RULES = f"""\
# Autolab reads the scores from the last line, so make itself must print nothing.
MAKEFLAGS += --no-print-directory

.PHONY: all
all:
\t@tar -xf {_TAR}
\t@python3 {_FOLDER}/grader.pyz .
"""


def _files(parts: BundleParts) -> dict[str, bytes]:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, data in sorted(parts.program.items()):
            entry = tarfile.TarInfo(f"{_FOLDER}/{name}")
            entry.size, entry.mtime = len(data), 946_684_800  # some tars warn of a date in 1970
            archive.addfile(entry, io.BytesIO(data))
    return {_TAR: buffer.getvalue(), _MAKEFILE: _RULES.encode()}


def _advice(parts: BundleParts) -> list[str]:
    most: dict[str, Decimal] = defaultdict(Decimal)
    for check in parts.plan.checks:
        if check.counted:
            most[check.part] += 0 if check.extra else check.points
    problems = (f"{part} ({points(worth)})" for part, worth in most.items())
    return [
        f"Upload both files under Autograder Settings, with an image that has Python {parts.python}.",
        f"Set the handin's file name to handin.zip, and add exactly these problems: {', '.join(problems)}.",
    ]


# Each course builds its own image, so only the oldest Python is safe to count on.
PLATFORM = Platform("Autolab", _files, _advice, 180, "3.10", pytest_advice="Build the autograding image with")


def run(job: PlatformJob, folder: Path) -> None:
    """The course chooses the handin's name, so it is whatever else is in the folder."""
    found = [path for path in sorted(folder.iterdir()) if path.name not in _NOT_WORK and path.is_file()]

    def work(grader: Grader) -> Result:
        if len(found) == 1:
            return grader.grade(found[0])
        return grader.grade_files({path.name: path.read_bytes() for path in found})

    sys.stdout.buffer.write(render_autolab(job.grade(work, [folder / _TAR], [folder])).encode())
