from decimal import Decimal

import pytest

from grader.errors import UsageError
from grader.model.plan import LatePolicy
from grader.model.result import CheckResult, Result, Status, Submitter, Verdict
from grader.results.adjustments import AdjustmentInputs, adjust
from grader.results.decisions import Decision
from grader.results.enrolment import enrol
from grader.results.folder_layout import feedback_pages
from grader.results.lateness import LatePenalty, assess_lateness, check_policy, policy_notices
from grader.results.overrides import assign_overrides, read_overrides
from grader.sites.gradebooks.people import Person
from grader.sites.gradebooks.spreadsheet import SavedFile

ADA = Submitter("0042", "Ada Quill")
GROUP = Submitter("7", "Basil and Cleo", members=(Submitter("7", "Basil"), Submitter("8", "Cleo")))
CLASS = [ADA, GROUP, Submitter("1", "Dario Thimble"), Submitter("2", "Dario Thimble")]


def overrides(text, is_new=False):
    rows = read_overrides(SavedFile("o.csv", text.encode()), Decimal(70), is_new).rows
    decisions, notices = assign_overrides(rows, enrol(CLASS, ()).people)
    return {each.student: (each.summary, each.text) for each in decisions}, notices


def override(kind, amount):
    return (Decision(ADA.id, kind, Decimal(amount), origin="overrides"),)


@pytest.mark.parametrize(
    "text",
    [
        'id,score,reason\n0042,52.5,"Good, but late"\n',
        "id,score,reason\n0042,52.5,Good, but late\n",
        "Regrades\n\nStudent;Score;Reason\n42;52,5;Good, but late\n",
        "name\tgrade\tcomment\nquill, ada\t75%\tGood, but late\n",
    ],
)
def test_an_override_as_people_write_it(text):
    assert overrides(text) == ({"0042": ("score 52.5", "Good, but late")}, [])


def test_an_id_and_a_name_that_disagree():
    for others in ("", "1,Dario Thimble,5\n2,Dario Thimble,5\n"):
        changes, [notice] = overrides(f"id,name,score\n8,Ada Quill,1\n{others}")
        assert changes.keys() <= {"1", "2"}
        assert "could be" in notice
    changes, notices = overrides("id,name,score\n0042,Edie,1\n")
    assert (list(changes), notices) == (
        ["0042"],
        ["o.csv, line 2: Edie (0042) was taken to be Ada Quill (0042)."],
    )


def test_an_override_that_cannot_be_applied_is_named():
    changes, notices = overrides("student,change\n8,-2\n99,1\nDario Thimble,1\n42,\n")
    assert changes == {"7": ("change -2", "")}
    assert notices == [
        "o.csv, line 3: no student matches 99, so the override was not applied.",
        "o.csv, line 4: Dario Thimble could be Dario Thimble (1) or Dario Thimble (2), "
        "so the override was not applied.",
        "o.csv, line 5: no score is given for 42, so nothing was changed.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,colour\n42,x\n", "needs a score or a change column"),
        ("score,reason\n42,x\n", "needs an id"),
        ("id,score\n42,lots\n", "line 2, about 42: 'lots' is not a number"),
        ("id,score\n42,+5\n", "use a 'change' column"),
        ("id,score,change\n42,5,5\n", "not both"),
        ("id,score\n,5\n", "no student"),
        ("id,score,reason\n42,52,5,Good\n", "4 cells under 3 headings"),
        ("id,score\n42,5\n0042,6\n", "line 2 and line 3 change the same score"),
        ("id,score,new score\n42,5,6\n", "could be under 'score' or 'new score'"),
        ("name,score\nDario Thimble,5\n", r"could be Dario Thimble \(1\) or Dario Thimble \(2\)"),
    ],
)
def test_a_faulty_override_stops_the_run(text, message):
    with pytest.raises(UsageError, match=message):
        overrides(text, is_new=True)


