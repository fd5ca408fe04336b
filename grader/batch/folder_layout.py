"""Where everything lies in a results folder, and the record that says what the folder holds."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from grader.assignment.cache import digest
from grader.errors import UsageError
from grader.model.codec import decode
from grader.model.plan import LatePolicy
from grader.model.result import Submitter

FORMAT = 1
RESULTS, FEEDBACK, SCORES, INDEX, EARLIER = "results", "feedback", "scores.csv", "index.html", "earlier"
OWN = ".grader"
STATE, LEDGER, LOCK = f"{OWN}/state.json", f"{OWN}/ledger.jsonl", f"{OWN}/lock"
KEPT = {"roster": f"{OWN}/roster.csv", "overrides": f"{OWN}/overrides.csv"}

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


@dataclass(frozen=True)
class FolderState:
    assignment: str
    title: str
    platform: str
    late: LatePolicy
    finished: bool = False
    """False during a run and after an interrupted one, when the folder may mix old and new results."""
    scores_checksum: int | None = None
    report: str = ""
    """A digest of the class page and the scores, with all that they were made from."""
    format: int = FORMAT
    slip_cost: Decimal | None = None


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
    """The page for each id. Names are safe and distinct on any system, also one that ignores case."""
    stems = {student.id: _stem(student) for student in students}
    uses = Counter(unicodedata.normalize("NFKC", stem).casefold() for stem in stems.values())
    pages = {}
    for identity, stem in stems.items():
        if uses[unicodedata.normalize("NFKC", stem).casefold()] > 1 or not stem or _DEVICES.fullmatch(stem):
            stem = f"{stem or 'student'}+{digest([identity])[:8]}"
        pages[identity] = f"{FEEDBACK}/{stem}.html"
    return pages


def result_of(page: str) -> str:
    return f"{RESULTS}/{page.removeprefix(FEEDBACK + '/').removesuffix('.html')}.json"


def _stem(student: Submitter) -> str:
    name, identity = _slug(student.name), _slug(student.id)
    return identity if name in identity else f"{name}-{identity}".strip("-")


def _slug(text: str) -> str:
    """ASCII, since the next run, or the machine that the folder is copied to, may have another locale."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", plain))[:60]
