"""A paused or busy machine costs nobody, and a result says when the clock cut it short."""

import time
from itertools import count

import pytest

from grader.sandbox import usage
from tests.judge.work import BRIEF, ISOVER, appended, edited, grade, grader


def test_right_work_keeps_its_marks_through_many_pauses(monkeypatch):
    grader()
    clock, readings = time.monotonic, count()
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600 * (next(readings) // 3))
    result = grade(appended("import time\ntime.sleep(0.2)"))
    assert (result.score, result.status.value, result.was_cut_short) == (100, "graded", False)


@pytest.mark.parametrize(("seconds", "total", "is_finished"), [(1.6, 1.5, True), (600, 0.1, False)])
def test_waiting_for_a_core_stretches_the_total_but_not_for_ever(monkeypatch, seconds, total, is_finished):
    """The sleeping child is reported as one that is ready to run."""
    monkeypatch.setattr(usage, "measure", lambda pid: usage.Usage(0, 0, 0, asleep=False))
    result = grade(appended(f"import time\nNAP = time.sleep({seconds})"), total_seconds=total)
    assert (result.score == 100, result.was_cut_short) == (is_finished, not is_finished)


@pytest.mark.parametrize(
    ("body", "expected"),
    [("import time; time.sleep(600)", True), ("while True: pass", False), ("return False", False)],
)
def test_only_the_wall_clock_cuts_a_result_short(body, expected):
    result = grade(edited((ISOVER, body)), cpu_seconds=BRIEF, wall_seconds=0.6, naming=False)
    assert result.score < 100
    assert result.was_cut_short is expected
