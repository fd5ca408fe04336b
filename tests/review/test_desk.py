"""What markers do at the desk, and what then reaches the export."""

import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.batch.classes import RIGHT, scores, table
from tests.batch.course import STYLE
from tests.command import grader
from tests.gradebooks.workbooks import xlsx
from tests.review.markers import HOSTILE, Marker, with_style

pytestmark = pytest.mark.usefixtures("no_worker_processes")

BEFORE = {"1": "90", "2": "95.3", "3": "", "4": "88", "5": ""}


@pytest.fixture
def lin(course):
    return Marker(course.out)


def test_the_queue_holds_what_needs_a_person(course, lin):
    assert course.exported() == BEFORE
    assert list(lin.queue()) == ["3", "5", "6"]
    assert list(lin.queue("?find=thimble,+DARIO")) == ["4"]
    lin.act("3", "confirm")
    assert list(lin.queue()) == ["5", "6"]


def test_each_kind_of_decision_is_in_the_next_export_and_can_be_undone(course, lin):
    lin.act("1", "extension", until="0", text="Ill")
    lin.act("2", "score", points="-1,5", text="No names")
    lin.act("3", "confirm")
    lin.act("4", "slips")
    lin.act("5", "score", points="50%")
    lin.act("6", "score", points="ex")
    assert course.exported() == {"1": "100", "2": "93.8", "3": "95.3", "4": "100", "5": "50", "6": "EX"}
    assert [(row["who"], row["decision"], row["why"]) for row in table(course.out / "decisions.csv")][:2] == [
        ("Lin", "days late 0", "Ill"),
        ("Lin", "change -1.5", "No names"),
    ]
    for _ in range(6):
        lin.undo()
    assert course.exported() == BEFORE
    assert all(row["withdrawn_by"] == "Lin" for row in table(course.out / "decisions.csv"))


@pytest.mark.parametrize("typed", ["", "lots", "nan", "1e999", "9" * 6000])
def test_a_score_that_is_no_number_is_refused(course, lin, typed):
    assert lin.act("2", "score", 400, points=typed)
    assert course.exported() == BEFORE


def test_a_chosen_version_is_graded_and_outlasts_a_new_rubric(course, lin):
    assert "+        return sum(self.rows)" in lin.get(lin.student("3"))
    lin.act("3", "version", file="nim_v2.py")
    assert course.exported()["3"] == "100"
    course.run("[limits]\nmemory_mb = 900\n", late_penalty=10)
    assert course.standing("3") == ("100", "graded")
    lin.undo()
    assert course.exported()["3"] == ""


def test_an_edited_copy_is_graded_and_the_original_stays(course, lin):
    address = lin.student("2") + "/edit"
    names = re.findall(r"<code>(\w+\.py)</code><textarea", lin.get(address))
    texts = {f"file-{at}": RIGHT[name] for at, name in enumerate(names)}
    copy = lin.form(address, 'id="files"')(**texts)["go"]
    assert "The copy gets 100, and the original 95.3" in lin.get(copy)
    assert "+        return sum(self.rows)" in lin.get(copy)
    assert course.exported() == BEFORE
    lin.form(copy, 'id="score"')(points="+4.7", text="Regraded")
    assert course.exported()["2"] == "100"
    assert "map(bool" in lin.get(address)


def test_a_group_gets_one_comment_whose_points_change_for_all(course, lin):
    give = lin.form("groups", "Give to all 2")
    assert "2 students" in give(text="Count objects", points="+2")["said"]
    assert "already" in give(400, text="Count objects", points="+2")["said"]
    lin.form("comments", "Change for 2")(text="Count the objects", points="+1")
    course.exported()
    assert [course.standing(id) for id in "23"] == [("96.3", "graded"), ("96.3", "needs_review")]
    assert scores(course.out)["3"]["comments"] == "Count the objects"
    lin.undo()
    assert course.exported()["2"] == "97.3"


@with_style
def test_marks_and_line_comments_reach_the_students_page(course, lin):
    assert "0 to 10" in lin.act("2", "marks", 400, **{"mark-style": "11"})
    for id in "23":
        lin.act(id, "marks", **{"mark-style": "7"})
    lin.act("2", "comment", text=HOSTILE, file="nim.py", line="3")
    assert [course.exported()[id] for id in "123"] == ["", "102.3", ""]
    row = scores(course.out)["2"]
    assert (row["manual:style"], row["comments"]) == ("7", f"nim.py, line 3: {HOSTILE}")
    page = (course.out / row["feedback"]).read_text()
    assert ("&lt;img src=x" in page, HOSTILE in page) == (True, False)


