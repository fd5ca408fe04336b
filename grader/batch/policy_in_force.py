"""Which policy a run follows: its flags, then those that the folder keeps, then the rubric."""

from dataclasses import replace

from grader.assignment.rubric import HANDOUT_SEED, Rubric
from grader.cache import digest
from grader.errors import UsageError
from grader.model.plan import LatePolicy, Plan
from grader.model.result import points
from grader.repair.slip_cost import with_slip_policy
from grader.results import lateness
from grader.results.policy import Policy
from grader.results.records import ClassRecords
from grader.results.run_record import RunRecord
from grader.results.time_zone import machine_zone
from grader.sites.gradebooks.people import label


def choose_seed(given: str | None, rubric: Rubric, last: RunRecord | None) -> str:
    """``last`` is the run whose policy the folder keeps. Its cases stay until somebody asks for others."""
    if given is not None:
        return given
    if last is None:
        return rubric.default_seed
    if last.flags.seed is not None:
        return last.flags.seed
    if last.seed_text is None and last.seed:
        raise UsageError(
            "the last run had a --seed, and that version of the grader did not keep it. Give it once more, "
            "and the folder keeps it. To grade on other cases, pass --forget policy."
        )
    if last.rubric_policy and last.rubric_policy.seed != _own_seed(rubric):
        return rubric.default_seed
    return rubric.public_seed if last.seed_text is None else last.seed_text


def seed_digest(seed: str, rubric: Rubric) -> str:
    return "" if seed == rubric.public_seed else digest([seed])


def rubric_policy(plan: Plan, rubric: Rubric) -> Policy:
    return Policy.of(plan.late, plan.slip_cost, _own_seed(rubric))


def flags_in_force(given: Policy, in_rubric: Policy, last: RunRecord | None) -> Policy:
    """A kept flag lasts until another is given, or the rubric gets a new value for the same setting."""
    flags = given
    if last:
        if last.rubric_policy:
            before = last.rubric_policy.settings
            renewed = [name for name, value in in_rubric.settings.items() if value != before.get(name)]
        else:
            renewed = _not_flags(given, in_rubric, last.flags)
        # A private seed takes the place of the rubric's, whatever that is.
        flags = given.over(replace(last.flags, **{name: None for name in renewed if name != "seed"}))
    late = flags.over(in_rubric).late
    lateness.check_policy(late)
    if late.timezone is None and (late.due or late.percent or late.percent_per_day):
        # It is kept too, so that a rerun on a colleague's machine gives the same grades.
        flags = replace(flags, timezone=machine_zone(lateness.read_due(late.due) if late.due else None))
    return flags


def _not_flags(given: Policy, in_rubric: Policy, kept: Policy) -> list[str]:
    """An older folder does not say which settings were flags. Those that the rubric has were not."""
    for name, value in in_rubric.settings.items():
        if name not in (*given.settings, "seed") and kept.settings.get(name, value) != value:
            flag = "--" + name.replace("_", "-")
            raise UsageError(
                f"the last run had {kept.settings[name]} for {flag}, and the rubric says {value}. That "
                f"version of the grader did not keep which was newer. Give {flag} once, and it is kept."
            )
    return list(in_rubric.settings)


def require_same_lateness(policy: LatePolicy, told: Policy, last: ClassRecords) -> None:
    """This machine's zone stands in for one that was never named only if it changes nobody's lateness."""
    is_from_machine = policy.timezone and not told.timezone
    if not is_from_machine or replace(policy, timezone=None) != last.run.late:
        return
    for graded in last.handed_in():
        student, penalty = lateness.assess_lateness(graded.student, policy)
        charged = [each.percent if each else 0 for each in (penalty, graded.penalty)]
        if student.late != graded.student.late or charged[0] != charged[1]:
            raise UsageError(
                f"in this machine's time zone, {policy.timezone}, {label(student.name, student.id)} is not "
                "as late or as early as the last run found. Name the course's zone with --timezone."
            )


def with_policy(plan: Plan, flags: Policy, in_rubric: Policy, given: Policy, repairs: bool) -> Plan:
    if not repairs and flags.slip_cost is not None and given.slip_cost is None:
        raise UsageError(
            f"the folder keeps a slip cost of {points(flags.slip_cost)}, which needs the search that "
            "--no-repairs turns off. Leave that out, or pass --forget policy."
        )
    return with_slip_policy(replace(plan, late=flags.over(in_rubric).late), flags.slip_cost, repairs)


def describe(run: RunRecord) -> tuple[str, ...]:
    """What is in force, a line for each subject. It never holds the seed itself."""
    late = lateness.describe(run.late)
    slips = (
        "cost all that they lose" if run.slip_cost is None else f"cost at most {points(run.slip_cost)} each"
    )
    if run.seed_text == HANDOUT_SEED:
        cases = "the handout's own"
    elif run.flags.seed is None:
        cases = "from the staff's seed"
    else:
        cases = "from the seed that was given"
    return (f"Late work: {late}", f"Slips: {slips}", f"Random cases: {cases}")


def _own_seed(rubric: Rubric) -> str | None:
    return str(rubric.data["seed"]) if "seed" in rubric.data else None
