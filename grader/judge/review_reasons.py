"""When lost points may be the fault of a stand-in or of where the work was run, a person should look.

These sentences quote nothing that the child sent about a hidden case, so students may see them.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from grader.judge.accidents import Accident, from_crash, locate, may_be_endless
from grader.judge.examination import Examination
from grader.judge.loading import Loader
from grader.judge.marking import Marking
from grader.judge.newer_python import version_with_feature, version_with_syntax, version_without_feature
from grader.judge.outcomes import Mark, Run
from grader.judge.wasm_causes import cause_in_wasm, short_hashes
from grader.model.messages import CrashKind
from grader.model.module_names import is_script
from grader.model.note import Note, NoteKind
from grader.model.plan import Plan
from grader.model.result import Location, Verdict
from grader.model.submission import Source
from grader.model.text import first_sentence
from grader.sandbox.wasm import python_version
from grader.source.names import defined_names, mentioned_names
from grader.source.slicing import Names, needed_names

Sources = Mapping[str, Source]

_REFUSED = "something that the grader's sandbox does not allow"
_CAUSES = {
    CrashKind.NO_MODULE: "a module that is not available here",
    CrashKind.PROCESS: "code that may be right but cannot run here",
    CrashKind.REFUSED: _REFUSED,
    CrashKind.NO_FILE: "a file that is not here under that name",
}
# In a function these are the student's fault. At the top level, the student's own run would get past them.
_TOP_LEVEL_CAUSES = {
    CrashKind.INPUT: "a question that nobody was there to answer",
    CrashKind.REBOUND: "the order in which the notebook's cells were run",
    CrashKind.ORDER: "the order in which the notebook's cells were run",
}
_LIMIT = "the grader's limits"
_SLOW_WAYS = {CrashKind.WAITING: "sleeps or waits", CrashKind.OUTPUT: "prints"}

# These read Python's own errors, and the student's code.
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_WRONG_TYPE = re.compile(r"(?:Attribute|Type)Error: .*\b(?:list|tuple|set|dict|str)\b")
_LACKING = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
_COMMAND_LINE = re.compile(r"\b(?:argv|environ|getenv|parse_args|stdin)\b")
_CLASS = re.compile(r"^class (\w+)([^:]*).*(?:\n(?:[ \t#].*)?)*", re.MULTILINE)


def review_reasons(marking: Marking, endless: Collection[str] = ()) -> list[Note]:
    """``endless`` has the ids of the checks that the work would never finish, on any machine."""
    exam = marking.exam
    reasons = list(_left_to_extra_credit(marking))
    reasons += (mark.remark for mark in marking.marks.values() if mark.check.rule and mark.is_partial)
    for run in marking.runs.values():
        failed = [mark for mark in run.marks if mark.check.counted and not mark.passed]
        if not failed:
            continue
        crash = exam.defined(failed[0].check.function).crash
        unloadable = from_crash(crash, exam.plan.limits) if crash else None
        reasons.append(run.review_reason)
        for mark in failed:
            reasons += _reasons_of_ours(mark, unloadable or mark.accident, exam)
        reasons += _outside_reasons_of(run, exam.loader, unloadable)
        reasons += _slowness(run, exam.plan, endless)
        if exam.loader.is_wasm and any(mark.verdict is not Verdict.UNWRITTEN for mark in failed):
            reasons += short_hashes(exam.sources.values())
    return as_notes(reasons)


def as_notes(reasons: Iterable[str]) -> list[Note]:
    return [
        Note(NoteKind.LOST_POINTS, f"{each} A person should look.") for each in dict.fromkeys(reasons) if each
    ]


def _left_to_extra_credit(marking: Marking) -> Iterator[str]:
    """A faulty extra-credit function costs nothing, so its stand-in could do required work for free."""
    plan = marking.exam.plan
    optional = {name for name, run in marking.runs.items() if run.fails and run.essential[0].check.extra}
    for mark in marking.marks.values():
        function = mark.check.function
        if plan.reference and mark.passed and mark.check.counted and not mark.check.extra:
            for helper in sorted(mark.used & optional):
                if not _reference_uses(plan, function, helper):
                    yield (
                        f"{function} passes with a right {helper} in place of the student's, "
                        "which is extra credit and does not work."
                    )


def _reference_uses(plan: Plan, function: str, helper: str) -> bool:
    statements = (each for text in plan.reference.values() for each in ast.parse(text).body)
    names = (Names(set(defined_names(each)), mentioned_names(each)) for each in statements)
    return helper.rpartition(".")[2] in needed_names([function.partition(".")[0]], names)


def _reasons_of_ours(mark: Mark, accident: Accident | None, exam: Examination) -> Iterator[str]:
    """Where a comparison, a stand-in or the runner may be to blame."""
    function = mark.check.function
    for outcome in mark.tried:
        yield outcome.comparison.review_reason(outcome.answered, exam.domain)
        if mark.failures:
            for helper in sorted(outcome.transcript.misfits):
                yield f"{function} may have lost points only because a right {helper} does not fit this work."
    if accident is None:
        return
    if accident.kind is CrashKind.INTERNAL:
        yield "Points were lost where the grader's own code failed beside the student's."
    for helper in sorted(mark.used):
        if _needs_own(helper, function, accident, exam):
            yield f"{function} may have lost points only because it needs the student's own {helper}."
        if _overran(mark) and not _overran(exam.as_handed_in.get(mark.check.id)):
            yield f"{function} may have run out of time only because a right {helper} takes longer."


def _overran(mark: Mark | None) -> bool:
    accidents = (failure.accident for failure in mark.failures if failure.accident) if mark else ()
    return any(accident.kind is CrashKind.OVERRUN for accident in accidents)


def _needs_own(helper: str, function: str, accident: Accident, exam: Examination) -> bool:
    """A stand-in for a class has what the handout asks for, in the reference's types, and nothing more."""
    if function.startswith(f"{helper}.") and _WRONG_TYPE.search(accident.error):
        return True
    lacking = _LACKING.search(accident.error)
    if not lacking or lacking[1] != helper.partition(".")[0]:
        return False
    added = re.compile(rf"\b(?:def\s+|self\.)(?:{lacking[2]}|{lacking[2].removeprefix(f'_{lacking[1]}')})\b")
    code = "\n".join(source.text for source in exam.sources.values())
    return bool(added.search(_without_other_classes(lacking[1], code)))


