"""The real command, with Chromium and a keyboard."""

import signal

import psutil
import pytest
from playwright.sync_api import expect

from tests.batch.classes import RIGHT, scores
from tests.batch.course import STYLE
from tests.review.markers import HOSTILE, Marker


@pytest.fixture
def page(browser, served):
    """The test fails if the page has an error, breaks its policy, or asks for anything but the desk."""
    page, address, trouble = browser.new_page(), served[1], []
    page.on("console", lambda message: "Failed to load" in message.text or trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not trouble


def press(page, *steps):
    """A step is a key, or a list with text to type."""
    for step in steps:
        page.keyboard.insert_text(*step) if isinstance(step, list) else page.keyboard.press(step)
        page.wait_for_selector("body:not([aria-busy])")


def test_the_queue_is_settled_from_the_keyboard_and_a_kill_loses_nothing(course, served, page):
    process = psutil.Process(served[0].pid)
    assert [each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"] == ["127.0.0.1"]
    press(page, "j")
    expect(page.locator("#doubts")).to_contain_text("not the different version")
    press(page, "v", "v", "Enter")
    expect(page.locator(".score")).to_have_text("100 / 100")
    press(page, "u", "c")
    expect(page.locator("h1")).to_contain_text(f"Edie {HOSTILE}")
    press(page, "s", ["40"], "Tab", ["From the link"], "Enter", "j", "s", ["EX"], "Enter", "q")
    expect(page.locator("main")).to_contain_text("Nothing here needs a person")
    press(page, "/", ["dario"])
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.wait_for_load_state()
    press(page, "j", "a")
    expect(page.locator("#said")).to_contain_text("Saved. Dario Thimble: change +12")
    process.kill()
    press(page, "w", ["Unsaved"], "Enter")
    expect(page.locator("#said")).to_contain_text("does not answer")
    expect(page.locator("#comment [name=text]")).to_have_value("Unsaved")
    assert course.exported() == {"1": "90", "2": "95.3", "3": "95.3", "4": "100", "5": "40", "6": "EX"}


def test_marking_commenting_and_regrading_and_the_pages_are_written_at_the_end(course, served, page):
    course.run(STYLE, late_penalty=10)
    page.reload()
    press(page, "j", "l", "ArrowDown", "Enter", ["Name this"], "Tab", ["-1"], "Tab", "Space", "Enter")
    expect(page.locator("#code")).to_contain_text("Name this")
    press(page, "m", ["9"], "Enter")
    expect(page.locator("h1")).to_contain_text("Basil Fern")
    expect(page.locator("#code")).to_contain_text(f"{HOSTILE}</textarea>")
    press(page, "1", "e")
    page.get_by_label("nim.py").fill(RIGHT["nim.py"])
    press(page, "Control+Enter")
    expect(page.locator("h2")).to_have_text("The copy gets 100, and the original 95.3")
    press(page, "s", "Enter", "m", ["10"], "Enter")
    served[0].send_signal(signal.SIGINT)
    assert served[0].wait() == 0
    assert [course.standing(id) for id in "12"] == [("97", "graded"), ("109", "graded")]
    assert [scores(course.out)[id]["comments"] for id in "12"] == ["nim.py, line 2: Name this", "Name this"]


def test_what_was_typed_outlasts_a_refusal(course, page):
    press(page, "j", "s", ["60"])
    Marker(course.out, "Sam").act("3", "score", points="70")
    press(page, "Enter")
    expect(page.locator("#said")).to_contain_text("Not saved. Sam")
    expect(page.locator(".score")).to_have_text("70 / 100")
    expect(page.locator("#score [name=points]")).to_have_value("60")
