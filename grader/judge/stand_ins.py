"""Stand-ins as the judge sees them: the smallest that will do for each faulty function."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.judge.excerpts import excerpts_of
from grader.model.domain import InJudge
from grader.model.messages import StandInSpec
from grader.model.module_names import module_name, owner_of
from grader.model.plan import Plan
from grader.model.submission import Source, Submission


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


def choose_stand_ins(
    plan: Plan,
    domain: InJudge,
    choices: object,
    judged: str,
    faulty: Mapping[str, Faulty],
    alone: Collection[str] = (),
) -> StandIns | None:
    """None of them holds ``judged``, unless that is among the ``faulty``.

    The functions in ``alone`` did not fit into this work, so they come with their whole class and helpers.
    """
    specs: dict[str, StandInSpec] = {}
    replaces: dict[str, frozenset[str]] = {}
    apart = set(map(owner_of, alone))
    # A class comes before its methods, which are then set on whatever has taken its place.
    for function in sorted(faulty, key=lambda name: ("." in name, plan.functions.index(name))):
        unit, known, owner = plan.units[function], faulty[function], owner_of(function)
        is_supplied = domain.supplies(function, unit.parameters)
        needs_whole = bool(unit.whole_class) and (owner in apart or not known.has_class)
        is_whole = unit.is_indivisible or (needs_whole and owner != owner_of(judged) and not is_supplied)
        if unit.is_indivisible and not plan.reference:
            continue
        name = owner if is_whole else function
        members = {} if unit.is_indivisible else unit.whole_class if is_whole else unit.members
        replaces[name] = replaces.get(name, frozenset()) | {function}
        excerpt = None
        if plan.reference and not is_supplied:
            some = frozenset(() if is_whole else members)
            excerpt = excerpts_of(plan).cut(owner, some, owner in apart, domain.translated)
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
