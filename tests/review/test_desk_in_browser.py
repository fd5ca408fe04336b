"""The real command, with Chromium and a keyboard."""

import signal

import psutil
from playwright.sync_api import expect

from tests.batch.classes import RIGHT, scores
from tests.batch.course import STYLE
from tests.review.markers import HOSTILE, NO_DRAW, Marker, open_student, press, with_more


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
    press(page, "Escape", "s", "Enter", "m", ["10"], "Enter")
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


def regrade(page, old, new):
    press(page, "e")
    code = page.get_by_label("nim.py")
    code.fill(code.input_value().replace(old, new))
    press(page, "Control+Enter", "Escape", "s", "Enter")


@with_more
def test_each_copy_starts_from_the_last_correction(course, page):
    open_student(page, "fenwick")
    expect(page.locator(".score")).to_have_text("94.3 / 100")
    press(page, "s", ["60"], "Enter")
    regrade(page, "sum(map(bool, self.rows))", "sum(self.rows)")
    expect(page.locator("#said")).to_contain_text("change +4.7 (60 → 64.7)")
    regrade(page, *reversed(NO_DRAW))
    expect(page.locator("#said")).to_contain_text("change +1 (64.7 → 65.7)")


def test_after_new_work_old_decisions_show_what_has_become_of_them(course, page):
    open_student(page, "dario")
    press(page, "a", "l", "Enter", ["Mind the colon"], "Enter")
    page.locator("#code [data-n]").filter(has_text="self.player = player").click()
    press(page, ["Well named"], "Enter")
    course.hand_in("thimbledario_4_40_", {"nim.py": "# Mended\n" + RIGHT["nim.py"]})
    course.run()
    page.reload()
    expect(page.locator("#withdraw")).to_contain_text("That line has changed since. It was: def isover(self)")
    expect(page.locator("mark:has(+ .remark)")).to_have_text("self.player = player")
    expect(page.locator("button.main")).to_contain_text("Withdraw it, and confirm 100")
    press(page, "c")
    assert course.exported()["4"] == "100"
    feedback = (course.out / scores(course.out)["4"]["feedback"]).read_text()
    assert "line 25, which has changed since: <code>def isover(self)</code>" in feedback


def test_points_settle_work_that_was_not_gradable(course, page):
    open_student(page, "edie")
    press(page, "s", ["+40"], "Enter")
    expect(page.locator("h1 .tag")).to_have_text("graded")
    assert course.exported()["5"] == "40"


def test_a_student_keeps_their_address_when_their_work_comes(course, page):
    open_student(page, "milo")
    press(page, "w", ["Where is it?"])
    course.hand_in("gingersnapmilo_LATE_6_60_", RIGHT)
    for _ in range(2):
        course.run()
        page.reload()
        expect(page.locator(".score")).to_have_text("90 / 100")
    expect(page.locator("#comment [name=text]")).to_have_value("Where is it?")
