"""From a download to a folder of results."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from grader.assignment.rubric import load_rubric
from grader.assignment.shipped import refuse_a_rubric_among
from grader.batch.class_list import ClassList, read_class_list
from grader.batch.finishing import finish_run
from grader.batch.grading_worker import GradingWorker
from grader.batch.input_files import InputFiles, files_in_force, place_of, read_input
from grader.batch.job import WorkerSetup
from grader.batch.opening import check_place, last_records, take_folder
from grader.batch.policy_in_force import (
    choose_seed,
    flags_in_force,
    require_same_lateness,
    rubric_policy,
    seed_digest,
    with_policy,
)
from grader.batch.results_folder import ResultsFolder
from grader.batch.runners import check_jobs, open_runner
from grader.batch.summary import BatchSummary
from grader.batch.worklist import Worklist
from grader.cache import code_digest
from grader.grading.grader import not_gradable, require_sandbox
from grader.grading.planning import compile_plan, private_paths
from grader.model.plan import Plan
from grader.results.adjustments import NOTHING_HANDED_IN
from grader.results.fingerprint import grading_digest
from grader.results.folder_layout import KEPT, OWN, assignment_key
from grader.results.policy import Policy
from grader.results.records import ClassRecords
from grader.results.run_record import KeptFile, RunRecord
from grader.results.store import Store
from grader.sandbox.confinement import Confinement
from grader.sites.downloads.items import open_source
from grader.sites.downloads.recognise import recognise
from grader.sites.gradebooks.loading import file_and_sheet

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
    forget: Collection[Literal["roster", "overrides", "marks", "policy"]] = (),
    encoding: str | None = None,
    due: str | None = None,
    timezone: str | None = None,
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
    check_jobs(jobs, scheduler)
    refuse_a_rubric_among([source], assignment)
    rubric = load_rubric(assignment)
    given = Policy(
        due,
        timezone,
        _amount(late_penalty),
        _amount(late_penalty_per_day),
        grace_minutes,
        _amount(slip_cost),
        seed,
    )
    paths = {"roster": _paths(roster), "overrides": _paths(overrides), "marks": _paths(marks)}
    sheets = [file_and_sheet(path)[0] for each in paths.values() for path in each]
    given_files = {kind: [read_input(path, encoding, out) for path in each] for kind, each in paths.items()}
    check_place(out, source, sheets)
    private = tuple(path.absolute() for path in (*private_paths(rubric), source, out, *sheets))

    with ExitStack() as stack:
        # A new folder is made only once nothing is left to refuse.
        database = stack.enter_context(take_folder(out)) if (out / OWN).is_dir() else None
        last = last_records(out, database, rubric) if database else None

        # The policy: this run's options, then those that the folder keeps, then the rubric.
        kept_policy = last.run if last and "policy" not in forget else None
        seed = choose_seed(seed, rubric, kept_policy)
        plan = compile_plan(rubric, seed)
        in_rubric = rubric_policy(plan, rubric)
        flags = flags_in_force(given, in_rubric, kept_policy)
        plan = with_policy(plan, flags, in_rubric, given, repairs)
        if last and kept_policy:
            require_same_lateness(plan.late, given.over(in_rubric), last)
        # Slips are forgiven with the other adjustments, so a new cost needs no regrading.
        setup = WorkerSetup(replace(plan, slip_cost=None), confinement, private)

        # The class: the download, with what the roster and the other sheets say of it.
        download = recognise(stack.enter_context(open_source(source, out)), plan.outline)
        files = files_in_force(given_files, last, forget)
        class_list = read_class_list(plan, download, files, last)
        inputs = (*(last.run.inputs if last else ()), *(place_of(path, out) for path in (source, *sheets)))
        run = replace(
            _run_record(plan, setup, rubric.lineage, download.platform, class_list),
            seed=seed_digest(seed, rubric),
            seed_text=seed,
            flags=flags,
            rubric_policy=in_rubric,
            inputs=tuple(dict.fromkeys(inputs)),
        )
        if scheduler is None:
            require_sandbox(plan, confinement)
        runner = open_runner(stack, GradingWorker(setup), jobs, scheduler, run.code)

        # From here on, the folder changes.
        database = database or stack.enter_context(take_folder(out))
        run = replace(run, kept=_keep(files, Store(database)))
        records = last or ClassRecords(out, database, assignment_key(run.name), run)
        last_run, records.run = records.run, run
        folder = ResultsFolder(records)
        records.store.keep_plan(run.grading, setup.plan)
        folder.begin(last_run, class_list.new_ids)

        worklist = Worklist(plan, folder, regrade, len(class_list.tasks), progress)
        handed_in = worklist.grade(class_list.tasks, runner)
        notices = list(class_list.notices)
        if in_rubric.slip_cost is not None and not repairs:
            notices.append(_SLIPS_NOT_SOUGHT)
        summary = finish_run(folder, handed_in, class_list, "marks" in forget, last_run, notices)

    kept = [kind for kind in KEPT if any(not file.is_new for file in files[kind])]
    if kept_policy and (flags.settings.keys() & kept_policy.flags.settings.keys()) - given.settings.keys():
        kept.append("policy")
    names = tuple(file.saved.name for file in files["overrides"])
    return replace(summary, checked=worklist.checked, kept=tuple(kept), overrides=names)


def _paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given or ()))


def _amount(given: Decimal | float | None) -> Decimal | None:
    return None if given is None else Decimal(str(given))


def _run_record(
    plan: Plan, setup: WorkerSetup, lineage: tuple[str, ...], platform: str, class_list: ClassList
) -> RunRecord:
    code = code_digest()
    return RunRecord(
        plan.name,
        plan.title,
        lineage,
        platform,
        not_gradable(plan, NOTHING_HANDED_IN, NOTHING_HANDED_IN.kind),
        plan.late,
        plan.slip_cost,
        plan.manual,
        plan.outline,
        grading_digest(plan, setup.confinement, code),
        code,
        confinement=setup.confinement.value,
        private=tuple(map(str, setup.private)),
        students=tuple(task.student.id for task in class_list.tasks),
        absentees=class_list.absentees,
        early_pages=class_list.early_pages,
        members=class_list.members,
        sections=class_list.sections,
        entries={task.student.id: task.handin.entries for task in class_list.tasks},
    )


def _keep(files: InputFiles, store: Store) -> dict[str, tuple[KeptFile, ...]]:
    return {
        kind: tuple(
            KeptFile(each.saved.name, store.keep_sheet(each.saved.data), each.place, each.sheet, each.path)
            for each in files[kind]
        )
        for kind in KEPT
    }
