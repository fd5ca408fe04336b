"""Marking a student's work: every check is asked, each fault is isolated, and all is scored."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from grader.judge.examination import Examination
from grader.judge.isolation import isolate
from grader.judge.outcomes import Mark, Run
from grader.judge.scoring import Score, final_marks, score
from grader.judge.session import OutOfTime
from grader.judge.stand_ins import Lender, StandIns
from grader.model.messages import StandInSpec
from grader.model.plan import Check

StopAt = Callable[[Mark], bool]
"""Whether a mark shows enough, so that the rest of the checks need not be asked."""


class StoppedAt(Exception):
    def __init__(self, mark: Mark) -> None:
        self.mark = mark


@dataclass(frozen=True)
class Marking:
    """All that is known of the work before any of it is put into words."""

    exam: Examination
    runs: Mapping[str, Run]
    """The run that counts for each function."""
    marks: Mapping[str, Mark]
    scores: Mapping[str, Score]
    """Of the checks that count."""
    is_finished: bool
    """False when the submission's total time ran out."""


def mark_work(exam: Examination, lender: Lender, stop_at: StopAt | None = None) -> Marking:
    """Raises StoppedAt at the first mark for which ``stop_at`` is true."""
    asked: dict[str, Mark] = {}
    is_finished = True
    try:
        exam.load()
        _ask_every_check(exam, lender, asked, stop_at)
        first = _by_function(exam, asked)
        runs = _isolate(exam, lender, first)
    except OutOfTime:
        first = runs = _by_function(exam, asked)
        is_finished = False
    finally:
        lender.close()
    marks = final_marks(exam.plan, first, runs)
    return Marking(
        exam, runs, marks, score([mark for mark in marks.values() if mark.check.counted]), is_finished
    )


def first_failed(exam: Examination, suspect: str = "") -> str | None:
    """The id of a check that fails as handed in, looking first at those of the function ``suspect``."""
    exam.load()
    asked: dict[str, Mark] = {}
    for check in sorted(_in_order(exam.plan.checks), key=lambda check: check.function != suspect):
        asked[check.id] = exam.mark(check, asked)
        if check.counted and not asked[check.id].passed:
            return check.id
    return None


def points_of(exam: Examination, function: str) -> list[tuple[Mark, Decimal]]:
    """What each check of one function earns as handed in."""
    exam.load()
    asked = exam.mark_all(_in_order([check for check in exam.plan.checks if check.function == function]))
    runs = _by_function(exam, asked)
    marks = [mark for mark in final_marks(exam.plan, runs, runs).values() if mark.check.counted]
    scores = score(marks)
    return [(mark, scores[mark.check.id].points) for mark in marks]


def _in_order(checks: Collection[Check]) -> list[Check]:
    """Hidden checks come last, so that one child can serve all the visible ones."""
    return sorted(checks, key=lambda check: check.hidden)


def _by_function(exam: Examination, asked: Mapping[str, Mark]) -> dict[str, Run]:
    runs = {}
    for function in exam.plan.functions:
        if marks := [mark for mark in asked.values() if mark.check.function == function]:
            runs[function] = exam.conclude(marks)
    return runs


def _ask_every_check(
    exam: Examination, lender: Lender, asked: dict[str, Mark], stop_at: StopAt | None
) -> None:
    """Fill ``asked``. Once a function has failed, the later ones get its stand-in at once.

    What is right that way passes by the marking rule however it does as handed in, and finding that out
    could cost a time limit each.
    """
    checks = _in_order(exam.plan.checks)
    last_counted = max(at for at, check in enumerate(checks) if check.counted)

    @cache
    def stand_ins_for(judged: str, faulty: frozenset[str]) -> StandIns | None:
        runs = _by_function(exam, asked) if faulty else {}
        return _choose_stand_ins(exam, lender, judged, {name: runs[name] for name in faulty})

    for at, check in enumerate(checks):
        if at > last_counted and all(mark.passed for mark in asked.values()):
            return
        if exam.plan.reference:
            failed = [mark for mark in asked.values() if not mark.passed]
        else:
            # Without the reference a stand-in cannot answer, and is worth having only in place of a hang.
            failed = [mark for mark in asked.values() if mark.hit_limit]
        faulty = frozenset(mark.check.function for mark in failed) - {check.function}
        asked[check.id] = exam.mark(check, asked, stand_ins_for(check.function, faulty))
        if stop_at and stop_at(asked[check.id]):
            raise StoppedAt(asked[check.id])


def _isolate(exam: Examination, lender: Lender, first: Mapping[str, Run]) -> dict[str, Run]:
    def ask(function: str, faulty: Collection[str], whole: Collection[str]) -> Run:
        stand_ins = _choose_stand_ins(exam, lender, function, {name: first[name] for name in faulty}, whole)
        marks = exam.mark_all((mark.check for mark in first[function].marks), stand_ins)
        return exam.conclude(marks.values())

    def ask_again(function: str, faulty: Collection[str]) -> Run:
        run = ask(function, faulty, ())
        # The reference's method cannot work on an object that keeps its data in another way.
        whole = {_owner(name) for name in (*run.blocked_by, *run.misfits) if "." in name} - {_owner(function)}
        return ask(function, faulty, whole) if whole and exam.plan.reference else run

    return isolate(first, ask_again, bool(exam.plan.reference))


def _choose_stand_ins(
    exam: Examination, lender: Lender, judged: str, faulty: Mapping[str, Run], whole: Collection[str] = ()
) -> StandIns | None:
    """The smallest that will do for each faulty function. None of them answers for ``judged``.

    ``faulty`` has each function's run as handed in. The classes named in ``whole`` are replaced whole.
    """
    if not faulty:
        return None
    plan, domain, defined = exam.plan, exam.domain, exam.loader.found
    specs: dict[str, StandInSpec] = {}
    replaces: dict[str, frozenset[str]] = {}
    # A class comes before its methods, which are then set on whatever has taken its place.
    for function in sorted(faulty, key=lambda name: ("." in name, plan.functions.index(name))):
        unit, run, owner, found = plan.units[function], faulty[function], _owner(function), defined(function)
        has_no_class = found.state == "absent" or bool(found.crash and found.crash.name == owner)
        is_whole = bool(unit.whole_class) and (owner in whole or has_no_class) and owner != _owner(judged)
        name, members = (owner, unit.whole_class) if is_whole else (function, unit.members)
        if name not in specs:
            specs[name] = {
                "name": name,
                "members": members,
                "fresh_class": is_whole,
                "parameters": unit.parameters if name == function else -1,
                "keep_own": not any(mark.ran_away for mark in run.marks),
                "settings": domain.stand_in_settings(name, exam.choices),
                "collection": run.collection,
            }
        for callable_name in (name, *(f"{owner}.{member}" for member in members)):
            replaces[callable_name] = replaces.get(callable_name, frozenset()) | {function}
    settings = {name: json.dumps(domain.reference_settings(name, exam.choices)) for name in replaces}
    is_alias = any(defined(function).frames == defined(judged).frames for function in faulty)
    return StandIns(tuple(specs.values()), replaces, settings, judged if is_alias else "", lender)


def _owner(function: str) -> str:
    return function.partition(".")[0]
