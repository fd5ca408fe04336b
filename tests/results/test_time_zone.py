"""Lateness is counted on the course's clock, on whatever machine."""

import time
from dataclasses import replace
from decimal import Decimal

import pytest

from grader import grade_batch
from grader.errors import UsageError
from grader.model.plan import LatePolicy
from grader.model.result import Submitter
from grader.results.lateness import assess_lateness, require_zone
from grader.results.opening import open_records
from grader.results.run_record import save_run
from tests.batch.classes import RIGHT, scores
from tests.batch.course import Course
from tests.review.markers import Marker
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")


@pytest.fixture
def set_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


# In 2027 Berlin's clocks go forward on 28 March, and back on 31 October.
@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2027-10-30T23:59", "2027-10-30T21:59:30+00:00", None),
        ("2027-10-30T23:59", "2027-10-31T23:30:00+01:00", 1),
        ("2027-10-30T23:59", "2027-10-31T22:30:00+00:00", 1),
        ("2027-10-30T23:59", "2027-11-01T00:00:00+01:00", 2),
        ("2027-03-27T23:59", "2027-03-29T00:30:00+02:00", 2),
        ("2027-10-30T23:59", "2027-10-31T23:30:00", 1),
        ("2027-10-30T21:59Z", "2027-10-30T23:30:00", None),
        ("2027-10-30T23:59+02:00", "2027-10-31T15:30:00-07:00", 1),
        # Later than the due date, though the clock shows an earlier time.
        ("2027-10-31T02:30+02:00", "2027-10-31T02:10:00+01:00", 1),
        ("9999-12-31", "2027-10-31T02:10:00+01:00", None),
    ],
)
def test_late_days_are_calendar_days(set_zone, due, submitted, days):
    set_zone("Asia/Tokyo")
    policy = LatePolicy(due, percent_per_day=Decimal(1), timezone="Europe/Berlin")
    penalty = assess_lateness(Submitter("1", "Ada", submitted=submitted), policy)[1]
    assert (penalty and penalty.percent) == days


@pytest.mark.parametrize(
    ("due", "submitted", "matters"),
    [
        ("2027-10-30T23:59", "2027-10-31T23:30:00", False),
        ("2027-10-30T23:59", "2027-10-30T12:00:00+00:00", True),
        ("2027-10-30T23:59+02:00", "2027-10-31T23:30:00", False),
        ("2027-10-30T23:59Z", "2027-10-31T23:30:00", True),
        ("2027-10-30T23:59+02:00", "2027-10-31T12:00:00+00:00", False),
        ("2027-10-30T23:59+02:00", "2027-10-31T22:30:00+00:00", True),
    ],
)
def test_the_zone_is_asked_for_only_where_it_matters(due, submitted, matters):
    try:
        require_zone(submitted, due, LatePolicy(due, percent_per_day=Decimal(1)))
    except UsageError:
        assert matters
    else:
        assert not matters


@pytest.fixture
def course(tmp_path):
    """From Gradescope. In New York, Ada came at 23:30 on 6 November 2027, and Basil at 23:30 two days on."""
    metadata = "".join(
        f"submission_{id}:\n  :submitters:\n  - :name: {name}\n    :sid: '{id}'\n  :created_at: {when} Z\n"
        for id, name, when in ((1, "Ada", "2027-11-07 03:30:00.0"), (2, "Basil", "2027-11-09 04:30:00.0"))
    )
    work = {f"submission_{id}/{name}": text for id in (1, 2) for name, text in RIGHT.items()}
    write_folder(tmp_path / "class", work | {"submission_metadata.yml": metadata})
    return Course(tmp_path, repairs=False)


def test_a_server_asks_for_the_zone_and_the_folder_keeps_it(course, set_zone):
    set_zone("UTC")
    policy = {"due": "2027-11-06T23:59", "late_penalty_per_day": 10}
    for options, cause in (
        (policy, "--timezone America/New_York"),
        (policy | {"timezone": "New York"}, "no time zone named 'New York'"),
        ({"late_penalty": 10}, "no due date"),
    ):
        with pytest.raises(UsageError, match=cause):
            course.run(**options)
    assert not course.out.exists()

    course.run(timezone="America/New_York", **policy)
    assert [course.standing(id)[0] for id in "12"] == ["100", "80"]
    set_zone("Europe/Berlin")
    # The clocks have gone back by then.
    summary = course.run(overrides="id,due\n2,2027-11-08\n")
    assert [course.standing(id) for id in "12"] == [("100", "graded")] * 2
    assert summary.policy[0] == "Late work: 10% a day, due 2027-11-06T23:59 in America/New_York"


def test_the_rubric_or_else_the_machine_names_the_zone(course, set_zone):
    set_zone("America/New_York")
    late = '[late]\ndue = "2027-11-06T23:59"\npercent_per_day = 10\n'
    rubric = write_folder(course.home, {"own.toml": f'extends = "nim"\n{late}'}) / "own.toml"
    grade_batch(rubric, course.home / "class", course.out, jobs=1, repairs=False)
    assert scores(course.out)["1"]["score"] == "100"
    rubric.write_text(f'extends = "nim"\n{late}timezone = "Europe/Berlin"\n')
    grade_batch(rubric, course.home / "class", course.out, jobs=1, repairs=False)
    assert scores(course.out)["1"]["score"] == "90"


def test_an_older_folder_does_not_take_a_machines_zone_that_changes_its_grades(course, set_zone):
    set_zone("America/New_York")
    course.run(due="2027-11-06T23:59", late_penalty=10)
    records = open_records(course.out)
    late, flags = (replace(each, timezone=None) for each in (records.run.late, records.run.flags))
    save_run(records.database, records.key, replace(records.run, late=late, flags=flags))
    set_zone("Europe/Berlin")
    with pytest.raises(UsageError, match=r"Europe/Berlin, Ada \(1\) is not as late"):
        course.run()
    set_zone("America/Toronto")
    assert course.run().changes == ()


def test_an_extension_does_not_inherit_the_due_dates_offset(course, set_zone):
    set_zone("UTC")
    course.run(due="2027-11-06T23:59-04:00", late_penalty=10)
    assert "time zone" in Marker(course.out).act("2", "extension", 400, until="2027-11-08")
    with pytest.raises(UsageError, match="time zone"):
        course.run(overrides="id,due\n2,2027-11-08\n")
    course.run(timezone="America/New_York")
    Marker(course.out).act("2", "extension", until="2027-11-08")
    course.run()
    assert course.standing("2") == ("100", "graded")
