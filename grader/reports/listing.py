"""The student's code as numbered, coloured lines, with the places that checks point to."""

import html
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from keyword import kwlist
from typing import Any, ClassVar

from markupsafe import Markup
from pygments.lexer import inherit
from pygments.lexers.python import PythonLexer
from pygments.token import Keyword, Number, Operator, String, Token

from grader.model.module_names import is_script
from grader.model.result import CheckResult, Comment, Location
from grader.model.submission import Source, place_today
from grader.model.text import printable
from grader.source.functions import rows_to_show

MOST_LINES = 2000
"""Of all files together. The lines round a fault are shown wherever they are."""
MOST_FILES = 20
MOST_COLUMNS = 300
_EXCERPT_LINES = 24
# Characters on one page. A file that does not fit is shown without colour. This bounds the lexer's time on
# crafted code, and the size of the page, which colour would multiply by ten for a pasted table of numbers.
_MOST_COLOURED = 30_000
# The class in student.css for each kind of token. Other tokens get no markup.
_CSS_CLASSES = {Token.Comment: "c", String: "s", Keyword: "k", Operator.Word: "k", Number: "n"}
_DEFINITION = re.compile(r"\s*(?:async def|def|class)\s")


@dataclass(frozen=True)
class Listing:
    name: str
    html: Markup
    left_out: int
    """How many lines past the limit are not shown."""
    marked: bool


@dataclass(frozen=True)
class Excerpt:
    html: Markup
    anchor: str | None
    """The id of the same line in the whole listing, if that reaches so far."""


class SubmissionCode:
    """A submission's files, and the locations to mark in them."""

    def __init__(
        self, sources: Sequence[Source], locations: Collection[Location], comments: Sequence[Comment] = ()
    ) -> None:
        self.comments = {comment: place_today(sources, comment) for comment in comments}
        """Each with its place in this code, if it has one."""
        locations = [*locations, *filter(None, self.comments.values())]
        found = {location: place for location in locations if (place := _find(sources, location))}
        self._sources, self._places = sources, found
        self._files = fit_files(sources, {index for index, _ in found.values()})
        for comment, location in self.comments.items():
            if location in found:
                index, line = found[location]
                self._files[index].remarks.setdefault(line, []).append(comment.text)
        self.files_left_out = len(sources) - len(self._files)

    def listings(self) -> list[Listing]:
        return [
            file.listing({line for place, line in self._places.values() if place == index})
            for index, file in sorted(self._files.items())
        ]

    def excerpt(self, *locations: Location | None) -> Excerpt | None:
        """The code round these lines, with each of them marked."""
        places = [self._places[each] for each in locations if each in self._places]
        if not places:
            return None
        indexes = list(dict.fromkeys(index for index, _ in places))
        parts = []
        for index in indexes:
            file, marks = self._files[index], {line for each, line in places if each == index}
            numbers = sorted({number for line in marks for number in file.around(line)})
            parts += [_note(file.name)] if len(indexes) > 1 else []
            parts.append(file.with_gaps(numbers, marks))
        file, line = self._files[places[0][0]], places[0][1]
        return Excerpt(Markup().join(parts), f"{file.id}-{line}" if line <= len(file.markup) else None)

    def function(self, check: CheckResult) -> Markup | None:
        """All of a failed check's function, with no line marked."""
        place = _find(self._sources, check.definition) if check.definition else None
        if place is None:
            return None
        file = self._files.get(place[0]) or ListedFile(self._sources[place[0]], "", 0, 0)
        numbers, cut = rows_to_show(file.lines, place[1], is_script(check.function))
        return file.with_gaps(numbers, ()) + (_note(f"Lines not shown: {cut}.") if cut else "")


