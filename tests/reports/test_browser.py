"""Both pages in Chromium, opened from disk as a TA opens them."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from grader.model.replay import Lesson, Replay, Step
from grader.model.result import Branch, Submitter, Tally, Verdict
from grader.reports.class_page import PAGE_ROWS, render_class_page, summarise
from grader.reports.student_page import render_student_page
from tests.reports.samples import (
    ADJUSTED,
    CHECKS,
    HOSTILE,
    MIXED,
    PERFECT,
    REVIEW,
    SUBMISSION,
    check,
    hostile,
    invented_class,
    passing,
    result_of,
)

CLASS = list(invented_class(PAGE_ROWS + 50))


def class_page(results, *more):
    return render_class_page("nim", [summarise(result, "feedback.html") for result in results], *more)


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, since a new one takes longer than most of them do."""
    page = browser.new_page(offline=True)
    yield page
    page.close()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page. The test fails if it logs an error, breaks its policy or asks for anything but a page."""
    page, trouble = tab, []
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")
    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_page(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    open_page.trouble = trouble
    yield open_page
    page.evaluate("0")  # whatever the page has reported arrives before this answer
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not trouble


def column(page, number):
    return page.locator(f"tbody tr > :nth-child({number})").all_text_contents()


def test_search_reaches_rows_beyond_the_first_page(visit):
    page = visit(class_page(CLASS))
    assert "Zoë Wick" not in column(page, 1)
    page.keyboard.press("/")
    page.keyboard.type("wick zoe")
    wanted = [result.student.id for result in CLASS if result.student.name == "Zoë Wick"]
    assert wanted
    assert column(page, 2) == wanted
    assert page.inner_text("#count") == f"{len(wanted)} of {len(CLASS)}"


def test_sorting_by_keyboard_is_by_number_with_no_score_last(visit):
    page = visit(class_page(CLASS))
    scores = sorted(float(result.score) for result in CLASS if result.score is not None)
    for expected in (scores, scores[::-1]):
        page.locator("thead button", has_text="Score").press("Enter")
        assert len(column(page, 3)) == PAGE_ROWS
        page.press("#more", "Enter")
        shown = [float(text) if text else None for text in column(page, 3)]
        assert shown == expected + [None] * (len(CLASS) - len(scores))


@pytest.mark.parametrize(("number", "key"), [(2, int), (5, float), (7, float), (8, str.casefold)])
def test_a_heading_sorts_its_own_column(visit, number, key):
    page = visit(class_page(CLASS[:40]))
    before = [text.strip() for text in column(page, number)]
    expected = sorted(filter(None, before), key=key) + [""] * before.count("")
    assert expected != before
    page.click(f"thead th:nth-child({number}) button")
    assert [text.strip() for text in column(page, number)] == expected


def test_a_group_a_check_and_a_band_each_narrow_the_table(visit):
    results = CLASS[:40]
    page = visit(class_page(results, [Submitter("9", "Mo Absent")]))
    checked = [result for result in results if result.checks and result.status.value != "not_gradable"]
    stuck = sorted(result.student.id for result in checked if not result.checks[0].passed)
    group = page.locator(".group", has_text=f"{len(stuck)} students cannot empty a row")
    group.evaluate("details => details.open = true")
    for button, ids in (
        (group.locator("button"), stuck),
        (page.locator(".histogram button").last, [r.student.id for r in results if r.score == 100]),
        (page.locator(".rates button").first, stuck),
        (page.locator(".controls button", has_text="Needs a person"), ["4007", "4013", "4021", "9"]),
        (page.locator(".controls button", has_text="Nothing handed in"), ["9"]),
    ):
        button.click()
        assert sorted(column(page, 2)) == ids
    page.click("#filter")
    assert len(column(page, 2)) == 41


def test_a_name_leads_to_feedback_that_opens_by_keyboard(visit, tmp_path):
    (tmp_path / "feedback.html").write_text(render_student_page(ADJUSTED, SUBMISSION), encoding="utf-8")
    page = visit(class_page([ADJUSTED]))
    page.click("tbody a")
    assert page.inner_text("h1") == "Team Tansy"
    assert page.locator("#first .token span").count() == 4
    assert not page.is_visible(".node.wrong")
    page.locator("summary", has_text="GameTree holds every position").press("Enter")
    assert page.is_visible(".node.wrong")
    pit, number = (
        page.locator(f".why tr:nth-child({row}) .{shape}").first for row, shape in ((2, "pit"), (3, "label"))
    )
    assert pit.bounding_box()["x"] == number.bounding_box()["x"]
    page.click("#first .place a")
    assert page.inner_text("mark:target").strip() == "def moves(self):"


def test_hostile_names_and_output_stay_text(visit):
    result, submission = hostile()
    crowd = class_page([result] * (PAGE_ROWS + 1), [result.student], [HOSTILE])
    for text, scripts, name in ((render_student_page(result, submission), 0, "h1"), (crowd, 1, "tbody a")):
        page = visit(text)
        assert page.locator("script").count() == scripts
        assert page.locator("img").count() == 0
        assert page.evaluate("window.ran") is None
        assert page.text_content(name).startswith(HOSTILE.partition("\n")[0])
    assert page.inner_text("#count").startswith(f"{PAGE_ROWS + 2} of")


def test_the_policy_would_stop_a_script_that_got_in(visit):
    for text in (render_student_page(MIXED, None), class_page([MIXED])):
        page = visit(text.replace("<main>", "<main><script>window.ran = 1</script>"))
        assert page.evaluate("window.ran") is None
        assert "Content Security Policy" in visit.trouble.pop()


def test_both_pages_fit_a_phone_and_follow_dark_mode(visit):
    label = "A to move 4 4 4 4 4 4 (0) 4 4 4 4 4 4 (0)"
    wide = Branch(label, (Branch(label, (Branch(label),) * 5),) * 6)
    drawn = replace(CHECKS[0], counterexample=replace(CHECKS[3].counterexample, tree=wide))
    long_name = replace(ADJUSTED, student=Submitter("1" * 80, "W" * 200))
    for text in (render_student_page(result_of([drawn]), SUBMISSION), class_page([*CLASS[:30], long_name])):
        page = visit(text)
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        assert page.evaluate(
            "[...document.querySelectorAll('figure')].every(f => f.scrollWidth <= f.clientWidth)"
        )
        red = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
        page.emulate_media(color_scheme="light")
        assert page.evaluate(red) > 200
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(red) < 50


@pytest.mark.parametrize("width", [375, 800])
def test_each_of_five_parts_has_its_score_beside_its_name(visit, width):
    names = ("tree", "prune", "minimax", "rating", "best_move")
    checks = tuple(replace(CHECKS[0], id=f"{name}.a", part=name) for name in names)
    page = visit(render_student_page(replace(MIXED, checks=checks), SUBMISSION))
    page.set_viewport_size({"width": width, "height": 800})
    assert len({label.bounding_box()["height"] for label in page.locator(".parts a > span").all()}) == 1
    assert len({round(bar.bounding_box()["width"]) for bar in page.locator(".parts a").all()}) == 1


def named(result, id, name):
    return replace(result, student=Submitter(id, name))


def class_in_parts(count, size=12):
    names = ("tree", "prune", "minimax", "rating", "best_move", "iterative_deepening_search", *"wxyz")
    checks = [check(f"{name}.a", name, 20, Verdict.WRONG, "12.5") for name in names[:count]]
    students = (Submitter(str(40010000 + n), f"Fenwick Wobblesworth {n}", late=n == 2) for n in range(size))
    return [
        replace(result_of(checks, (MIXED, REVIEW)[student.late].status), student=student)
        for student in students
    ]


LAYOUT = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((cell) => cell.offsetWidth);
  const lines = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getClientRects().length;
  };
  return {
    page: document.documentElement.scrollWidth,
    student: document.querySelector("tbody th").offsetWidth,
    nameLines: lines(document.querySelector("tbody a")),
    parts: shown("thead th").slice(4, -1).length,
    spilt: shown("th, td").filter((cell) => cell.scrollWidth > cell.clientWidth).length,
    brokenNumbers: shown("td").filter((cell) => /^[\\d.]+$/.test(cell.textContent) && lines(cell) > 1).length,
  };
}"""


