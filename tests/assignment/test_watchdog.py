import itertools
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from grader.assignment.watchdog import Stuck, Watchdog
from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit, small


@pytest.fixture
def endless(tmp_path):
    rubric = small(tmp_path)
    edit(tmp_path / "reference/small/sums.py", "return n + n", "while n == 0: n *= 2")
    return rubric


@pytest.fixture
def fast_clock(endless, monkeypatch):
    """The least that a reference is allowed, 3 s, passes in a tenth of the time."""
    edit(endless, "[files]", "[limits]\ncpu_seconds = 0.04\n[files]")
    clock = time.process_time
    monkeypatch.setattr(time, "process_time", lambda: 10 * clock())


def test_a_reference_that_never_returns_is_stopped_at_its_line(endless, fast_clock):
    with pytest.raises(RubricError, match=r"sums.py, line 6: this code was still running after 3 s"):
        load_plan(endless)


def test_also_outside_the_main_thread(endless, fast_clock):
    with (
        ThreadPoolExecutor() as pool,
        pytest.raises(RubricError, match=r"sums.py, line 6: this code was still"),
    ):
        pool.submit(load_plan, endless).result()


def test_code_that_waits_for_ever_is_stopped_where_it_waits():
    with pytest.raises(Stuck) as caught, Watchdog(cpu_seconds=0.02, least_seconds=0) as watchdog:
        time.sleep(1000)
    assert watchdog.reason == "was still waiting after 0.8 s"
    assert "time.sleep(1000)" in str(caught.traceback[0].statement)


def test_a_reference_that_takes_ever_more_memory_is_stopped(endless, monkeypatch):
    peaks = itertools.count(step=400 << (20 if sys.platform == "darwin" else 10))
    monkeypatch.setattr(resource, "getrusage", lambda who: SimpleNamespace(ru_maxrss=next(peaks)))
    with pytest.raises(RubricError, match="line 6: this code took more than 1024 MB"):
        load_plan(endless)
