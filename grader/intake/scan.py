"""What a Python file defines and imports, found in linear time and in spite of syntax errors.

Intake runs in the grader's own process, so it never gives student code to Python's parser, which can crash.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from grader.source.blocks import Line, cell_ranges, end_of_body, logical_lines

_ASSIGNED = re.compile(r"(\w+(?:\s*,\s*\w+)*)\s*(?::[^=]*)?=(?!=)\s*")
_FROM = re.compile(r"from\b\s*([\w.]+)\s+import\b(.*)")
_CLAUSE = re.compile(r"(?:if|elif|else|try|except|finally|with)\b[^:]*:\s*")
_MAIN_GUARD = re.compile(r'if[\s(]*(?:__name__\s*==\s*""|""\s*==\s*__name__)[\s)]*:')
_ALIAS = re.compile(r"lambda\b|[^\W\d][\w.]*\Z")
# These keep the later steps, which pair imports with definitions, linear too.
_MAX_BINDINGS = 12
_MAX_IMPORTS = 500


class Import(NamedTuple):
    module: str
    """With its leading dots, if it is relative."""
    names: tuple[tuple[str, str], ...]
    """Each name taken from it, and the name that it gets."""
    line: Line


class How(Enum):
    DEFINED = "by class or def"
    ALIASED = "as another name, or a lambda"
    COMPUTED = "by any other assignment"
    IMPORTED = "by from ... import"


class Binding(NamedTuple):
    """A statement that gives a module-level name its value."""

    how: How
    lines: Sequence[Line]
    source: tuple[str, str] = ("", "")
    """For an import: the module, and the name there."""


@dataclass
class Scan:
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    """By name, in the file's order. ``*`` holds the star imports."""
    imports: list[Import] = field(default_factory=list)
    """At any depth."""

    def bind(self, name: str, binding: Binding) -> None:
        bindings = self.bindings.setdefault(name, [])
        bindings.append(binding)
        del bindings[:-_MAX_BINDINGS]

    def add_imports(self, line: Line) -> list[Import]:
        added = _imports(line)[: _MAX_IMPORTS - len(self.imports)]
        self.imports += added
        return added


def scan(text: str, starts: Sequence[int] = ()) -> Scan:
    """``starts`` are line numbers that no statement runs into: the first lines of notebook cells."""
    found = Scan()
    rows = text.split("\n")
    for first, last in cell_ranges(len(rows), starts):
        _scan_lines(logical_lines(rows, first, last), found, is_notebook=bool(starts))
    return found


def _scan_lines(lines: list[Line], found: Scan, is_notebook: bool) -> None:
    index = 0
    while index < len(lines):
        line = lines[index]
        end = index + 1
        if name := line.defined_name:
            end = end_of_body(lines, index)
            found.bind(name, Binding(How.DEFINED, lines[index:end]))
            _scan_inner_imports(lines[index + 1 : end], found)
        elif _MAIN_GUARD.match(line.code) and not is_notebook:
            # A file is imported, so this block does not run. A notebook runs as ``__main__``.
            end = end_of_body(lines, index)
        else:
            for statement in _statements(line):
                _scan_statement(statement, found)
        index = end


def _scan_inner_imports(body: list[Line], found: Scan) -> None:
    for line in body:
        if "import" in line.code:
            for statement in _statements(line):
                found.add_imports(statement)


def _statements(line: Line) -> list[Line]:
    """The simple statements on a line such as ``try: import a; b = 1``."""
    clause = _CLAUSE.match(line.code)
    if not clause and ";" not in line.code:
        return [line]
    body = line.code[clause.end() :] if clause else line.code
    return [line._replace(code=code.strip()) for code in body.split(";")]


def _scan_statement(line: Line, found: Scan) -> None:
    for item in found.add_imports(line):
        for there, here in item.names:
            found.bind(here, Binding(How.IMPORTED, (line,), (item.module, there)))
    names: list[str] = []
    position = 0
    while targets := _ASSIGNED.match(line.code, position):
        names += targets[1].split(",")
        position = targets.end()
    if names:
        binding = Binding(How.ALIASED if _ALIAS.match(line.code, position) else How.COMPUTED, (line,))
        for name in dict.fromkeys(name.strip() for name in names):
            found.bind(name, binding)


def _imports(line: Line) -> list[Import]:
    if line.code.startswith(("import ", "import\t")):
        return [Import(words[0], (), line) for part in line.code[7:].split(",") if (words := part.split())]
    if match := _FROM.match(line.code):
        parts = (part.split() for part in match[2].replace("(", " ").replace(")", " ").split(","))
        return [Import(match[1], tuple((words[0], words[-1]) for words in parts if words), line)]
    return []