@pytest.mark.parametrize("parts", range(1, 11))
def test_names_and_scores_are_readable_at_every_width(visit, parts):
    page = visit(class_page(class_in_parts(parts)))
    # Each side of the widths at which columns come and go, and common screens.
    for width in (340, 375, 736, 737, 1024, 1152, 1153, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 700})
        seen = page.evaluate(LAYOUT)
        assert seen.pop("student") >= (170 if width > 736 else 130), width
        assert seen.pop("nameLines") <= 2, width
        assert seen == {"page": width, "parts": parts * (width > 1152), "spilt": 0, "brokenNumbers": 0}


def test_search_finds_a_name_however_it_is_typed(visit):
    names = ["Dario Thimble", "thimbledario", "Nia O\u2019Brien", "Kit O'Brien", "Søren Wick", "Ann Larch"]
    results = [named(MIXED, str(n), name) for n, name in enumerate([*names, "Łucja Straße", "王小明"])]
    page = visit(class_page(results, [Submitter("8", "Mo Absent", email="truant@example.edu")]))
    for ids, queries in {
        "01": ("Thimble, Dario", "dario thimble"),
        "23": ("O\u2019Brien", "O'Brien", "obrien", "Brien"),
        "4": ("Søren", "Soren", "SØREN"),
        "5": ("Ann", "ann cannot"),
        "6": ("lucja strasse",),
        "7": ("小明",),
        "8": ("truant@example.edu", "nothing handed in"),
        "": ("annot", "(.*zz"),
    }.items():
        for query in queries:
            page.fill("#search", query)
            assert sorted(column(page, 2)) == list(ids), query


