"""Overrides files add up, and each row reaches just those whom it names."""

import shutil
import zipfile

import openpyxl
import pytest

from grader import export_grades, grade_batch
from grader.errors import UsageError
from tests.batch.classes import RIGHT, contents, scores, table
from tests.batch.course import Course
from tests.review.markers import Marker
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")


def give(course, name, text=None, **options):
    if text is not None:
        write_folder(course.home, {name: text})
    arguments = ("nim", course.home / "class", course.out)
    return grade_batch(*arguments, overrides=course.home / name, jobs=1, repairs=False, **options)


def exported(course, *ids):
    upload = course.exported()
    return [upload[id] for id in ids]


def page(course, id):
    return (course.out / scores(course.out)[id]["feedback"]).read_text()


def test_files_add_up_and_a_file_given_again_replaces_its_own_rows(course, tmp_path):
    give(course, "monday.csv", "id,change\n1,-1\n2,+5\n")
    summary = give(course, "tuesday.csv", "id,change\n2,+3\n3,-2\n")
    assert exported(course, "1", "2", "3") == ["99", "78", "98"]
    assert [name.rpartition("/")[2] for name in summary.overrides] == ["monday.csv", "tuesday.csv"]

    moved = Course(shutil.copytree(course.home, tmp_path / "moved"))
    give(moved, "class/../monday.csv", "id,change\n2,+7\n")
    assert exported(moved, "1", "2", "3") == ["100", "80", "98"]
    give(moved, "monday.csv", forget=["overrides"])
    assert exported(moved, "1", "2", "3") == ["100", "77", "100"]


def test_a_namesake_in_another_folder_is_another_file_unless_the_first_has_moved(course):
    give(course, "lin/changes.csv", "id,change\n1,-1\n")
    give(course, "sam/changes.csv", "id,change\n2,+5\n")
    assert exported(course, "1", "2") == ["99", "75"]
    shutil.rmtree(course.home / "sam")
    give(course, "done/changes.csv", "id,change\n2,+6\n")
    assert exported(course, "1", "2") == ["99", "76"]


def test_a_results_folder_that_is_moved_alone_still_knows_its_files(course):
    give(course, "lin/changes.csv", "id,change\n1,-1\n2,-1\n")
    (course.home / "archive").mkdir()
    course.out = course.out.rename(course.home / "archive/out")
    give(course, "sam/changes.csv", "id,change\n2,+5\n")
    give(course, "lin/changes.csv", "id,change\n1,-2\n2,-1\n")
    assert exported(course, "1", "2") == ["98", "74"]


def test_a_namesake_of_a_lost_file_with_other_students_stops_the_run(course):
    give(course, "lin/changes.csv", "id,change\n1,-1\n")
    shutil.rmtree(course.home / "lin")
    with pytest.raises(UsageError, match="has its name but other students"):
        give(course, "sam/changes.csv", "id,change\n2,+5\n")
    assert exported(course, "1", "2") == ["99", "70"]


def test_each_sheet_of_a_workbook_is_a_file(course):
    book = openpyxl.Workbook()
    for title, row in (("Monday", (1, -1, "See\nme")), ("Tuesday", (2, 5, ""))):
        sheet = book.create_sheet(title)
        sheet.append(("id", "change", "reason"))
        sheet.append(row)
    book.save(course.home / "book.xlsx")
    give(course, "book.xlsx#Monday")
    give(course, "book.xlsx#Tuesday")
    book["Tuesday"]["B2"] = 6
    book.save(course.home / "book.xlsx")
    give(course, "book.xlsx#Tuesday")
    assert exported(course, "1", "2") == ["99", "76"]
    assert "See\nme" in page(course, "1")


@pytest.mark.parametrize("rows", ["id,score\n2,{}\n", "id,change,reason\n2,+{},Showed it in the lab\n"])
def test_what_may_be_a_corrected_copy_under_another_name_stops_the_run(course, rows):
    give(course, "changes.csv", rows.format(5))
    before = contents(course.out)
    with pytest.raises(UsageError, match=r"change the same score.*keeps .*changes\.csv.*--forget overrides"):
        give(course, "changes (1).csv", rows.format(7))
    assert contents(course.out) == before


