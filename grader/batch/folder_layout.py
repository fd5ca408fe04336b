"""Where everything lies in a results folder, and the record that says what the folder holds."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.cache import digest
from grader.errors import UsageError
from grader.model.codec import decode
from grader.model.result import Submitter

FORMAT = 2
RESULTS, FEEDBACK, INDEX, EARLIER = "results", "feedback", "index.html", "earlier"
SCORES, CHANGES, DECISIONS = "scores.csv", "changes.csv", "decisions.csv"
SIMILAR = "similar.csv"
TABLES = (SCORES, DECISIONS)
"""Those that are written anew after each decision."""
RESERVED = (RESULTS, FEEDBACK, SCORES, INDEX)
"""A folder that the grader did not write must not have these."""
VISIBLE = (*RESERVED, CHANGES, DECISIONS, SIMILAR)
OWN = ".grader"
STATE, STORE, ASSIGNMENTS = f"{OWN}/state.json", f"{OWN}/store", f"{OWN}/assignments"
LOCK, WRITING_LOCK = f"{OWN}/lock", f"{OWN}/writing.lock"
RUN, LEDGER, LOG, PAIRS = "run.json", "ledger.jsonl", "decisions.jsonl", "similar.zip"
"""In each assignment's folder."""
KEPT = ("roster", "overrides")

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


@dataclass(frozen=True)
class FolderState:
    assignment: str
    """The one that the visible files are about."""
    key: str = ""
    """The name of its folder under ``ASSIGNMENTS``."""
    finished: bool = False
    """False during a run and after an interrupted one, when the folder may mix old and new results."""
    checksums: Mapping[str, int] = field(default_factory=dict)
    """Of the class page and the tables as they were written."""
    report: str = ""
    """A digest of all that those were made from."""
    actions: int = -1
    """How many lines of the log they take in."""
    format: int = FORMAT


def assignment_key(name: str) -> str:
    return f"{_slug(name)}-{digest([name])[:8]}"


def read_state(out: Path) -> FolderState | None:
    try:
        data = json.loads((out / STATE).read_bytes())
        if data["format"] > FORMAT:
            raise UsageError(
                f"{out} was written by a newer version of the grader. Upgrade this one to use it."
            )
        return decode(FolderState, data)
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError):
        return None


def feedback_pages(students: Sequence[Submitter]) -> dict[str, str]:
    """The page for each id."""
    return {identity: f"{FEEDBACK}/{stem}.html" for identity, stem in safe_stems(students).items()}


def safe_stems(students: Sequence[Submitter]) -> dict[str, str]:
    """A file name for each id. They are safe and distinct on any system, also one that ignores case."""
    stems = {student.id: _stem(student) for student in students}
    uses = Counter(unicodedata.normalize("NFKC", stem).casefold() for stem in stems.values())
    for identity, stem in stems.items():
        if uses[unicodedata.normalize("NFKC", stem).casefold()] > 1 or not stem or _DEVICES.fullmatch(stem):
            stems[identity] = f"{stem or 'student'}+{digest([identity])[:8]}"
    return stems


def result_of(page: str) -> str:
    return f"{RESULTS}/{page.removeprefix(FEEDBACK + '/').removesuffix('.html')}.json"


def _stem(student: Submitter) -> str:
    name, identity = _slug(student.name), _slug(student.id)
    return identity if name in identity else f"{name}-{identity}".strip("-")


def _slug(text: str) -> str:
    """ASCII, since the next run, or the machine that the folder is copied to, may have another locale."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", plain))[:60]