def test_search_finds_every_fault_and_not_only_the_first(visit):
    results = [result for result in CLASS[:60] if result.status.value == "graded"]
    page = visit(class_page(results))
    for query, index in (
        ("cannot empty a row", 0),
        ("have code that crashes", 5),
        ("minimax.value", 5),
        ("GameTree works on Nim", 4),
    ):
        page.fill("#search", query)
        wanted = [result.student.id for result in results if not result.checks[index].passed]
        assert 0 < len(wanted) < len(results)
        assert sorted(column(page, 2)) == wanted, query
    page.fill("#search", "nim.moves crashes")
    assert column(page, 2) == []


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize(
    ("index", "shown"),
    [
        (0, "#first .hint"),
        (3, ".why .node.wrong"),
        (5, ".why .message:has-text('ZeroDivisionError')"),
        (6, ".check:target:has-text('This check is hidden')"),
    ],
)
def test_a_name_under_a_mistake_opens_that_mistake(visit, tmp_path, width, index, shown):
    (tmp_path / "feedback.html").write_text(render_student_page(ADJUSTED, SUBMISSION), encoding="utf-8")
    page = visit(class_page([ADJUSTED]))
    page.set_viewport_size({"width": width, "height": 500})
    title = CHECKS[index].title
    group = page.locator(".group", has_text=title)
    group.evaluate("details => details.open = true")
    group.locator("a").click()
    expect(page.locator(shown)).to_be_visible()
    expect(page.locator("#first h2, .check", has_text=title).first).to_be_in_viewport(ratio=1)
    assert page.locator(".part > details[open]").count() == (index in (3, 5))
    assert page.locator(f'[id="check-{CHECKS[index].id}"]').count() == 1


def test_a_name_in_the_narrowed_table_opens_that_students_own_check(visit):
    stubs = [check(f"nim.{name}", name, 1, Verdict.UNWRITTEN) for name in ("moves", "isover")]
    work = (stubs, [passing(stubs[0]), stubs[1]])
    page = visit(class_page([named(result_of(checks), str(n), f"Bo {n}") for n, checks in enumerate(work)]))
    for button, places in (
        (".group button", ["#check-nim.moves", "#check-nim.isover"]),
        (".rates button >> nth=1", ["#check-nim.isover"] * 2),
        ("#filter", ["", ""]),
    ):
        page.click(button)
        assert page.locator("tbody a").evaluate_all("links => links.map(link => link.hash)") == places


def view(page):
    return (
        column(page, 2),
        page.input_value("#search"),
        page.text_content("#filter"),
        page.locator("th[aria-sort=descending]").all_text_contents(),
        page.locator("details[open] > summary").all_text_contents(),
    )


def test_the_view_survives_reload_and_back(visit, tmp_path):
    (tmp_path / "feedback.html").write_text(render_student_page(ADJUSTED, SUBMISSION), encoding="utf-8")
    page = visit(class_page(CLASS[:80]))
    group = page.locator(".group").nth(2)
    group.locator("summary").click()
    group.locator("button").click()
    page.fill("#search", "l")
    page.locator("thead button", has_text="Score").dblclick()
    before = view(page)
    assert all(before)
    page.reload()
    assert view(page) == before
    page.click("nav a[href='#students']")
    page.reload()
    assert view(page) == before
    page.click("tbody a")
    expect(page.locator("h1")).to_have_text("Team Tansy")
    for _ in ("from the student's page", "from the link to a section"):
        page.go_back()
        assert view(page) == before


