"""The zip of feedback that goes with a gradebook. It is for just those whose score is in the gradebook."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.batch.exported_folder import ExportedFolder
from grader.batch.publishing import render_stored
from grader.intake.names import unclashed
from grader.model.submission import Files, Source
from grader.sites.feedback.copies import zipped
from grader.sites.feedback.route import Parcel, Undeliverable
from grader.sites.gradebooks.fill_scores import FilledGradebook
from grader.sites.gradebooks.people import Person, label
from grader.sites.table import ROUTES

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


def is_our_zip(path: Path) -> bool:
    """Whether an earlier export wrote this. Any other zip may be the only copy of the class's work."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(-len(_SIGNATURE), os.SEEK_END)
        return file.read() == _SIGNATURE
    return False


def pack_feedback(
    folder: ExportedFolder, site: str, filled: FilledGradebook, has_short_texts: bool
) -> tuple[bytes, FeedbackSummary]:
    route, rows = ROUTES[site], defaultdict(list)
    for each in filled.scored.values():
        rows[each.submission].append(each.person)
    failed = []

    def files() -> Iterator[tuple[str, bytes]]:
        names: set[str] = set()
        for id, people in rows.items():
            try:
                packed = route.pack(_parcel(folder, id, people, site))
            except Undeliverable as why:
                but = " They get the short text in the gradebook." if has_short_texts else ""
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
        *(f"{person}: not matched to a row" for person in filled.unmatched),
        *(f"{person}: no result" for person in filled.without_result),
    )
    commented = len(filled.scored) if has_short_texts else 0
    return data, FeedbackSummary(len(rows) - len(failed), commented, undelivered)


def _parcel(folder: ExportedFolder, id: str, rows: Sequence[Person], site: str) -> Parcel:
    """All that a site may need to give one submission its feedback."""
    records, saved = folder.records, folder.results[id]

    def files() -> Files | None:
        work = records.store.work(saved.graded.work)
        return work.files if work else None

    def sources() -> Sequence[Source]:
        submission = records.submission(saved.graded)
        return submission.sources if submission else ()

    if saved.graded.group and records.run.platform == site:
        raise Undeliverable("has a page of their own, which the site would show to their whole group")
    is_from_site = records.run.platform == site and bool(saved.graded.work)
    own = records.run.entries.get(id, {})
    sample = next((name for names in records.run.entries.values() for name in names), "")
    html = render_stored(records, saved.graded).html
    return Parcel(saved.student, folder.whole(id), html, rows, is_from_site, own, sample, files, sources)
