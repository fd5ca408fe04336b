"""PrairieLearn: the folder of one externally graded question. Its ``tests`` become /grade/tests."""

import html
import json
import math
import uuid
from pathlib import Path

from grader.platforms.job import PlatformJob, publish
from grader.platforms.platform import SPARE_SECONDS, BundleParts, Platform
from grader.reports.prairielearn import render_prairielearn
from grader.selfcheck.archive import zipped

_RUN = b"""\
#!/bin/sh
# To try this away from PrairieLearn, set GRADER_ROOT to a folder that holds grade/.
exec python3 "${GRADER_ROOT:-}/grade/tests/grader.pyz" "${GRADER_ROOT:-}/grade"
"""

_QUESTION = """\
<pl-question-panel>
  <p>
    Download <pl-file-download file-name="{handout}"></pl-file-download> and follow its README.
    Then upload your files, or the zip that <code>python check.pyz --zip</code> writes.
  </p>
  <pl-file-upload optional-file-patterns="*.py,*.ipynb,*.zip"></pl-file-upload>
</pl-question-panel>

<pl-submission-panel>
  <pl-external-grader-results></pl-external-grader-results>
  <pl-file-preview></pl-file-preview>
</pl-submission-panel>
"""


def _files(parts: BundleParts) -> dict[str, bytes]:
    plan = parts.plan
    info = {
        # The same each time, since PrairieLearn knows a question by it.
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"game-grader:{plan.name}")),
        "title": plan.title,
        "topic": "Game trees",
        "type": "v3",
        "singleVariant": True,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "enabled": True,
            "image": f"python:{parts.python}-slim",
            "entrypoint": "/grade/tests/run.sh",
            "timeout": math.ceil(PLATFORM.seconds_for(plan)) + SPARE_SECONDS,
        },
    }
    handout = f"{plan.name}-handout.zip"
    # The page is a Mustache template before it is HTML.
    question = _QUESTION.format(handout=html.escape(handout).replace("{", "&#123;"))
    return {
        "info.json": json.dumps(info, indent=2).encode() + b"\n",
        "question.html": question.encode(),
        f"clientFilesQuestion/{handout}": zipped(parts.handout),
        "tests/run.sh": _RUN,
        # Git on Windows would give the script line ends that the shell refuses.
        "tests/.gitattributes": b"*.sh text eol=lf\n*.pyz binary\n",
        **{f"tests/{name}": data for name, data in parts.program.items()},
    }


def _advice(parts: BundleParts) -> list[str]:
    return ["Commit the folder under questions/ in the course's private repository, and sync the course."]


PLATFORM = Platform(
    "PrairieLearn",
    _files,
    _advice,
    600,
    "3.12",
    is_capped=True,
    pytest_advice="In info.json, name an image that was built with",
)


def run(job: PlatformJob, root: Path) -> None:
    """PrairieLearn reads the report only after exit status 0, so a grader's fault goes into the report."""
    results, student = root / "results", root / "student"
    # Made now, so that it can be closed to student code.
    results.mkdir(exist_ok=True)
    result = job.grade(
        lambda grader: grader.grade(student) if student.exists() else grader.grade_files({}),
        [results],
        [student, root / "data", root / "serverFilesCourse"],
    )
    publish(results / "results.json", render_prairielearn(result))
