import pytest

from grader.sandbox.allowance import Allowance
from grader.sandbox.channel import Usage
from grader.sandbox.stopped import Cause


def ends(reading, printed=0, gap=0.1):
    """When and why an allowance of 2 s CPU and 6 s wall ends, given the reading at each moment."""
    allowance = Allowance(cpu=2, wall=6)
    for tick in range(1, 10_000):
        if cause := allowance.tick(gap, reading(tick * gap), printed):
            return pytest.approx(tick * gap, rel=0.1), cause
    return None


@pytest.mark.parametrize(
    ("reading", "seconds", "cause"),
    [
        pytest.param(lambda t: Usage(t, t, 0, False), 2.1, Cause.CPU, id="a core to itself"),
        pytest.param(lambda t: Usage(t / 10, t / 10, 0, False), 20, Cause.CPU, id="a tenth of a core"),
        pytest.param(lambda t: Usage(0, 0, 0, True), 6, Cause.WALL, id="asleep"),
        pytest.param(lambda t: Usage(0, t, 0, False), 6, Cause.WALL, id="waiting for its own thread"),
        pytest.param(lambda t: Usage(0, 0, 0, False), 120, Cause.WALL, id="never given a core"),
        pytest.param(lambda t: Usage(0, 0, 0, None), 6, Cause.WALL, id="asleep or starved"),
        pytest.param(lambda t: None, 6, Cause.WALL, id="not measurable"),
        pytest.param(lambda t: Usage(t, t, int(t * 4e7), False), 2.1, Cause.MEMORY, id="growing"),
        pytest.param(
            lambda t: Usage(t, t, int(t * 2e8) * (t < 1.9), False), 2.1, Cause.MEMORY, id="freeing its growth"
        ),
        pytest.param(lambda t: Usage(t, t, 400 << 20, False), 2.1, Cause.CPU, id="large from before"),
    ],
)
def test_when_time_is_up(reading, seconds, cause):
    assert ends(reading) == (seconds, cause)


def test_a_loop_that_prints_is_about_printing():
    assert ends(lambda t: Usage(t, t, 0, False), printed=2 << 20)[1] is Cause.OUTPUT


def test_time_that_the_grader_spent_suspended_is_not_the_students():
    assert Allowance(cpu=2, wall=6).tick(3600, Usage(0, 0, 0, True), 0) is None
