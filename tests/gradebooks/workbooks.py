"""The smallest .xlsx and .ods files that hold some sheets."""

import io
from datetime import datetime
from xml.sax.saxutils import escape

from tests.downloads.layouts import write_zip

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
# LibreOffice lists the style Percent in every file.
_UNUSED_STYLE = '<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>'
_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


class Percent(float):
    """A number that the sheet shows as a percentage."""


def xlsx(sheets, more_rows="", **more_files):
    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
        if isinstance(value, datetime):
            days = (value - datetime(1899, 12, 30)).total_seconds() / 86400
            return f'<c r="{place}" s="1"><v>{days:.15g}</v></c>'
        return f'<c r="{place}" s="{2 if isinstance(value, Percent) else 0}"><v>{value}</v></c>'

    files, listed, related = dict(more_files), "", ""
    for n, (title, rows) in enumerate(sheets.items(), 1):
        data = "".join(
            f'<row r="{r}">'
            + "".join(cell(value, f"{chr(c)}{r}") for c, value in enumerate(row, 65))
            + "</row>"
            for r, row in enumerate(rows, 1)
        )
        files[f"xl/worksheets/{n}.xml"] = (
            f"<worksheet {_MAIN}><sheetData>{data}{more_rows}</sheetData></worksheet>"
        )
        listed += f'<sheet name="{title}" sheetId="{n}" r:id="r{n}"/>'
        related += f'<Relationship Id="r{n}" Type="{_RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>'
    formats = (0, 22, 9) if 's="2"' in "".join(files.values()) else (0, 22)
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in formats)
    start = f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    files |= {
        "_rels/.rels": f"<Relationships {_PACKAGE}>{start}</Relationships>",
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships {_PACKAGE}>{related}</Relationships>",
        "xl/styles.xml": f"<styleSheet {_MAIN}>{_UNUSED_STYLE}<cellXfs>{styles}</cellXfs></styleSheet>",
    }
    return write_zip(io.BytesIO(), files).getvalue()


def ods(sheets, repeats=1):
    def cell(value):
        if isinstance(value, str):
            kind = f'"string" office:string-value="{escape(value)}"'
        elif isinstance(value, datetime):
            kind = f'"date" office:date-value="{value.isoformat()}"'
        else:
            kind = f'"{"percentage" if isinstance(value, Percent) else "float"}" office:value="{value}"'
        return f'<table:table-cell table:number-columns-repeated="{repeats}" office:value-type={kind}/>'

    def table(title, rows):
        start = f'<table:table-row table:number-rows-repeated="{repeats}">'
        body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{title}">{body}</table:table>'

    tables = "".join(table(*sheet) for sheet in sheets.items())
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_OFFICE}:manifest:1.0"/>',
        "content.xml": (
            f'<office:document-content xmlns:office="{_OFFICE}:office:1.0" xmlns:table="{_OFFICE}:table:1.0">'
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
            "</office:document-content>"
        ),
    }
    return write_zip(io.BytesIO(), files).getvalue()