def test_notes_are_for_staff(course):
    give(course, "o.csv", "id,change,comment,notes\n2,+5,Well argued,Third request\n1,,,Ask the tutor\n")
    assert "Well argued" in page(course, "2")
    for_students = b"".join(data for path, data in contents(course.out).items() if len(path.parts) > 1)
    assert b"Third request" not in for_students
    assert b"Ask the tutor" not in for_students
    assert [row["note"] for row in table(course.out / "decisions.csv")] == ["Third request", "Ask the tutor"]
    lin = Marker(course.out)
    assert "For staff: Third request" in lin.get(lin.student("2"))


def test_a_members_override_is_theirs_alone(course):
    give(course, "o.csv", "id,change,reason\n41,-20,Took no part\n")
    assert exported(course, "41", "42") == ["50", "70"]
    rows = scores(course.out)
    assert (rows["41"]["score"], rows["7"]["score"]) == ("50", "70")
    assert rows["7"]["members"] == "Otto Cobblestone (42)"
    assert ("Took no part" in page(course, "41"), "Took no part" in page(course, "7")) == (True, False)

    upload, feedback = course.home / "upload.csv", course.home / "feedback.zip"
    summary = export_grades(course.out, "canvas", upload, feedback=feedback)
    with zipfile.ZipFile(feedback) as archive:
        assert not any(b"Took no part" in archive.read(name) for name in archive.namelist())
    assert any("Nell Buttonhole" in line for line in summary.feedback.undelivered)

    changes = give(course, "o.csv", "id,change\n1,-1\n").changes
    assert ("41", "50", "70") in [(each.student.id, each.before, each.after) for each in changes]
    assert "41" not in scores(course.out)


@pytest.mark.parametrize(
    ("rows", "nell", "otto"),
    [
        ("name,change\nTeam Acorn,+5\n", "75", "75"),
        ("id,change\n7,+5\n41,+1\n", "76", "75"),
        ("group,score\nteam acorn,80\n", "80", "80"),
        ("id,group,score\n,Team Acorn,80\n41,Team Acorn,90\n", "90", "80"),
        ("id,group,score,change\n,Team Acorn,,+5\n41,,0,\n", "0", "75"),
        ("id,score\n41,EX\n", "EX", "70"),
        ("id,score\n41,10\n42,20\n", "10", "20"),
    ],
)
def test_a_row_reaches_those_whom_it_names(course, rows, nell, otto):
    give(course, "o.csv", rows)
    assert exported(course, "41", "42") == [nell, otto]


def test_a_member_can_have_an_extension_of_their_own(course):
    give(course, "o.csv", "id,days_late,change\n42,0,\n7,,+1\n", late_penalty=10)
    assert exported(course, "41", "42") == ["61", "71"]


def test_a_row_reaches_a_group_that_handed_in_nothing(course):
    for path in course.home.glob("class/teamacorn*"):
        path.unlink()
    give(course, "o.csv", "group,score\nTeam Acorn,EX\n")
    assert exported(course, "41", "42") == ["EX", "EX"]


def test_at_the_desk_the_group_reaches_all_and_a_member_keeps_their_own(course):
    give(course, "o.csv", "id,change\n41,-20\n")
    lin = Marker(course.out)
    lin.act("7", "score", points="90")
    assert exported(course, "41", "42") == ["70", "90"]
    assert 'Nell Buttonhole</bdi> alone <b class="number">70<' in lin.get(lin.student("7"))
    lin.act("41", "score", points="85")
    assert exported(course, "41", "42") == ["85", "90"]


def test_a_members_own_comment_corrects_the_groups_until_the_group_gets_a_score(course):
    lin = Marker(course.out)
    for id, points in (("7", "+4"), ("41", "+2")):
        lin.act(id, "comment", text="Off by one", points=points)
    assert exported(course, "41", "42") == ["72", "74"]
    lin.act("7", "score", points="90")
    assert exported(course, "41", "42") == ["90", "90"]


