"""Compiling the checks that must run, and learning from them which files the students write."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from grader.assignment.check_table import Entry, counted_ids
from grader.assignment.reference import Reference
from grader.errors import RubricError
from grader.model.plan import Check


@dataclass(frozen=True)
class Compiled:
    checks: tuple[Check, ...]
    every_id: tuple[str, ...]
    """With the dropped checks."""
    files: frozenset[str]
    """Those that students write: each has a check that counts, or has none at all and is used by one."""
    withdrawn: frozenset[str]
    """Those whose checks have all been dropped."""


def compile_checks(reference: Reference, table: Mapping[str, Entry]) -> Compiled:
    rubric = reference.rubric
    counted = counted_ids(rubric, table)
    entries = {id: entry for id, entry in table.items() if id in counted or entry.runs_when_dropped}
    reference.domain.verify()
    homes = {id: rubric.home_of(entry.owner) or "" for id, entry in entries.items()}
    still_set = {homes[id] for id in counted}
    withdrawn = set(homes.values()) - still_set - {""}
    names = {name for file in withdrawn for name in rubric.data["files"][file]}
    reference.withdrawn = names - set(reference.domain.take_over(names))

    checks, used = [], set()
    for id, entry in entries.items():
        # A dropped check still runs, for no points, to learn whether a function that later ones use is sound.
        if id not in counted and homes[id] not in still_set:
            continue
        reference.work.touched.clear()
        try:
            entry.validate(reference)
            checks.append(replace(entry.compile(reference, entries), counted=id in counted))
        except RubricError:
            if id in counted:
                raise
            continue  # it may have been dropped because it does not fit this course's reference
        if id in counted:
            used |= {*map(rubric.home_of, reference.work.touched), *entry.files}
        if id == counted[-1]:
            break
    if all(check.rule for check in checks if check.counted):
        raise rubric.fault(["checks"], "every check only forbids something. Add one that runs the code.")
    if not any(check.points for check in checks if check.counted):
        raise rubric.fault(["checks"], "no check is worth any points.")
    if not any(check.points for check in checks if check.counted and not check.extra):
        raise rubric.fault(["checks"], "all the points are extra credit, so the maximum would be 0.")
    files = frozenset(file for file in still_set | used if file and file not in withdrawn)
    return Compiled(tuple(checks), tuple(table), files, frozenset(withdrawn))
