"""What the search for an edit knows: the student's files, the handout, and how the work fails.

Nothing here comes from the reference.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from grader.repair.edits.parsed import ParsedFile, is_property, is_read, name_of
from grader.repair.edits.patches import Patch
from grader.source.statements import last_line


class Suspicion(IntEnum):
    """How likely a line is to hold the fault."""

    CLEARED = 0
    """It is in a function that passes its own checks."""
    POSSIBLE = 1
    FAILING = 2
    """It is in the function to repair."""


@dataclass(frozen=True)
class CandidateEdit:
    """An edit that is worth trying."""

    path: str
    patch: Patch
    sentence: str = ""
    """What the student is told of a slip, or of a missing case."""
    is_guess: bool = False
    """Whether the code leaves room for doubt that this was meant. A guess must make its function right.
    Among edits of logic, the guesses are those that add a case."""


@dataclass(frozen=True)
class Program:
    files: Sequence[ParsedFile]
    handout: Sequence[ParsedFile]
    """The skeleton and the given files."""
    functions: Sequence[str]
    """The graded ones: ``minimax``, ``Nim.moves``, or a class."""
    sound: Sequence[str]
    """Those of them that pass their checks."""
    failing: str
    """The one to repair."""
    symptom: str
    """The exception of its first failure as Python words it, if there is one; or "SyntaxError"."""
    frames: Sequence[tuple[str, int]]
    """The files and lines on the stack of that exception."""
    methods: Sequence[str]
    """What every state of the game can be asked."""
    attributes: Sequence[str]
    """The data that the handout says a state or a node holds."""

    def nodes(self) -> Iterator[tuple[ParsedFile, ast.AST]]:
        return ((file, node) for file in (*self.files, *self.handout) for node in file.parents)

    @cached_property
    def reads(self) -> Counter[str]:
        """How often the student reads each name or attribute."""
        return Counter(name_of(node) for file in self.files for node in file.parents if is_read(node))

    def familiarity(self, name: str) -> tuple[int, int]:
        """Of two spellings, the commoner is taken to be meant; else the longer, as letters get dropped."""
        text = "\n".join(line for file in (*self.files, *self.handout) for line in file.lines)
        return len(re.findall(rf"\b{re.escape(name)}\b", text)), len(name)

    @cached_property
    def data_members(self) -> set[str]:
        """The attributes that are used without brackets."""
        return {*self.attributes, *(name for name, is_method in self._members() if not is_method)}

    @cached_property
    def method_members(self) -> set[str]:
        return {*self.methods, *(name for name, is_method in self._members() if is_method)}

    def _members(self) -> Iterator[tuple[str, bool]]:
        for _, node in self.nodes():
            if isinstance(node, ast.Attribute) and not is_read(node):
                yield node.attr, False
            elif isinstance(node, ast.ClassDef):
                for member in node.body:
                    if isinstance(member, ast.FunctionDef):
                        yield member.name, not is_property(member)
                    elif isinstance(member, (ast.Assign, ast.AnnAssign)):
                        yield name_of(next(ast.iter_child_nodes(member))), False

    def graded_name(self, file: ParsedFile, line: int) -> str:
        """The graded function that holds a line. A class takes in its members that have no checks."""
        name = ""
        for statement in file.tree.body:
            for node in (statement, *(statement.body if isinstance(statement, ast.ClassDef) else ())):
                if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and _holds(node, line):
                    whole = node.name if node is statement else f"{name_of(statement)}.{node.name}"
                    if whole in self.functions:
                        name = whole
        return name

    def suspicion(self, file: ParsedFile, line: int) -> Suspicion:
        name = self.graded_name(file, line)
        # A class's checks need not run all of its methods.
        is_whole_class = any(
            name_of(node) == name and _holds(node, line) for node in file.every(ast.ClassDef)
        )
        if name == self.failing:
            return Suspicion.FAILING
        if name in self.sound and not is_whole_class:
            return Suspicion.CLEARED
        return Suspicion.POSSIBLE


def _holds(definition: ast.stmt, line: int) -> bool:
    return definition.lineno <= line <= last_line(definition)
