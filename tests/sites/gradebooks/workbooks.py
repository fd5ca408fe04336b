"""The bytes of .xlsx and .ods files that hold some sheets."""

import io
import zipfile

import odfdo
import openpyxl

from tests.sites.layouts import write_zip


class Percent(float):
    """A number that the sheet shows as a percentage."""


def xlsx(sheets, **more_cells):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for y, row in enumerate(rows, 1):
            for x, value in enumerate(row, 1):
                cell = sheet.cell(y, x, value)
                if isinstance(value, Percent):
                    cell.number_format = "0%"
        for place, value in more_cells.items():
            sheet[place] = value
    return _saved(book)


def ods(sheets):
    book = odfdo.Document("spreadsheet")
    book.body.clear()
    for title, rows in sheets.items():
        table = odfdo.Table(title)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                kind = "percentage" if isinstance(value, Percent) else None
                table.set_cell(
                    (x, y), value if isinstance(value, odfdo.Cell) else odfdo.Cell(value, cell_type=kind)
                )
        book.body.append(table)
    return _saved(book)


def repeated_ods(times):
    """A small file in which one cell fills a square."""
    book, table, row = odfdo.Document("spreadsheet"), odfdo.Table("Class"), odfdo.Row(repeated=times)
    row.append_cell(odfdo.Cell("id", repeated=times))
    table.append_row(row)
    book.body.clear()
    book.body.append(table)
    return _saved(book)


def with_xml(data, old, new):
    """The workbook with some of its XML replaced."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return write_zip(io.BytesIO(), {name: part.replace(old, new) for name, part in parts.items()}).getvalue()


def _saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
