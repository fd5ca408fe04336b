"""Where everything lies in a results folder."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from grader.cache import digest
from grader.model.result import Submitter

FORMAT = 3
RESULTS, FEEDBACK, INDEX, EARLIER = "results", "feedback", "index.html", "earlier"
SCORES, CHANGES, DECISIONS = "scores.csv", "changes.csv", "decisions.csv"
SIMILAR = "similar.csv"
TOURNAMENT, STANDINGS = "tournament.html", "tournament.csv"
TOURNAMENT_FOR_STUDENTS, ALIASES = "tournament-students.html", "tournament-aliases.csv"
RESERVED = (RESULTS, FEEDBACK, SCORES, INDEX)
"""A folder that the grader did not write must not have these."""
CLASS_FILES = (INDEX, SCORES, CHANGES, DECISIONS)
VISIBLE = (*RESERVED, CHANGES, DECISIONS, SIMILAR, TOURNAMENT, STANDINGS, TOURNAMENT_FOR_STUDENTS, ALIASES)
OWN = ".grader"
DATABASE = f"{OWN}/results.sqlite"
FORMAT_FILE = f"{OWN}/state.json"
"""Every release looks here for the format, and leaves a folder alone that is too new for it."""
LOCK, WRITING_LOCK = f"{OWN}/lock", f"{OWN}/writing.lock"
KEPT = ("roster", "overrides")

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def assignment_key(name: str) -> str:
    return f"{_slug(name)}-{digest([name])[:8]}"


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