def _without_other_classes(name: str, code: str) -> str:
    """Any that may be a base stays. So do all, if the student's class is under another name."""
    headings = _CLASS.findall(code)
    kept = {name, *re.findall(r"\w+", " ".join(bases for _, bases in headings))}
    is_found = any(own == name for own, _ in headings)
    return _CLASS.sub(lambda found: found[0] if found[1] in kept else "", code) if is_found else code


def _outside_reasons_of(run: Run, loader: Loader, unloadable: Accident | None) -> Iterator[str]:
    """For a function that lost points. ``unloadable`` is why its definition failed, if it did."""
    function, failed = run.marks[0].check.function, [mark for mark in run.marks if not mark.passed]
    accidents = {
        (failure.accident, mark.check.hidden): None
        for mark in failed
        for failure in mark.failures
        if failure.accident
    }
    has_caught = any(map(_caught_a_refusal, failed))
    yield from outside_reasons(
        function, [(unloadable, False)] if unloadable else accidents, has_caught, loader
    )
    if any(mark.verdict is Verdict.UNWRITTEN for mark in failed):
        yield from _not_run(function.partition(".")[0], loader.sources)


def outside_reasons(
    function: str, accidents: Iterable[tuple[Accident, bool]], has_caught_refusal: bool, loader: Loader
) -> Iterator[str]:
    """Each accident comes with whether its check is hidden, where its text could give a case away."""
    sources = loader.sources
    found: dict[str, str] = {}
    for accident, is_hidden in accidents:
        if cause := _cause(accident, loader):
            found.setdefault(cause, "" if is_hidden else _detail(locate(accident.frames, sources), accident))
        elif (name := _UNDEFINED.match(accident.error)) and not is_hidden:
            yield from _not_run(name[1], sources)
    if has_caught_refusal:
        found.setdefault(
            _REFUSED, f": {function if is_script(function) else function + '()'} caught the error"
        )
    yield from (f"Points were lost to {cause}{detail}." for cause, detail in found.items())

    for place, accident in loader.setbacks(function):
        cause = _cause(accident, loader) or _top_level_cause(accident, sources)
        if cause and cause not in found:
            yield f"Points may have been lost to {cause}{_detail(place, accident)}."


