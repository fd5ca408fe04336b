"""Top-level statements that went wrong, and which graded names rely on each.

An import or an assignment that was skipped shows only later, as a NameError or a wrong answer. The judge
needs the connection, to tell whether points were lost to the grader's surroundings.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import ModuleType

from grader.model.messages import CrashReport
from grader.runner.parsing import Broken, Statement
from grader.source.names import (
    bound_names,
    called_names,
    changed_names,
    defined_names,
    globals_changed,
    globals_read,
    reached_from,
    root_name,
)
from grader.source.slicing import Names, needed_names
from grader.source.statements import DEFINITIONS, IMPORTS, is_star_import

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
            names = self._names.get(statement) or _names_of(statement, set(), {})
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
        """What each statement provides and uses. All the student's modules count as one namespace."""
        sound = [each for each in self.statements if not isinstance(each, Broken)]
        modules = {name for each in sound if isinstance(each, ast.Import) for name in bound_names(each)}
        functions = {each.name: each for each in sound if isinstance(each, ast.FunctionDef)}
        return {statement: _names_of(statement, modules, functions) for statement in self.statements}


def _names_of(statement: Statement, modules: set[str], functions: Mapping[str, ast.FunctionDef]) -> Names:
    if isinstance(statement, Broken):
        provides = {statement.name} if statement.name else set(_ASSIGNED.findall(statement.text))
        return Names(provides, _used_across_modules(statement.rest, modules) if statement.rest else set())
    provides, uses = changed_names(statement), _used_across_modules(statement, modules)
    if is_star_import(statement):
        provides.add("*")
    elif not isinstance(statement, (*DEFINITIONS, ast.Import)):
        for name in uses & functions.keys():
            provides |= globals_changed(functions[name])  # ``load_table()`` may fill a global.
        provides -= modules  # ``random.choice(...)`` is no change to ``random``.
    return Names(provides, uses)


def _used_across_modules(statement: ast.stmt, modules: set[str]) -> set[str]:
    """Its globals, and the ``TABLE`` of ``helpers.TABLE`` or of ``from helpers import TABLE as T``."""
    used = globals_read(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute) and root_name(node.value) in modules:
            used.add(node.attr)
        elif isinstance(node, ast.alias) and not isinstance(statement, DEFINITIONS):
            used.add(node.name)
    return used
