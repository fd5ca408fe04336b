"""The bytes of .xlsx and .ods files that hold some sheets."""

import io

import odfdo
import openpyxl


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


def _saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
