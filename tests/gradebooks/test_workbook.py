import io
from datetime import datetime
from decimal import Decimal

import pytest

from grader.batch.overrides import read_overrides
from grader.errors import UsageError
from grader.gradebooks import workbook
from grader.gradebooks.loading import load
from grader.gradebooks.roster import PERSON_HEADINGS
from grader.gradebooks.spreadsheet import SavedFile, read_sheet
from tests.downloads.layouts import write_zip
from tests.gradebooks.workbooks import Percent, ods, xlsx

IS_HEADING = PERSON_HEADINGS.__contains__
CLASS = {"Class": [["id", "name"], [7, "Basil Fern"]]}


@pytest.fixture
def loaded(tmp_path):
    def run(data):
        (tmp_path / "book").write_bytes(data)
        return load(tmp_path / "book")

    return run


@pytest.mark.parametrize("form", [xlsx, ods])
def test_a_workbook_reads_as_it_is_shown_and_its_kept_copy_the_same(loaded, form):
    rows = [
        ["Lab 4, autumn"],
        ["id", "name", "score", "due"],
        [20260042, "Łukasz; Quill, jr", 0.1 + 0.2, datetime(2026, 10, 5, 23, 59), "a jotting"],
        ["0042", "Basil Fern", 87.5],
    ]
    file = loaded(form({"Read me": [["Keep this private"]], "Marks": rows, "Last year": rows}))
    sheet = read_sheet(SavedFile("kept", file.data), IS_HEADING, "")
    assert [(row.line, row.cells) for row in sheet.rows] == [
        (3, ("20260042", "Łukasz; Quill, jr", "0.3", "2026-10-05 23:59")),
        (4, ("0042", "Basil Fern", "87.5", "")),
    ]
    assert file.notices == (f"Read only the sheet 'Marks' of {file.name}, and not 'Last year'.",)


@pytest.mark.parametrize("form", [xlsx, ods])
def test_a_percentage_is_never_taken_for_a_fraction_of_a_point(loaded, form):
    def scores(*rows):
        sheet = read_overrides(loaded(form({"S": [["id", "score", "attendance"], *rows]})), Decimal(100))
        return [row.decisions[0].amount for row in sheet.rows]

    assert scores([7, 0.5]) == [Decimal("0.5")]
    assert scores([7, 85, Percent(0.85)]) == [85]
    with pytest.raises(UsageError, match=r"line 2: 0\.85 could be 85%"):
        scores([7, Percent(0.85)])


@pytest.mark.parametrize(
    ("cell", "notices"),
    [(' t="e"><f>1/0</f><v>#DIV/0!</v>', 1), ("><f>40+40</f><v/>", 1), (' t="str"><f>""</f><v></v>', 0)],
)
def test_a_formula_without_a_value_is_pointed_out(loaded, cell, notices):
    file = loaded(xlsx(CLASS, f'<row r="3"><c r="B3"{cell}</c></row>'))
    assert ["no saved value" in notice for notice in file.notices] == [True] * notices


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (xlsx(CLASS)[:-30], "cut off or damaged"),
        (write_zip(io.BytesIO(), {"nim.py": ""}).getvalue(), r"as an \.xlsx or \.ods workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"old \.xls workbook, or has a password"),
        (xlsx(CLASS, '<row r="999999"><c r="CU999999"><v>1</v></c></row>'), "too large|spans over"),
        (ods(CLASS, repeats=800), "spans over 2,000,000 cells"),
    ],
    ids=["cut off", "a zip", "old", "a far cell", "repeated cells"],
)
def test_what_is_no_class_list_is_refused(loaded, data, why):
    with pytest.raises(UsageError, match=f"({why}).*Save the sheet as CSV"):
        loaded(data)


def test_a_workbook_that_unpacks_to_too_much_is_not_opened(loaded, monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_UNPACKED", 1_000_000)
    with pytest.raises(UsageError, match="unpacks to over 1 MB"):
        loaded(xlsx(CLASS, padding=" " * 1_000_000))
