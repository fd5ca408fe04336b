"""A program that turns the workbook on its input into JSON: each visible sheet's name and rows of text.

It runs by itself because the library lays a sheet out in full. A file of a few kilobytes can ask for
gigabytes, and the library then ends the whole process.
"""

import io
import json
import sys
from datetime import datetime, timedelta

_MOST_MEMORY = 1 << 30
_MOST_CELLS = 2_000_000


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return format(value, ".15g")  # All that a spreadsheet shows, so an id has no ".0".
    if isinstance(value, datetime):
        # A time is stored as a fraction of a day, which can fall just short of the second.
        return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds").removesuffix(":00")
    return str(value)


def main() -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        _, allowed = resource.getrlimit(resource.RLIMIT_DATA)
        most = _MOST_MEMORY if allowed == resource.RLIM_INFINITY else min(allowed, _MOST_MEMORY)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    sheets, cells = {}, 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for name in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            if cells > _MOST_CELLS:
                raise CalamineError(f"it spans over {_MOST_CELLS:,} cells")
            sheets[name] = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError as error:
        json.dump({"fault": str(error)}, sys.stdout)
    else:
        json.dump({"sheets": sheets}, sys.stdout)


if __name__ == "__main__":
    main()
