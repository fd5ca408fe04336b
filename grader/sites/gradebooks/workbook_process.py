"""A program that turns the workbook on its input into JSON: each visible sheet's name and rows of text.

It runs by itself because a file of a few kilobytes can stand for a billion cells. Only a process can be held
to a limit of time and memory.
"""

import io
import json
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

Sheets = Iterator[tuple[str, Iterable[list[str]]]]

OUT_OF_MEMORY = 3
"""An exit status."""
_MOST_MEMORY = 1 << 30
_MOST_CELLS = 2_000_000
# In a number format, a percent sign between quotes or after a backslash is only a label.
_LABELS = re.compile(r'"[^"]*"|\\.')


def cell_text(value: object, is_percentage: bool = False) -> str:
    """As a CSV file would have it, but unrounded."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        # A spreadsheet keeps 15 digits. With these an id has no ".0".
        return f"{float(value) * 100:.15g}%" if is_percentage else f"{float(value):.15g}"
    if isinstance(value, datetime):
        # A time is stored as a fraction of a day, which can fall just short of the second.
        return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds").removesuffix(":00")
    return "" if value is None else str(value)


def xlsx_sheets(data: bytes) -> Sheets:
    from openpyxl import load_workbook
    from openpyxl.styles.numbers import is_datetime
    from openpyxl.utils.escape import unescape

    def text(saved: Any, typed: Any) -> str:
        if saved.value is None:
            # A script that writes a formula saves no value for it. The formula must not pass for a blank.
            return cell_text(typed.value) if saved.data_type == "n" else ""
        if isinstance(saved.value, str):
            # Excel saves a carriage return as _x000D_.
            return unescape(saved.value)
        if isinstance(saved.value, datetime) and is_datetime(saved.number_format.lower()) == "date":
            # A day is not the midnight that starts it. A time that the format hides still counts.
            return cell_text(saved.value).removesuffix(" 00:00")
        return cell_text(saved.value, "%" in _LABELS.sub("", saved.number_format))

    books = (load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False))
    for saved, typed in zip(*(book.worksheets for book in books), strict=True):
        if saved.sheet_state == "visible":
            # Some programs state a sheet's size wrongly.
            saved.reset_dimensions()
            typed.reset_dimensions()
            rows = zip(saved.rows, typed.rows, strict=True)
            yield saved.title, (list(map(text, *pair)) for pair in rows)


def ods_sheets(data: bytes) -> Sheets:
    from odfdo import Document

    def words(element: Any) -> str:
        # Spaces, tabs and line breaks are elements too. The library's own text would add a link's address.
        return "".join([element.text, *(words(child) + (child.tail or "") for child in element.children)])

    def text(cell: Any) -> str:
        shown = "\n".join(map(words, cell.get_elements("text:p")))
        if cell.type in (None, "string", "boolean"):
            return shown
        # A time of midnight is saved as a bare day.
        is_moment = cell.type == "date" and ":" in shown
        return cell_text(cell.datetime if is_moment else cell.value, cell.type == "percentage")

    book = Document(io.BytesIO(data))
    for table in filter(book.get_table_displayed, book.body.tables):
        table.rstrip(aggressive=True)
        check_span(*table.size)  # before its repeated rows and cells are laid out
        yield str(table.name), (list(map(text, row.cells)) for row in table.iter_rows())


def check_span(width: int, height: int) -> None:
    if width * height > _MOST_CELLS:
        sys.exit(f"a sheet spans over {_MOST_CELLS:,} cells")


def rectangle(rows: Iterable[list[str]]) -> list[list[str]]:
    """Rows of one length, up to the last row and column that hold anything."""
    filled, width, height = {}, 0, 0
    for number, row in enumerate(rows):
        if any(row):
            filled[number] = row
            width = max(width, *(at + 1 for at, text in enumerate(row) if text))
            height = number + 1
        check_span(width, height)
    return [[*filled.get(number, ()), *[""] * width][:width] for number in range(height)]


def main() -> None:
    if sys.platform == "linux":
        import resource

        _, allowed = resource.getrlimit(resource.RLIMIT_DATA)
        most = _MOST_MEMORY if allowed == resource.RLIM_INFINITY else min(allowed, _MOST_MEMORY)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    warnings.simplefilter("ignore")
    read = ods_sheets if sys.argv[1] == "ods" else xlsx_sheets
    try:
        json.dump({name: rectangle(rows) for name, rows in read(sys.stdin.buffer.read())}, sys.stdout)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)  # An ordinary exit could need more memory.


if __name__ == "__main__":
    main()