@pytest.mark.parametrize(
    ("due", "submitted", "percent"),
    [
        ("2026-10-05", "2026-10-05T23:59:59", None),
        ("2026-10-05 23:59", "2026-10-06T00:09:30", None),
        ("2026-10-05T23:59", "2026-10-06T00:10:00", 15),
        ("2026-10-05T23:59", "2026-10-06T23:59:00", 15),
        ("2026-10-05T23:59", "2026-10-07T00:00:00", 25),
        ("2026-10-05T23:59", "2027-01-01T00:00:00", 100),
        ("2026-10-05T23:59-04:00", "2026-10-06T03:00:00+00:00", None),
        ("2026-10-05T23:59-0400", "2026-10-06T03:00:00", 15),
        ("2026-10-05T9:00Z", "2026-10-05T13:00:00+00:00", 15),
    ],
)
def test_lateness(due, submitted, percent):
    policy = LatePolicy(due, Decimal(5), Decimal(10), grace_minutes=10)
    student, penalty = assess_lateness(Submitter("1", "Ada", submitted=submitted), policy)
    assert (student.late, penalty and penalty.percent) == (percent is not None, percent)


def test_lateness_without_a_time():
    late, daily = Submitter("1", "Ada", late=True), LatePolicy("2026-10-05", percent_per_day=Decimal(10))
    assert assess_lateness(late, LatePolicy(percent=Decimal(10)))[1] == LatePenalty(
        10, "Marked late, 10% of the maximum"
    )
    assert "does not say by how much" in assess_lateness(late, daily)[1].doubt
    assert assess_lateness(ADA, daily) == (ADA, None)
    assert "no time for the submissions" in policy_notices(daily, [ADA])[0]


@pytest.mark.parametrize(
    "policy", [LatePolicy("5/10/2026"), LatePolicy("2026-02-30"), LatePolicy(percent=Decimal(101))]
)
def test_a_faulty_policy(policy):
    with pytest.raises(UsageError):
        check_policy(policy)


def scored(score, status=Status.GRADED):
    check = CheckResult("a", "a", "A", Verdict.WRONG, Decimal(score), Decimal(70))
    return Result("nim", status, Decimal(score), Decimal(70), (check,), ("A note.",), student=ADA)


@pytest.mark.parametrize(
    ("automatic", "decisions", "score", "changes"),
    [
        (50, (), 43, [-7]),
        (3, (), 0, [-3]),
        (50, override("score", 60), 60, [-7, 17]),
        (50, override("change", 7), 50, [-7, 7]),
        (50, override("change", -99), 0, [-7, -43]),
    ],
)
def test_adjustments_add_up(automatic, decisions, score, changes):
    result = adjust(
        scored(automatic),
        AdjustmentInputs(ADA, LatePenalty(Decimal(10), "Late", "How late?"), decisions=decisions),
    )
    assert (result.score, [adjustment.change for adjustment in result.adjustments]) == (score, changes)
    assert result.status is (Status.GRADED if decisions else Status.NEEDS_REVIEW)


def test_only_a_whole_score_settles_our_own_failure():
    failed, penalty = Result("nim", Status.GRADER_ERROR, None, Decimal(70)), LatePenalty(Decimal(10), "Late")
    assert adjust(failed, AdjustmentInputs(ADA, penalty, decisions=override("change", 5))).score is None
    assert adjust(failed, AdjustmentInputs(ADA, penalty, decisions=override("score", 5))).score == 5


def test_a_roster_names_the_missing_the_unknown_and_the_members_of_a_group():
    roster = [
        Person("Ada Quill", ("42",), "aquill"),
        Person("Basil", ("50",), group="Team 1"),
        Person("Cleo", ("51",), group="Team 1"),
        Person("Dario", ("52",), group="Team 2"),
    ]
    enrolment = enrol(
        [Submitter("0042", "quillada"), Submitter("50", "team1"), Submitter("9", "edie")], roster
    )
    assert enrolment.students[0] == Submitter("0042", "Ada Quill", username="aquill")
    assert [member.name for member in enrolment.students[1].members] == ["Basil", "Cleo"]
    assert enrolment.missing == (Submitter("52", "Dario"),)
    assert enrolment.notices == ("edie (9) handed in work, but matches nobody on the roster. It was graded.",)


def test_file_names_are_safe_and_distinct():
    ids = ["ada", "Ada", "../ada", "a/b", "a b", "CON", "李", "王", "x" * 300, "x" * 301, "-rf", "<b>"]
    pages = [
        page.removeprefix("feedback/") for page in feedback_pages([Submitter(i, i) for i in ids]).values()
    ]
    assert len({page.casefold() for page in pages}) == len(ids)
    assert all(page.isascii() and page[0].isalnum() and "/" not in page and len(page) < 140 for page in pages)
    assert "CON.html" not in pages
