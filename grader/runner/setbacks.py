"""Top-level statements that went wrong, and which graded names rely on each.

An import or an assignment that was skipped shows only later, as a NameError or a wrong answer. The judge
needs the connection, to tell whether points were lost to the grader's surroundings.
"""

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

from grader.runner.blocks import Broken
from grader.runner.names import (
    DEFINITIONS,
    bound_names,
    called_names,
    changed_names,
    globals_changed,
    globals_read,
    reached_from,
)

Place = tuple[str, int]
Statement = ast.stmt | Broken

_ASSIGNED = re.compile(r"^\s*(?:type\s+)?(\w+)\s*[:=\[]", re.MULTILINE)


@dataclass(frozen=True)
class _Effect:
    reads: set[str]
    changes: set[str]


class Setbacks:
    def __init__(self, modules: list[ModuleType]) -> None:
        self._modules = modules
        self.statements: list[Statement] = []
        """Those of all the student's modules."""
        self._troubled: list[tuple[Place, Statement, set[str]]] = []

    def add(self, path: str, statement: Statement, names: Iterable[str] = ()) -> None:
        """``names`` are the ones in doubt, where that is not all that the statement changes."""
        self._troubled.append(((path, statement.lineno), statement, set(names)))

    def behind(self, name: str) -> list[Place]:
        """The troubled statements that a graded name relies on, directly or through others."""
        if not self._troubled:
            return []
        needed = self._needed_by(name)
        undefined = needed.difference(vars(builtins), *map(vars, self._modules))
        return [
            place
            for place, statement, names in self._troubled
            if needed & (changes := names or self._effects[statement].changes)
            or (undefined and "*" in changes)
        ]

    def called_in_advance(self, name: str) -> set[str]:
        """What was called while loading, to work out a value that a graded name relies on."""
        steps = [each for each in self.statements if not isinstance(each, (Broken, *DEFINITIONS))]
        calls = {step: called for step in steps if (called := called_names(step))}
        needed = self._needed_by(name) if calls else set()
        found = set().union(
            *(called for step, called in calls.items() if self._effects[step].changes & needed)
        )
        return reached_from(found, self.statements)

    def _needed_by(self, name: str) -> set[str]:
        needed, more = set[str](), {name}
        while not more <= needed:
            needed |= more
            more = set().union(
                *(effect.reads for effect in self._effects.values() if effect.changes & needed)
            )
        return needed

    @cached_property
    def _effects(self) -> dict[Statement, _Effect]:
        sound = [each for each in self.statements if not isinstance(each, Broken)]
        modules = {name for each in sound if isinstance(each, ast.Import) for name in bound_names(each)}
        functions = {each.name: each for each in sound if isinstance(each, ast.FunctionDef)}

        def effect(statement: Statement) -> _Effect:
            if isinstance(statement, Broken):
                assigned = [statement.name] if statement.name else _ASSIGNED.findall(statement.text)
                reads = globals_read(statement.rest, modules) if statement.rest else set()
                return _Effect(reads, set(assigned))
            reads, changes = globals_read(statement, modules), changed_names(statement)
            if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                changes.add("*")
            elif not isinstance(statement, (*DEFINITIONS, ast.Import)):
                # As in a call of ``load_table()``, which fills a global.
                changes.update(*(globals_changed(functions[name]) for name in reads & functions.keys()))
                changes -= modules  # ``random.choice(...)`` is no change to ``random``
            return _Effect(reads, changes)

        return {statement: effect(statement) for statement in self.statements}