def test_the_second_of_two_markers_on_one_student_is_told(course, lin):
    sam = Marker(course.out, "Sam")
    first, second = (each.form(each.student("5"), 'id="score"') for each in (lin, sam))
    first(points="40")
    assert "Lin or a batch has changed this" in second(409, points="60")["said"]
    assert course.exported()["5"] == "40"
    assert " disabled>Undo" in sam.get()


def test_markers_at_the_same_time_lose_nothing(course):
    def mark(id):
        marker = Marker(course.out, f"Marker {id}")
        for number in range(10):
            marker.act(id, "score", points="-1", text=f"Point {number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(mark, "124"))
    assert course.exported() == BEFORE | {"1": "80", "2": "85.3", "4": "78"}


def test_a_batch_keeps_the_desks_decisions_and_flags_those_on_work_that_changed(course, lin):
    lin.act("2", "score", points="+2")
    lin.act("5", "score", points="40")
    shown_before = lin.form(lin.student("2"), 'id="confirm"')
    course.hand_in("fernbasil_2_20_", RIGHT)
    acts = iter([lambda: lin.act("4", "slips")])
    course.run(late_penalty=10, overrides="id,change\n1,+1\n", progress=lambda *_: next(acts, int)())
    assert [course.standing(id) for id in "1245"] == [
        ("91", "graded"),
        ("102", "needs_review"),
        ("100", "graded"),
        ("40", "graded"),
    ]
    shown_before(409)
    assert "over the maximum" in lin.act("2", "confirm")
    assert course.exported()["2"] == "102"


def test_a_page_of_another_assignment_saves_nothing(course, lin):
    send = lin.form(lin.student("5"), 'id="score"')
    course.run("kalah", repairs=False)
    assert "now holds the results of kalah" in send(409, points="40")["said"]


def test_the_class_is_shared_by_section_or_by_count(course, lin):
    sam = Marker(course.out, "Sam")
    lin.form("markers", 'id="shares"')(by="section", text="Lin: lab 1\nSam: Lab 2")
    assert (list(lin.queue()), list(sam.queue())) == (["6"], ["3", "5"])
    share = lin.form("markers", 'id="shares"')
    assert "no section 'Lab 3'" in share(400, by="section", text="Lin: Lab 3")["said"]
    share(by="count", text="Lin: 2\nSam")
    assert (list(lin.queue()), list(sam.queue())) == (["3", "5"], ["6"])


@with_style
def test_a_sheet_goes_to_a_marker_and_comes_back(course, lin):
    lin.form("markers", 'id="shares"')(by="section", text="Sam: Lab 1")
    sheet = lin.get("marks.csv?marker=Sam").replace("Lab 1,,,", "Lab 1,8,Tidy,")
    course.hand_in("quillada_LATE_1_10_", {"nim.py": RIGHT["nim.py"] + "# Again\n"})
    course.run(STYLE, late_penalty=10)
    for new in (4, 0):
        said = lin.form("markers", 'id="import"')(sheet=(io.BytesIO(sheet.encode()), "sam.csv"))["said"]
        assert f"Imported {new} new" in said
    assert [course.exported()[id] for id in "12"] == ["", "103.3"]
    assert "other work has been handed in" in scores(course.out)["1"]["notes"]


@with_style
def test_a_workbook_of_marks_is_imported(course, lin):
    send = lin.form("markers", 'id="import"')
    book = xlsx({"Marks": [["id", "style", "comment"], [2, 7.5, "Très bien"]]})
    assert "cut off or damaged" in send(400, sheet=(io.BytesIO(book[:-30]), "sam.xlsx"))["said"]
    assert "Imported 2 new" in send(sheet=(io.BytesIO(book), "sam.xlsx"))["said"]
    course.exported()
    assert [scores(course.out)["2"][column] for column in ("manual:style", "comments")] == [
        "7.5",
        "Très bien",
    ]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/wrong/", {}),
        ("/t\N{LATIN SMALL LETTER O WITH STROKE}ken/", {}),
        ("/token/", {"Host": "desk.example"}),
        ("/token/", {"Origin": "http://desk.example"}),
        ("/token/", {"Origin": "http://localhost:1"}),
        ("/token/", {"Origin": "null"}),
    ],
)
def test_only_the_markers_own_tab_gets_in(graded_once, path, headers):
    client = Marker(graded_once / "out").client
    assert client.get(path, headers=headers).status_code == 403
    assert client.post(path + "undo", headers=headers).status_code == 403


def test_a_folder_that_no_batch_wrote_is_refused(tmp_path):
    ended = grader("review", tmp_path)
    assert (ended.returncode, "not a folder that 'grader batch' wrote" in ended.stderr) == (2, True)
