"""Where a file and the desk speak of the same student."""

import pytest

from tests.batch.classes import RIGHT, scores
from tests.batch.course import STYLE
from tests.review.markers import Marker, with_style

pytestmark = pytest.mark.usefixtures("no_worker_processes")


@pytest.mark.parametrize(
    ("form", "fields", "row"),
    [
        ("score", {"points": "+5"}, "id,score\n1,95\n"),
        ("score", {"points": "80"}, "id,change\n1,+5\n"),
        ("extension", {"until": "3"}, "id,days_late\n1,0\n"),
    ],
)
def test_a_row_that_overlaps_a_decision_at_the_desk_waits_for_a_person(course, form, fields, row):
    lin = Marker(course.out)
    lin.act("1", form, **fields)
    course.run(overrides=row, late_penalty=10)
    assert course.exported()["1"] == ""
    lin.act("1", "score", points="85")
    course.run(overrides=row, late_penalty=10)
    assert course.exported()["1"] == "85"


@with_style
def test_unchanged_rows_confirm_nothing_when_the_points_move(course):
    files = {"overrides": "id,change\n2,+1%\n", "marks": "id,style\n1,8\n4,50%\n"}
    course.run(STYLE, **files)
    for who in ("fernbasil_2_20_", "thimbledario_4_40_"):
        course.hand_in(who, RIGHT)
    course.run(STYLE, **files)
    course.run(STYLE.replace("10", "20"), **files)
    assert [course.standing(id)[1] for id in "124"] == ["needs_review"] * 3
    assert all("other work has been handed in" in scores(course.out)[id]["notes"] for id in "24")


def test_what_was_decided_before_any_work_came(course):
    course.run(overrides="id,due,reason\n6,2026-10-08,Ill\n")
    assert course.standing("6") == ("", "missing")
    lin = Marker(course.out)
    lin.act("6", "score", points="EX")
    course.hand_in("gingersnapmilo_6_60_", RIGHT)
    course.run()
    assert "Keep excused" in lin.get(lin.student("6"))
    lin.undo()
    assert course.exported()["6"] == "100"
