from decimal import Decimal

import pytest

from grader.errors import UsageError
from grader.sites import canvas
from grader.sites.gradebooks.gradebook import TargetColumn, check_column
from grader.sites.gradebooks.spreadsheet import SavedFile, read_sheet

GRADEBOOK = b"Student,ID,Section,Nim Quiz (7),Lab 4 (8)\nAda Quill,4021,A,9,17\n"


def column_to_fill(filled_before):
    target = TargetColumn("nim", "Nim", Decimal(100), filled_before=filled_before)
    book = canvas.prepare(read_sheet(SavedFile("book", GRADEBOOK), bool, ""), target)
    check_column(book, target)
    return book.title


def test_a_column_that_was_filled_before_is_found_and_filled_again():
    assert column_to_fill({"Lab 4 (8)", "Grade"}) == "Lab 4 (8)"


def test_a_column_of_the_same_title_in_another_course_was_not_filled_before():
    with pytest.raises(UsageError, match="already has a grade"):
        column_to_fill({"Nim Quiz (107)"})
