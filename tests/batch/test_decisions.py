"""Nothing that staff decided is lost, counted twice, or applied unseen to other work."""

import shutil

import pytest

from grader import grade_batch
from grader.errors import UsageError
from tests.batch.classes import NO_MINIMAX, RIGHT, results, scores, table
from tests.batch.course import STYLE, Course
from tests.command import grader
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")

ADA, BASIL, CLEO = "quillada_1_10_", "fernbasil_2_20_", "marzipancleo_LATE_3_30_"
WORK = {ADA: RIGHT, BASIL: NO_MINIMAX, CLEO: RIGHT}
ROSTER = "id,name\n1,Ada Quill\n2,Basil Fern\n3,Cleo Marzipan\n4,Dario Thimble\n"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    home = write_folder(tmp_path_factory.mktemp("first"), {"roster.csv": ROSTER})
    write_folder(home / "class", {who + name: work[name] for who, work in WORK.items() for name in work})
    grade_batch("nim", home / "class", home / "out", roster=home / "roster.csv", jobs=1, repairs=False)
    return home


@pytest.fixture
def course(graded_once, tmp_path):
    return Course(shutil.copytree(graded_once, tmp_path / "copy"), repairs=False)


def test_a_rubric_that_extends_the_last_keeps_the_roster_and_the_overrides(course):
    course.run(overrides="id,change\n2,+25\n")
    summary = course.run("[limits]\nmemory_mb = 900\n")
    assert course.standing("2") == ("95", "graded")
    assert (summary.kept, [each.id for each in summary.missing]) == (("roster", "overrides"), ["4"])


def test_work_that_the_grader_fails_on_can_be_given_a_score(course, monkeypatch):
    for module in ("grader.grading.grader", "grader.intake.find_work"):
        monkeypatch.setattr(f"{module}.find_work", lambda *_: 1 / 0)
    course.run(regrade=True, overrides="id,score\n2,80\n")
    assert (course.standing("1"), course.standing("2")[0]) == (("", "grader_error"), "80")


def test_decisions_come_back_after_another_assignment(course):
    course.run(overrides="id,change\n2,+25\n")
    assert "come back" in course.run("kalah").notices[1]
    assert (course.standing("2"), "4" in scores(course.out)) == (("0", "needs_review"), False)
    shutil.rmtree(course.out / "earlier")
    assert course.run().checked == 0
    assert (course.standing("2"), course.standing("4")) == (("95", "graded"), ("", "missing"))


def test_a_change_waits_for_a_person_once_the_student_resubmits(course):
    row = "id,change,reason\n2,+25,Showed it in the lab\n"
    course.run(overrides=row)
    course.hand_in(BASIL, RIGHT)
    for options in ({}, {"overrides": row}, {"forget": ["overrides"]}, {"overrides": row}):
        course.run(**options)
    assert course.standing("2") == ("125", "needs_review")
    assert "other work has been handed in" in scores(course.out)["2"]["notes"]
    assert course.exported()["2"] == ""
    course.run(overrides="id,change,reason\n2,0,Now complete\n")
    assert (course.standing("2"), course.exported()["2"]) == (("100", "graded"), "100")


def test_a_decision_waits_for_a_person_once_the_rubric_changes_the_score(course):
    course.run(overrides="id,change\n2,+25\n1,-1\n")
    summary = course.run("[checks.nim.isover]\npoints = 1\n")
    assert [course.standing(id)[1] for id in "123"] == ["needs_review", "needs_review", "graded"]
    assert "the automatic score has gone from 70 to" in scores(course.out)["2"]["notes"]
    assert {each.cause for each in summary.changes} == {"the rubric"}


def test_a_row_that_arrives_with_new_work_was_made_on_the_old(course):
    course.hand_in(BASIL, RIGHT)
    course.run(overrides="id,change\n2,+25\n")
    assert course.standing("2") == ("125", "needs_review")


def test_several_files_all_apply_and_a_repeated_row_counts_once(course):
    files = ["id,change,reason\n2,+5,One\n1,-2,Two\n", "id,change,reason\n2,+3,Three\n2,+5,One\n"]
    for _ in range(2):
        course.run(overrides=files)
        assert [course.standing(id)[0] for id in "12"] == ["98", "78"]
    log = table(course.out / "decisions.csv")
    assert sorted((row["id"], row["decision"], row["why"], row["who"][-5:]) for row in log) == [
        ("1", "change -2", "Two", "1.csv"),
        ("2", "change +3", "Three", "2.csv"),
        ("2", "change +5", "One", "1.csv"),
    ]


