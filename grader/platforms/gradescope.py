"""Gradescope: a zip with ``setup.sh`` and ``run_autograder``, which is unpacked in /autograder/source."""

import json
import sys
import zoneinfo
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.compare.score import score_of
from grader.errors import UsageError
from grader.model.note import Note, NoteKind
from grader.model.plan import LatePolicy
from grader.model.result import Result, Status, Submitter, points
from grader.platforms.job import PlatformJob, publish
from grader.platforms.platform import INSTALL_PYTEST, ZONES, BundleParts, Platform
from grader.reports.gradescope import render_gradescope
from grader.results.adjustments import AdjustmentInputs, adjust
from grader.results.lateness import assess_lateness, read_due, read_zone
from grader.selfcheck.archive import zipped

_ZIP = "autograder.zip"
_USUAL_MEMORY_MB = 768
_OWN_MEMORY_MB = 200

_SETUP = """\
#!/usr/bin/env bash
# The grader needs only Python. To let students import a package, install it here.
set -euo pipefail

if ! python3 -c 'import ctypes' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3
fi
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, {minor}))'; then
    echo "The grader needs Python 3.{minor} or later. Choose a newer Ubuntu as the base image." >&2
    exit 1
fi
"""

_SETUP_PYTEST = f"""\

# These checks are pytest tests.
if ! python3 -c 'import pytest, pytest_timeout; assert pytest.version_tuple >= (9,)' 2>/dev/null; then
    if ! python3 -m pip --version >/dev/null 2>&1; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    fi
    PIP_BREAK_SYSTEM_PACKAGES=1 {INSTALL_PYTEST}
fi
"""

_RUN = b"""\
#!/usr/bin/env bash
# To try this away from Gradescope, set GRADER_ROOT to a folder that holds autograder/.
exec python3 "${GRADER_ROOT:-}/autograder/source/grader.pyz" "${GRADER_ROOT:-}/autograder"
"""


def _files(parts: BundleParts) -> dict[str, bytes]:
    setup = _SETUP.format(minor=parts.python.removeprefix("3."))
    if parts.plan.needs_pytest:
        setup += _SETUP_PYTEST
    return {_ZIP: zipped({"setup.sh": setup.encode(), "run_autograder": _RUN, **parts.program})}


def _advice(parts: BundleParts) -> list[str]:
    plan = parts.plan
    advice = [
        f"Upload the zip under Configure Autograder, with a base image that has Python {parts.python}, "
        f"and give it {points(plan.max_score)} points."
    ]
    if (needed := plan.limits.memory_mb + _OWN_MEMORY_MB) > _USUAL_MEMORY_MB:
        advice.append(f"Give the container at least {needed} MB of memory, for the rubric's memory_mb.")
    if any(check.counted and not check.hidden and (check.match or score_of(check)) for check in plan.checks):
        advice.append("To rank students by their matches and scores, enable the assignment's leaderboard.")
    return advice


# Its default image is Ubuntu 22.04.
PLATFORM = Platform("Gradescope", _files, _advice, 600, "3.10", applies_late_policy=True, single_file=_ZIP)


def run(job: PlatformJob, root: Path) -> None:
    """With no results.json, Gradescope reports a failed autograder and not a score."""
    results, submission = root / "results", root / "submission"
    # A secret, since it quotes earlier results with their hidden checks.
    metadata = root / "submission_metadata.json"
    results.mkdir(exist_ok=True)
    (results / "results.json").unlink(missing_ok=True)
    result = job.grade(lambda grader: grader.grade(submission), [results, metadata], [submission])
    # Only staff see what is printed.
    print(f"Protections: {', '.join(result.protections) or 'no code was run'}", file=sys.stderr)
    zoneinfo.reset_tzpath([job.bundle / ZONES])
    result = less_lateness(result, job.plan.late, metadata)
    publish(results / "results.json", render_gradescope(result))


def less_lateness(result: Result, policy: LatePolicy, metadata: Path) -> Result:
    if not (policy.percent or policy.percent_per_day) or not result.score:
        return result
    try:
        data = json.loads(metadata.read_bytes())
        student = Submitter("", "", submitted=read_due(data["created_at"]).isoformat())
        policy = replace(policy, due=_due(data, policy))
        return adjust(result, AdjustmentInputs(*assess_lateness(student, policy)))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, UsageError):
        note = "Gradescope did not say when this was handed in or due, so no late penalty was taken."
        return replace(result, status=Status.NEEDS_REVIEW, notes=(*result.notes, Note(NoteKind.UPLOAD, note)))


def _due(data: dict[str, Any], policy: LatePolicy) -> str:
    """The rubric's date, else the site's. An extension for anyone in the group moves it."""
    usual: Any = (data.get("assignment") or {}).get("due_date")
    own = ((user.get("assignment") or {}).get("due_date") for user in data.get("users") or ())
    extensions = [date for date in own if date and usual and read_due(date) > read_due(usual)]
    due = read_due(policy.due or usual)
    if due.tzinfo is None and policy.timezone:
        due = due.replace(tzinfo=read_zone(policy.timezone))
    return max([due, *map(read_due, extensions)]).isoformat()
