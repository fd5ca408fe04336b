"""Points for mended work count once, in whatever order it is mended."""

import pytest

from tests.batch.classes import RIGHT
from tests.review.markers import NO_DRAW, ONE_ROW, SLIP, Marker, with_more

pytestmark = pytest.mark.usefixtures("no_worker_processes")

COUNT = ("sum(map(bool, self.rows))", "sum(self.rows)")


@pytest.fixture
def lin(course):
    return Marker(course.out)


def correct(marker, id, old, new):
    """Grades a copy, and saves what the desk offers."""
    return marker.form(marker.regrade(id, old, new), 'id="score"')()["said"]


def test_an_edited_copy_is_graded_and_the_original_stays(course, lin):
    copy = lin.regrade("2", *COUNT)
    assert "The copy gets 100, and the original 95.3" in lin.get(copy)
    assert "+        return sum(self.rows)" in lin.get(copy)
    assert course.exported()["2"] == "95.3"
    lin.form(copy, 'id="score"')()
    assert course.exported()["2"] == "100"
    assert "map(bool" in lin.get(lin.student("2"))
    assert 'id="score"' not in lin.get(copy)


@with_more
@pytest.mark.parametrize("order", ["repair, copy", "copy, repair", "copy, copy"])
def test_a_slip_and_a_mistake_come_to_full_marks(course, lin, order):
    if order == "repair, copy":
        lin.act("8", "slips")
        correct(lin, "8", *COUNT)
    else:
        correct(lin, "8", *COUNT)
        lin.act("8", "slips") if order == "copy, repair" else correct(lin, "8", *reversed(SLIP))
    assert course.exported()["8"] == "100"
    assert "Accept the repair" not in lin.get(lin.student("8"))


@with_more
def test_a_correction_outlasts_a_new_rubric(course, lin):
    correct(lin, "7", *COUNT)
    course.run("[limits]\nmemory_mb = 900\n")
    correct(lin, "7", *reversed(NO_DRAW))
    assert course.exported()["7"] == "100"


def test_a_set_score_has_answered_the_repair(course, lin):
    assert "Accept the repair: +12" in lin.get(lin.student("4"))
    lin.act("4", "score", points="97")
    assert "Accept the repair" not in lin.get(lin.student("4"))


def test_points_stay_for_a_fault_that_is_handed_in_again(course, lin):
    lin.act("4", "slips")
    correct(lin, "2", *COUNT)
    course.hand_in("thimbledario_4_40_", {"nim.py": RIGHT["nim.py"].replace(*SLIP) + "# Again\n"})
    course.hand_in("fernbasil_2_20_", {"nim.py": ONE_ROW})
    course.run()
    for id in "24":
        assert "Confirm 100" in lin.get(lin.student(id))
    assert "Accept the repair" not in lin.get(lin.student("4"))
    assert "gain nothing" in lin.get(lin.regrade("2", *COUNT))


@pytest.mark.parametrize("how", ["a copy", "a group's comment", "by hand"])
def test_points_for_a_mistake_that_is_mended_are_offered_for_withdrawal(course, lin, how):
    if how == "a copy":
        correct(lin, "2", *COUNT)
    elif how == "by hand":
        lin.act("2", "score", points="+2")
    else:
        lin.form("groups", "Give to all 2")(text="Count objects", points="-2")
    course.hand_in("fernbasil_2_20_", RIGHT)
    course.run()
    assert "Withdraw it, and confirm 100" in lin.get(lin.student("2"))
    lin.act("2", "confirm", withdraw="yes")
    assert course.exported()["2"] == "100"


def test_two_pairs_of_versions_are_chosen_one_after_the_other(course, lin):
    wrong = RIGHT["minimax.py"].replace("min(tree", "max(tree")
    course.hand_in("marzipancleo_3_30_", {"minimax.py": wrong, "minimax_v2.py": RIGHT["minimax.py"]})
    course.run()
    for file in ("nim_v2.py", "minimax_v2.py"):
        lin.act("3", "version", file=file)
    assert course.exported()["3"] == "100"
    lin.act("3", "version", file="nim.py")
    assert course.exported()["3"] == "95.3"


@pytest.mark.parametrize("order", ["group first", "copy first"])
def test_a_groups_points_and_a_copy_pay_for_one_fault_once(course, lin, order):
    if order == "copy first":
        correct(lin, "2", *COUNT)
    said = lin.form("groups", "Give to all 2")(text="Count objects", points="+4")["said"]
    if order == "copy first":
        assert "has given those points back: Basil Fern" in said
    else:
        assert "change +0.7" in correct(lin, "2", *COUNT)
    assert course.exported()["2"] == "100"


def test_a_groups_points_for_a_slip_come_off_the_repair(course, lin):
    lin.form("groups", "Give to them")(text="Only a colon", points="+10")
    assert "change +2" in lin.act("4", "slips")


@with_more
def test_a_copy_gets_no_points_once_another_correction_has_overtaken_it(course, lin):
    graded, send = lin.regrade("7", *COUNT), lin.form(lin.student("7") + "/edit", 'id="files"')
    correct(Marker(course.out, "Sam"), "7", *reversed(NO_DRAW))
    assert 'id="score"' not in lin.get(graded)
    assert "have changed since this copy was begun" in send(400)["said"]


@with_more
def test_points_for_two_faults_are_lowered_when_one_is_mended(course, lin):
    correct(lin, "7", ONE_ROW.replace(*NO_DRAW), RIGHT["nim.py"])
    course.hand_in("oddsockfenwick_7_70_", {"nim.py": ONE_ROW})
    course.run()
    assert "Lower it, and confirm 100" in lin.get(lin.student("7"))
    lin.act("7", "confirm", withdraw="yes")
    assert course.exported()["7"] == "100"
    assert "gain nothing" in lin.get(lin.regrade("7", *COUNT))