def test_two_final_scores_are_refused(course):
    write_folder(course.home, {"a.csv": "id,score\n2,80\n", "b.csv": "id,score\n2,90\n"})
    flags = ("--overrides", "a.csv", "--overrides", "b.csv")
    ended = grader("batch", "nim", "class", "--out", "out", "--no-repairs", *flags, cwd=course.home)
    assert (ended.returncode, "a.csv, line 2 and b.csv, line 2" in ended.stderr) == (2, True)
    assert course.standing("2") == ("70", "graded")


def test_files_that_a_later_canvas_download_lacks_come_from_the_earlier_attempt(course):
    for path in course.home.glob(f"class/{ADA}*"):
        path.unlink()
    course.hand_in("quillada_1_11_", {"minimax-1.py": RIGHT["minimax.py"] + "# Tidied\n"})
    for checked in (1, 0):
        assert course.run().checked == checked
        assert course.standing("1") == ("100", "needs_review")
    assert "earlier attempt" in scores(course.out)["1"]["notes"]


def test_a_score_over_the_maximum_is_pointed_out(course):
    notices = course.run(overrides="id,change\n1,+5\n").notices
    assert notices == ("Ada Quill (1) has 105, which is over the maximum of 100.",)


def test_a_rerun_says_who_moved_and_why(course):
    course.hand_in(BASIL, RIGHT)
    course.run(overrides="id,score\n4,50\n", late_penalty=10)
    assert sorted(tuple(row.values()) for row in table(course.out / "changes.csv")) == [
        ("2", "Basil Fern", "70", "100", "new work"),
        ("3", "Cleo Marzipan", "100", "90", "the late penalty"),
        ("4", "Dario Thimble", "", "50", "a decision"),
    ]
    assert course.run(late_penalty=10).changes == ()
    assert table(course.out / "changes.csv") == []


def test_a_copy_without_the_hidden_folder_says_so(course):
    shutil.rmtree(course.out / ".grader")
    for use in (course.run, course.exported):
        with pytest.raises(UsageError, match=r"copied without its hidden folder \.grader"):
            use()


def test_extensions_and_excusals_reach_the_export(course):
    course.run(late_penalty=10)
    assert course.standing("3") == ("90", "graded")
    rows = "id,score,days_late,reason\n3,,0,Ill\n4,EX,,Away\n2,,,See me\n"
    course.run(late_penalty=10, overrides=rows)
    assert course.exported() == {"1": "100", "2": "70", "3": "100", "4": "EX"}
    assert (course.standing("4"), scores(course.out)["2"]["comments"]) == (("EX", "excused"), "See me")


def test_marks_by_hand_add_up_across_sheets_and_runs(course):
    course.run(STYLE, marks=['id,style,comment\n1,9,"<b>Neat</b>, =clear"\n', "name,style\nBasil Fern,\n"])
    assert [course.standing(id) for id in "12"] == [("109", "graded"), ("70", "needs_review")]
    assert course.exported() == {"1": "109", "2": "", "3": ""}
    ada = results(course.out)["1"]
    assert (ada["max_score"], ada["automatic_score"], ada["adjustments"][0]["kind"]) == (110, 100, "manual")
    row = scores(course.out)["1"]
    assert (row["manual:style"], row["comments"]) == ("9", "<b>Neat</b>, =clear")
    page = (course.out / row["feedback"]).read_text()
    assert "Readable code" in page
    assert "&lt;b&gt;Neat&lt;/b&gt;" in page

    assert course.run(STYLE, marks="id,style,marker\n2,50%,Lin\n").checked == 0
    assert course.exported() == {"1": "109", "2": "75", "3": ""}
    course.run(STYLE, marks="id,style,marker\n2,6,Sam\n")
    assert course.standing("2") == ("75", "needs_review")
    assert "Readable code as 5 and as 6" in scores(course.out)["2"]["notes"]
    with pytest.raises(UsageError, match="line 2, about 3: style takes 0 to 10, not 11"):
        course.run(STYLE, marks="id,style\n3,11\n")


def test_a_style_mark_settles_no_other_doubt(course):
    course.hand_in("quillada_1_11_", {"nim_v2.py": RIGHT["nim.py"].replace("sum(", "max(")})
    course.run(STYLE)
    course.run(STYLE, marks="id,style\n1,10\n2,10\n")
    assert [course.standing(id)[1] for id in "12"] == ["needs_review", "graded"]
