"""Choosing the stand-ins for a set of faulty functions: the smallest unit that will do for each."""

import json
from collections.abc import Collection, Mapping

from grader.compare.base import Style, comparison_of
from grader.judge.lender import Lender
from grader.judge.loading import Defined
from grader.judge.marks import Run
from grader.judge.session import Replacements
from grader.model.messages import StandInSpec
from grader.model.plan import Plan


def owner_of(function: str) -> str:
    return function.partition(".")[0]


def replacements_for(
    plan: Plan,
    judged: str,
    faulty: Mapping[str, Run],
    whole: Collection[str],
    defined: Mapping[str, Defined],
    style: Style,
    lender: Lender,
) -> Replacements:
    """None of them answers for ``judged``.

    ``faulty`` has each function's run as handed in. The classes named in ``whole`` are replaced whole.
    """
    specs: dict[str, StandInSpec] = {}
    replaces: dict[str, frozenset[str]] = {}
    tables: dict[str, str] = {}
    stops_at_the_end = bool(plan.game.state) and not style.grows_past_the_end
    # A class comes before its methods, which are then set on whatever has taken its place.
    for function in sorted(faulty, key=lambda name: ("." in name, plan.functions.index(name))):
        unit, run, owner = plan.units[function], faulty[function], owner_of(function)
        found = defined.get(function, Defined())
        has_no_class = found.state == "absent" or bool(found.crash and found.crash.name == owner)
        is_whole = bool(unit.whole_class) and (owner in whole or has_no_class) and owner != owner_of(judged)
        name, members = (owner, unit.whole_class) if is_whole else (function, unit.members)
        specs.setdefault(
            name,
            {
                "name": name,
                "members": members,
                "fresh_class": is_whole,
                "parameters": unit.parameters if name == function else -1,
                "keep_own": not any(mark.ran_away for mark in run.marks),
                "stops_at_the_end": name == plan.game.tree and stops_at_the_end,
                "collection": run.collection,
            },
        )
        for callable_name in (name, *(f"{owner}.{member}" for member in members)):
            replaces[callable_name] = replaces.get(callable_name, frozenset()) | {function}
    for check in plan.checks:
        for route in check.every_route:
            if check.function in replaces and (
                table := comparison_of(route).move_table(route.questions, style)
            ):
                tables[check.function] = json.dumps(table)
    places = {defined.get(function, Defined()).frames for function in faulty}
    only_for = judged if defined.get(judged, Defined()).frames in places else ""
    return Replacements(tuple(specs.values()), replaces, tables, only_for, lender.answer)
