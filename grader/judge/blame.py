"""Which line a failed check points to, once the search for repairs has had its say."""

from collections.abc import Mapping
from dataclasses import replace

from grader.judge.loading import Defined
from grader.model.result import CheckResult, Location, Verdict
from grader.model.submission import Source
from grader.repair.search import Suspect

_SENTENCES = {
    "logic": "One small change to the line shown puts it right.",
    "trials": "The line shown is the likeliest place: changes there come nearest to putting it right.",
    "spectrum": "The failing cases run the line shown, and most of the passing ones do not.",
}


def blamed(result: CheckResult, suspect: Suspect, sources: Mapping[str, Source]) -> CheckResult:
    """A repair is better evidence than the line of a crash, which is better than any other."""
    if result.traceback and suspect.evidence not in ("slip", "logic"):
        return result
    places = [sources[path].locate(line) for path, line in suspect.lines]
    location = result.location if result.location in places or not places else places[0]
    result = replace(result, location=location, definition=None)
    if suspect.evidence != "slip":
        return replace(result, message=f"{result.message} {_SENTENCES[suspect.evidence]}")
    # Work that only looks unwritten, through a slip, must not be told that it is.
    sentences = [result.message] * (result.verdict is not Verdict.UNWRITTEN) + list(suspect.slips)
    return replace(result, message=" ".join(sentences), cause=result.cause or "slip")


def is_class(function: str) -> bool:
    return function[0].isupper() and "." not in function


def definition_of(function: str, defined: Defined, sources: Mapping[str, Source]) -> Location | None:
    """Where a graded function starts. The fault of a class may be in any of its members."""
    for frame in (frame for frame in defined.frames if frame.path in sources):
        lines = list(enumerate(sources[frame.path].lines[: frame.line], 1))
        headings = [number for number, text in lines if is_class(function) and text.startswith("class ")]
        return sources[frame.path].locate(headings[-1] if headings else frame.line)
    return None
