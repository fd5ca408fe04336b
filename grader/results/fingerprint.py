"""Digests that tell whether anything behind a result has changed."""

import json
import sys
from dataclasses import is_dataclass, replace

from grader.assignment.cache import digest
from grader.model.codec import encode
from grader.model.plan import LatePolicy, Plan
from grader.sandbox.confinement import Confinement
from grader.sites.downloads.merge_uploads import Upload


def grading_digest(plan: Plan, confinement: Confinement, code: str) -> str:
    """A digest of everything that decides the automatic score, except the submission."""
    # Several times quicker than encoding the plan first. That matters in a rerun with nothing to grade.
    questions = json.dumps(
        replace(plan, late=LatePolicy(), slip_cost=None, manual=()),
        default=lambda value: vars(value) if is_dataclass(value) else encode(value),
        sort_keys=True,
    )
    return digest((questions, confinement.value, code, sys.platform, str(sys.version_info[:2])))


def files_digest(work: Upload) -> str:
    """What a decision is tied to. Unlike ``work_digest``, it outlasts a change in the wording of a note."""
    return digest(part for name in sorted(work.files) for part in (name, work.files[name]))


def work_digest(work: Upload) -> str:
    said = json.dumps([work.notes, work.doubts, work.refusal])
    return digest((said, *(part for name in sorted(work.files) for part in (name, work.files[name]))))
