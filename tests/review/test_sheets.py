"""Marks sheets that are filled in away from the desk, while other markers go on."""

import io

import pytest

from grader import grade_batch
from grader.errors import UsageError
from tests.batch.classes import RIGHT, scores, table
from tests.batch.course import STYLE, extension_of_nim
from tests.review.markers import Marker, filled_in, with_style
from tests.sites.gradebooks.workbooks import xlsx
from tests.sites.layouts import write_folder

pytestmark = [pytest.mark.usefixtures("no_worker_processes"), with_style]


@pytest.fixture
def lin(course):
    return Marker(course.out)


def style_of(course, id):
    course.exported()
    row = scores(course.out)[id]
    return row["manual:style"], row["status"], row["comments"]


def test_a_sheet_goes_to_a_marker_and_comes_back(course, lin):
    lin.share(form="sections", Marker_of_Lab_1="Sam")
    sheet = lin.get("marks.csv?marker=Sam").replace("Lab 1,,,", "Lab 1,8,Tidy,")
    course.hand_in("quillada_LATE_1_10_", {"nim.py": RIGHT["nim.py"] + "# Again\n"})
    course.run(STYLE, late_penalty=10)
    assert "Imported 4 new marks and comments from Sam" in lin.bring(sheet, who="")
    assert "Imported 0 new" in lin.bring(sheet, who="")
    assert [course.exported()[id] for id in "12"] == ["", "103.3"]
    assert "other work has been handed in" in scores(course.out)["1"]["notes"]


def test_a_sheet_replaces_the_mark_that_it_showed(course, lin):
    Marker(course.out, "Sam").act("2", "marks", **{"mark-style": "4"})
    sheet = lin.get("marks.csv")
    assert "style 4 (Sam)" in sheet
    assert "style 6 from Lin replaces style 4 from Sam" in lin.bring(filled_in(sheet, "2", style="6"))
    assert style_of(course, "2") == ("6", "graded", "")
    course.run(STYLE, forget=["marks"])
    assert style_of(course, "2") == ("4", "graded", "")


@pytest.mark.parametrize("saved_as", ["7.5", "7,50", "75%"])
def test_a_mark_that_was_not_touched_decides_nothing(course, lin, saved_as):
    sam = Marker(course.out, "Sam")
    sam.act("2", "marks", **{"mark-style": "7.5"})
    sheet = lin.get("marks.csv")
    assert "Basil Fern,Lab 1,7.5," in sheet
    sam.act("2", "marks", **{"mark-style": "9"})
    assert lin.bring(filled_in(sheet, "2", style=saved_as)).startswith("Imported 0 new")
    assert style_of(course, "2") == ("9", "graded", "")


def test_the_same_mark_given_again_settles_it_for_new_work(course, lin):
    lin.act("1", "marks", **{"mark-style": "8"})
    course.hand_in("quillada_LATE_1_10_", {"nim.py": RIGHT["nim.py"] + "# Again\n"})
    course.run(STYLE)
    lin.bring(filled_in(lin.get("marks.csv"), "1", style="8"))
    assert style_of(course, "1") == ("8", "graded", "")


def test_two_copies_of_one_sheet_clash_whoever_imports_them(course, lin):
    sheet = lin.get("marks.csv")
    assert "does not say who" in lin.bring(filled_in(sheet, "2", style="7.5"), 400, who="")
    lin.bring(filled_in(sheet, "2", style="7.5"), who="Sam")
    said = lin.bring(filled_in(sheet, "2", style="2", marker="Kim"), who="")
    assert "Basil Fern (2): style 2 from Kim clashes with style 7.5 from Sam" in said
    assert style_of(course, "2") == ("7.5", "needs_review", "")
    assert [row["who"] for row in table(course.out / "decisions.csv")] == ["Sam", "Kim"]
    lin.bring(filled_in(lin.get("marks.csv"), "2", style="7.5"))
    assert style_of(course, "2") == ("7.5", "graded", "")


def test_a_corrected_sheet_counts_and_its_older_copy_reverts_nothing(course, lin):
    older = filled_in(lin.get("marks.csv"), "2", style="7", comment="Tidy")
    lin.bring(older)
    lin.bring(filled_in(older, "2", style="8", comment="Very tidy"))
    assert "style 7 from Lin has been replaced by style 8 from Lin" in lin.bring(older)
    assert style_of(course, "2") == ("8", "graded", "Very tidy")
    lin.undo()
    lin.undo()
    assert "Imported 2 new" in lin.bring(older)


def test_a_batch_keeps_to_the_same_rules(course, lin):
    sheet = lin.get("marks.csv")
    lin.act("2", "marks", **{"mark-style": "9"})
    notices = course.run(STYLE, marks=filled_in(sheet, "2", style="3")).notices
    assert any("style 3 from marks-1.csv clashes with style 9 from Lin" in each for each in notices)
    assert style_of(course, "2") == ("9", "needs_review", "")
    for mark in "565":
        notices = course.run(STYLE, marks=f"id,style\n4,{mark}\n").notices
    assert style_of(course, "4") == ("6", "graded", "")
    assert any("has been replaced by style 6" in each for each in notices)


@pytest.mark.parametrize("is_from_the_desk", [True, False])
def test_two_files_of_one_name_are_not_one_marker(course, lin, is_from_the_desk):
    sheet = lin.get("marks.csv") if is_from_the_desk else "id,style\n2,\n"
    for folder, mark in (("sam", "7.5"), ("sam" if is_from_the_desk else "kim", "2")):
        path = (
            write_folder(course.home / folder, {"marks.csv": filled_in(sheet, "2", style=mark)}) / "marks.csv"
        )
        grade_batch(extension_of_nim(STYLE), course.home / "class", course.out, marks=path, jobs=1)
    assert style_of(course, "2") == ("7.5", "needs_review", "")


def test_a_mark_that_agrees_with_anothers_outlasts_it(course, lin):
    sheet, sam = lin.get("marks.csv"), Marker(course.out, "Sam")
    sam.act("2", "marks", **{"mark-style": "7"})
    lin.bring(filled_in(sheet, "2", style="7"))
    sam.undo()
    assert style_of(course, "2") == ("7", "graded", "")


def test_saving_a_doubtful_students_marks_again_keeps_their_markers_name(course, lin):
    Marker(course.out, "Sam").act("3", "marks", **{"mark-style": "4"})
    assert lin.act("3", "marks", 400) == "No mark has changed."


def test_every_bad_cell_of_an_overrides_file_is_named_at_once(course):
    with pytest.raises(
        UsageError, match=r"(?s)2 things.*line 2, about 1: 'lots'.*line 4, about 4: the score"
    ):
        course.run(STYLE, overrides="id,score\n1,lots\n2,80\n4,+5\n")


def test_a_workbook_of_marks_is_imported(course, lin):
    send = lin.form("markers", 'id="import"')
    rows = [["id", "style", "comment"], [2, 7.5, "Très bien"]]
    book = xlsx({"Draft": [rows[0], [2, 1, ""]], "Marks": rows})
    assert "cut off or damaged" in send(400, sheet=(io.BytesIO(book[:-30]), "sam.xlsx"))["said"]
    assert "Imported 2 new" in send(sheet=(io.BytesIO(book), "sam.xlsx"), who="Sam", tab="marks")["said"]
    assert style_of(course, "2") == ("7.5", "graded", "Très bien")
