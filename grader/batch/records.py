"""All that a results folder knows of one assignment. Its visible files are made from this."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.batch import folder_layout
from grader.batch.adjustments import AdjustmentInputs
from grader.batch.decision_log import DecisionLog
from grader.batch.decisions import Decision
from grader.batch.lateness import extended
from grader.batch.ledger import GradedWork, Ledger, gist_of
from grader.batch.ruling import Ruling
from grader.batch.run_record import RunRecord
from grader.batch.store import Store
from grader.downloads.merge_uploads import Upload
from grader.errors import NotGradable
from grader.gradebooks.people import Person
from grader.gradebooks.roster import read_roster
from grader.gradebooks.spreadsheet import SavedFile
from grader.model.result import Result, Status
from grader.model.submission import Outline, Submission


class ClassRecords:
    """Reading them takes no lock."""

    def __init__(self, out: Path, key: str, run: RunRecord) -> None:
        self.out, self.key, self.run = out, key, run
        self.home = out / folder_layout.ASSIGNMENTS / key
        self.store = Store(out / folder_layout.STORE)
        self.log = DecisionLog(self.home / folder_layout.LOG)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.home / folder_layout.LEDGER)

    def kept(self, kind: str) -> list[SavedFile]:
        return [SavedFile(each.name, self.store.file(each.key)) for each in self.run.kept.get(kind, ())]

    def roster(self) -> tuple[Person, ...]:
        return tuple(person for file in self.kept("roster") for person in read_roster(file))

    def handed_in(self) -> list[GradedWork]:
        entries = self.ledger.entries
        return [entries[student].graded for student in self.run.students if student in entries]

    def absentees(self) -> list[GradedWork]:
        gist = gist_of(self.run.nothing)
        return [GradedWork(each.student, each.page, gist) for each in self.run.absentees]

    def with_results(self, handed_in: list[GradedWork]) -> list[GradedWork]:
        """These, and the absentees about whom more is decided than an extension."""
        decided = (
            graded
            for graded in self.absentees()
            if any(each.kind not in ("due", "days_late") for each in self.log.standing(graded.student.id))
        )
        return [*handed_in, *decided]

    def terms(self, graded: GradedWork, decisions: Sequence[Decision] | None = None) -> AdjustmentInputs:
        """With the log's decisions, unless others are given."""
        decisions = self.log.standing(graded.student.id) if decisions is None else tuple(decisions)
        student, penalty = graded.student, graded.penalty
        if extension := Ruling.of(decisions).extension:
            student, penalty = extended(student, self.run.late, extension)
        works = (graded.files, graded.work)
        return AdjustmentInputs(student, penalty, self.run.slip_cost, self.run.criteria, decisions, works)

    def work_in_force(self, graded: GradedWork) -> str:
        """The version that a person chose of this work, or else the work as it is."""
        version = Ruling.of(self.log.standing(graded.student.id)).version
        return (
            version.subject
            if version and version.basis and version.basis.work == graded.files
            else graded.work
        )

    def gist(self, graded: GradedWork) -> Result:
        return graded.gist if self.work_in_force(graded) == graded.work else gist_of(self.automatic(graded))

    def automatic(self, graded: GradedWork) -> Result:
        if not graded.work:
            return self.run.nothing
        if result := self.store.result(graded.student.id, graded.grading, self.work_in_force(graded)):
            return result
        note = "The stored result is missing or damaged. Run the batch again with --regrade."
        return replace(graded.gist, status=Status.GRADER_ERROR, score=None, notes=(note,), repairs=())

    def upload(self, graded: GradedWork) -> Upload:
        return self.store.work(self.work_in_force(graded)) or Upload({}, refusal="The work is not stored.")

    def submission(self, graded: GradedWork) -> Submission | None:
        """The code that was graded, if there was any and the folder has it."""
        return submission_in(self.upload(graded), self.run.outline)


def submission_in(upload: Upload, outline: Outline | None) -> Submission | None:
    from grader.intake.find_work import find_work

    try:
        return None if upload.refusal or outline is None else find_work(upload.files, outline)
    except NotGradable:
        return None
