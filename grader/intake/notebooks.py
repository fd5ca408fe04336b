"""The code in a Jupyter notebook. It is read as plain JSON, since the self-check cannot carry nbformat."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from grader.intake.candidates import does_work
from grader.intake.encoding import tidy_code
from grader.intake.limits import MAX_CELLS, MAX_CODE_BYTES, MAX_JSON_VALUES, MB, too_much
from grader.intake.magics import cell_magic, plain_python, without_cell_magic
from grader.intake.names import repair_name
from grader.intake.scan import How, scan

_ARGUMENT = re.compile(r""""([^"]+)"|'([^']+)'|(\S+)""")
_NOT_RUN = {"markdown": "Markdown", "raw": "raw"}
_DEFINES = re.compile(r"^[ \t]*(?:def|class) \w+[(:]", re.MULTILINE)


class NotANotebook(Exception):
    """The message continues a sentence that begins with the file's name."""


@dataclass
class JoinedCells:
    """The text of several cells as one script, with the line at which each cell starts."""

    pieces: list[str] = field(default_factory=list)
    cells: list[tuple[int, int]] = field(default_factory=list)
    lines: int = 0
    not_run: list[tuple[str, int, str]] = field(default_factory=list)

    def add(self, text: str, position: int, line: int = 0) -> None:
        """With ``line``, blank lines are put in so that the cell starts there."""
        if (gap := line - 1 - self.lines) > 0:
            self.pieces.append("\n" * gap)
            self.lines += gap
        self.pieces.append(text + "\n")
        self.cells.append((self.lines + 1, position))
        self.lines += text.count("\n") + 1

    @property
    def text(self) -> str:
        return "".join(self.pieces)


def read_notebook(text: str) -> dict[str, JoinedCells]:
    """What the notebook runs, under the empty name, and each file that it makes with ``%%writefile``."""
    cells = list(enumerate(_cells(text), 1))
    scripts = join_cells((_code(cell), position, 0) for position, cell in cells)
    size = 0
    for position, cell in cells:
        kind = isinstance(cell, dict) and _NOT_RUN.get(str(cell.get("cell_type")))
        if kind and _DEFINES.search(prose := _joined(cell, "source")) and (size := size + len(prose)) < MB:
            scripts[""].not_run += [(name, position, kind) for name in _written_in(prose)]
    return scripts


def join_cells(cells: Iterable[tuple[str, int, int]]) -> dict[str, JoinedCells]:
    """Each cell comes with its position, or with its line in an exported script."""
    scripts = {"": JoinedCells()}
    size = 0
    for code, position, line in cells:
        size += len(code)
        if size > MAX_CODE_BYTES:
            raise too_much(f"{MAX_CODE_BYTES // MB} MB of code")
        magic, arguments = cell_magic(code)
        words = ["".join(groups) for groups in _ARGUMENT.findall(arguments[:1000])]
        names = [repair_name(word) for word in words if not word.startswith("-")]
        if magic in ("writefile", "file") and names:
            if names[0] not in scripts or not {"-a", "--append"} & set(words):
                scripts[names[0]] = JoinedCells()
            if names[0].lower().endswith(".py"):
                size += line  # the blank lines that put it in its place
                scripts[names[0]].add(without_cell_magic(code), position, line)
            else:
                scripts[names[0]].add(code.lstrip().partition("\n")[2], position)
        elif code.strip():
            scripts[""].add(plain_python(code), position, line)
    return scripts


def _written_in(prose: str) -> list[str]:
    """The functions and classes with work in them. A handout's cell may quote the stubs."""
    # Prose above the code could open a string or a bracket.
    code = prose[next(_DEFINES.finditer(prose)).start() :].replace("```", "")
    return [
        name
        for name, bindings in scan(code).bindings.items()
        if any(each.how is How.DEFINED and does_work(each.lines) for each in bindings)
    ]


def parse_notebook(text: str) -> dict[str, Any]:
    if text.count(",") + text.count("[") + text.count("{") > MAX_JSON_VALUES:
        raise NotANotebook("has too much saved output to read (clear its outputs)")
    try:
        # Not strict, since editing a notebook as text easily leaves a raw tab in a string.
        notebook = json.loads(text, strict=False, parse_int=lambda digits: int(digits[:18]))
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and text.lstrip().startswith("{"):
            raise NotANotebook(f"is cut off or damaged at line {error.lineno}") from None
        raise NotANotebook("is not a notebook") from None
    if not isinstance(notebook, dict):
        raise NotANotebook("is not a notebook")
    return notebook


def _cells(text: str) -> list[Any]:
    notebook = parse_notebook(text)
    if isinstance(notebook.get("cells"), list):
        return _within_limit(notebook["cells"])
    if not isinstance(notebook.get("worksheets"), list):
        raise NotANotebook("is not a notebook: it has no cells")
    # Before version 4, the cells were kept in worksheets.
    sheets = [sheet.get("cells") for sheet in notebook["worksheets"] if isinstance(sheet, dict)]
    return _within_limit([cell for cells in sheets if isinstance(cells, list) for cell in cells])


def _within_limit(cells: list[Any]) -> list[Any]:
    if len(cells) > MAX_CELLS:
        raise too_much(f"{MAX_CELLS:,} cells in a notebook")
    return cells


def _code(cell: Any) -> str:
    """The text of a code cell. Empty for any other cell, and for one that is too flawed to have text."""
    if not isinstance(cell, dict) or cell.get("cell_type") != "code":
        return ""
    source = _joined(cell, "source") or _joined(cell, "input")
    return tidy_code(source.replace("\r\n", "\n").replace("\r", "\n"))


def _joined(cell: dict[str, Any], key: str) -> str:
    source = cell.get(key)
    if not isinstance(source, list):
        return source if isinstance(source, str) else ""
    lines = [line for line in source if isinstance(line, str)]
    # The oldest notebooks, which call it "input", list their lines without the line ends.
    return ("\n" if key == "input" and lines and not lines[0].endswith("\n") else "").join(lines)
