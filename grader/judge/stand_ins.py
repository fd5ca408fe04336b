"""Stand-ins as the judge sees them: the smallest that will do for each faulty function."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from grader.judge.excerpts import excerpts_of
from grader.model.domain import InJudge
from grader.model.messages import StandInSpec
from grader.model.module_names import module_name, owner_of
from grader.model.plan import Plan
from grader.model.submission import Source, Submission


class Reach(IntEnum):
    """How much a stand-in brings along. It gets more only when it does not work inside the student's code."""

    ITSELF = 0
    """With its private helpers."""
    HELPERS = 1
    """With the functions and methods that it uses and that no check judges, in which the fault may lie."""
    CLASS = 2
    """With the rest of its class, since the student's may keep other data."""


class Faulty(NamedTuple):
    """What is known of a function that is to be replaced."""

    has_class: bool
    """For a method, whether the student's class is there to take a right one."""
    ran_away: bool
    collection: str
    """The type in which it gave its items, where any type is right."""


@dataclass(frozen=True)
class StandIns:
    """Those under which a function is asked. Functions whose stand-ins are equal share a child."""

    specs: tuple[StandInSpec, ...]
    replaces: Mapping[str, frozenset[str]]
    """For the name of each, the graded functions that it stands for."""

    def without_own_constructors(self, used: Collection[str]) -> "StandIns | None":
        """None if no constructor of the student's runs before any of the stand-ins that were ``used``."""
        specs = list(self.specs)
        for at, spec in enumerate(specs):
            if "__init__" in spec["members"] and not spec["is_whole"] and spec["name"] in used:
                specs[at] = {**spec, "keep_own": False}
        return StandIns(tuple(specs), self.replaces) if tuple(specs) != self.specs else None


def choose_stand_ins(
    plan: Plan,
    domain: InJudge,
    choices: object,
    judged: str,
    faulty: Mapping[str, Faulty],
    reaches: Mapping[str, Reach],
) -> StandIns | None:
    """None of them holds ``judged``, unless that is among the ``faulty``."""
    specs: dict[str, StandInSpec] = {}
    replaces: dict[str, frozenset[str]] = {}
    reach_of = {owner_of(function): reach for function, reach in reaches.items()}
    asked = {*faulty, judged} & plan.units.keys()
    taken = {(owner_of(name), member) for name in asked for member in plan.units[name].members}
    # A class comes before its methods, which are then set on whatever has taken its place.
    for function in sorted(faulty, key=lambda name: ("." in name, plan.functions.index(name))):
        unit, known, owner = plan.units[function], faulty[function], owner_of(function)
        if unit.is_indivisible and not plan.reference:
            continue
        is_supplied, reach = domain.supplies(function, unit.parameters), reach_of.get(owner, Reach.ITSELF)
        members, is_whole = unit.members, False
        if unit.is_indivisible:
            members, is_whole = {}, True
        elif unit.whole_class and not is_supplied and (reach is Reach.CLASS or not known.has_class):
            if owner != owner_of(judged):
                members, is_whole = unit.whole_class, True
            else:
                # The student's class stays for the sake of the judged method, and gets all the others.
                rest = {key: kind for key, kind in unit.whole_class.items() if (owner, key) not in taken}
                members = {**members, **rest}
                taken |= {(owner, key) for key in rest}
        name = owner if is_whole else function
        replaces[name] = replaces.get(name, frozenset()) | {function}
        excerpt = None
        if plan.reference and not is_supplied:
            some = frozenset(() if is_whole else members)
            excerpt = excerpts_of(plan).cut(owner, some, reach > Reach.ITSELF, domain.translated)
        specs.setdefault(
            name,
            {
                "name": name,
                "excerpt": excerpt,
                "is_supplied": is_supplied,
                "members": members,
                "is_whole": is_whole,
                "parameters": unit.parameters if name == function else -1,
                "keep_own": not known.ran_away,
                "settings": domain.stand_in_settings(function, choices) if excerpt or is_supplied else None,
                "collection": known.collection,
            },
        )
    return StandIns(tuple(specs.values()), replaces) if specs else None


def as_submission(plan: Plan, changed: Mapping[str, str]) -> Submission:
    """The reference, with these files in place of its own."""
    sources = tuple(Source(file, text, file) for file, text in {**plan.reference, **changed}.items())
    return Submission(sources, {wanted.name: module_name(wanted.file) for wanted in plan.outline.wanted})
