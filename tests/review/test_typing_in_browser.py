"""What a marker types is never taken for shortcuts, and never lost."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.review.markers import Marker, open_student, press


@contextmanager
def answer_held_back(page):
    """The next action gets its answer only when the block ends."""
    held = []
    page.route(
        "**/*", lambda route: held.append(route) if route.request.method == "POST" else route.continue_()
    )
    yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    page.wait_for_selector("body:not([aria-busy])")
    page.unroute("**/*")


def stop_the_clock(page):
    """So that a busy machine puts no pause between two keys."""
    page.evaluate("() => { performance.now = () => 0 }")


def test_a_comment_is_typed_while_a_version_is_graded(course, page):
    open_student(page, "dario")
    press(page, "a")
    open_student(page, "cleo")
    expect(page.locator("#version button")).to_have_text(
        ["nim.py graded 95.3", "nim_v2.py 100"], timeout=60_000
    )
    with answer_held_back(page):
        page.get_by_role("button", name="nim_v2.py").click()
        page.keyboard.type("wYou sent two, ")
        page.keyboard.press("Enter")
        expect(page.locator("#said")).to_contain_text("What you typed is still here")
    page.keyboard.type("but just use one")
    expect(page.locator("#version button")).to_have_text(
        ["nim.py 95.3", "nim_v2.py graded 100"], timeout=60_000
    )
    page.reload()
    page.keyboard.type(", thank u")
    expect(page.locator("#comment [name=text]")).to_have_value("You sent two, but just use one, thank u")
    assert [course.exported()[id] for id in "34"] == ["100", "100"]


def test_the_desk_does_not_move_on_from_under_what_is_typed(course, page):
    press(page, "j")
    with answer_held_back(page):
        page.keyboard.type("cwOne more thing")
    expect(page.locator("h1")).to_contain_text("Cleo Marzipan graded")
    press(page, "Enter")
    expect(page.locator("#withdraw")).to_contain_text("One more thing")
    stop_the_clock(page)
    page.keyboard.type("no cursor is up")
    expect(page.locator("#said")).to_contain_text("looks like typing")
    press(page, "Escape", "u")
    expect(page.locator("#said")).to_contain_text("Undone. Cleo Marzipan: comment")


def test_a_draft_keeps_its_student_and_its_line(page):
    open_student(page, "basil")
    press(page, "l", "Enter", ["Half a thought"], "Escape", "j")
    expect(page.locator("#comment [name=text]")).to_have_value("")
    press(page, "k")
    open_student(page, "basil")
    press(page, "w", "Enter")
    expect(page.locator("#withdraw")).to_contain_text("comment on nim.py, line 27 Half a thought")
    expect(page.locator("#comment [name=text]")).to_have_value("")
    expect(page.locator("#place")).to_be_hidden()


def test_the_editor_marks_the_fault_indents_and_keeps_every_edit(page):
    open_student(page, "basil")
    press(page, "e", "e")
    expect(page.locator(".editor mark")).to_have_text("27")
    code = page.get_by_label("nim.py")
    press(page, "ArrowUp", "End", "Enter", ["if True:"], "Enter", "Tab", ["pass"])
    expect(page.locator(".editor mark")).to_have_text("29")
    with answer_held_back(page):
        page.keyboard.press("Control+Enter")
        page.keyboard.type("  # just ")
    page.keyboard.type("a guess")
    page.reload()
    press(page, "Enter", "Shift+Tab", ["u = 1"])
    assert "        if True:\n            pass  # just a guess\n        u = 1\n" in code.input_value()
    expect(page.locator("main")).to_contain_text("These edits gain nothing")
    press(page, "Escape", "b", "e")
    assert "u = 1" in code.input_value()
    page.get_by_text("Discard my edits", exact=True).click()
    expect(page.locator(".unsaved")).to_have_count(0)
    assert "if True" not in code.input_value()


@pytest.mark.parametrize("words", ["a colon is missing", "careful", "use a loop"])
def test_what_the_first_letters_of_a_sentence_did_is_taken_back(course, page, words):
    open_student(page, "dario")
    press(page, "s", ["-1"], "Enter")
    stop_the_clock(page)
    page.keyboard.type(words, delay=40)
    expect(page.locator("#said")).to_contain_text("has been taken back")
    assert course.exported()["4"] == "87"
    expect(page.locator("#withdraw .what")).to_have_text(["change -1"])


def test_confirming_does_not_leave_a_typed_comment_behind(page):
    press(page, "j", "w", ["Which one?"], "Escape", "c")
    expect(page.locator("#said")).to_contain_text("Something that you typed here is not saved yet")
    expect(page.locator("h1")).to_contain_text("Cleo")


def test_edits_outlast_another_markers_correction(course, page):
    open_student(page, "basil")
    press(page, "e", "e", ["  # Mine"])
    sam = Marker(course.out, "Sam")
    sam.form(sam.regrade("2", "map(bool, self.rows)", "self.rows"), 'id="score"')()
    page.reload()
    assert "# Mine" in page.get_by_label("nim.py").input_value()
    expect(page.locator("#overtaken")).to_be_visible()
    page.get_by_text("Discard my edits", exact=True).click()
    expect(page.locator("#overtaken")).to_be_hidden()
