"""What markers do at the desk, and what then reaches the export."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from grader.errors import GraderError
from grader.results.decision_log import DecisionLog
from grader.review.desk import Desk
from grader.review.shares import reshare
from tests.batch.classes import RIGHT, scores, table
from tests.command import grader
from tests.judge.work import CHILDREN, edited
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


def test_a_group_gets_one_comment_whose_points_change_for_all(course, lin):
    give = lin.form("groups", "Give to all 2")
    assert "2 students" in give(text="Count objects", points="+2")["said"]
    give(409, text="Count objects", points="+2")
    assert (
        "Nobody here lacks"
        in lin.form("groups", "Give to all 2")(400, text="Count objects", points="+2")["said"]
    )
    lin.form("comments", "Change for 2")(text="Count the objects", points="+1")
    course.exported()
    assert [course.standing(id) for id in "23"] == [("96.3", "graded"), ("96.3", "needs_review")]
    assert scores(course.out)["3"]["comments"] == "Count the objects"
    lin.undo()
    assert course.exported()["2"] == "97.3"


def test_a_fault_that_fails_two_checks_is_one_group_whose_comment_covers_both(course):
    course.hand_in("oddsockfenwick_6_60_", edited((CHILDREN, "self.moves = []")))
    course.run()
    lin = Marker(course.out)
    groups = lin.get("groups").split("One student: they ")[1:]
    (group,) = (each for each in groups if not each.startswith("have a syntax error"))
    lin.form("groups", re.search(r"group-\w+", group)[0])(text="Call it", points="+12")
    (comment,) = Desk(course.out, "Lin").seats["6"].own_decisions
    assert comment.faults == ("tree.shape", "tree.any_game")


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
    sam, kim = Marker(course.out, "Sam"), Marker(course.out, "Kim")
    lin.share(form="sections", Marker_of_Lab_1="Lin", Marker_of_Lab_2="Sam")
    assert (list(lin.queue()), list(sam.queue())) == (["6"], ["3", "5"])
    assert "more than the 3 students" in lin.share(400, Open_students_of_Lin="4")
    assert "twice" in lin.share(400, New_marker_1="sam")
    lin.share(Open_students_of_Lin="2")
    assert (list(lin.queue()), list(sam.queue())) == (["5", "6"], ["3"])
    lin.share(Name_of_Sam="Kim")
    assert (list(lin.queue()), list(kim.queue())) == (["5", "6"], ["3"])


def test_new_shares_move_as_few_students_as_they_can():
    random = Random(1)
    for _ in range(300):
        before = {str(id): random.choice(["", "A", "A", "B", "C"]) for id in range(random.randrange(4, 40))}
        counts = {"A": random.randrange(len(before))} if random.random() < 0.5 else {}
        after = reshare(before, counts, ["D", "E"])
        sizes, sizes_before = Counter(after.values()), Counter(before.values())
        assert after.keys() == before.keys()
        assert (sizes[""], sizes["A"]) == (0, counts.get("A", sizes["A"]))
        assert abs(sizes["D"] - sizes["E"]) <= 1
        assert max(sizes["B"], sizes["C"]) <= min(sizes["D"], sizes["E"]) + 1
        for name in "ABC":
            kept = sum(before[id] == after[id] == name for id in before)
            assert kept == min(sizes[name], sizes_before[name])


def test_undo_and_redo_go_back_and_forth_until_something_new_is_done(course, lin):
    for points in ("-1", "-2"):
        lin.act("2", "score", points=points)
    steps = [step() for step in (lin.undo, lin.undo, lin.redo, lin.undo, lin.redo, lin.redo, lin.undo)]
    scores_after = [said.rpartition(" ")[2].rstrip(").") for said in steps]
    assert scores_after == ["94.3", "95.3", "94.3", "95.3", "94.3", "92.3", "94.3"]
    lin.act("1", "confirm")
    lin.redo(409)
    assert course.exported()["2"] == "94.3"


def test_a_redo_does_not_repeat_what_another_marker_has_done_since(course, lin):
    lin.act("4", "slips")
    lin.undo()
    Marker(course.out, "Sam").act("4", "slips")
    assert "Sam has since decided 'change +12'" in lin.redo(409)
    assert course.exported()["4"] == "100"


def test_a_redo_that_changes_nothing_says_so(course, lin):
    lin.act("2", "score", points="-5")
    lin.undo()
    Marker(course.out, "Sam").act("2", "score", points="90")
    assert "But 'change -5' does not count" in lin.redo()


def test_a_deleted_comment_does_not_come_back_for_one_student(course, lin):
    lin.act("2", "comment", text="Long lines", points="-1", reusable="on")
    lin.act("1", "comment", text="long  lines.", points="-1", reusable="on")
    lin.undo()
    Marker(course.out, "Sam").form("comments", "Change for 1")(delete="")
    assert "has been deleted" in lin.redo(409)
    assert course.exported() == BEFORE


def test_the_same_words_correct_a_comment_for_just_those_who_get_them(course, lin):
    lin.act("4", "comment", text="Count objects", points="+5", reusable="on")
    lin.act("2", "comment", text="Count objects", points="+3")
    for points in ("+5", "+1"):
        lin.form("groups", "Give to all 2")(text="Count objects", points=points)
    assert [course.exported()[id] for id in "24"] == ["96.3", "93"]
    for line, points in (("3", "-1"), ("5", "-1"), ("5", "-2")):
        lin.act("1", "comment", text="Name this", points=points, file="nim.py", line=line)
    assert course.exported()["1"] == "87"


def test_an_action_that_does_not_reach_the_disk_is_not_shown(course, lin, monkeypatch):
    def fail(*_):
        raise GraderError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(DecisionLog, "_save", fail)
        lin.act("2", "score", 500, points="50")
    assert "Confirm 95.3" in lin.get(lin.student("2"))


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
