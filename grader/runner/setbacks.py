"""Top-level statements that went wrong, and which graded names rely on each.

An import or an assignment that was skipped shows only later, as a NameError or a wrong answer. The judge
needs the connection, to tell whether points were lost to the grader's surroundings.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from types import ModuleType

from grader.model.messages import CrashReport
from grader.runner.parsing import Broken, Statement
from grader.source.names import (
    called_names,
    defined_names,
    globals_read,
    reached_from,
    top_level_names,
)
from grader.source.slicing import Names, needed_names
from grader.source.statements import DEFINITIONS, IMPORTS

Place = tuple[str, int]

_ASSIGNED = re.compile(r"^\s*(?:type\s+)?(\w+)\s*[:=\[]", re.MULTILINE)


class Setbacks:
    def __init__(self, modules: list[ModuleType]) -> None:
        self._modules = modules
        self.statements: list[Statement] = []
        """Those of all the student's modules."""
        self._troubled: list[tuple[Place, Statement, set[str]]] = []
        self.unset: dict[str, CrashReport | None] = {}
        """The variables that a skipped statement would have set or changed, with its crash if it had one."""

    def add_statements(self, statements: Iterable[Statement]) -> None:
        self.statements += statements
        vars(self).pop("_names", None)

    def skipped(self, statement: Statement, crash: CrashReport | None = None) -> None:
        """A definition or an import leaves a placeholder instead, which carries its own crash."""
        if not isinstance(statement, DEFINITIONS + IMPORTS) and not getattr(statement, "name", None):
            names = self._names.get(statement) or _names_of([statement])[statement]
            self.unset |= dict.fromkeys(names.provides, crash)

    def ran(self, statement: ast.stmt) -> None:
        for name in defined_names(statement) if self.unset else ():
            self.unset.pop(name, None)

    def causes_of(self, statement: Statement) -> list[CrashReport | None]:
        """The skipped statements that this one builds on. Its own failure then says nothing of the work."""
        if not self.unset or isinstance(statement, (Broken, *DEFINITIONS)):
            return []
        used = reached_from(globals_read(statement), self.statements)
        return [crash for name, crash in self.unset.items() if name in used]

    def add(self, path: str, statement: Statement, names: Iterable[str] = ()) -> None:
        """``names`` are the ones in doubt, where that is not all that the statement changes."""
        self._troubled.append(((path, statement.lineno), statement, set(names)))

    def behind(self, name: str) -> list[Place]:
        """The troubled statements that a graded name relies on, directly or through others."""
        if not self._troubled:
            return []
        needed = needed_names([name], self._names.values())
        undefined = needed.difference(vars(builtins), *map(vars, self._modules))
        places = []
        for place, statement, names_in_doubt in self._troubled:
            provides = names_in_doubt or self._names[statement].provides
            # A star import that failed may have been the source of any name that is undefined.
            if not needed.isdisjoint(provides) or (undefined and "*" in provides):
                places.append(place)
        return places

    def called_in_advance(self, name: str) -> set[str]:
        """What was called while loading, to work out a value that a graded name relies on."""
        steps = [each for each in self.statements if not isinstance(each, (Broken, *DEFINITIONS))]
        calls = {step: called for step in steps if (called := called_names(step))}
        if not calls:
            return set()
        needed = needed_names([name], self._names.values())
        found: set[str] = set()
        for step, called in calls.items():
            if not needed.isdisjoint(self._names[step].provides):
                found |= called
        return reached_from(found, self.statements) if found else found

    @cached_property
    def _names(self) -> dict[Statement, Names]:
        return _names_of(self.statements)


def _names_of(statements: Sequence[Statement]) -> dict[Statement, Names]:
    """What each provides and uses, even where it has a syntax error."""
    sound = [each for each in statements if not isinstance(each, Broken)]
    broken = [each for each in statements if isinstance(each, Broken)]
    found = top_level_names([*sound, *(each.rest for each in broken if each.rest)])
    names: dict[Statement, Names] = {each: found[each] for each in sound}
    for each in broken:
        provides = {each.name} if each.name else set(_ASSIGNED.findall(each.text))
        names[each] = Names(provides, found[each.rest].uses if each.rest else set())
    return names
