"""A folder keeps the options that decide grades."""

import pytest

from tests.command import grader

pytestmark = pytest.mark.usefixtures("no_worker_processes")


def test_the_late_policy_lasts_until_it_is_changed_or_forgotten(course):
    for options, score in (
        ({"late_penalty": 10}, "90"),
        ({}, "90"),
        ({"grace_minutes": 5}, "90"),
        ({"late_penalty": 20}, "80"),
        ({}, "80"),
        ({"forget": ["policy"]}, "100"),
        ({}, "100"),
    ):
        assert course.run(**options).checked == 0
        assert course.exported()["3"] == score


def test_the_newer_of_a_flag_and_the_rubric_holds(course):
    course.run("[late]\npercent = 5\n", late_penalty=0)
    course.run("[late]\npercent = 5\n")
    assert course.standing("3")[0] == "100"
    course.run("[late]\npercent = 25\n")
    assert course.standing("3")[0] == "75"


def test_each_run_says_what_is_in_force_but_never_the_seed(course):
    batch = ("batch", "nim", "class", "--out", "out", "--no-repairs")
    assert "Random cases: from the staff's seed" in grader(*batch, cwd=course.home).stdout
    grader(*batch, "--seed", "hazelnut", "--late-penalty", "10", cwd=course.home)
    said = grader(*batch, cwd=course.home).stdout
    assert "0 graded and 4 unchanged" in said
    assert "Late work: 10% once\n" in said
    assert "Random cases: from the seed that was given" in said
    assert "--forget policy to stop" in said
    assert "hazelnut" not in said
    assert course.run(forget=["policy"]).checked == 4
