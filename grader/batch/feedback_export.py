"""The zip of feedback that goes with a gradebook. It is for just those whose score is in the gradebook."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.batch.exported_folder import ExportedFolder
from grader.delivery.copies import zipped
from grader.delivery.route import Undeliverable
from grader.delivery.sites import ROUTES
from grader.gradebooks.fill_scores import FilledGradebook
from grader.gradebooks.people import label
from grader.intake.names import unclashed
from grader.model.text import one_line

_SIGNATURE = b"Feedback from game-grader"
"""The zip's comment, which is its last bytes."""


@dataclass(frozen=True)
class FeedbackSummary:
    delivered: int
    """How many submissions have a file in the zip."""
    commented: int
    """How many of the gradebook's rows have a short text."""
    undelivered: tuple[str, ...]
    """Everybody who gets no file, each with the reason."""
    steps: tuple[str, ...]
    """What to do on the site."""


def is_our_zip(path: Path) -> bool:
    """Whether an earlier export wrote this. Any other zip may be the only copy of the class's work."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(-len(_SIGNATURE), os.SEEK_END)
        return file.read() == _SIGNATURE
    return False


def pack_feedback(
    folder: ExportedFolder, site: str, filled: FilledGradebook, grades: Path, feedback: Path
) -> tuple[bytes, FeedbackSummary]:
    route, rows = ROUTES[site], defaultdict(list)
    for grade, row in filled.scored:
        rows[grade.submission].append(row)
    failed = []

    def files() -> Iterator[tuple[str, bytes]]:
        names: set[str] = set()
        for id, people in rows.items():
            try:
                packed = route.pack(folder.parcel(id, people, site))
            except Undeliverable as why:
                but = " They get the short text in the gradebook." if filled.commented else ""
                failed.append(f"{label(folder.results[id].student.name, id)}: {why}.{but}")
                continue
            for name, data in packed.items():
                names.add(name := unclashed(name, names))
                yield name, data

    data = zipped(files(), _SIGNATURE)
    undelivered = (
        *failed,
        *filled.held,
        *filled.closed,
        *(f"{person}: excused" for person in filled.excused),
        *(f"{person}: no row in the gradebook" for person in filled.unmatched),
        *(f"{person}: no result" for person in filled.without_result),
    )
    names = {"grades": one_line(str(grades)), "feedback": one_line(str(feedback))}
    steps = tuple(step.format(**names) for step in route.steps)
    return data, FeedbackSummary(len(rows) - len(failed), filled.commented, undelivered, steps)
