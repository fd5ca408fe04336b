"""Recognising lost points that may be due to WebAssembly, and that the usual Python would not have cost."""

import importlib
import re
from collections.abc import Iterable, Iterator

from grader.judge.accidents import Accident
from grader.model.messages import CrashKind
from grader.model.submission import Source

# Modules that lack some of their functions there. Only these are imported to see, since a child names them.
_SYSTEM_MODULES = ("os", "time", "signal", "threading", "hashlib", "select", "socket", "sys", "locale")
# A student's system may have these, although the grader's does not.
_NOT_EVERYWHERE = ("fork", "getloadavg", "pause", "sched_getaffinity", "tzset")
_LACKING = (
    r"module '(?P<module>\w+)' has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<module>\w+)'",
)
_CALL_OF_HASH = re.compile(r"^[^#\n]*(?:(?<![\w.])(?<!def )hash|\.__hash__)\(", re.MULTILINE)
_HASH_METHOD = re.compile(r"^([ \t]*)def __hash__\b.*(?:\n(?:\1[ \t].*)?)*", re.MULTILINE)


def cause_in_wasm(accident: Accident) -> str:
    """It follows "Points were lost to". Nothing, if the accident would have happened anywhere."""
    for found in filter(None, (re.search(form, accident.error) for form in _LACKING)):
        module, name = found["module"], found["name"]
        if module in _SYSTEM_MODULES and (
            name in _NOT_EVERYWHERE or hasattr(importlib.import_module(module), name)
        ):
            return "something that the WebAssembly sandbox lacks"
    if accident.kind is CrashKind.DIED and accident.actual == "SIGSEGV":
        return "what may be a limit of the WebAssembly sandbox"
    return ""


def short_hashes(sources: Iterable[Source]) -> Iterator[str]:
    """A table whose keys are hashes can mix two states up. A ``__hash__`` method does no such harm."""
    for source in sources:
        if _CALL_OF_HASH.search(_HASH_METHOD.sub("", source.text)):
            yield (
                f"{source.origin} calls hash(), which has only 32 bits in the WebAssembly sandbox. "
                "If it takes equal hashes for equal states, that may be why points were lost."
            )
