import subprocess
import sys
import time
from decimal import Decimal

import pytest

from grader.model.plan import LatePolicy
from grader.model.result import Submitter
from grader.results import course_clock
from grader.results.lateness import assess_lateness, read_due
from tests.batch.classes import ROOT

# In 2027 Berlin's clocks go forward on 28 March, and back on 31 October.
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


@pytest.fixture
def set_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


def charged(due, submitted, clock=()):
    policy = LatePolicy(due, percent_per_day=Decimal(1))
    penalty = assess_lateness(Submitter("1", "Ada", submitted=submitted), policy, clock)[1]
    return penalty and (penalty.percent, bool(penalty.doubt))


@pytest.mark.parametrize(
    ("zone", "due", "submitted", "days"),
    [
        (BERLIN, "2027-10-30T23:59", "2027-10-31T23:30:00+01:00", 1),
        (BERLIN, "2027-10-30T23:59", "2027-10-31T22:30:00+00:00", 1),
        (BERLIN, "2027-10-30T23:59", "2027-11-01T00:00:00+01:00", 2),
        (BERLIN, "2027-03-27T23:59", "2027-03-29T00:30:00+02:00", 2),
        (BERLIN, "2027-10-30T23:59", "2027-10-31T23:30:00", 1),
        (BERLIN, "2027-10-30T23:59+02:00", "2027-10-31T22:30:00+00:00", 1),
        # Later than the due date, though the clock shows an earlier time.
        (BERLIN, "2027-10-31T02:30+02:00", "2027-10-31T02:10:00+01:00", 1),
        ("UTC", "2027-10-30T23:59+02:00", "2027-10-31T23:30:00+01:00", 1),
        ("UTC", "2027-03-27T23:59+01:00", "2027-03-29T00:30:00+02:00", 2),
        # A site one zone to the west, and no clock change.
        ("UTC", "2027-01-10T23:59-07:00", "2027-01-11T23:30:00-08:00", 2),
    ],
)
def test_late_days_are_calendar_days(set_zone, zone, due, submitted, days):
    set_zone(zone)
    assert charged(due, submitted) == (days, False)


def test_when_nothing_tells_the_zone_only_the_hour_in_question_is_doubted(set_zone):
    set_zone("UTC")
    assert charged("2027-10-30T23:59+02:00", "2027-10-31T22:30:00+00:00") == (1, True)
    assert charged("2027-10-30T23:59+02:00", "2027-10-31T12:00:00+00:00") == (1, False)


def test_a_machine_without_a_time_zone_database(set_zone):
    set_zone("UTC")
    code = """
import sys, zoneinfo
sys.modules["tzdata"] = None
zoneinfo.reset_tzpath([])
assert not zoneinfo.available_timezones()
from tests.batch.test_course_clock import charged
assert charged("2027-10-30T23:59-07:00", "2027-10-31T23:30:00-08:00") == (1, False)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_bundle_takes_the_courses_clock_to_another_machine(set_zone):
    set_zone(BERLIN)
    clock = course_clock.local_clock_changes(read_due("2027-10-30T23:59"))
    set_zone("UTC")
    assert charged("2027-10-30T23:59+02:00", "2027-10-31T15:30:00-07:00", clock) == (1, False)
    assert charged("2027-10-30T23:59+02:00", "2027-10-31T16:00:00-07:00", clock) == (2, False)