def test_back_returns_to_a_row_beyond_the_first_page(visit, tmp_path):
    (tmp_path / "feedback.html").write_text(render_student_page(ADJUSTED, SUBMISSION), encoding="utf-8")
    page = visit(class_page(CLASS))
    page.click("#more")
    page.locator("tbody a").last.click()
    expect(page.locator("h1")).to_have_text("Team Tansy")
    page.go_back()
    expect(page.locator("tbody a").nth(len(CLASS) - 1)).to_be_in_viewport()


def test_a_filter_keeps_its_meaning_when_the_class_is_graded_again(visit, tmp_path):
    def graded(*faults):
        return class_page(
            [named(result_of([CHECKS[fault]]), str(n), f"Bo {n}") for n, fault in enumerate(faults)]
        )

    page = visit(graded(0, 0, 0, 5, 5))
    page.click(".group button")
    for faults, ids in (((0, 0, 5, 5, 5), "01"), ((5, 5, 5, 5, 5), "01234")):
        (tmp_path / "page.html").write_text(graded(*faults), encoding="utf-8")
        page.reload()
        assert column(page, 2) == list(ids)
    assert not page.is_visible("#filter")


@pytest.mark.parametrize(("parts", "width"), [(3, 375), (5, 1280), (10, 1280)])
def test_focus_never_hides_under_the_heading(visit, parts, width):
    page = visit(class_page(class_in_parts(parts, size=30)))
    page.set_viewport_size({"width": width, "height": 500})
    page.locator("tbody a").last.focus()
    for _ in range(29):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(
            "document.activeElement.getBoundingClientRect().top"
            " >= document.querySelector('thead th').getBoundingClientRect().bottom"
        )


def test_the_figure_for_needs_a_person_counts_its_list(visit):
    slow = result_of([replace(CHECKS[0], verdict=Verdict.TIMEOUT)])
    absent = [Submitter(str(n), f"Mo Absent {n}") for n in range(12)]
    page = visit(class_page([REVIEW] * 10 + [slow] * 10, absent, [f"Left out file {n}." for n in range(7)]))
    assert page.locator("#alerts p").count() == 1
    assert page.inner_text(".figures a[href='#queue']") == "30"
    assert page.locator("#queue .item").count() == 30


def test_namesakes_show_their_ids_on_a_phone(visit):
    results = [
        named(REVIEW, "71", "Ada Quill"),
        named(REVIEW, "72", "ada quill"),
        named(PERFECT, "73", "Bo Fen"),
        named(REVIEW, "74", "Cleo Wick"),
    ]
    page = visit(class_page(results, [Submitter("75", "Bo Fen")]))

    def texts(selector):
        return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]

    assert texts("tbody th") == ["Ada Quill", "ada quill", "Bo Fen", "Cleo Wick", "Bo Fen"]
    page.set_viewport_size({"width": 375, "height": 700})
    assert texts("tbody th") == ["Ada Quill 71", "ada quill 72", "Bo Fen 73", "Cleo Wick", "Bo Fen 75"]
    assert texts(".group[open] a") == texts("#queue a") == ["Ada Quill (71)", "ada quill (72)", "Cleo Wick"]
    assert texts("#queue .item")[-1] == "Bo Fen (75) nothing handed in"


def test_a_lost_game_steps_by_buttons_and_keys_with_no_script(visit):
    steps = tuple(Step(f"board {n} {HOSTILE}", HOSTILE, n % 2, HOSTILE) for n in range(40))
    replay = Replay(("you", HOSTILE), steps, HOSTILE, lesson=Lesson(HOSTILE, 8, "misses a win", call=HOSTILE))
    games = {"tally": Tally(HOSTILE, 1, 0, 1, 0), "replay": replay}
    checks = [check(f"play.{name}", name, 1, Verdict.WRONG, **games) for name in ("one", "and two")]
    page = visit(text := render_student_page(result_of(checks), None))
    page.set_viewport_size({"width": 340, "height": 700})
    board = page.locator("#first .position:visible")
    expect(board).to_contain_text("board 7 ")
    for button, shown in (("Next", 8), ("End", 39), ("Back", 38), ("Start", 0)):
        page.locator("#first label:visible", has_text=button).click()
        expect(board).to_contain_text(f"board {shown} ")
    page.keyboard.press("ArrowRight")
    expect(board).to_contain_text("board 1 ")
    page.click("summary.check")
    page.click("text=Step through one of the games")
    expect(page.locator("#matches .position:visible")).to_contain_text("board 7 ")
    assert "<script" not in text and page.evaluate("document.documentElement.scrollWidth") == 340
    # A site that strips the buttons leaves every step in view.
    page.evaluate("document.querySelectorAll('input').forEach(each => each.remove())")
    expect(board).to_have_count(40)
