"""Every place where a wanted name is defined, and how much work stands there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.intake.imports import Finder
from grader.intake.scan import Binding, How, scan
from grader.intake.scripts import Likeness, Script
from grader.model.module_names import is_script
from grader.model.stubs import is_idle
from grader.model.submission import Outline, Wanted
from grader.source.blocks import Line, logical_lines

_NAME = re.compile(r"\w+")
_HEADERS = ("def ", "class ", "async def ")
_MAX_HOPS = 16


class Strength(IntEnum):
    UNLIKELY = 0
    """A variable that happens to have the name, or an import of something that is not there."""
    STUB = 1
    WRITTEN = 2


@dataclass(eq=False)
class Definition:
    script: Script
    lines: Sequence[Line]
    work: int
    """Lines of the student's own."""
    gaps: int
    """Places that are still marked as not written."""

    @cached_property
    def fingerprint(self) -> str:
        """Its code and that of the helpers which it uses, without comments, docstrings or spacing."""
        bindings = self.script.scan.bindings
        lines, seen = list(self.lines), {line.number for line in self.lines}
        for line in lines:  # Grows on the way.
            for name in _NAME.findall(line.code):
                helper = bindings[name][-1] if name in bindings else None
                if helper and helper.how is not How.IMPORTED and helper.lines[0].number not in seen:
                    seen.add(helper.lines[0].number)
                    lines += helper.lines
        return "\n".join(f"{line.indent} {''.join(line.code.split())}" for line in lines if line.code != '""')


class Candidate(NamedTuple):
    script: Script
    """Where the name can be taken from. It may only import the definition."""
    definition: Definition
    strength: Strength
    likeness: Likeness


def candidates(
    wanted: Wanted, scripts: Sequence[Script], outline: Outline, finder: Finder
) -> list[Candidate]:
    if is_script(wanted.name):
        return _programs(wanted.file, scripts, outline)
    supplied = _supplied(outline.skeleton.get(wanted.file, ""))
    # Many scripts can import one definition.
    definitions: dict[tuple[Script, str], Definition] = {}

    def candidate(script: Script, name: str) -> Candidate | None:
        bindings = script.scan.bindings.get(name, [])
        if not bindings and "*" not in script.scan.bindings:
            return None
        likeness = script.likeness(wanted.file)
        is_named = likeness >= Likeness.VARIANT
        # Elsewhere an import only uses the name, unless it gives that name to something called otherwise.
        may_import = is_named or any(binding.source[1] not in ("", name) for binding in bindings)
        place = (may_import and _follow(script, name, finder, set())) or (script, name)
        own = _own(*place)
        if not own and not (bindings and may_import):
            return None
        if place not in definitions:
            definitions[place] = _definition(place[0], own, supplied)
        strength = Strength.WRITTEN if definitions[place].work else Strength.STUB
        if not own or (not is_named and all(binding.how is How.COMPUTED for binding in own)):
            strength = Strength.UNLIKELY
        return Candidate(script, definitions[place], strength, likeness)

    # Two files of the skeleton may each define a ``main``, and only one of those is graded.
    namesakes = [file for file, text in outline.skeleton.items() if wanted.name in _defined(text)]
    found = []
    for script in scripts:
        least = max(script.likeness(wanted.file) + 1, Likeness.VARIANT)
        if any(script.likeness(file) >= least for file in namesakes):
            continue
        here = [one for name in (wanted.name, *wanted.spellings) if (one := candidate(script, name))]
        if here:
            found.append(max(here, key=lambda one: one.strength))
    return found


def _programs(file: str, scripts: Sequence[Script], outline: Outline) -> list[Candidate]:
    """A program has no name in it to look for, so the file's own name must do.

    Where the assignment has one file and none of that name has work in it, any that is not imported will do.
    """
    supplied = {line.code for line in _lines(outline.skeleton.get(file, ""))}

    def candidate(script: Script) -> Candidate:
        lines = _lines(script.text)
        work = sum(line.code not in supplied and not is_idle(_body(line.code)) for line in lines)
        definition = Definition(
            script, lines, work, sum("raise NotImplemented" in line.code for line in lines)
        )
        return Candidate(
            script, definition, Strength.WRITTEN if work else Strength.STUB, script.likeness(file)
        )

    def closest(script: Script) -> Likeness:
        return max(map(script.likeness, [file, *outline.skeleton]))

    imported = {each.module.rpartition(".")[2] for script in scripts for each in script.scan.imports}
    mains = [each for each in scripts if each.likeness(file) >= Likeness.VARIANT or each.stem not in imported]
    found = [
        candidate(script) for script in mains if Likeness.NONE < script.likeness(file) == closest(script)
    ]
    if len(outline.skeleton) == 1 and not any(each.definition.work for each in found):
        others = (each for each in mains if not each.aside and not any(map(each.is_copy_of, outline.given)))
        found += [candidate(script) for script in others if not script.likeness(file)]
    return found


def _lines(text: str) -> list[Line]:
    rows = text.split("\n")
    return logical_lines(rows, 1, len(rows))


@lru_cache(maxsize=64)
def _supplied(skeleton: str) -> frozenset[str]:
    bindings = scan(skeleton).bindings.values()
    return frozenset(line.code for each in bindings for binding in each for line in binding.lines)


@lru_cache(maxsize=64)
def _defined(skeleton: str) -> frozenset[str]:
    bindings = scan(skeleton).bindings.items()
    return frozenset(name for name, each in bindings if each[-1].how is How.DEFINED)


def _own(script: Script, name: str) -> list[Binding]:
    return [binding for binding in script.scan.bindings.get(name, ()) if binding.how is not How.IMPORTED]


def _definition(script: Script, bindings: list[Binding], supplied: frozenset[str]) -> Definition:
    # The last definition wins. An assignment after it may only wrap it, as in ``f = cache(f)``.
    last = max((place for place, binding in enumerate(bindings) if binding.how is How.DEFINED), default=0)
    lines = [line for binding in bindings[last:] for line in binding.lines]
    work = sum(line.code not in supplied and not is_idle(_body(line.code)) for line in lines)
    return Definition(script, lines, work, sum("raise NotImplemented" in line.code for line in lines))


def does_work(lines: Sequence[Line]) -> bool:
    return not all(is_idle(_body(line.code)) for line in lines)


def _body(code: str) -> str:
    """A line, less the ``def`` or ``class`` header that it may begin with."""
    if not code.startswith(_HEADERS):
        return code
    if code.endswith(":"):
        return ""
    return code[code.find(":", code.find(")") + 1) + 1 :].strip()


def _follow(
    script: Script, name: str, finder: Finder, visited: set[tuple[Script, str]]
) -> tuple[Script, str] | None:
    """The script whose own statements give a name its final value here, and what it is called there."""
    if (script, name) in visited or len(visited) >= _MAX_HOPS:
        return None
    visited.add((script, name))
    bindings = [*script.scan.bindings.get(name, ()), *script.scan.bindings.get("*", ())]
    for binding in sorted(bindings, key=lambda binding: -binding.lines[0].number):
        if binding.how is not How.IMPORTED:
            return script, name
        module, there = binding.source
        found = finder.find(script, module)
        if found and (end := _follow(found.script, name if there == "*" else there, finder, visited)):
            return end
    return None
