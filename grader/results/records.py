"""All that a results folder knows of one assignment. Its visible files are made from this."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.errors import NotGradable, UsageError
from grader.model.note import Note, NoteKind
from grader.model.result import Result, Status
from grader.model.submission import Outline, Submission
from grader.results.adjustments import AdjustmentInputs, adjust
from grader.results.database import Database
from grader.results.decision_log import DecisionLog
from grader.results.decisions import Decision
from grader.results.lateness import extended
from grader.results.ledger import GradedWork, Ledger, gist_of
from grader.results.ruling import Ruling
from grader.results.run_record import KeptFile, RunRecord, revision
from grader.results.scores import score_text
from grader.results.store import Store
from grader.sites.downloads.merge_uploads import Upload
from grader.sites.gradebooks.people import Person, label
from grader.sites.gradebooks.roster import read_roster
from grader.sites.gradebooks.spreadsheet import SavedFile


class ClassRecords:
    def __init__(self, out: Path, database: Database, key: str, run: RunRecord, read_at: int = 0) -> None:
        self.out, self.database, self.key, self.run = out, database, key, run
        self._read_at = read_at
        """The database's revision when ``run`` was read."""
        self.store = Store(database)
        self.log = DecisionLog(database, key)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.database, self.key)

    def is_outdated(self) -> bool:
        """Whether a batch has begun or ended since these were read."""
        return revision(self.database) != self._read_at

    @property
    def private_paths(self) -> tuple[Path, ...]:
        """What the class's code must not read when it runs again."""
        return (self.out.absolute(), *(path for path in map(Path, self.run.private) if path.exists()))

    @property
    def comparison_name(self) -> str:
        """In the store, of what ``grader similar`` found."""
        return f"{self.key}.similar.zip"

    def note_written(self, checksums: Mapping[str, int]) -> None:
        """Of visible files, by path."""
        with self.database.transaction():
            for path, checksum in checksums.items():
                self.database.run("INSERT OR IGNORE INTO written VALUES (?, ?)", path, checksum)

    def has_written(self, path: str, checksum: int) -> bool:
        return bool(
            self.database.run("SELECT 1 FROM written WHERE path = ? AND checksum = ?", path, checksum)
        )

    def filled_columns(self) -> list[str]:
        """The gradebook columns that exports of this assignment have written."""
        return list(json.loads(self.store.read(f"{self.key}.columns.json") or "[]"))

    def note_filled(self, column: str) -> None:
        if column not in (columns := self.filled_columns()):
            self.store.write(f"{self.key}.columns.json", json.dumps([*columns, column]).encode())

    def kept(self, kind: str) -> list[SavedFile]:
        return [self.read_kept(kind, each) for each in self.run.kept.get(kind, ())]

    def read_kept(self, kind: str, file: KeptFile) -> SavedFile:
        data = self.store.sheet(file.key)
        if data is None:
            raise UsageError(
                f"the copy of {file.name} that {self.out} keeps is damaged. Give the batch that file again, "
                f"or pass --forget {kind}."
            )
        return SavedFile(file.name, data)

    def roster(self) -> tuple[Person, ...]:
        return tuple(person for file in self.kept("roster") for person in read_roster(file))

    def handed_in(self) -> list[GradedWork]:
        entries = self.ledger.entries
        return [entries[student].graded for student in self.run.students if student in entries]

    def absentees(self) -> list[GradedWork]:
        gist = gist_of(self.run.nothing)
        return [GradedWork(each.student, each.page, gist) for each in self.run.absentees]

    def members(self, handed_in: Iterable[GradedWork]) -> list[GradedWork]:
        """Each member of these groups, with the group's work."""
        groups = {graded.student.id: graded for graded in handed_in if graded.student.members}
        found = []
        for member in self.run.members:
            if group := groups.get(member.group):
                student = replace(member.student, late=group.student.late, submitted=group.student.submitted)
                found.append(replace(group, student=student, page=member.page, group=member.group))
        return found

    def everybody(self, handed_in: Sequence[GradedWork]) -> list[GradedWork]:
        """These, their members, and those who handed in nothing."""
        return [*handed_in, *self.members(handed_in), *self.absentees()]

    def with_results(self, handed_in: list[GradedWork]) -> list[GradedWork]:
        """These, and the members and absentees who have a decision that makes a result of their own."""

        def own(graded: GradedWork) -> list[Decision]:
            return [each for each in self.log.standing(graded.student.id) if each.kind != "note"]

        members = (graded for graded in self.members(handed_in) if own(graded))
        absentees = (graded for graded in self.absentees() if any(not d.is_extension for d in own(graded)))
        return [*handed_in, *members, *absentees]

    def lost_results(self) -> list[str]:
        """Whose stored results are damaged."""
        lost = [id for id in self.run.students if id not in self.ledger.entries]
        for graded in self.handed_in():
            if not self.store.has_result(graded.owner, graded.grading, self.work_in_force(graded)):
                lost.append(label(graded.student.name, graded.student.id))
        return lost

    def decisions(self, graded: GradedWork, own: Sequence[Decision] | None = None) -> tuple[Decision, ...]:
        """Those that bear on the result: the log's unless others are given, and for a member the group's."""
        own = self.log.standing(graded.student.id) if own is None else own
        if not graded.group:
            return tuple(own)
        shared = self.log.standing(graded.group)
        # A member's own score takes the place of all the group's points.
        if any(each.is_final for each in own):
            others = (each for each in shared if not each.is_final and each.kind != "change")
            shared = tuple(replace(each, amount=None) if each.kind == "comment" else each for each in others)
        personal = []
        for mine in own:
            # A member's version of the group's comment goes when the group's would.
            is_a_version = mine.kind == "comment" and any(_replaces(mine, each) for each in shared)
            personal.append(replace(mine, is_personal=not is_a_version))
        shared = tuple(each for each in shared if not any(_replaces(mine, each) for mine in own))
        return tuple(sorted((*shared, *personal), key=lambda each: each.number))

    def terms(self, graded: GradedWork, own: Sequence[Decision] | None = None) -> AdjustmentInputs:
        decisions = self.decisions(graded, own)
        student, penalty = graded.student, graded.penalty
        if extension := Ruling.of(decisions).extension:
            student, penalty = extended(student, self.run.late, extension)
        works = (graded.files, graded.work)
        return AdjustmentInputs(student, penalty, self.run.slip_cost, self.run.criteria, decisions, works)

    def score(self, graded: GradedWork) -> str:
        terms = self.terms(graded)
        return shown_score(adjust(self.gist(graded), terms), graded, terms)

    def work_in_force(self, graded: GradedWork) -> str:
        """The version that a person chose of this work, or else the work as it is."""
        version = Ruling.of(self.log.standing(graded.owner)).version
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
        if result := self.store.result(graded.owner, graded.grading, self.work_in_force(graded)):
            return result
        note = Note(NoteKind.GRADER_ERROR, "The stored result is damaged. Run the batch again.")
        return replace(graded.gist, status=Status.GRADER_ERROR, score=None, notes=(note,), repairs=())

    def upload(self, graded: GradedWork) -> Upload:
        return self.store.work(self.work_in_force(graded)) or Upload({}, refusal="The work is not stored.")

    def submission(self, graded: GradedWork) -> Submission | None:
        """The code that was graded, if there was any and the folder has it."""
        return submission_in(self.upload(graded), self.run.outline)


def _replaces(own: Decision, shared: Decision) -> bool:
    """A member's own extension, mark or comment takes the place of the same for their group."""
    if own.kind == shared.kind == "mark":
        return own.subject == shared.subject
    if own.kind == shared.kind == "comment":
        return own.words == shared.words and own.location in (None, shared.location)
    return own.is_extension and shared.is_extension


def shown_score(result: Result, graded: GradedWork, terms: AdjustmentInputs) -> str:
    """Empty for somebody who has none."""
    return score_text(result) if graded.work or terms.decisions else ""


def submission_in(upload: Upload, outline: Outline | None) -> Submission | None:
    from grader.intake.find_work import find_work

    try:
        return None if upload.refusal or outline is None else find_work(upload.files, outline)
    except NotGradable:
        return None
