"""A student's work as intake hands it on: decoded, named for import, and not yet parsed."""

from binascii import crc32
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grader.model.module_names import module_name
from grader.model.note import Note
from grader.model.result import Comment, Location

Files = Mapping[str, bytes]
"""What was handed in: relative paths with forward slashes, and their contents."""


@dataclass(frozen=True)
class Wanted:
    """A top-level name that the student must define, or the name of a file that is run as a program."""

    name: str
    file: str
    """The skeleton file that holds it."""
    spellings: tuple[str, ...] = ()
    """Other accepted names."""
    is_value: bool = False
    """Whether it is a constant, or a class of exceptions with no code of its own."""


@dataclass(frozen=True)
class Outline:
    """What intake looks for."""

    wanted: tuple[Wanted, ...]
    skeleton: Mapping[str, str]
    """The untouched text of each file that the student fills in, to tell a stub from real work."""
    given: tuple[str, ...] = ()
    """Files that came with the handout. A student's copy of one is never used."""
    checksums: Mapping[str, int] = field(default_factory=dict)
    """Of each given file, to tell a student that their changes to it have no effect."""
    ready_made: tuple[str, ...] = ()
    """The graded functions that the skeleton has just as the solution does, and which are so no stubs."""


def checksum(text: str) -> int:
    """The same however an editor has spaced the text or ended its lines."""
    return crc32("".join(text.split()).encode(errors="replace"))


@dataclass(frozen=True)
class Source:
    """One Python module."""

    path: str
    """Where the child imports it from: ``nim.py``, ``helpers/board.py``."""
    text: str
    """Decoded, with ``\\n`` line ends and the student's own line numbers."""
    origin: str
    """The name that the student knows it by: ``nim (2).py``, ``lab.ipynb``."""
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook, each code cell's first line in ``text`` and its position in the notebook, from 1.

    The position is 0 in an exported script, whose lines are those of its file.
    """
    not_run: tuple[tuple[str, int, str], ...] = ()
    """What is defined in a notebook's other cells: the name, the cell's position, and "raw" or "Markdown"."""

    @property
    def module(self) -> str:
        return module_name(self.path)

    @property
    def lines(self) -> list[str]:
        """As Python counts them: ``splitlines`` would also break at a form feed."""
        return self.text.split("\n")

    def locate(self, line: int) -> Location:
        """Where the student finds this line of ``text``."""
        for first, cell in reversed(self.cells):
            if cell and first <= line:
                return Location(self.origin, line - first + 1, cell)
        return Location(self.origin, line)

    def line_at(self, location: Location) -> int | None:
        """``locate`` in reverse. None if the location is not in this source."""
        first = next((first for first, cell in self.cells if cell == location.cell), 1)
        line = first + location.line - 1
        is_inside = 1 <= line <= self.text.removesuffix("\n").count("\n") + 1
        return line if is_inside and self.locate(line) == location else None


def code_at(sources: Sequence[Source], location: Location) -> str | None:
    """That line, without the space round it."""
    for source in sources:
        if line := source.line_at(location):
            return source.lines[line - 1].strip()
    return None


def place_today(sources: Sequence[Source], comment: Comment) -> Location | None:
    """Where the line that a comment is on stands in these sources. None once that line has changed."""
    if comment.location is None or comment.code in (None, code_at(sources, comment.location)):
        return comment.location
    same = [
        source.locate(number)
        for source in sources
        for number, line in enumerate(source.lines, 1)
        if line.strip() == comment.code
    ]
    return same[0] if comment.code and len(same) == 1 else None


@dataclass(frozen=True)
class Submission:
    sources: tuple[Source, ...]
    homes: Mapping[str, str]
    """For each wanted name that was found, the module to take it from."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Further names under which a module can be imported: ``{"Nim": "nim"}`` after Nim.py became nim.py."""
    data: Files = field(default_factory=dict)
    """Small files other than code, which the student's code may open."""
    notes: tuple[Note, ...] = ()
    doubts: tuple[Note, ...] = ()
    """Why a person should look. Any of these makes the result ``needs_review``."""
    rivals: tuple[tuple[str, ...], ...] = ()
    """Each set of files that hold different versions of the same work, by origin. The first is graded."""
