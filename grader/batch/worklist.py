"""Deciding for each submission whether to grade it, or to keep what the last run found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from grader.batch.job import GradingJob, JobOutput, render_output
from grader.batch.moodle_worksheet import doubt_an_old_time
from grader.batch.results_folder import ResultsFolder
from grader.batch.runners import Runner
from grader.grading.grader import grader_error
from grader.model.plan import Plan
from grader.model.result import Result, Status, Submitter
from grader.results.fingerprint import files_digest, work_digest
from grader.results.lateness import assess_lateness
from grader.results.ledger import GradedWork, gist_of
from grader.sites.downloads.merge_uploads import Upload, fill_in, merge_uploads
from grader.sites.downloads.student_uploads import StudentUploads
from grader.sites.table import SITES

_EARLIER_IS_DAMAGED = "The stored copy of an earlier attempt is damaged, so no file could be taken from it."


@dataclass(frozen=True, slots=True)
class StudentTask:
    handin: StudentUploads
    student: Submitter
    """With what the roster adds."""
    page: str


@dataclass
class Worklist:
    plan: Plan
    folder: ResultsFolder
    regrade: bool
    total: int
    progress: Callable[[int, int], None] | None
    """Is told how many submissions are done, and the ``total``."""
    checked: int = 0
    """How many submissions went through the checks in this run."""
    graded: dict[str, GradedWork] = field(default_factory=dict)
    """By id."""
    _pending: dict[str, tuple[GradedWork, GradingJob]] = field(default_factory=dict)

    def grade(self, tasks: Sequence[StudentTask], run: Runner[GradingJob, JobOutput]) -> list[GradedWork]:
        """Everybody's work, and then the versions that people chose at the desk."""
        self._report()
        for outputs in run(self._jobs(tasks)):
            self._record(outputs)
        self.folder.records.log.catch_up()
        for output in chain.from_iterable(run(self._version_jobs())):
            self._record_version(output)
        return [self.graded[task.student.id] for task in tasks]

    def _report(self) -> None:
        if self.progress:
            self.progress(len(self.graded), self.total)

    def _jobs(self, tasks: Sequence[StudentTask]) -> Iterator[GradingJob]:
        """Read one submission at a time, and skip those that the checks have been through already."""
        records = self.folder.records
        for task in tasks:
            entry = records.ledger.entries.get(task.student.id)
            old = entry.graded if entry else None
            arrived, failure = self._read(task)
            work = arrived if failure else self._completed(arrived, old)
            if old and self.plan.late.due and records.run.platform == "moodle":
                work = doubt_an_old_time(work, task.student, old)
            graded = self._not_yet_graded(task, arrived, work)
            if old and not failure and self._still_holds(old, graded):
                records.store.keep_work(work)  # It writes only if the stored copy is damaged.
                self.graded[task.student.id] = replace(graded, gist=old.gist)
                self._report()
                continue
            job = GradingJob(records.terms(graded), task.page, work)
            self._pending[task.page] = graded, job
            if failure:
                self._record([render_output(job, failure, None)])
            else:
                self.checked += 1
                yield job

    def _not_yet_graded(self, task: StudentTask, arrived: Upload, work: Upload) -> GradedWork:
        """``arrived`` is what the download holds, and ``work`` what is to be graded."""
        run = self.folder.records.run
        dated = arrived.dated_by or task.student
        student = replace(task.student, submitted=dated.submitted, late=dated.late)
        student, penalty = assess_lateness(student, self.plan.late)
        digest = work_digest(work)
        return GradedWork(
            student=student,
            page=task.page,
            gist=gist_of(run.nothing),
            penalty=penalty,
            grading=run.grading,
            work=digest,
            files=files_digest(work),
            arrived=digest if work is arrived else work_digest(arrived),
        )

    def _record(self, outputs: Sequence[JobOutput]) -> None:
        records = self.folder.records
        files: dict[str, bytes] = {}
        with records.database.transaction():
            for output in outputs:
                graded, job = self._pending.pop(output.row.page)
                graded = replace(graded, gist=output.gist, was_cut_short=output.was_cut_short)
                self.graded[graded.student.id] = graded
                records.store.keep_work(job.upload)
                records.store.keep_result(graded.student.id, graded.grading, graded.work, output.packed)
                # The files of a student with a chosen version are written once that version is graded too.
                if records.work_in_force(graded) == graded.work:
                    files |= self.folder.record(graded, job.terms, output)
        self.folder.save_files(files)
        self._report()

    def _version_jobs(self) -> Iterator[GradingJob]:
        """A new rubric must grade a chosen version too."""
        records = self.folder.records
        for id in records.log.students:
            graded = self.graded.get(id)
            if graded is None or (version := records.work_in_force(graded)) == graded.work:
                continue
            if self.regrade or records.store.needs_grading(id, graded.grading, version):
                job = GradingJob(records.terms(graded), graded.page, records.upload(graded))
                self._pending[graded.page] = replace(graded, work=version), job
                yield job

    def _record_version(self, output: JobOutput) -> None:
        version, job = self._pending.pop(output.row.page)
        id = version.student.id
        self.folder.records.store.keep_result(id, version.grading, version.work, output.packed)
        self.folder.save_files(self.folder.record(self.graded[id], job.terms, output))

    def _read(self, task: StudentTask) -> tuple[Upload, Result | None]:
        try:
            return merge_uploads(task.handin, self.plan.outline), None
        except Exception as error:
            return Upload({}, refusal="unread"), grader_error(self.plan, f"reading it: {error!r}")

    def _completed(self, arrived: Upload, old: GradedWork | None) -> Upload:
        records = self.folder.records
        site = SITES.get(records.run.platform)
        if old is None or site is None or not site.has_last_attempt_only:
            return arrived
        is_same = old.arrived == work_digest(arrived)
        if not old.arrived or (is_same and old.work == old.arrived):
            return arrived
        earlier = records.store.work(old.work)
        if earlier is None:
            return replace(arrived, doubts=(*arrived.doubts, _EARLIER_IS_DAMAGED))
        return earlier if is_same else fill_in(arrived, earlier.files, self.plan.outline)

    def _still_holds(self, old: GradedWork, new: GradedWork) -> bool:
        if self.regrade or old.was_cut_short or old.gist.status is Status.GRADER_ERROR:
            return False
        is_same = (old.grading, old.work) == (new.grading, new.work)
        return is_same and self.folder.records.store.has_result(new.student.id, new.grading, new.work)
