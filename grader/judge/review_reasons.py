"""When lost points may not be the student's fault, a person should look.

These sentences quote nothing that the child sent about a hidden case, so students may see them.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from grader.judge.accidents import Accident, from_crash
from grader.judge.examination import Examination
from grader.judge.marks import Mark, Run
from grader.judge.surroundings import outside_reasons, slowness
from grader.model.plan import Plan

_WRONG_TYPE = re.compile(r"(?:Attribute|Type)Error: .*\b(?:list|tuple|set|dict|str)\b")
_LACKING = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
_CLASS = re.compile(r"^class (\w+)([^:]*).*(?:\n(?:[ \t#].*)?)*", re.MULTILINE)


def review_reasons(
    plan: Plan, runs: Mapping[str, Run], exam: Examination, endless: Collection[str]
) -> list[str]:
    reasons = []
    for run in runs.values():
        for mark in run.marks:
            if mark.check.counted and not mark.passed:
                reasons += [run.doubt, *_reasons(mark, plan, exam)]
        if any(mark.check.counted and not mark.passed for mark in run.marks):
            crash = exam.defined(run.marks[0].check.function).crash
            unloadable = from_crash(crash, plan.limits) if crash else None
            reasons += outside_reasons(run, exam.session.loader, unloadable)
            reasons += slowness(run, endless)
    return [f"{reason} A person should look." for reason in dict.fromkeys(reasons) if reason]


def _reasons(mark: Mark, plan: Plan, exam: Examination) -> Iterator[str]:
    function, accident = mark.check.function, _accident(mark, plan, exam)
    for outcome in mark.tried:
        yield outcome.comparison.doubt(outcome.answered, exam.session.boards)
        for helper in sorted(outcome.transcript.misfits) if mark.failures else ():
            yield f"{function} may have lost points only because a right {helper} does not fit this work."
    if accident is None:
        return
    if accident.cause == "internal":
        yield "Points were lost where the grader's own code failed beside the student's."
    for helper in sorted(mark.used):
        if _needs_own(helper, function, accident, exam):
            yield f"{function} may have lost points only because it needs the student's own {helper}."


def _needs_own(helper: str, function: str, accident: Accident, exam: Examination) -> bool:
    """A stand-in for a class has what the handout asks for, in the reference's types, and nothing more."""
    if function.startswith(f"{helper}.") and _WRONG_TYPE.search(accident.sentence):
        return True
    lacking = _LACKING.search(accident.sentence)
    if not lacking or lacking[1] != helper.partition(".")[0]:
        return False
    added = re.compile(rf"\b(?:def\s+|self\.)(?:{lacking[2]}|{lacking[2].removeprefix(f'_{lacking[1]}')})\b")
    code = "\n".join(source.text for source in exam.session.loader.sources.values())
    return bool(added.search(_without_other_classes(lacking[1], code)))


def _without_other_classes(name: str, code: str) -> str:
    """Any that may be a base stays. So do all, if the student's class is under another name."""
    headings = _CLASS.findall(code)
    kept = {name, *re.findall(r"\w+", " ".join(bases for _, bases in headings))}
    is_found = any(own == name for own, _ in headings)
    return _CLASS.sub(lambda found: found[0] if found[1] in kept else "", code) if is_found else code


def _accident(mark: Mark, plan: Plan, exam: Examination) -> Accident | None:
    if crash := exam.defined(mark.check.function).crash:
        return from_crash(crash, plan.limits)
    return mark.outcome.lead.accident if mark.outcome and mark.failures else None
