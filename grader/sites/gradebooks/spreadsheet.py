"""CSV files as spreadsheets really save them, and CSV that no spreadsheet will run."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from grader.errors import UsageError
from grader.intake.encoding import decode_text
from grader.model.text import one_line

MAX_BYTES = 50_000_000
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20
_SURE_HEADINGS = 3


@dataclass(frozen=True)
class SavedFile:
    name: str
    """What messages call it."""
    data: bytes
    """CSV, even where the user gave a workbook."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class CsvStyle:
    """How a file was saved, so that it can be saved the same way."""

    delimiter: str = ","
    encoding: str = "utf-8"
    newline: str = "\r\n"
    quote_all: bool = False


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: tuple[str, ...]
    """As saved, and at least as many as the header has."""

    def text(self, column: int | None) -> str:
        return "" if column is None else tidy(self.cells[column])

    def prose(self, column: int | None) -> str:
        """A reason or a comment, with the spaces and line breaks inside it."""
        return self.cells[column].strip() if column is not None and self.text(column) else ""

    def with_cell(self, column: int, cell: str) -> "SheetRow":
        return SheetRow(self.line, (*self.cells[:column], cell, *self.cells[column + 1 :]))


@dataclass(frozen=True)
class Sheet:
    name: str
    header: tuple[str, ...]
    rows: tuple[SheetRow, ...]
    style: CsvStyle

    def columns(self, *headings: str) -> list[int]:
        """Every column under one of these headings, in the order given."""
        found = [heading(cell) for cell in self.header]
        return [at for wanted in headings for at, cell in enumerate(found) if cell == wanted]

    def column(self, *headings: str) -> int | None:
        return next(iter(self.columns(*headings)), None)

    def without_columns(self, dropped: Container[int]) -> "Sheet":
        kept = [at for at in range(len(self.header)) if at not in dropped]
        rows = tuple(SheetRow(row.line, tuple(row.cells[at] for at in kept)) for row in self.rows)
        return Sheet(self.name, tuple(self.header[at] for at in kept), rows, self.style)

    def as_csv(self) -> bytes:
        return to_csv([self.header, *(row.cells for row in self.rows)], self.style)

    def fault(self, row: SheetRow, what: str) -> UsageError:
        return UsageError(f"{self.name}, line {row.line}: {what}")

    def check_width(self, row: SheetRow) -> None:
        if what := self.width_fault(row):
            raise self.fault(row, what)

    def width_fault(self, row: SheetRow) -> str | None:
        if len(row.cells) <= len(self.header):
            return None
        return (
            f"{len(row.cells)} cells under {len(self.header)} headings. "
            f'Put "quotes" round any cell that holds {self.style.delimiter!r}.'
        )


