"""From a download to a folder of results."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any, Literal

from grader.assignment.cache import code_digest
from grader.assignment.planning import compile_plan, private_paths
from grader.assignment.rubric import load_rubric
from grader.batch import lateness
from grader.batch.adjustments import AdjustmentInputs
from grader.batch.class_report import write_report
from grader.batch.enrolment import enrol
from grader.batch.fingerprint import grading_digest
from grader.batch.folder_layout import KEPT, FolderState, feedback_pages
from grader.batch.job import JobOutput, WorkerSetup
from grader.batch.overrides import assign_overrides, read_overrides
from grader.batch.results_folder import check_place, open_folder
from grader.batch.summary import BatchSummary
from grader.batch.worker_pool import grade_locally, usable_cores
from grader.batch.worklist import StudentTask, Worklist
from grader.downloads.items import open_source
from grader.downloads.recognise import recognise
from grader.downloads.student_uploads import Download
from grader.errors import UsageError
from grader.gradebooks.roster import read_roster
from grader.gradebooks.spreadsheet import SavedFile, load
from grader.judge.slip_cost import with_slip_policy
from grader.model.plan import Plan
from grader.model.result import Submitter, points
from grader.sandbox.confinement import Confinement

PathLike = str | os.PathLike[str]

_SLIPS_NOT_SOUGHT = "The rubric sets a cost for slips, but with --no-repairs each costs all that it lost."


def grade_batch(
    assignment: PathLike,
    source: PathLike,
    out: PathLike,
    *,
    roster: PathLike | None = None,
    overrides: PathLike | None = None,
    forget: Collection[Literal["roster", "overrides"]] = (),
    due: str | None = None,
    late_penalty: Decimal | float | None = None,
    late_penalty_per_day: Decimal | float | None = None,
    grace_minutes: int | None = None,
    slip_cost: Decimal | float | None = None,
    repairs: bool = True,
    regrade: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: str | None = None,
    confinement: Confinement = Confinement.AUTO,
    progress: Callable[[int, int], None] | None = None,
) -> BatchSummary:
    """Grade every submission in ``source`` into the folder ``out``, as ``grader batch`` does.

    ``progress`` is called with how many submissions are done, and how many there are.
    Raises UsageError before any result is written, or GraderError, after which the same call carries on.
    """
    source, out, confinement = Path(source), Path(out), Confinement(confinement)
    if jobs is not None and (jobs < 1 or scheduler is not None):
        raise UsageError("--jobs is a number of local workers: at least 1, and of no use with --scheduler.")
    rubric = load_rubric(assignment)
    plan = _with_policy(compile_plan(rubric, seed), due, late_penalty, late_penalty_per_day, grace_minutes)
    unforgiven = _SLIPS_NOT_SOUGHT if plan.slip_cost is not None and not repairs else None
    plan = with_slip_policy(plan, slip_cost, repairs)
    paths = {"roster": roster, "overrides": overrides}
    given = {kind: load(Path(path)) for kind, path in paths.items() if path is not None}
    check_place(out, source)
    code = code_digest()
    private = (*private_paths(rubric), source, out, *map(Path, filter(None, paths.values())))
    # Slips are forgiven with the other adjustments, so a new cost needs no regrading.
    setup = WorkerSetup(
        replace(plan, slip_cost=None), confinement, tuple(path.absolute() for path in private)
    )

    with ExitStack() as stack:
        download = recognise(stack.enter_context(open_source(source, out)), plan.outline)
        client = None
        if scheduler is not None:
            from grader.batch import cluster

            client = stack.enter_context(cluster.connect(scheduler, code))
        folder = stack.enter_context(open_folder(out, plan.name))
        inputs = {kind: given.get(kind) or (None if kind in forget else folder.kept(kind)) for kind in KEPT}
        tasks, missing, notices = _tasks(plan, download, inputs["roster"], inputs["overrides"])
        folder.begin(
            FolderState(plan.name, plan.title, download.platform, plan.late, slip_cost=plan.slip_cost), inputs
        )

        done, tell = count(), progress or (lambda done, total: None)
        grading = grading_digest(plan, confinement, code)
        worklist = Worklist(plan, folder, grading, regrade, lambda: tell(next(done), len(tasks)))
        worklist.on_done()
        with closing(_outcomes(worklist, tasks, setup, jobs, client, code)) as outcomes:
            for outcome in outcomes:
                worklist.record(outcome)

        notices += [*worklist.notices, *_policy_changes(folder.previous, plan), *filter(None, [unforgiven])]
        summary = write_report(plan, folder, [task.page for task in tasks], missing, notices)
    kept = tuple(kind for kind, file in inputs.items() if file and kind not in given)
    return replace(summary, platform=download.platform, checked=worklist.checked, kept=kept)


def _with_policy(
    plan: Plan,
    due: str | None,
    once: Decimal | float | None,
    daily: Decimal | float | None,
    grace: int | None,
) -> Plan:
    """Each flag replaces the rubric's value for it."""
    late = plan.late
    late = replace(
        late,
        due=late.due if due is None else due or None,
        percent=late.percent if once is None else Decimal(str(once)),
        percent_per_day=late.percent_per_day if daily is None else Decimal(str(daily)),
        grace_minutes=late.grace_minutes if grace is None else grace,
    )
    lateness.check_policy(late)
    return replace(plan, late=late)


