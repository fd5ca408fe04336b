"""Marking a student's work: every check is asked, each fault is isolated, and all is scored."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from grader.judge.constant_answers import with_own_answers
from grader.judge.examination import Examination
from grader.judge.isolation import isolate
from grader.judge.outcomes import Mark, Run
from grader.judge.scoring import Earned, final_marks, score
from grader.judge.session import USUAL, OutOfTime
from grader.judge.stand_ins import Faulty, Reach, StandIns, choose_stand_ins
from grader.model.module_names import owner_of
from grader.model.plan import Check

_AT_A_GLANCE = 8  # cases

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
    scores: Mapping[str, Earned]
    """Of the checks that count."""
    is_finished: bool
    """False when the submission's total time ran out."""


def mark_work(exam: Examination, stop_at: StopAt | None = None) -> Marking:
    """Raises StoppedAt at the first mark for which ``stop_at`` is true."""
    asked: dict[str, Mark] = {}
    is_finished = True
    try:
        exam.load()
        _ask_every_check(exam, asked, stop_at)
        first = _by_function(exam, asked)
        runs = {function: with_own_answers(run, exam) for function, run in _isolate(exam, first).items()}
    except OutOfTime:
        first = runs = _by_function(exam, asked)
        is_finished = False
    return _scored(exam, first, runs, is_finished)


def _scored(
    exam: Examination, first: Mapping[str, Run], runs: Mapping[str, Run], is_finished: bool
) -> Marking:
    marks = final_marks(exam.plan, first, runs)
    return Marking(
        exam, runs, marks, score([mark for mark in marks.values() if mark.check.counted]), is_finished
    )


def mark_again(known: Marking, function: str, exam: Examination, stop_at: StopAt) -> Marking:
    """For work that differs from the ``known`` only inside one function.

    The others keep their marks, but those that call it must still be right on their first cases.
    """
    exam.load()
    asked: dict[str, Mark] = {}
    for old in known.runs[function].marks:
        mark = asked[old.check.id] = exam.mark(old.check, asked, old.stand_ins)
        if stop_at(mark):
            raise StoppedAt(mark)
    runs = {**known.runs, function: with_own_answers(exam.conclude(asked.values()), exam)}
    faulty = {name: run for name, run in runs.items() if run.fails}
    for name, run in runs.items():
        if run.passed and function in run.used:
            _glance(run, exam, _choose_stand_ins(exam, name, faulty), stop_at)
    return _scored(exam, runs, runs, is_finished=True)


def _glance(run: Run, exam: Examination, stand_ins: StandIns | None, stop_at: StopAt) -> None:
    for mark in run.marks:
        if mark.passed and mark.outcome and (first := mark.outcome.answered[:_AT_A_GLANCE]):
            again = replace(mark, stand_ins=stand_ins)
            outcome = exam.ask_again(again, [question for question, _ in first], USUAL)
            if stop_at(again := replace(again, verdict=outcome.verdict, outcome=outcome, tried=(outcome,))):
                raise StoppedAt(again)


def first_failed(exam: Examination, suspect: str = "", topped: Collection[str] = ()) -> str | None:
    """The id of a check that fails as handed in, looking first at those of the function ``suspect``.

    To fall short of the top level is to fail only in the checks that are ``topped``.
    """
    exam.load()
    asked: dict[str, Mark] = {}
    for check in sorted(_in_order(exam.plan.checks), key=lambda check: check.function != suspect):
        mark = asked[check.id] = exam.mark(check, asked)
        if check.counted and not (mark.passed if check.id in topped else mark.is_sound):
            return check.id
    return None


def points_of(exam: Examination, function: str) -> list[tuple[Mark, Decimal]]:
    """What each check of one function earns as handed in."""
    exam.load()
    asked = exam.mark_all(_in_order([check for check in exam.plan.checks if check.function == function]))
    runs = {name: with_own_answers(run, exam) for name, run in _by_function(exam, asked).items()}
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


