"""A finished results folder as an export sees it. All of it comes from the database."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.batch.publishing import publish_decisions
from grader.model.result import Result, Submitter
from grader.results.adjustments import adjust
from grader.results.ledger import GradedWork
from grader.results.opening import is_read_only, open_records, require_finished, run_turn
from grader.results.records import ClassRecords
from grader.sites.feedback.letters import short_letter
from grader.sites.gradebooks.people import Person


@dataclass(frozen=True)
class SavedResult:
    student: Submitter
    gist: Result
    """Without its checks, which are slow to read and which a gradebook does not need."""
    graded: GradedWork


@dataclass(frozen=True)
class ExportedFolder:
    records: ClassRecords
    results: dict[str, SavedResult]
    """By the student's id."""
    roster: Sequence[Person]
    notices: Sequence[str]

    def whole(self, id: str) -> Result:
        graded = self.results[id].graded
        return adjust(self.records.automatic(graded), self.records.terms(graded))

    def short_letter(self, id: str) -> str:
        return short_letter(self.whole(id))


@contextmanager
def open_for_export(out: Path) -> Iterator[ExportedFolder]:
    """The visible files are brought up to date first, so that they agree with what is exported."""
    records, notices = open_records(out), []
    with ExitStack() as stack:
        if is_read_only(out):
            require_finished(records)
        else:
            stack.enter_context(run_turn(out))
            if records.is_outdated():  # A batch ended just before our turn.
                records = open_records(out)
            records.log.catch_up()
            require_finished(records)
            notices = publish_decisions(records)
        results = {}
        for graded in sorted(records.with_results(records.handed_in()), key=lambda graded: graded.page):
            terms = records.terms(graded)
            results[graded.student.id] = SavedResult(
                terms.student, adjust(records.gist(graded), terms), graded
            )
        yield ExportedFolder(records, results, records.roster(), notices)