def hand_in_to_gradescope(course, *groups):
    names = {1: "Ada", 2: "Basil", 3: "Cleo"}
    shutil.rmtree(course.home / "class", ignore_errors=True)
    files, metadata = {}, ""
    for number, group in enumerate(groups):
        files |= {f"submission_{number}/{name}": text for name, text in RIGHT.items()}
        metadata += f"submission_{number}:\n  :submitters:\n"
        metadata += "".join(f"  - :name: {names[id]}\n    :sid: '{id}'\n" for id in group)
    write_folder(course.home / "class", files | {"submission_metadata.yml": metadata})


def test_in_gradescope_a_group_has_its_first_members_id(tmp_path):
    course = Course(tmp_path)
    hand_in_to_gradescope(course, (1, 2))
    give(course, "o.csv", "id,name,change\n1,,-5\n1,Ada and Basil,-1\n1 (member),,-2\n")
    assert exported(course, "1", "2") == ["92", "99"]


def test_decisions_stay_with_their_people_when_a_gradescope_group_changes(tmp_path):
    course = Course(tmp_path, repairs=False)
    hand_in_to_gradescope(course, (1, 2), (3,))
    give(course, "o.csv", "id,name,change\n,Ada and Basil,-30\n2,,-10\n3,,-2\n")
    Marker(course.out).act("1", "score", points="-1")
    Marker(course.out).act("3", "score", points="-5")
    assert exported(course, "1", "2", "3") == ["69", "59", "93"]
    for groups in ([(2, 1), (3,)], [(1, 2), (3,)], [(2, 1), (3,)]):
        hand_in_to_gradescope(course, *groups)
        summary = course.run()
        assert (summary.notices, summary.changes) == ((), ())
        assert exported(course, "1", "2", "3") == ["69", "59", "93"]


def test_a_students_own_decisions_do_not_reach_a_partner_who_joins(tmp_path):
    course = Course(tmp_path, repairs=False)
    hand_in_to_gradescope(course, (1,))
    give(course, "o.csv", "id,change\n1,-20\n")
    Marker(course.out).act("1", "score", points="-5")
    for group, expected in (((1, 2), ["75", "100"]), ((2, 1), ["75", "100"]), ((1,), ["75"])):
        hand_in_to_gradescope(course, group)
        course.run()
        assert exported(course, *sorted(map(str, group))) == expected


def test_a_kept_row_stays_with_its_student_when_a_roster_makes_it_ambiguous(tmp_path):
    roster = "id,name,group\n41,Nell Buttonhole,Team Acorn\n42,Otto Cobblestone,Team Acorn\n"
    course = Course(write_folder(tmp_path, {"r.csv": roster}), repairs=False)
    course.hand_in("teamacorn_41_70_", RIGHT)
    give(course, "o.csv", "id,change\n41,-20\n")
    course.run(roster=tmp_path / "r.csv")
    give(course, "o.csv")
    assert exported(course, "41", "42") == ["80", "80"]
    with pytest.raises(UsageError, match="Give the name too"):
        give(course, "p.csv", "id,change\n41,-1\n")


def test_a_decision_follows_an_absentee_whose_work_comes_under_another_id(tmp_path):
    course = Course(
        write_folder(tmp_path, {"r.csv": "student id,username,name\n11,ada,Ada\n12,basil,Basil\n"}),
        repairs=False,
    )
    for who in ("ada", "basil"):
        course.hand_in(f"Lab_{who}_attempt_2026-10-07-10-00-00_", RIGHT)
        course.run(roster=tmp_path / "r.csv", due="2026-10-05", late_penalty=10)
        if who == "ada":
            Marker(course.out).act("12", "comment", text="Well done", points="-1")
    for _ in range(2):
        assert course.run().notices == ()
        assert (course.standing("basil"), scores(course.out)["basil"]["comments"]) == (
            ("89", "needs_review"),
            "Well done",
        )