class ListedFile:
    def __init__(self, source: Source, id: str, room: int, colour_room: int) -> None:
        self.source, self.id = source, id
        self.name = source.origin
        self.lines = source.text.removesuffix("\n").split("\n")
        self.remarks: dict[int, list[str]] = {}
        """What staff wrote on each line."""
        shown = self.lines[:room]
        text = _displayed(shown)
        self.coloured = len(text) if len(text) <= colour_room else 0
        """How many characters were given to the lexer."""
        markup = _highlighted(text) if self.coloured else _escaped(text)
        self.markup = markup.split("\n") if shown else []

    def listing(self, marks: Collection[int]) -> Listing:
        body = self.html(range(1, len(self.markup) + 1), marks, anchors=True)
        return Listing(self.name, body, len(self.lines) - len(self.markup), bool(marks))

    def around(self, line: int) -> range:
        """The whole definition that holds this line, or else a few lines either side."""
        first, last = max(1, line - 5), min(len(self.lines), line + 3)
        if start := self._definition(line):
            first, last = start, line
            for number, text in enumerate(self.lines[line : start + _EXCERPT_LINES], line + 1):
                if _is_code(text) and _indent(text) <= _indent(self.lines[start - 1]):
                    break
                last = number
        cell = self.source.locate(line).cell
        kept = [
            number
            for number in range(first, last + 1)
            if number == line or (self.lines[number - 1].strip() and self.source.locate(number).cell == cell)
        ]
        return range(kept[0], kept[-1] + 1)

    def _definition(self, line: int) -> int | None:
        """Where the function or class round this line starts, if that is near. The code need not parse."""
        depth = _indent(self.lines[line - 1]) + 1
        for number in range(line, max(0, line - _EXCERPT_LINES), -1):
            text = self.lines[number - 1]
            if _is_code(text) and _indent(text) < depth:
                if _DEFINITION.match(text):
                    return number
                depth = _indent(text)
        return None

    def with_gaps(self, numbers: Sequence[int], marks: Collection[int]) -> Markup:
        """These lines, and a sign wherever some are left out between them."""
        runs = (
            [number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])
        )
        gap = Markup('<span data-n="⋮">\n</span>')
        return gap.join(self.html(range(run[0], run[-1] + 1), marks, anchors=False) for run in runs)

    def html(self, numbers: range, marks: Collection[int], anchors: bool) -> Markup:
        """Built here, not in the template, where a loop over the lines would take most of the page's time."""
        cells = {first: cell for first, cell in self.source.cells if cell}
        offset = numbers.start - self.source.locate(numbers.start).line
        out = []
        for number in numbers:
            if number in cells:
                offset = number - 1
                if anchors:
                    out.append(f'<span class="cell">Cell {cells[number]}</span>')
            listed = number <= len(self.markup)
            text = self.markup[number - 1] if listed else _escaped(_displayed([self.lines[number - 1]]))
            if number in marks:
                anchor = f' id="{self.id}-{number}"' if anchors else ""
                out.append(f'<mark{anchor} data-n="{number - offset}">{text}\n</mark>')
                remarks = self.remarks.get(number, ()) if anchors else ()
                out += (f'<span class="remark">{_escaped(printable(each))}</span>' for each in remarks)
            else:
                out.append(f'<span data-n="{number - offset}">{text}\n</span>')
        return Markup("".join(out))


def fit_files(sources: Sequence[Source], marked: Collection[int], prefix: str = "f") -> dict[int, ListedFile]:
    """As many as a page has room for, by index. The marked come first, so the limits leave out the others."""
    files: dict[int, ListedFile] = {}
    room, colour_room = MOST_LINES, _MOST_COLOURED
    for index in sorted(range(len(sources)), key=lambda index: index not in marked):
        if index in marked or (room and len(files) < MOST_FILES):
            file = files[index] = ListedFile(sources[index], f"{prefix}{index}", room, colour_room)
            colour_room -= file.coloured
            room -= len(file.markup)
    return files


def _find(sources: Sequence[Source], location: Location) -> tuple[int, int] | None:
    """The source that holds a location, and the line of its text."""
    for index, source in enumerate(sources):
        if line := source.line_at(location):
            return index, line
    return None


def _note(text: str) -> Markup:
    return Markup('<span class="cell">{}</span>').format(printable(text))


def _displayed(lines: Sequence[str]) -> str:
    """The lines as one text, with long ones cut and control characters made visible."""
    cut = (line if len(line) <= MOST_COLUMNS else line[:MOST_COLUMNS] + "…" for line in lines)
    return printable("\n".join(cut))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


class _Lexer(PythonLexer):
    """Takes the commonest tokens first, and plain code in runs. Pygments would try fifty rules on each."""

    _KEYWORD = rf"(?:{'|'.join(kwlist)})\b"
    _NAME = rf"""(?!{_KEYWORD})[A-Za-z_]\w*\b(?!['"])"""
    # The inherited rules know these keywords by their place at the start of a line.
    _SOFT_KEYWORD = r"^[ \t]*(?:match|case)\b"
    tokens: ClassVar = {
        "root": [
            (rf"(?:(?!{_SOFT_KEYWORD})(?:{_NAME}|[-+*/%=<>:,()\[\] \n]|\.(?!\d)))+", Token.Text),
            (_KEYWORD, Keyword),
            (r"\d+(?![\w.])", Number),
            inherit,
        ]
    }


def _highlighted(text: str) -> str:
    """HTML in which no element crosses a line end, so that any line can be shown alone."""
    # Unlike get_tokens, this leaves the text's line ends and blank lines as they are.
    tokens = _Lexer().get_tokens_unprocessed(text)
    pieces = []
    for css_class, run in groupby(tokens, lambda token: _css_class(token[1])):
        piece = _escaped("".join(value for _, _, value in run))
        if css_class:
            start = f'<i class="{css_class}">'
            piece = start + piece.replace("\n", f"</i>\n{start}") + "</i>"
        pieces.append(piece)
    return "".join(pieces)


@cache
def _css_class(token_type: Any) -> str:
    return next((name for parent, name in _CSS_CLASSES.items() if token_type in parent), "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_code(line: str) -> bool:
    """Blank lines, comments and the closing bracket of a long signature say nothing about blocks."""
    return line.lstrip()[:1] not in ("", "#", ")")
