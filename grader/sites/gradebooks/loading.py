"""From a file as somebody saved it, a workbook or CSV in any code page, to CSV that needs no options."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.errors import UsageError
from grader.intake.encoding import UNMISTAKABLE, decode
from grader.intake.names import listed
from grader.model.text import one_line
from grader.sites.gradebooks.roster import PERSON_HEADINGS
from grader.sites.gradebooks.spreadsheet import (
    MAX_BYTES,
    ROWS_ABOVE_HEADER,
    UTF16_MARKS,
    CsvStyle,
    SavedFile,
    heading,
    tidy,
    to_csv,
)

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def load(path: Path, encoding: str | None = None, keep_utf16: bool = False) -> SavedFile:
    """As UTF-8, unless the file is to go back to a site that wrote it in UTF-16."""
    path, sheet = file_and_sheet(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    file_as_csv = from_bytes(str(path), data, encoding, sheet)
    return SavedFile(str(path), data) if keep_utf16 and data.startswith(UTF16_MARKS) else file_as_csv


def file_and_sheet(path: Path) -> tuple[Path, str | None]:
    """``book.xlsx#Monday`` is a sheet of ``book.xlsx``, unless a file has that whole name."""
    with suppress(OSError):  # Reading the file reports it.
        for mark in re.finditer("#", path.name):
            file = path.parent / path.name[: mark.start()]
            if file.is_file() and not path.exists():
                return file, path.name[mark.end() :]
    return path, None


def from_bytes(name: str, data: bytes, encoding: str | None = None, sheet: str | None = None) -> SavedFile:
    """``encoding`` is only for a file that is not Unicode, since one option serves all of a run's files."""
    _check_encoding(encoding)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is over {MAX_BYTES // 1_000_000} MB, too large for a class list.")
    if data.startswith(_OLD_OFFICE):
        raise UsageError(
            f"{name} is an old .xls workbook, or has a password. Save the sheet as CSV, .xlsx or .ods."
        )
    if data.startswith(_ZIP):
        return _from_workbook(name, data, sheet)
    if sheet is not None:
        raise UsageError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    text, found = decode(data)
    if found in ("ascii", "utf_8"):
        return SavedFile(name, data)
    if encoding is not None and found not in UNMISTAKABLE:
        return SavedFile(name, _decoded(name, data, encoding).encode())
    if found != "cp1252":
        return SavedFile(name, text.encode())
    notice = (
        f"{name} is not UTF-8, and was read as Windows-1252. If letters look wrong, save it as UTF-8, "
        "or give it to the command again with its code page, such as --encoding cp1250."
    )
    return SavedFile(name, text.encode(), notices=(notice,))


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}. Give a name such as cp1250 or shift_jis.") from None


def _decoded(name: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UsageError(f"{name}, line {line}: this is not {encoding}. Try another --encoding.") from None


def _from_workbook(name: str, data: bytes, wanted: str | None) -> SavedFile:
    """Named ``book.xlsx#Monday`` even if it is the only sheet, so that adding another renames nothing."""
    from grader.sites.gradebooks.workbook import read_workbook

    sheets = {title: rows for title, rows in read_workbook(name, data).items() if rows}
    if not sheets:
        raise UsageError(f"{name} is empty.")
    if wanted is None:
        titles = [title for title, rows in sheets.items() if _lists_people(rows)] or list(sheets)
    else:
        titles = [title for title in sheets if tidy(title).casefold() == tidy(wanted).casefold()]
    if not titles:
        raise UsageError(f"{name} has nothing on a sheet {wanted!r}. It has {listed(map(repr, sheets), 20)}.")
    if len(titles) > 1:
        raise UsageError(
            f"{name} has several sheets that could be meant: {listed(map(repr, titles), 20)}. "
            f'Name one, as in "{name}#{one_line(titles[0])}", or save it as a file of its own.'
        )
    table = to_csv(sheets[titles[0]], CsvStyle(quote_all=True))
    if len(table) > MAX_BYTES:
        raise UsageError(f"{name} holds over {MAX_BYTES // 1_000_000} MB, too much for a class list.")
    return SavedFile(f"{name}#{one_line(titles[0])}", table)


def _lists_people(rows: Sequence[Sequence[str]]) -> bool:
    """Whether an early row is a header that names people, and has a row below it."""
    early = list(filter(any, rows))[:-1][:ROWS_ABOVE_HEADER]
    return any(heading(cell) in PERSON_HEADINGS for row in early for cell in row)
