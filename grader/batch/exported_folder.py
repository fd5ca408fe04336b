"""A finished results folder as an export sees it, whichever its format."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from grader.batch import folder_layout
from grader.batch.adjustments import NOTHING_HANDED_IN
from grader.batch.migration import OLD_ROSTER
from grader.batch.opening import require_state, unfinished, writing_turn
from grader.batch.publishing import publish_decisions
from grader.batch.records import ClassRecords
from grader.delivery.letters import short_letter
from grader.delivery.route import Parcel, Undeliverable
from grader.errors import UsageError
from grader.gradebooks.loading import load
from grader.gradebooks.people import Person
from grader.gradebooks.roster import read_roster
from grader.model.codec import decode
from grader.model.result import Result, Submitter
from grader.model.result_json import from_data
from grader.model.submission import Files, Source


@dataclass(frozen=True)
class _Assignment:
    """What the results are of, and which site's download they came from."""

    assignment: str
    title: str
    platform: str


@dataclass(frozen=True)
class SavedResult:
    student: Submitter
    gist: Result
    """Without its checks, which are slow to read and which a gradebook does not need."""
    path: Path

    def whole(self) -> Result:
        return _read_result(self.path, with_checks=True)[1]


@dataclass(frozen=True)
class ExportedFolder:
    path: Path
    graded: _Assignment
    results: dict[str, SavedResult]
    """By the student's id."""
    roster: Sequence[Person]
    records: ClassRecords | None
    """None in a folder of format 1, which kept no work."""

    def short_letter(self, id: str) -> str:
        return short_letter(self.results[id].whole())

    def parcel(self, id: str, rows: Sequence[Person], site: str) -> Parcel:
        saved, records = self.results[id], self.records
        entry = records.ledger.entries.get(id) if records else None
        page = self.path / folder_layout.FEEDBACK / f"{saved.path.stem}.html"
        try:
            html = page.read_bytes()
        except OSError as error:
            raise Undeliverable(f"cannot read {page}: {error.strerror}. Run the batch again") from None

        def files() -> Files | None:
            work = records.store.work(entry.graded.work) if records and entry else None
            return work.files if work else None

        def sources() -> Sequence[Source]:
            submission = records.submission(entry.graded) if records and entry else None
            return submission.sources if submission else ()

        is_from_site = self.graded.platform == site and NOTHING_HANDED_IN not in saved.gist.notes
        entries = records.run.entries if records else {}
        own = entries.get(id, {})
        sample = next((name for names in entries.values() for name in names), "")
        return Parcel(saved.student, saved.whole(), html, rows, is_from_site, own, sample, files, sources)


@contextmanager
def open_for_export(folder: Path) -> Iterator[ExportedFolder]:
    """With the desk's latest decisions. Nobody rewrites a result meanwhile, so feedback and scores agree."""
    require_state(folder)
    with ExitStack() as stack:
        with suppress(OSError):  # A folder that is read-only here can still be exported.
            stack.enter_context(writing_turn(folder))
        state = require_state(folder)
        if not state.finished:
            raise unfinished(folder)
        if state.format < folder_layout.FORMAT:
            records = None
            graded = decode(_Assignment, json.loads((folder / folder_layout.STATE).read_bytes()))
            roster = read_roster(load(folder / OLD_ROSTER)) if (folder / OLD_ROSTER).exists() else ()
        else:
            records = publish_decisions(folder)
            graded = _Assignment(records.run.name, records.run.title, records.run.platform)
            roster = records.roster()
        paths = sorted((folder / folder_layout.RESULTS).glob("[!.]*.json"))
        found = [SavedResult(*_read_result(path, with_checks=False), path) for path in paths]
        if not found:
            raise unfinished(folder)
        yield ExportedFolder(folder, graded, {each.student.id: each for each in found}, roster, records)


def _read_result(path: Path, with_checks: bool) -> tuple[Submitter, Result]:
    with suppress(ValueError, TypeError, AttributeError, ArithmeticError):
        result = from_data(json.loads(path.read_bytes()) | ({} if with_checks else {"checks": []}))
        if result.student:
            return result.student, result
    raise UsageError(f"{path} is not a student's result. Run the batch again to repair the folder.")
