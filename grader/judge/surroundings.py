"""Telling when points may have been lost to where the work was run, and not to the work."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping

from grader.judge.accidents import Accident, locate, may_be_endless
from grader.judge.loading import Loader
from grader.judge.marks import Mark, Run
from grader.judge.newer_python import version_with_feature, version_with_syntax
from grader.model.result import Location, Verdict
from grader.model.submission import Source
from grader.sandbox.process import Cause

Sources = Mapping[str, Source]

_REFUSED = "something that the grader's sandbox does not allow"
_CAUSES = {
    "module": "a module that is not installed here",
    "process": "code that may be right but cannot run here",
    "refused": _REFUSED,
    "no file": "a file that is not here under that name",
}
# In a function these are the student's fault. At the top level, the student's own run would get past them.
_TOP_LEVEL_CAUSES = {
    "input": "a question that nobody was there to answer",
    "rebound": "the order in which the notebook's cells were run",
    "order": "the order in which the notebook's cells were run",
}
_LIMIT = "the grader's limits"
_SLOW_WAYS = {Cause.WALL.name: "sleeps or waits", Cause.OUTPUT.name: "prints"}
_COMMAND_LINE = re.compile(r"\b(?:argv|environ|getenv|parse_args|stdin)\b")
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


def outside_reasons(run: Run, loader: Loader, unloadable: Accident | None) -> Iterator[str]:
    """For a function that lost points. ``unloadable`` is why its definition failed, if it did."""
    function, sources = run.marks[0].check.function, loader.sources
    failed = [mark for mark in run.marks if not mark.passed]
    # What the child says of a hidden case could give that case away.
    accidents = {
        (failure.accident, mark.check.hidden): None
        for mark in failed
        for failure in mark.failures
        if failure.accident
    }
    found: dict[str, str] = {}
    for accident, is_hidden in [(unloadable, False)] if unloadable else accidents:
        if cause := _cause(accident, sources):
            found.setdefault(cause, "" if is_hidden else _detail(locate(accident.frames, sources), accident))
        elif (name := _UNDEFINED.match(accident.signature)) and not is_hidden:
            yield from _not_run(name[1], sources)
    if any(map(_caught_a_refusal, failed)):
        found.setdefault(_REFUSED, f": {function}() caught the error")
    yield from (f"Points were lost to {cause}{detail}." for cause, detail in found.items())

    for place, accident in loader.setbacks(function):
        cause = _cause(accident, sources) or _top_level_cause(accident, sources)
        if cause and cause not in found:
            yield f"Points may have been lost to {cause}{_detail(place, accident)}."
    if any(mark.verdict is Verdict.UNWRITTEN for mark in failed):
        yield from _not_run(function.partition(".")[0], sources)


def _cause(accident: Accident, sources: Sources) -> str:
    if accident.cause == "syntax":
        version = version_with_syntax(_lines_round(accident, sources, before=3))
    else:
        version = version_with_feature(accident.sentence)
    if version:
        return f"code that needs Python {version}, where the grader has 3.{sys.version_info.minor}"
    return _CAUSES.get(accident.cause, "")


def _top_level_cause(accident: Accident, sources: Sources) -> str:
    if accident.hit_limit:
        return "" if may_be_endless(accident, sources) else _LIMIT
    if _COMMAND_LINE.search("".join(_lines_round(accident, sources))):
        return "a command line or a setting that the grader does not give"
    return _TOP_LEVEL_CAUSES.get(accident.cause, "")


def _detail(place: Location | None, accident: Accident) -> str:
    return f": {place} {accident.sentence.partition('. ')[0].rstrip('.')}" if place else ""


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


def slowness(run: Run, endless: Collection[str]) -> Iterator[str]:
    """For a function that lost points. ``endless`` has the ids of the checks that it would never finish."""
    function = run.marks[0].check.function
    failures = [failure for mark in run.marks for outcome in mark.tried for failure in outcome.failures]
    is_wrong = any(not (failure.accident and failure.accident.hit_limit) for failure in failures)
    is_wrong |= any(mark.check.id in endless for mark in run.marks)
    stopped = [each for mark in run.marks if mark.check.counted for each in mark.tried if each.hit_limit]
    for outcome in stopped:
        stop = outcome.failures[-1]
        assert stop.accident
        if not is_wrong:
            doing = _SLOW_WAYS.get(stop.accident.cause, "computes")
            yield (
                f"{function}() may be right and only slow: it gave no wrong answer, "
                f"but {doing} so much that it was stopped at the limit."
            )
        elif stop.accident.was_answering and 2 * stop.position > len(outcome.route.questions):
            # On a faster machine it would have finished, and earned partial credit.
            yield f"{function}() is wrong, but also lost its partial credit by being a little too slow."