def tidy(text: str) -> str:
    """Without the spaces and invisible marks that come along when text is pasted."""
    if not text.isascii():
        text = re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def heading(text: str) -> str:
    """``Student ID``, ``student_id`` and ``STUDENT-ID:`` are all ``studentid``."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def read_sheet(file: SavedFile, known: Callable[[str], bool], expected: str) -> Sheet:
    """The table in a file. Its header is the early row with the most cells whose ``heading`` is ``known``."""
    path, data = file.name, file.data
    text = decode_text(data)
    best = _find_header(text, known)
    if best is None:
        found = (
            f"It begins {one_line(text.strip().splitlines()[0], 60)!r}." if text.strip() else "It is empty."
        )
        raise UsageError(f"{path} has no header row with {expected}. {found}")

    start, delimiter = best
    first = text.split("\n", start)[start - 1]
    if delimiter not in first:
        # A single column has no delimiter, so "Quill, Ada" in it is one cell.
        delimiter = "\t" if '"' not in text else delimiter
    records = [record for record in _records(text, delimiter, f"{delimiter} " in first) if record[0] >= start]
    header = _trimmed(list(records[0][1]), 0)
    lines = io.StringIO(text).readlines()
    for line, cells in records:
        breaks = "".join(cells).count("\n")
        if breaks and _is_unclosed(lines[line - 1 : line + breaks], delimiter):
            raise UsageError(f'{path}, line {line}: a cell opens with " and is never closed.')
    style = CsvStyle(
        delimiter,
        _encoding_to_write(data),
        "\r\n" if b"\r" in data[:100_000] else "\n",
        all(f'"{cell}"' in first for cell in header),
    )
    # Where every cell is quoted, none was split by mistake, so one without a heading is only a jotting.
    width = len(records[0][1]) if style.quote_all else 0
    table = ((line, cells[: len(header)] if len(cells) == width else cells) for line, cells in records[1:])
    rows = (SheetRow(line, _trimmed(cells, len(header))) for line, cells in table)
    return Sheet(path, header, tuple(row for row in rows if row.cells != header), style)


def _find_header(text: str, known: Callable[[str], bool]) -> tuple[int, str] | None:
    """Its line and delimiter. The search ends at a sure header, as a comment below can hold anything."""
    found = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(_records(text, delimiter), ROWS_ABOVE_HEADER):
            whole_cells = [cell for cell in cells if not re.search(r"[;\t]", cell.strip())]
            headings = [cell for cell in whole_cells if known(heading(cell))]
            if headings:
                found.append((len(headings), line, delimiter))
    sure = min((line for score, line, _ in found if score >= _SURE_HEADINGS), default=None)
    candidates = [each for each in found if sure in (None, each[1])]
    return max(candidates, key=lambda each: each[0])[1:] if candidates else None


def _records(text: str, delimiter: str, spaced: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row but blank ones and ruled lines, with the line it starts on."""
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(io.StringIO(text.replace("\0", "")), delimiter=delimiter, skipinitialspace=spaced)
    line = 1
    for cells in reader:
        if any(letter.isalnum() for cell in cells for letter in cell):
            yield line, cells
        line = reader.line_num + 1


def _is_unclosed(lines: Sequence[str], delimiter: str) -> bool:
    """Whether a stray quote made one row swallow these lines."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _trimmed(cells: list[str], width: int) -> tuple[str, ...]:
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    return (*cells, *[""] * (width - len(cells)))


def _encoding_to_write(data: bytes) -> str:
    """UTF-16 and a byte order mark are kept, as a site may need them. Anything else becomes UTF-8."""
    if data.startswith(UTF16_MARKS):
        return "utf-16"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def read_number(text: str) -> Decimal:
    """``87.5``, ``87,5`` and ``1,000.00``. Raises ValueError with a message for the user."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
    plain = re.sub(r"(?<=[+-]) |[ '\u2019](?=\d{3}\b)", "", plain)
    if re.fullmatch(r"[+-]?[1-9],\d{3}", plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ValueError(f"{text!r} could be {whole} or {decimal}. Write the one that you mean.")
    if re.fullmatch(r"[+-]?\d{1,3}(,\d{3})+\.\d+", plain):
        plain = plain.replace(",", "")
    elif re.fullmatch(r"[+-]?\d{1,3}(\.\d{3})+,\d+", plain):
        plain = plain.replace(".", "")
    if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([Ee][+-]?0*[0-3])?", plain):
        raise ValueError(f"{one_line(text, 40)!r} is not a number.")
    return Decimal(plain.replace(",", "."))


def as_text(text: str) -> str:
    """A cell that a spreadsheet shows as it is, even when it looks like a formula."""
    line = one_line(text, 2000)
    return f"'{line}" if unicodedata.normalize("NFKC", line).lstrip().startswith(tuple("=+-@")) else line


def to_csv(rows: Iterable[Sequence[str]], style: CsvStyle) -> bytes:
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=style.delimiter,
        lineterminator=style.newline,
        quoting=csv.QUOTE_ALL if style.quote_all else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    return text.getvalue().encode(style.encoding, "replace")