def _tasks(
    plan: Plan, download: Download, roster: SavedFile | None, overrides: SavedFile | None
) -> tuple[list[StudentTask], list[Submitter], list[str]]:
    """What to grade, who handed in nothing, and notices."""
    students = [handin.student for handin in download.handins]
    enrolment = enrol(students, read_roster(roster) if roster else ())
    rows = read_overrides(overrides, plan.max_score) if overrides else ()
    changes, unapplied = assign_overrides(rows, enrolment.people, plan.max_score)
    excused = [student for student in enrolment.missing if student.id in changes]
    # Named from the download, so that adding a roster renames no file.
    pages = feedback_pages([*students, *excused])
    tasks = [
        StudentTask(handin, AdjustmentInputs(student, None, changes.get(student.id)), pages[student.id])
        for handin, student in zip(download.handins, enrolment.students, strict=True)
    ]
    tasks += (
        StudentTask(None, AdjustmentInputs(student, None, changes[student.id]), pages[student.id])
        for student in excused
    )
    missing = [student for student in enrolment.missing if student.id not in changes]
    notices = [
        *unapplied,
        *lateness.policy_notices(plan.late, students),
        *download.notices,
        *enrolment.notices,
    ]
    return tasks, missing, notices


def _outcomes(
    worklist: Worklist,
    tasks: Sequence[StudentTask],
    setup: WorkerSetup,
    jobs: int | None,
    client: Any,
    code: str,
) -> Generator[JobOutput, None, None]:
    if client is None:
        yield from grade_locally(worklist.jobs(tasks), setup, jobs or usable_cores())
    else:
        from grader.batch.cluster import grade_on_cluster

        yield from grade_on_cluster(worklist.jobs(tasks), setup, client, code)


def _policy_changes(old: FolderState | None, plan: Plan) -> Iterator[str]:
    """Flags are not kept from run to run, and leaving one out by accident would change grades."""
    if old and old.late != plan.late and (old.late.percent or old.late.percent_per_day):
        yield f"The late policy was {lateness.describe(old.late)}. Now it is {lateness.describe(plan.late)}."
    if old and old.slip_cost is not None and old.slip_cost != plan.slip_cost:
        now = "all that it lost" if plan.slip_cost is None else f"at most {points(plan.slip_cost)}"
        yield f"In the last run a slip cost at most {points(old.slip_cost)}. Now it costs {now}."
