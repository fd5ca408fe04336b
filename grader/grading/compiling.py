"""Working a plan out, by running the reference on every case. ``planning.py`` keeps the outcome."""

from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import Any

from grader.assignment.check_table import Entry, check_table, counted_ids
from grader.assignment.compile_checks import compile_checks
from grader.assignment.documents import read_text
from grader.assignment.mistakes import load_mistakes
from grader.assignment.python_checks import python_entries
from grader.assignment.reference import Reference, running
from grader.assignment.rubric import Rubric
from grader.assignment.rules import rules_in_rubric
from grader.assignment.sources import Sources, gather, texts
from grader.assignment.units import units_of
from grader.games.planning.domain import GameInPlanning
from grader.intake.scan import scan
from grader.judge.untouched import ready_made
from grader.matches.entries import matches_in
from grader.matches.game_file import path_of_game
from grader.matches.trial import try_players
from grader.model.codec import decode
from grader.model.domain import InPlanning
from grader.model.module_names import is_script, top_name
from grader.model.plan import Check, LatePolicy, Limits, Plan
from grader.model.result import Criterion
from grader.model.submission import Outline, Wanted, checksum
from grader.model.times import find_zone, read_time
from grader.suites.checks import suite_entries
from grader.suites.passes_test import is_test
from grader.suites.survey import Suite, collect_suite


def work_out_plan(rubric: Rubric, seed: str, joined: type[InPlanning] = GameInPlanning) -> Plan:
    sources = gather(rubric, joined)
    suite = suite_of(rubric, sources)
    with running(rubric, sources, seed, joined) as reference:
        compiled = compile_checks(reference, _checks_of(reference, suite))
        written = _with_imported(compiled.files, compiled.withdrawn, sources)
        files = {file: rubric.data["files"].get(file, []) for file in sources.solution if file in written}
        skeleton = texts({file: sources.skeleton[file] for file in files})
        values = set(filter(reference.is_value, rubric.wanted))
        judged = dict.fromkeys(check.function for check in compiled.checks if check.is_asked)
        units = units_of(
            [function for function in judged if not is_script(function)],
            reference.work,
            skeleton,
            reference.domain.partners,
        )
    spellings = rubric.data.get("spellings", {})
    domain = reference.domain
    rubric.must_be_among(
        ["spellings"], "name under [files] called", spellings.keys() - domain.renamed.keys(), rubric.wanted
    )
    wanted = (
        Wanted(name, file, tuple(spellings.get(name, ())), name in values)
        for file, names in files.items()
        for name in names
    )
    solution = texts({file: sources.solution[file] for file in files})
    given = {file: domain.rewritten.get(file, text) for file, text in texts(sources.given).items()}
    slips = rubric.data.get("slips", {})
    plan = Plan(
        name=rubric.name,
        title=rubric.data.get("title", rubric.name),
        outline=Outline(
            tuple(wanted),
            skeleton,
            tuple(given),
            {file: checksum(text) for file, text in given.items()},
            ready_made(list(units), skeleton, solution),
        ),
        checks=compiled.checks,
        given={
            **domain.rewritten,
            **{file: text for file, text in given.items() if file not in sources.built_in},
        },
        probes=texts(sources.probes),
        domain=domain.settings,
        adapter=domain.adapter,
        renamed=domain.renamed,
        withdrawn=tuple(sorted(compiled.withdrawn)),
        units=units,
        limits=_limits(rubric, compiled.checks),
        late=_late(rubric),
        reference=solution,
        mistakes=load_mistakes(rubric, sources, solution, compiled),
        data=sources.encoded_data,
        needs_pytest=any(map(is_test, compiled.checks)),
        slip_cost=Decimal(str(slips["cost"])) if "cost" in slips else None,
        manual=_criteria(rubric),
        left_out=suite.left_out,
        game=read_text(game) if (game := path_of_game(rubric)) else "",
    )
    try_players(rubric, plan)
    return plan


def work_out_checks(rubric: Rubric) -> tuple[dict[str, Mapping[str, Any]], Mapping[str, str]]:
    """The table of each check that counts, and the reason for each test that is left out."""
    sources = gather(rubric, GameInPlanning)
    suite = suite_of(rubric, sources)
    with running(rubric, sources, rubric.default_seed, GameInPlanning) as reference:
        entries = _checks_of(reference, suite)
    return {id: entries[id].table for id in counted_ids(rubric, entries)}, suite.left_out


def suite_of(rubric: Rubric, sources: Sources) -> Suite:
    """The rubric's pytest tests, unittest tests and doctests, each with how it went on the reference."""
    if not rubric.data.get("tests") and not rubric.data.get("doctests"):
        return Suite()
    # A solution that cannot be imported is reported with its line here, and not as a failure of every test.
    with running(rubric, sources, rubric.default_seed, GameInPlanning):
        pass
    return collect_suite(rubric, sources)


def _checks_of(reference: Reference, suite: Suite) -> dict[str, Entry]:
    written = [*suite_entries(suite.tests), *python_entries(reference)]
    in_rubric = [*rules_in_rubric(reference.rubric, written), *matches_in(reference, written)]
    return check_table(reference.rubric, [*written, *in_rubric])


def _with_imported(files: Set[str], withdrawn: Set[str], sources: Sources) -> list[str]:
    """These files of the solution, and those that they import. A package is taken whole."""
    code = {**sources.own_given, **sources.solution}
    found = sorted(files & code.keys())
    for file in found:
        imports = scan(read_text(code[file])).imports
        tops = {top_name(file), *(each.module.partition(".")[0] for each in imports)}
        found += sorted({each for each in code if top_name(each) in tops} - withdrawn - set(found))
    return found


def _limits(rubric: Rubric, checks: Sequence[Check]) -> Limits:
    limits = dict(rubric.data.get("limits", {}))
    if "cpu_seconds" in limits:
        # More processor time is of no use unless the clock allows it too.
        limits.setdefault("wall_seconds", limits["cpu_seconds"] * Limits.wall_seconds / Limits.cpu_seconds)
    total = Limits.total_seconds
    if bodies := [check.body for check in checks if is_test(check)]:
        # Enough for every test to hang, as handed in and again with stand-ins, and still cost only itself.
        usual = limits.get("cpu_seconds", Limits.cpu_seconds)
        total += 4 * sum((body.seconds or usual) + body.spare_seconds for body in bodies)
    if "move_seconds" in limits:
        # A timed body's own limit has room for several runs of it.
        total += sum(body.seconds or 0 for check in checks for body in check.bodies)
    return Limits(**{"total_seconds": total, **limits})


def _late(rubric: Rubric) -> LatePolicy:
    late = decode(LatePolicy, rubric.data.get("late", {}))
    if late.due is not None and read_time(late.due) is None:
        raise rubric.fault(["late", "due"], f"{late.due!r} is not a time like 2027-02-14T23:59:00-05:00.")
    if late.timezone is not None and find_zone(late.timezone) is None:
        raise rubric.fault(
            ["late", "timezone"], f"{late.timezone!r} is not a time zone like America/New_York."
        )
    return late


def _criteria(rubric: Rubric) -> tuple[Criterion, ...]:
    """Those worth no points are left out, which is how a rubric drops one that it inherits."""
    criteria = []
    for name, table in rubric.data.get("manual", {}).items():
        if "points" not in table:
            raise rubric.fault(["manual", name], "a criterion needs its points, as in points = 10.")
        criteria.append(Criterion(name, table.get("title", name), round(Decimal(str(table["points"])), 4)))
    return tuple(criterion for criterion in criteria if criterion.max_score)
