import io
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal

import odfdo
import pytest

from grader.errors import UsageError
from grader.results.overrides import read_overrides
from grader.sites.gradebooks.loading import load
from grader.sites.gradebooks.roster import PERSON_HEADINGS
from grader.sites.gradebooks.spreadsheet import SavedFile, read_sheet
from tests.sites.gradebooks.workbooks import Percent, ods, repeated_ods, with_xml, xlsx
from tests.sites.layouts import write_zip

IS_HEADING = PERSON_HEADINGS.__contains__
CLASS = {"Class": [["id", "name"], [7, "Basil Fern"]]}


@pytest.fixture
def loaded(tmp_path):
    def run(data, sheet=""):
        (tmp_path / "book").write_bytes(data)
        return load(tmp_path / f"book{sheet}")

    return run


@pytest.mark.parametrize("form", [xlsx, ods])
def test_a_workbook_reads_as_it_is_shown_and_its_kept_copy_the_same(loaded, form):
    rows = [
        ["Lab 4, autumn"],
        ["id", "name", "score", "due"],
        [20260042, "Łukasz; Quill, jr", 0.1 + 0.2, datetime(2026, 10, 5, 23, 59), "a jotting"],
        ["0042", "Basil Fern", 87.5],
    ]
    file = loaded(form({"Read me": [["Keep this private"]], "Marks": rows, "Not begun": [["id", "score"]]}))
    sheet = read_sheet(SavedFile("kept", file.data), IS_HEADING, "")
    assert [(row.line, row.cells) for row in sheet.rows] == [
        (3, ("20260042", "Łukasz; Quill, jr", "0.3", "2026-10-05 23:59")),
        (4, ("0042", "Basil Fern", "87.5", "")),
    ]
    assert file.name.endswith("book#Marks")


@pytest.mark.parametrize("form", [xlsx, ods])
def test_of_two_sheets_with_people_one_must_be_named(loaded, form):
    book = form({"Monday": [["id", "score"], [7, 50]], "Lab #2": [["id", "score"], [8, 60]]})
    with pytest.raises(UsageError, match=r"'Monday' and 'Lab #2'\. Name one, as in .*book#Monday"):
        loaded(book)
    file = loaded(book, "#lab #2")
    assert file.name.endswith("book#Lab #2")
    assert read_sheet(file, IS_HEADING, "").rows[0].cells == ("8", "60")


@pytest.mark.parametrize(
    ("data", "message"),
    [(xlsx(CLASS), "sheet 'Friday'. It has 'Class'"), (b"id\n7\n", "not a workbook")],
)
def test_a_sheet_that_is_not_there(loaded, data, message):
    with pytest.raises(UsageError, match=message):
        loaded(data, "#Friday")


def test_a_files_own_name_may_look_like_a_sheets(loaded, tmp_path):
    (tmp_path / "book#2").write_bytes(b"id\n8\n")
    assert loaded(b"id\n7\n", "#2").data == b"id\n8\n"


def test_spaces_and_line_breaks_inside_a_cell_survive(loaded):
    cell = odfdo.Cell("")
    cell.append(
        odfdo.Element.from_tag(
            '<text:p>Try<text:s/><text:span>this:<text:line-break/></text:span><text:s text:c="4"/>'
            "return<text:tab/>x</text:p>"
        )
    )
    typed = "Try this:_x000D_\n    return\tx"
    for data in (ods({"S": [["id", "reason"], [7, cell]]}), xlsx({"S": [["id", "reason"], [7, typed]]})):
        [row] = read_sheet(loaded(data), IS_HEADING, "").rows
        assert (row.prose(1), row.text(1)) == ("Try this:\n    return\tx", "Try this: return x")


@pytest.mark.parametrize("form", [xlsx, ods])
def test_each_cell_is_a_percentage_or_points_as_it_is_shown(loaded, form):
    rows = [["id", "score", "attendance"], [7, Percent(0.85), 1], [8, 0.85, Percent(0.5)]]
    sheet = read_overrides(loaded(form({"S": rows})), Decimal(200))
    assert [row.decisions[0].amount for row in sheet.rows] == [170, Decimal("0.85")]


@pytest.mark.parametrize("form", [xlsx, ods])
def test_a_day_is_not_the_midnight_that_starts_it(loaded, form):
    file = loaded(form({"S": [["id", "due"], [7, date(2026, 10, 5)], [8, datetime(2026, 10, 5)]]}))
    assert [row.text(1) for row in read_sheet(file, IS_HEADING, "").rows] == [
        "2026-10-05",
        "2026-10-05 00:00",
    ]


def test_a_link_or_a_note_adds_nothing_to_a_cell(loaded):
    linked, noted = odfdo.Cell(""), odfdo.Cell()
    linked.get_element("text:p").append(odfdo.Link("mailto:ada@school.example", text="ada@school.example"))
    noted.append(odfdo.Annotation("Ask her", name="note"))
    file = loaded(ods({"S": [["id", "email", "name"], [7, linked, noted]]}))
    assert read_sheet(file, IS_HEADING, "").rows[0].cells == ("7", "ada@school.example", "")


@pytest.mark.parametrize("cell", ["#DIV/0!", "=40+40"])
def test_a_formula_without_a_value_is_not_a_blank(loaded, cell):
    with pytest.raises(UsageError, match=f"line 2, about 7: .*{re.escape(cell)}"):
        read_overrides(loaded(xlsx({"S": [["id", "score"], [7, cell]]})), Decimal(100))


def test_a_formula_that_gave_empty_text_is_a_blank(loaded):
    data = with_xml(xlsx({"S": [["id", "name"], [7, '=""']]}), b'<c r="B2">', b'<c r="B2" t="str">')
    assert read_sheet(loaded(data), IS_HEADING, "").rows[0].cells == ("7", "")


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (xlsx(CLASS)[:-30], "cut off or damaged"),
        (write_zip(io.BytesIO(), {"nim.py": ""}).getvalue(), r"as an \.xlsx or \.ods workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"old \.xls workbook, or has a password"),
        (xlsx(CLASS, XFD999="far away"), "spans over 2,000,000 cells"),
        (repeated_ods(1600), "spans over 2,000,000 cells"),
    ],
    ids=["cut off", "a zip", "old", "a far cell", "repeated cells"],
)
def test_what_is_no_class_list_is_refused(loaded, data, why):
    with pytest.raises(UsageError, match=f"({why}).*Save the sheet as CSV"):
        loaded(data)


def test_a_workbook_that_unpacks_to_too_much_is_not_opened(loaded):
    data = io.BytesIO(xlsx(CLASS))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(100_000_000))
    with pytest.raises(UsageError, match="unpacks to over 100 MB"):
        loaded(data.getvalue())