def _cause(accident: Accident, loader: Loader) -> str:
    _, ours = python_version(loader.is_wasm)
    if accident.kind is CrashKind.SYNTAX:
        version = version_with_syntax(_lines_round(accident, loader.sources, before=3), ours)
    else:
        version = version_with_feature(accident.error, ours)
    if version:
        return f"code that needs Python {version}, where the grader has 3.{ours}"
    if version := version_without_feature(accident.error, ours):
        return f"code that works only before Python {version}, where the grader has 3.{ours}"
    if loader.is_wasm and (cause := cause_in_wasm(accident)):
        return cause
    # Work that raises the limit gets only so much of it, and in WebAssembly less still.
    texts = (each.text for each in loader.sources.values())
    if accident.kind is CrashKind.RECURSION and any("setrecursionlimit" in text for text in texts):
        return "what may be a limit of the grader's on the depth of calls"
    return _CAUSES.get(accident.kind, "")


def _top_level_cause(accident: Accident, sources: Sources) -> str:
    if accident.hit_limit:
        return "" if may_be_endless(accident, sources) else _LIMIT
    if _COMMAND_LINE.search("".join(_lines_round(accident, sources))):
        return "a command line or a setting that the grader does not give"
    return _TOP_LEVEL_CAUSES.get(accident.kind, "")


def _detail(place: Location | None, accident: Accident) -> str:
    return f": {place} {first_sentence(accident.sentence)}" if place else ""


def _lines_round(accident: Accident, sources: Sources, before: int = 0) -> list[str]:
    own = [frame for frame in accident.frames if frame.path in sources]
    if not own:
        return []
    return sources[own[-1].path].lines[max(own[-1].line - 1 - before, 0) : own[-1].line]


def _caught_a_refusal(mark: Mark) -> bool:
    answers = (answer for outcome in mark.tried for answer in outcome.transcript.answers)
    return any(answer.notes and answer.notes.get("refused") for answer in answers)


def _not_run(name: str, sources: Sources) -> Iterator[str]:
    for source in sources.values():
        for defined, cell, kind in source.not_run:
            if defined == name:
                yield f"{name} is in {source.origin}, cell {cell}, but that is a {kind} cell and is not run."


def _slowness(run: Run, plan: Plan, endless: Collection[str]) -> Iterator[str]:
    """For a function that lost points. Extra credit may well be for speed, so it raises no doubt."""
    function = plan.spoken(run.marks[0].check.function)
    marks = [mark for mark in run.marks if not mark.check.extra]
    failures = [failure for mark in marks for outcome in mark.tried for failure in outcome.failures]
    has_wrong_answer = any(not (failure.accident and failure.accident.hit_limit) for failure in failures)
    is_wrong = has_wrong_answer or any(mark.check.id in endless for mark in marks)
    stopped = [each for mark in marks if mark.check.counted for each in mark.tried if each.hit_limit]
    for outcome in stopped:
        stop = outcome.failures[-1]
        assert stop.accident
        if not is_wrong:
            doing = _SLOW_WAYS.get(stop.accident.kind, "computes")
            yield (
                f"{function} may be right and only slow: it gave no wrong answer, "
                f"but {doing} so much that it was stopped at the limit."
            )
        elif stop.accident.was_answering and 2 * stop.position > len(outcome.body.questions):
            # On a faster machine it would have finished, and earned partial credit.
            yield f"{function} is wrong, but also lost its partial credit by being a little too slow."
