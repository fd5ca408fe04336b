"""From a file as somebody saved it, a workbook or CSV in any code page, to CSV that needs no options."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.errors import UsageError
from grader.gradebooks.roster import PERSON_HEADINGS
from grader.gradebooks.spreadsheet import MAX_BYTES, ROWS_ABOVE_HEADER, CsvStyle, SavedFile, heading, to_csv
from grader.intake.encoding import decode_text, encoding_of
from grader.intake.names import listed

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def load(path: Path, encoding: str | None = None, keep_utf16: bool = False) -> SavedFile:
    """As UTF-8, unless the file is to go back to a site that wrote it in UTF-16."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    file_as_csv = from_bytes(str(path), data, encoding)
    return SavedFile(str(path), data) if keep_utf16 and encoding_of(data) == "utf_16" else file_as_csv


def from_bytes(name: str, data: bytes, encoding: str | None = None) -> SavedFile:
    """``encoding`` is only for a file that is not Unicode, since one option serves all of a run's files."""
    _check_encoding(encoding)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is over {MAX_BYTES // 1_000_000} MB, too large for a class list.")
    if data.startswith(_OLD_OFFICE):
        raise UsageError(
            f"{name} is an old .xls workbook, or has a password. Save the sheet as CSV, .xlsx or .ods."
        )
    if data.startswith(_ZIP):
        return _from_workbook(name, data)
    if encoding_of(data).startswith(("utf_16", "utf_32")):
        return SavedFile(name, decode_text(data).encode())
    with suppress(UnicodeDecodeError):
        data.decode()
        return SavedFile(name, data)
    if encoding is None:
        notice = (
            f"{name} is not UTF-8, and was read as Windows-1252. If letters look wrong, save it as UTF-8, "
            "or give it to the command again with its code page, such as --encoding cp1250."
        )
        return SavedFile(name, decode_text(data).encode(), notices=(notice,))
    return SavedFile(name, _decoded(name, data, encoding).encode())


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


def _from_workbook(name: str, data: bytes) -> SavedFile:
    """Its first visible sheet that lists people."""
    from grader.gradebooks.workbook import read_workbook

    sheets = read_workbook(name, data)
    fitting = [title for title, rows in sheets.items() if _lists_people(rows)]
    title, *others = fitting or list(sheets)[:1] or [""]
    table = to_csv(sheets.get(title, ()), CsvStyle(quote_all=True))
    if len(table) > MAX_BYTES:
        raise UsageError(f"{name} holds over {MAX_BYTES // 1_000_000} MB, too much for a class list.")
    notice = f"Read only the sheet {title!r} of {name}, and not {listed(map(repr, others))}."
    return SavedFile(name, table, (notice,) if others else ())


def _lists_people(rows: Sequence[Sequence[str]]) -> bool:
    early = islice(filter(any, rows), ROWS_ABOVE_HEADER)
    return any(heading(cell) in PERSON_HEADINGS for row in early for cell in row)
