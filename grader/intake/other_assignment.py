"""Telling the work of another assignment from an unfinished attempt at this one.

Two assignments can share names such as ``minimax``, so finding those settles nothing. Work is doubted when it
lacks something, and has more that is foreign to the skeleton than follows it.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from grader.intake.choose_definitions import ChosenDefinitions
from grader.intake.imports import Finder
from grader.intake.names import listed, quoted
from grader.intake.scan import How, Scan, scan
from grader.intake.scripts import Likeness, Script
from grader.model.note import Note, NoteKind
from grader.model.stubs import is_idle
from grader.model.submission import Outline, Wanted, checksum
from grader.source.blocks import Line

_DEF = re.compile(r"(?:async\s+)?def\s+(\w+)\s*(.*)")
_MOST_CHARACTERS = 2000
_scan_skeleton = lru_cache(maxsize=64)(scan)


class _Fit(IntEnum):
    """How a definition compares with the skeleton's."""

    CLASHES = 0
    """It cannot be called as the skeleton's is."""
    POSSIBLE = 1
    SAME = 2
    """It has the skeleton's parameters or methods, by name."""


def is_skeleton(script: Script, outline: Outline) -> bool:
    return checksum(script.text) in map(checksum, outline.skeleton.values())


def other_assignment(
    scripts: Sequence[Script], choice: ChosenDefinitions, outline: Outline, finder: Finder
) -> list[Note]:
    """A doubt, if these scripts look like the work of another assignment."""
    skeletons = {file: _scan_skeleton(text) for file, text in outline.skeleton.items()}
    # Tests and scratch files are no evidence, unless they are all that there is.
    least_aside = min(script.aside for script in scripts)
    # An untouched skeleton may lie beside anything, so it is no evidence. Nor are stubs beside it.
    untouched = {script for script in scripts if is_skeleton(script, outline)}
    scripts = [s for s in scripts if s not in untouched and (not untouched or _has_work(s))]
    homes = {wanted: home for wanted in outline.wanted if (home := choice.homes.get(wanted.name)) in scripts}
    fits = {
        wanted: _fit(wanted, home.scan, skeletons.get(wanted.file, Scan())) for wanted, home in homes.items()
    }
    clashing = [wanted for wanted, fit in fits.items() if fit is _Fit.CLASHES]
    if len(homes) == len(outline.wanted) > len(clashing):
        return []

    ours = {homes[wanted] for wanted, fit in fits.items() if fit is _Fit.SAME}
    ours -= {homes[wanted] for wanted in clashing}
    known = {name for wanted in outline.wanted for name in (wanted.name, *wanted.spellings)}
    known.update(*(skeleton.bindings for skeleton in skeletons.values()))
    foreign = dict.fromkeys(
        name
        for script in _unrelated(scripts, ours, finder)
        if script.aside == least_aside
        for name, bindings in script.scan.bindings.items()
        if bindings[-1].how is How.DEFINED
        and name not in known
        and not name.startswith(("_", "test", "main"))
    )
    # A name scores a point each for being callable, declared as handed out, and in the right file.
    signs_for = sum(fits.values()) + sum(
        home.likeness(wanted.file) >= Likeness.VARIANT for wanted, home in homes.items()
    )
    if not foreign or len(foreign) + len(clashing) <= max(signs_for, 1):
        return []
    defined = listed(map(quoted, foreign), 3)
    asked = listed(wanted.name for wanted in outline.wanted if not fits.get(wanted))
    evidence = f"it has no {asked} as asked for here, and defines {defined}"
    return [Note(NoteKind.OTHER_ASSIGNMENT, f"This may be the work of another assignment: {evidence}.")]


def _has_work(script: Script) -> bool:
    defined = (each for found in script.scan.bindings.values() for each in found if each.how is How.DEFINED)
    return any(not is_idle(line.code) for each in defined for line in each.lines if line.code[-1:] != ":")


def _unrelated(scripts: Sequence[Script], ours: set[Script], finder: Finder) -> list[Script]:
    """Leaves out this assignment's files, the helpers that they import, and whatever only tries them out."""
    imported = {
        script: {found.script for each in script.scan.imports if (found := finder.find(script, each.module))}
        for script in (scripts if ours else ())
    }
    related = ours.union(*(imported[script] for script in ours))
    related.update(script for script, targets in imported.items() if targets & ours)
    return [script for script in scripts if script not in related]


def _fit(wanted: Wanted, work: Scan, skeleton: Scan) -> _Fit:
    theirs, asked = _signatures(wanted, work), _signatures(wanted, skeleton)
    methods = {name for name in asked if name and not name.startswith("_")}
    if 2 * len(methods & theirs.keys()) > len(methods):
        return _Fit.SAME
    if "" not in theirs or "" not in asked:
        return _Fit.POSSIBLE
    given, taken = ([each.partition("=")[0] for each in side[""]] for side in (asked, theirs))
    if given == taken:
        return _Fit.SAME
    required = sum("=" not in each for each in theirs[""])
    is_open = any(each.startswith("*") for each in (*given, *taken))
    return _Fit.POSSIBLE if is_open or required <= len(given) <= len(taken) else _Fit.CLASHES


def _signatures(wanted: Wanted, found: Scan) -> dict[str, list[str]]:
    """Each method's parameters, by its name. The function's own, or the constructor's, are under ``""``."""
    bindings = (
        binding for name in (wanted.name, *wanted.spellings) for binding in found.bindings.get(name, ())
    )
    defined = [binding.lines for binding in bindings if binding.how is How.DEFINED]
    lines: Sequence[Line] = defined[-1] if defined else ()
    if lines and (header := _DEF.match(lines[0].code)):
        return {"": _parameters(header[2])}
    headers = filter(None, (_DEF.match(line.code) for line in lines))
    return {"" if header[1] == "__init__" else header[1]: _parameters(header[2]) for header in headers}


def _parameters(header: str) -> list[str]:
    """``(a: list[int], b=(1, 2)) -> int:`` gives ``a`` and ``b=``."""
    depth, outermost = 0, ""
    for character in header[header.find("(") :][:_MOST_CHARACTERS]:
        depth += (character in "([{") - (character in ")]}")
        if not depth:
            break
        if depth == 1:
            outermost += character
    named = ((re.search(r"\**\w+", each), "=" in each) for each in outermost.split(","))
    return [f"{name[0]}=" if has_default else name[0] for name, has_default in named if name]
