"""From an assignment to the files that an instructor uploads or commits."""

import os
from dataclasses import dataclass, replace
from importlib import import_module, resources
from pathlib import Path

from grader.assignment.rubric import load_rubric
from grader.assignment.staff_files import refuse_to_write_over
from grader.authoring.verify import verify
from grader.errors import RubricError, UsageError
from grader.grading.planning import compile_plan
from grader.model.plan import Plan
from grader.model.result import points
from grader.platforms import NAMES
from grader.platforms.platform import (
    INSTALL_PYTEST,
    PROGRAM_FILE,
    SPARE_SECONDS,
    ZONES,
    BundleParts,
    Platform,
)
from grader.platforms.program import program
from grader.results.lateness import check_policy, read_due
from grader.results.time_zone import machine_zone
from grader.safe_writes import save_folder
from grader.selfcheck.archive import mode_of
from grader.selfcheck.build import handout, public_plan, with_hints
from grader.selfcheck.frozen import PLAN_FILE, Frozen, freeze
from grader.selfcheck.python_versions import oldest_python


@dataclass(frozen=True)
class Bundle:
    paths: tuple[Path, ...]
    advice: tuple[str, ...]
    """What to do with the files, and what to know before doing it."""


class UnsoundRubric(RubricError):
    """The rubric loads, but ``verify`` finds fault with it."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults


def write_bundle(
    assignment: str | os.PathLike[str],
    platform: str,
    out: str | os.PathLike[str],
    *,
    seed: str | None = None,
    force: bool = False,
    python: str | None = None,
) -> Bundle:
    """Verify the rubric, then write its bundle. Raises UnsoundRubric, a RubricError, and writes nothing.

    ``python`` is the version that will grade, such as "3.12", if it is not the platform's usual one.
    """
    if platform not in NAMES:
        raise UsageError(f"no platform named {platform!r}. Choose from {', '.join(NAMES)}.")
    report = verify(assignment, mutants=False, games=0, seed=seed)
    if not report.ok:
        raise UnsoundRubric(*report.faults)
    chosen: Platform = import_module(f"grader.platforms.{platform}").PLATFORM
    files, advice = assemble(assignment, platform, seed, python)
    folder = Path(out)
    if chosen.single_file and folder.suffix.lower() == Path(chosen.single_file).suffix:
        folder, files = folder.parent, {folder.name: files[chosen.single_file]}
    paths = tuple(folder / name for name in sorted(files))
    refuse_to_write_over(load_rubric(assignment), paths)
    save_folder(files, folder, force, for_staff=not chosen.is_public)
    for name, data in files.items():
        if mode_of(data) & 0o100:
            mode = (folder / name).stat().st_mode
            (folder / name).chmod(mode | (mode & 0o444) >> 2)  # Whoever may read the script may run it.
    return Bundle(paths, tuple(advice))


def assemble(
    assignment: str | os.PathLike[str], platform: str, seed: str | None = None, python: str | None = None
) -> tuple[dict[str, bytes], list[str]]:
    """The files and the advice, for a rubric that is taken to be sound."""
    chosen: Platform = import_module(f"grader.platforms.{platform}").PLATFORM
    rubric = load_rubric(assignment)
    whole = public_plan(rubric) if chosen.is_public else compile_plan(rubric, seed)
    plan = with_hints(rubric, whole).plan if chosen.is_public else whole
    if not plan.max_score:
        raise UsageError(
            f"students can read a {chosen.title} bundle, so it holds only the visible checks, "
            "and none of those is worth any points."
        )
    python = python or chosen.python
    students = handout(rubric, python=python)  # this refuses code that cannot run on that version
    warnings = []
    if chosen.is_public:
        warnings.append(
            "Students can read this bundle, so it holds only the visible checks, on the self-check's cases. "
            "Take final grades from 'grader batch'."
        )
        if secret := [check.id for check in whole.checks if check.match and check.match.opponent.is_secret]:
            warnings.append(f"It leaves out each match against a secret opponent: {', '.join(secret)}.")
    else:
        warnings.append("The bundle holds the solution and the hidden checks. Keep it from students.")
    if plan.manual:
        warnings.append(
            f"The bundle scores only the automatic {points(plan.max_score)} of {points(plan.total_points)} "
            "points, and tells students so. The rubric's [manual] criteria are for you to mark."
        )
    if plan.extra_credit and chosen.is_capped:
        warnings.append(
            f"{chosen.title} takes no score over the maximum, so extra credit only makes up for lost points "
            "there. The feedback gives the whole score."
        )
    if plan.needs_pytest and chosen.pytest_advice:
        warnings.append(f"The checks need pytest. {chosen.pytest_advice}: {INSTALL_PYTEST}")
    plan = _with_late_policy(_within_time(plan, chosen, warnings), chosen, warnings)
    grading = {PROGRAM_FILE: program(platform, oldest_python(rubric, plan)), PLAN_FILE: freeze(Frozen(plan))}
    if chosen.applies_late_policy and plan.late.timezone:
        zone = resources.files("tzdata").joinpath(f"zoneinfo/{plan.late.timezone}")
        grading[f"{ZONES}/{plan.late.timezone}"] = zone.read_bytes()
    parts = BundleParts(plan, grading, students, python)
    return chosen.files(parts), chosen.advice(parts) + warnings


def _within_time(plan: Plan, platform: Platform, warnings: list[str]) -> Plan:
    most = platform.seconds - SPARE_SECONDS
    if games := sum(check.match.games for check in plan.checks if check.match and check.counted):
        warnings.append(
            f"{platform.title} ends a job after {platform.seconds} s, so the checks and their {games} games "
            f"get {most} s in all. Time a strong solution there: a match that is cut off earns nothing."
        )
    if plan.limits.total_seconds <= most:
        return plan
    if not games:
        warnings.append(
            f"{platform.title} ends a job after {platform.seconds} s, so a submission gets {most} s there "
            f"and not the rubric's {plan.limits.total_seconds:g} s."
        )
    return replace(plan, limits=replace(plan.limits, total_seconds=most))


def _with_late_policy(plan: Plan, platform: Platform, warnings: list[str]) -> Plan:
    late = plan.late
    if not (late.percent or late.percent_per_day):
        return replace(plan, late=replace(late, timezone=None))
    if not platform.applies_late_policy:
        warnings.append(f"The rubric's late penalty is not applied on {platform.title}.")
        return plan
    check_policy(late)
    warnings.append(f"The bundle takes the rubric's late penalty, so set none on {platform.title} as well.")
    due = read_due(late.due) if late.due else None
    if late.timezone is None and (late.percent_per_day or (due and due.tzinfo is None)):
        zone = machine_zone(due)
        if zone is None:
            raise UsageError(
                "the late penalty depends on the course's time zone, and this machine's is UTC or does "
                'not fit the due date. Name it under [late], as in timezone = "America/New_York".'
            )
        late = replace(late, timezone=zone)
        warnings.append(f"The rubric names no time zone, so lateness is counted in this machine's: {zone}.")
    return replace(plan, late=late)
