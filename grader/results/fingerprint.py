"""Digests that tell whether anything behind a result has changed."""

import json
import sys
from dataclasses import replace

from grader.cache import digest
from grader.model.codec import as_json
from grader.model.plan import LatePolicy, Plan
from grader.sandbox.confinement import Confinement
from grader.sites.downloads.merge_uploads import Upload


def grading_digest(plan: Plan, confinement: Confinement, code: str) -> str:
    """A digest of everything that decides the automatic score, except the submission."""
    questions = as_json(replace(plan, late=LatePolicy(), slip_cost=None, manual=()))
    return digest((questions, confinement.value, code, sys.platform, str(sys.version_info[:2])))


def files_digest(work: Upload) -> str:
    """What a decision is tied to. Unlike ``work_digest``, it outlasts a change in the wording of a note."""
    return digest(part for name in sorted(work.files) for part in (name, work.files[name]))


def work_digest(work: Upload) -> str:
    said = json.dumps([work.notes, work.doubts, work.refusal])
    return digest((said, *(part for name in sorted(work.files) for part in (name, work.files[name]))))
