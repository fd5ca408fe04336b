"""A loop is ended early only on proof. Every right loop here runs long enough to be looked at."""

import textwrap
from contextlib import closing

import pytest

from grader import Status, Verdict
from tests.judge.own_course import Course

SOLUTION = """
    def answer(n):
        return n
"""
CHECKS = """
    @check("answer", points=1, cases=[7])
    def answer(student, n):
        return student.answer(n)
"""
ROUNDS = 2_000_000


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    limits = "[limits]\ncpu_seconds = 10\nwall_seconds = 20\n"
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS, limits)) as made:
        yield made


def grade(course, loop, above=""):
    body = textwrap.indent(textwrap.dedent(loop).strip(), "    ")
    text = f"def answer(n):\n{body}\n    return n\n{textwrap.dedent(above)}\n"
    return course.grader.grade_files({"work.py": text.encode()})


BOX = """
    class Box:
        def __init__(self, size):
            self.items = [0] * size

        @property
        def smaller(self):
            return Box(len(self.items) - 1)
"""


@pytest.mark.parametrize(
    ("loop", "line"),
    [
        pytest.param("while n > 0:\n    left = n - 1", 2, id="the wrong variable"),
        pytest.param("while True:\n    n = -n", 2, id="back and forth"),
        pytest.param("while n:\n    if n == 3:\n        continue\n    n -= 1", 2, id="continue"),
        pytest.param("box = Box(n)\nwhile box.items:\n    box.smaller", 3, id="an object made and dropped"),
        pytest.param("for i in range(3):\n    while i:  # why\n        pass", 3, id="inside a for"),
    ],
)
def test_a_loop_that_repeats_itself_is_said_to_be_endless(course, loop, line):
    result = grade(course, loop, BOX)
    (check,) = result.checks
    assert (result.status, result.score, check.verdict) == (Status.GRADED, 0, Verdict.TIMEOUT)
    assert "never ends: its loop keeps coming round to the same values" in check.message
    assert check.location.line == line


COUNTERS = {
    "a global": "count = 0\ndef more():\n    global count\n    count += 1\n    return count < ROUNDS",
    "a default": "def more(count=[0]):\n    count[0] += 1\n    return count[0] < ROUNDS",
    "a closure": """
        def make(count=0):
            def more():
                nonlocal count
                count += 1
                return count < ROUNDS
            return more
        more = make()
    """,
    "an attribute of a function": "def more():\n    more.n += 1\n    return more.n < ROUNDS\nmore.n = 0",
    "an attribute of a base class": """
        class Base:
            count = [0]
        class More(Base):
            def __bool__(self):
                self.count[0] += 1
                return self.count[0] < ROUNDS
        more = More
    """,
    "a slot": """
        class More:
            __slots__ = ("count",)
            def __call__(self):
                self.count += 1
                return self.count < ROUNDS
        more = More()
        more.count = 0
    """,
    "a name in a string": """
        def more():
            setattr(more, "n", getattr(more, "n", 0) + 1)
            return getattr(more, "n") < ROUNDS
    """,
    "an iterator": "ones = iter([1] * ROUNDS)\ndef more():\n    for one in ones:\n        return one",
    "a subclass of list": """
        class Stack(list): ...
        ones = Stack([0] + [1] * ROUNDS)
        def more():
            return ones.pop()
    """,
    "the clock": """
        from time import process_time as now
        def more(end=[]):
            end += [now() + 0.15] * (not end)
            return now() < end[0]
    """,
    "a module that is imported late": """
        def more(end=[]):
            import time
            end += [time.process_time() + 0.15] * (not end)
            return time.process_time() < end[0]
    """,
    "chance": "import random\ndef more():\n    return random.random() > 1 / ROUNDS",
}


@pytest.mark.parametrize("counter", COUNTERS)
def test_progress_that_is_in_none_of_the_loops_variables_is_not_missed(course, counter):
    above = f"ROUNDS = {ROUNDS // 2}\n{textwrap.dedent(COUNTERS[counter])}"
    assert grade(course, "while more():\n    pass", above).score == 1


@pytest.mark.parametrize(
    ("loop", "above"),
    [
        pytest.param(f"for _ in [0] * {ROUNDS * 3}:\n    while n < 0:\n        pass", "", id="an outer for"),
        pytest.param(f"while any([x for x in [0] * {ROUNDS * 4}]):\n    pass", "", id="a comprehension"),
        pytest.param(
            "sum(one for one, _ in zip(ones(), range(200)))",
            "def ones():\n    while True:\n        yield min(sum(range(50_000)), 1)",
            id="a generator",
        ),
        pytest.param(
            "done = []\nthreading.Timer(0.2, done.append, [1]).start()\nwhile not done:\n    pass",
            "import threading",
            id="a thread",
        ),
        pytest.param(
            "done = []\nring(done)\nwhile not done:\n    pass",
            """
            import signal
            def ring(done):
                signal.signal(signal.SIGALRM, lambda *_: done.append(1))
                signal.setitimer(signal.ITIMER_REAL, 0.2)
            """,
            id="an alarm",
        ),
    ],
)
def test_a_loop_that_is_ended_from_outside_is_left_to_run(course, loop, above):
    assert grade(course, loop, above).score == 1
