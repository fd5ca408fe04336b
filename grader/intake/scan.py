"""What a Python file defines and imports, found in linear time and in spite of syntax errors.

Intake runs in the grader's own process, so it never gives student code to Python's parser, which can crash.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

# Every closing quote is optional, so a match never fails and never backtracks.
STRING_OR_COMMENT = "|".join(
    [r"#[^\n]*"]
    + [rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*(?:{q * 3})?" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?" for q in "\"'"]
)
_MASKED = re.compile(STRING_OR_COMMENT, re.DOTALL)
_HEADER = re.compile(r"(?:async\s+)?(?:class|def)\s+(\w+)")
_MARGIN_HEADER = re.compile(r"^(?:class|def) ", re.MULTILINE)
_ASSIGNED = re.compile(r"(\w+(?:\s*,\s*\w+)*)\s*(?::[^=]*)?=(?!=)\s*")
_FROM = re.compile(r"from\b\s*([\w.]+)\s+import\b(.*)")
_CLAUSE = re.compile(r"(?:if|elif|else|try|except|finally|with)\b[^:]*:\s*")
_MAIN_GUARD = re.compile(r'if[\s(]*(?:__name__\s*==\s*""|""\s*==\s*__name__)[\s)]*:')
_ALIAS = re.compile(r"lambda\b|[^\W\d][\w.]*\Z")
# These keep the later steps, which pair imports with definitions, linear too.
_MAX_BINDINGS = 12
_MAX_IMPORTS = 500


class Line(NamedTuple):
    """A logical line, without its comment and with every string emptied."""

    number: int
    indent: int
    code: str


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
    if not starts:
        _scan_lines(list(_logical_lines(text, 1)), found, is_main=False)
        return found
    rows = text.split("\n")
    for first, after in pairwise([*starts, len(rows) + 1]):
        _scan_lines(list(_logical_lines("\n".join(rows[first - 1 : after - 1]), first)), found, is_main=True)
    return found


def _mask(text: str) -> tuple[str, bool]:
    """The text with comments dropped and strings emptied, and whether a triple quote was left open."""
    left_open = False

    def replace(match: re.Match[str]) -> str:
        nonlocal left_open
        token = match[0]
        if token[0] == "#":
            return ""
        if token.startswith(('"""', "'''")):
            left_open |= not token.endswith(token[:3], 3)
        elif token[0] == "'" != token[-1] and '"""' in token:
            # An apostrophe in a docstring that is being read as code.
            left_open = True
        # Line numbers are kept. Only where code follows the string must its lines be joined as well.
        return '""' + ("\n" if text.startswith("\n", match.end()) else "\\\n") * token.count("\n")

    return _MASKED.sub(replace, text), left_open


def _logical_lines(text: str, first: int) -> Iterator[Line]:
    masked, left_open = _mask(text)
    if left_open:
        # One missing quote turns all later code into strings and strings into code. Start afresh at each
        # definition, and end each piece's line so that it cannot run on into the next.
        cuts = [0, *(header.start() for header in _MARGIN_HEADER.finditer(text)), len(text)]
        masked = "".join(_mask(text[start:end])[0] for start, end in pairwise(cuts))
    parts: list[str] = []
    start = indent = depth = 0
    for number, row in enumerate(masked.split("\n"), first):
        code = row.strip()
        if parts and code.startswith(("def ", "class ")):
            # These keywords cannot occur inside brackets, so the student left a bracket open.
            yield Line(start, indent, " ".join(parts))
            parts = []
        if not parts:
            if not code:
                continue
            start, depth = number, 0
            indent = len(row[: len(row) - len(row.lstrip())].lstrip("\f").expandtabs())
        if "(" in code or "[" in code or "{" in code or depth:
            depth += code.count("(") + code.count("[") + code.count("{")
            depth -= code.count(")") + code.count("]") + code.count("}")
        if code.endswith("\\") or depth > 0:
            parts.append(code.rstrip("\\"))
        elif parts:
            yield Line(start, indent, " ".join([*parts, code]).strip())
            parts = []
        else:
            yield Line(start, indent, code)
    if parts:
        yield Line(start, indent, " ".join(parts).strip())


def _scan_lines(lines: list[Line], found: Scan, is_main: bool) -> None:
    index = 0
    while index < len(lines):
        line = lines[index]
        end = index + 1
        header = _HEADER.match(line.code)
        if header or (not is_main and _MAIN_GUARD.match(line.code)):
            while end < len(lines) and lines[end].indent > line.indent:
                end += 1
            if header:
                found.bind(header[1], Binding(How.DEFINED, lines[index:end]))
                for inner in lines[index + 1 : end]:
                    if "import" in inner.code:
                        for statement in _statements(inner):
                            found.add_imports(statement)
        else:
            for statement in _statements(line):
                _scan_statement(statement, found)
        index = end


def _statements(line: Line) -> list[Line]:
    """The simple statements on a line such as ``try: import a; b = 1``."""
    clause = _CLAUSE.match(line.code)
    if not clause and ";" not in line.code:
        return [line]
    return [
        line._replace(code=code.strip()) for code in line.code[clause.end() if clause else 0 :].split(";")
    ]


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
