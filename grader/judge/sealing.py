"""What may leave a child that has stand-ins: a verdict for each case, and a line of the student's own files.

Such a child holds a part of the solution, and the student's code in it could print, return or raise that. So
its answers are judged as any others are, but all that feedback says of them is in our own fixed words.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from grader.compare.base import Finding
from grader.judge.accidents import Accident
from grader.model.explanation import Explanation
from grader.model.messages import CrashKind, Notes
from grader.model.result import Verdict

_WRONG = "gives a wrong answer."
_SENTENCES = {Verdict.WRONG: _WRONG, Verdict.UNWRITTEN: "needs something that is not written yet."}


def sealed_accident(accident: Accident, functions: Collection[str]) -> Accident:
    """Its ``error`` and ``signature`` stay, to decide things by. Neither is ever shown.

    A frame keeps its function's name only if that is one of the graded ``functions``.
    """
    known = {"__init__", *(name.rpartition(".")[2] for name in functions)}
    frames = tuple(
        replace(frame, function=frame.function if frame.function in known else "", count=1)
        for frame in accident.frames
    )
    # The words for a limit are already our own.
    is_ours = accident.hit_limit or accident.kind is CrashKind.OVERRUN
    sentence = accident.sentence if is_ours else _SENTENCES.get(accident.verdict, "raises an error.")
    return replace(accident, sentence=sentence, actual="", frames=frames, needs="")


def sealed_finding(finding: Finding) -> Finding:
    if finding.credit == 1 and not finding.remark:
        return finding
    return replace(finding, explain=lambda: Explanation(_WRONG, ""), remark="")


def sealed_notes(notes: Notes) -> Notes:
    return {"returned": notes["returned"]} if "returned" in notes else {}


def is_in_the_work(attribute: str, texts: Iterable[str]) -> bool:
    """Whether the student wrote this name, as in ``position.rows``. Only then may it be passed on."""
    words = {word for text in texts for word in re.findall(r"\w+", text)}

    def is_written(name: str) -> bool:
        # Python stores the ``__rows`` of a class ``Nim`` as ``_Nim__rows``.
        owner, _, private = name.partition("__")
        return name in words or {owner.removeprefix("_"), f"__{private}"} <= words

    return attribute.count(".") <= 1 and all(map(is_written, attribute.split(".")))
