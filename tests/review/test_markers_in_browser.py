"""Lin is at the real desk in Chromium, while Sam works on the same folder."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.batch.classes import scores
from tests.review.markers import Marker, click, filled_in, open_student, press, with_more, with_style


@pytest.fixture
def sam(course):
    return Marker(course.out, "Sam")


def bring(page, sheet):
    file = {"name": "marks.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
    page.get_by_label("Marks sheet").set_input_files(file)
    click(page, "Import as my own marks")


def give_to_all(page, text, points):
    form = page.locator("form").filter(has_text="Give to all").first
    form.get_by_label("Comment", exact=True).fill(text)
    form.get_by_label("Points").fill(points)
    press(page, "Enter")


@with_style
def test_a_sheet_changes_only_what_nobody_else_has_changed(course, page, sam):
    sam.share(New_marker_1="Sam")
    sam.act("4", "comment", text="An older comment")
    click(page, "Markers")
    with page.expect_download() as download:
        click(page, "The whole class")
    sheet = Path(download.value.path()).read_text()
    sam.act("2", "marks", **{"mark-style": "7.5"})

    bring(page, filled_in(filled_in(sheet, "1", style="11"), "4", style="good"))
    expect(page.locator("#said")).to_contain_text("line 2, about Ada Quill (1): style takes 0 to 10, not 11.")
    expect(page.locator("#said")).to_contain_text("about Dario Thimble (4): style: 'good' is not a number.")
    sheet = filled_in(filled_in(sheet, "2", style="2"), "4", style="6")
    bring(page, sheet)
    expect(page.locator("#said")).to_contain_text("style 2 from Lin clashes with style 7.5 from Sam")
    sam.act("4", "marks", **{"mark-style": "9"})
    bring(page, sheet)
    expect(page.locator("#said")).to_contain_text("style 6 from Lin has been replaced by style 9 from Sam")

    open_student(page, "basil")
    expect(page.locator(".lapsed")).to_contain_text("Does not count: Sam gave style 7.5 first.")
    assert [course.exported()[id] for id in "24"] == ["", "97"]
    press(page, "m", "Enter")
    assert course.exported()["2"] == "102.8"
    assert scores(course.out)["4"]["comments"] == "An older comment"


def test_a_marker_joins_and_the_others_keep_their_students(course, page, sam):
    sam.share(New_marker_1="Sam")
    click(page, "Markers")
    expect(page.get_by_label("Open students of Sam")).to_have_value("3")
    page.get_by_label("New marker 1", exact=True).fill("Lin")
    press(page, "Enter")
    expect(page.get_by_label("Open students of Lin")).to_have_value("1")
    expect(page.get_by_label("New marker 1", exact=True)).to_have_value("")
    assert list(sam.queue()) == ["3", "5"]


def test_a_reusable_comment_is_undone_whole_or_not_at_all(course, page, sam):
    open_student(page, "basil")
    press(page, "w", ["Long lines"], "Tab", ["-1"], "Tab", "Space", "Enter")
    sam.act("4", "comment", text="Long lines", points="-1", reusable="on")
    press(page, "u")
    expect(page.locator("#said")).to_contain_text("Not undone. Sam has given this reusable comment since.")
    sam.undo()
    sam.form("comments", "Change for 1")(points="-2")
    press(page, "u")
    expect(page.locator("#said")).to_contain_text("Not undone. Sam has changed this reusable comment since.")
    click(page, "Comments")
    click(page, "Delete")
    assert course.exported()["2"] == "95.3"
    press(page, "u")
    assert course.exported()["2"] == "93.3"


@with_more
def test_a_groups_comment_is_corrected_and_stays_withdrawn(course, page):
    press(page, "g")
    expect(page.locator("main")).to_contain_text("One student: they have not written best_move yet")
    click(page, "See all")
    names = ["Basil Fern", "Cleo Marzipan", "Fenwick Oddsock", "Hugo Larkspur"]
    expect(page.locator("tbody th")).to_have_text(names)
    give_to_all(page, "Count objects", "+4")
    give_to_all(page, "Count objects", "+2")
    assert [course.exported()[id] for id in "28"] == ["97.3", "94.3"]

    click(page, "Comments")
    click(page, "who has it (4)")
    click(page, "Withdraw")
    expect(page.locator("#withdrawn")).to_contain_text("Basil Fern")
    press(page, "g")
    give_to_all(page, "Count objects", "+1")
    expect(page.locator("#said")).to_contain_text("It was withdrawn from Basil Fern, and stays so.")
    assert [course.exported()[id] for id in "28"] == ["95.3", "93.3"]

    page.locator("section").filter(has_text="best_move").get_by_text("See all").click()
    click(page, "Count objects")
    assert course.exported()["41"] == "71"


def test_the_log_tells_what_happened(course, page):
    open_student(page, "basil")
    press(page, "s", ["+0"], "Tab", ["Seen in the lab"], "Enter", "s", ["-2"], "Enter")
    click(page, "Withdraw")
    press(page, "u", "y", "c")
    click(page, "Log")
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(
        [
            "Basil Fern: confirmed",
            "Redid “Basil Fern: withdrew change -2”",
            "Undid “Basil Fern: withdrew change -2”",
            "Basil Fern: withdrew change -2",
            "Basil Fern: change -2",
            "Basil Fern: confirmed",
        ]
    )
    down, up = "95.3 → 93.3", "93.3 → 95.3"
    expect(page.locator("tbody td:nth-child(4)")).to_have_text(["95.3", up, down, up, down, "95.3"])
    course.exported()
    assert scores(course.out)["2"]["reason"] == "Seen in the lab"


@with_more
def test_a_decision_is_for_a_whole_team_or_for_one_member(course, page):
    open_student(page, "acorn")
    click(page, "Nell Buttonhole alone")
    press(page, "s", ["-20"], "Tab", ["Took no part"], "Enter")
    click(page, "The whole group")
    press(page, "s", ["+5"], "Enter")
    expect(page.locator("#members .number")).to_have_text(["75", "55", "75"])
    assert [course.exported()[id] for id in ("41", "42")] == ["55", "75"]
