"""From a download to a folder of results."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Literal

from grader.assignment.cache import code_digest, digest
from grader.assignment.planning import compile_plan, private_paths
from grader.assignment.rubric import load_rubric
from grader.batch import lateness
from grader.batch.adjustments import NOTHING_HANDED_IN
from grader.batch.class_list import ClassList, read_class_list
from grader.batch.fingerprint import grading_digest
from grader.batch.finishing import finish_run
from grader.batch.folder_layout import KEPT
from grader.batch.job import GradingJob, JobOutput, WorkerSetup
from grader.batch.opening import check_place, open_for_batch
from grader.batch.run_record import KeptFile, RunRecord
from grader.batch.store import Store
from grader.batch.summary import BatchSummary
from grader.batch.worker_pool import WorkerPool, grade_locally, usable_cores
from grader.batch.worklist import Worklist
from grader.downloads.items import open_source
from grader.downloads.recognise import recognise
from grader.errors import UsageError
from grader.gradebooks.loading import load
from grader.gradebooks.spreadsheet import SavedFile
from grader.judge.grader import not_gradable
from grader.judge.slip_cost import with_slip_policy
from grader.model.plan import Plan
from grader.sandbox.confinement import Confinement

PathLike = str | os.PathLike[str]

_SLIPS_NOT_SOUGHT = "The rubric sets a cost for slips, but with --no-repairs each costs all that it lost."


def grade_batch(
    assignment: PathLike,
    source: PathLike,
    out: PathLike,
    *,
    roster: PathLike | None = None,
    overrides: PathLike | Sequence[PathLike] | None = None,
    marks: PathLike | Sequence[PathLike] | None = None,
    forget: Collection[Literal["roster", "overrides", "marks"]] = (),
    encoding: str | None = None,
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
    unforgiven = [_SLIPS_NOT_SOUGHT] if plan.slip_cost is not None and not repairs else []
    plan = with_slip_policy(plan, slip_cost, repairs)
    paths = {"roster": _paths(roster), "overrides": _paths(overrides), "marks": _paths(marks)}
    given = {kind: [load(path, encoding) for path in each] for kind, each in paths.items()}
    check_place(out, source)
    private = (*private_paths(rubric), source, out, *(path for each in paths.values() for path in each))
    # Slips are forgiven with the other adjustments, so a new cost needs no regrading.
    setup = WorkerSetup(
        replace(plan, slip_cost=None), confinement, tuple(path.absolute() for path in private)
    )

    with ExitStack() as stack:
        download = recognise(stack.enter_context(open_source(source, out)), plan.outline)
        run = _run_record(plan, setup, rubric.lineage, download.platform, seed)
        runner = _runner(stack, setup, jobs, scheduler, run.code)
        folder = stack.enter_context(open_for_batch(out, run))
        records, last_run = folder.records, folder.records.run
        kept = {kind: records.kept(kind) for kind in KEPT if not given[kind] and kind not in forget}
        files = given | kept
        class_list = read_class_list(plan, download, files)
        records.store.keep_plan(run.grading, setup.plan)
        folder.begin(_with_class(run, class_list, files, records.store))

        done, tell = count(), progress or (lambda done, total: None)
        worklist = Worklist(plan, folder, regrade, lambda: tell(next(done), len(class_list.tasks)))
        worklist.on_done()
        for output in runner(worklist.jobs(class_list.tasks)):
            worklist.record(output)
        records.log.catch_up()
        for output in runner(worklist.version_jobs()):
            worklist.record_version(output)

        handed_in = [worklist.graded[task.student.id] for task in class_list.tasks]
        notices = [*class_list.notices, *unforgiven]
        summary = finish_run(folder, handed_in, class_list, "marks" in forget, last_run, notices)
    return replace(summary, checked=worklist.checked, kept=tuple(kind for kind in kept if kept[kind]))


def _paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given or ()))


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


def _run_record(
    plan: Plan, setup: WorkerSetup, lineage: tuple[str, ...], platform: str, seed: str | None
) -> RunRecord:
    code = code_digest()
    return RunRecord(
        plan.name,
        plan.title,
        lineage,
        platform,
        not_gradable(plan, NOTHING_HANDED_IN),
        plan.late,
        plan.slip_cost,
        plan.manual,
        plan.outline,
        grading_digest(plan, setup.confinement, code),
        code,
        digest([seed]) if seed else "",
        setup.confinement.value,
        tuple(map(str, setup.private)),
    )


def _with_class(
    run: RunRecord, class_list: ClassList, files: Mapping[str, Sequence[SavedFile]], store: Store
) -> RunRecord:
    return replace(
        run,
        kept={
            kind: tuple(KeptFile(each.name, store.keep_file(each.data)) for each in files[kind])
            for kind in KEPT
        },
        students=tuple(task.student.id for task in class_list.tasks),
        absentees=class_list.absentees,
        sections=class_list.sections,
        entries={task.student.id: task.handin.entries for task in class_list.tasks},
    )


def _runner(
    stack: ExitStack, setup: WorkerSetup, jobs: int | None, scheduler: str | None, code: str
) -> Callable[[Iterator[GradingJob]], Iterable[JobOutput]]:
    """Local workers or a cluster. Either lasts until the stack is closed."""
    if scheduler is None:
        pool = stack.enter_context(closing(WorkerPool(setup)))
        return lambda work: stack.enter_context(closing(grade_locally(work, pool, jobs or usable_cores())))
    from grader.batch import cluster

    client = stack.enter_context(cluster.connect(scheduler, code))
    return lambda work: cluster.grade_on_cluster(work, setup, client, code)