def _ask_every_check(exam: Examination, asked: dict[str, Mark], stop_at: StopAt | None) -> None:
    """Fill ``asked``. Once a function has failed, the later ones get its stand-in at once.

    What is right that way passes by the marking rule however it does as handed in, and finding that out
    could cost a time limit each.
    """
    checks = _in_order(exam.plan.checks)
    last_counted = max((at for at, check in enumerate(checks) if check.counted), default=len(checks))

    @cache
    def stand_ins_for(judged: str, faulty: frozenset[str]) -> StandIns | None:
        runs = _by_function(exam, asked) if faulty else {}
        return _choose_stand_ins(exam, judged, {name: runs[name] for name in faulty})

    for at, check in enumerate(checks):
        if at > last_counted and all(mark.is_sound for mark in asked.values()):
            return
        if exam.plan.reference:
            failed = [mark for mark in asked.values() if mark.check.shows_faults and not mark.is_sound]
        else:
            # Without the reference a stand-in cannot answer, and is worth having only in place of a hang.
            failed = [mark for mark in asked.values() if mark.hit_limit]
        faulty = frozenset(mark.check.function for mark in failed) - {check.function}
        asked[check.id] = exam.mark(check, asked, stand_ins_for(check.function, faulty))
        if stop_at and stop_at(asked[check.id]):
            raise StoppedAt(asked[check.id])


def _isolate(exam: Examination, first: Mapping[str, Run]) -> dict[str, Run]:
    def stand_ins(function: str, faulty: Collection[str], reaches: Mapping[str, Reach]) -> StandIns | None:
        return _choose_stand_ins(exam, function, {name: first[name] for name in faulty}, reaches)

    def ask(function: str, faulty: Collection[str], reaches: Mapping[str, Reach]) -> Run:
        checks = [mark.check for mark in first[function].marks]
        chosen = stand_ins(function, faulty, reaches)
        run = exam.conclude(exam.mark_all(checks, chosen).values())
        # With the student's constructor and then the right one, whatever they print or count happens twice.
        if chosen and not run.passed and (single := chosen.without_own_constructors(run.used)):
            again = exam.conclude(exam.mark_all(checks, single).values())
            return max(run, again, key=lambda each: sum(mark.credit for mark in each.marks))
        return run

    def ask_again(function: str, faulty: frozenset[str]) -> Run:
        run = ask(function, faulty, {})
        if run.passed or not run.used or not exam.plan.reference:
            return run
        reaches: dict[str, Reach] = {}
        unfit: list[str] = []
        for reach in Reach:
            reaches |= dict.fromkeys(unfit, reach)
            # A stand-in may call the function, so that is replaced too while it is tried.
            every = stand_ins(function, {*faulty, function}, reaches)
            if not (unfit := [name for name in sorted(run.used) if not _fits(exam, name, every)]):
                run = ask(function, faulty, reaches) if reaches else run
                break
        if unfit or run.is_blocked:
            helper = min(unfit or run.used)
            reason = f"{function} may have lost points only through {helper}, which could not be replaced."
            return replace(run, review_reason=reason)
        return run

    return isolate(first, ask_again, bool(exam.plan.reference))


def _fits(exam: Examination, function: str, stand_ins: StandIns | None) -> bool:
    """Whether its stand-in passes its own checks inside this work, whose objects may keep other data."""
    if exam.domain.supplies(function, exam.plan.units[function].parameters):
        return True
    for check in _in_order([each for each in exam.plan.checks if each.function == function]):
        if check.shows_faults and not check.as_handed_in and not check.extra:
            body = check.body
            outcome = exam.weigh(body, body.questions, exam.ask(check, body, body.questions, stand_ins))
            if outcome.failures or outcome.is_blocked:
                return False
    return True


def _choose_stand_ins(
    exam: Examination, judged: str, faulty: Mapping[str, Run], reaches: Mapping[str, Reach] | None = None
) -> StandIns | None:
    """``faulty`` has each function's run as handed in. A program has no stand-in."""

    def known(function: str, run: Run) -> Faulty:
        found = exam.loader.found(function)
        has_no_class = found.state == "absent" or bool(found.crash and found.crash.name == owner_of(function))
        return Faulty(not has_no_class, any(mark.ran_away for mark in run.marks), run.collection)

    functions = {name: known(name, run) for name, run in faulty.items() if name in exam.plan.units}
    return choose_stand_ins(exam.whole_plan, exam.domain, exam.choices, judged, functions, reaches or {})
