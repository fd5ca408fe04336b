"""One submission, from its first question to its result."""

from contextlib import suppress
from decimal import Decimal

from grader.checks.carrying import carry_forward
from grader.checks.diagnosis import Diagnoser, Symptom, symptom
from grader.checks.examination import Examination, Mark
from grader.checks.feedback import blank, report
from grader.checks.loading import Unloadable
from grader.checks.session import OutOfTime
from grader.model.plan import Check, Plan
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.submission import Submission

_OWN_NAMES = {"board": "state", "turn": "state", "node_state": "tree"}


def mark_submission(plan: Plan, submission: Submission, exam: Examination, diagnoser: Diagnoser) -> Result:
    results: dict[str, CheckResult] = {}
    symptoms: dict[str, Symptom] = {}
    notes, doubts = list(submission.notes), list(submission.doubts)
    try:
        # Hidden checks come last, and nothing said of the rest is learnt after they start.
        try:
            with suppress(Unloadable):
                exam.session.open()
            _mark_all([check for check in plan.checks if not check.hidden], plan, exam, results, symptoms)
        finally:
            notes += exam.session.loader.notes() + _own_names(plan, exam)
        _mark_all([check for check in plan.checks if check.hidden], plan, exam, results, symptoms)
    except OutOfTime:
        doubts.append(
            f"Grading stopped at the limit of {plan.limits.total_seconds:g} s for a whole submission."
        )
    finally:
        exam.session.close()

    checks = []
    for check in filter(lambda check: check.counted, plan.checks):
        result = results.get(check.id) or blank(
            check, Verdict.SKIPPED, "Not run: the total time was used up."
        )
        if check.id in symptoms:
            with suppress(OutOfTime):
                result = diagnoser.diagnose(result, check, symptoms[check.id])
        checks.append(result)
    doubts += _doubts(plan, exam)
    status = Status.NEEDS_REVIEW if doubts else Status.GRADED
    score = sum((check.score for check in checks), Decimal(0))
    return Result(plan.name, status, score, plan.max_score, tuple(checks), (*doubts, *notes))


def _mark_all(
    checks: list[Check],
    plan: Plan,
    exam: Examination,
    results: dict[str, CheckResult],
    symptoms: dict[str, Symptom],
) -> None:
    for check in checks:
        mark = exam.mark(check)
        results[check.id] = report(mark, exam, plan)
        if not mark.follows and (seen := symptom(mark, exam)):
            symptoms[check.id] = seen
    for check in checks:
        mark = exam.marks[check.id]
        if (carried := carry_forward(mark, exam)) is not mark:
            results[check.id] = report(carried, exam, plan)
            symptoms.pop(check.id, None)


def _own_names(plan: Plan, exam: Examination) -> list[str]:
    return [
        f"{plan.game[owner]} uses .{exam.session.names[key]} where the handout says .{plan.game[key]}. "
        "That costs nothing."
        for key, owner in _OWN_NAMES.items()
        if key in exam.session.names and owner in plan.game
    ]


def _doubts(plan: Plan, exam: Examination) -> list[str]:
    doubts = []
    if any(exam.marks[id].verdict is not Verdict.PASSED for id in exam.unreadable if id in exam.marks):
        doubts.append(
            f"The board of a {plan.game['state']} could not be read (the handout calls it .{plan.game['board']}), "
            "so its moves were judged by their numbers alone. A person should look."
        )
    if any(_lacks_module(mark, exam) for mark in exam.marks.values()):
        doubts.append(
            "Points were lost to a module that is neither handed in nor installed. A person should look."
        )
    return doubts


def _lacks_module(mark: Mark, exam: Examination) -> bool:
    function = exam.session.loader.functions.get(mark.check.function)
    if function and function.crash:
        return function.crash.cause == "module"
    accident = mark.outcome.lead.accident if mark.outcome and mark.outcome.failures else None
    return accident is not None and accident.cause == "module"
