"""Checks whose body takes time_left. The rubric gives a move 10,000 steps."""

import datetime
import random
import subprocess
import sys
import textwrap
import time
import timeit
from contextlib import closing

import pytest

import grader
from grader import Status, Verdict
from grader.errors import RubricError
from tests.authoring.small import write
from tests.judge.own_course import Course, assignment
from tests.selfcheck.course import check

LIMITS = "[limits]\nmove_seconds = 0.002\n"
SOLUTION = """
    import time

    def cost(n):
        return sum(1 for _ in range(n))

    def rounds(n, time_left):
        done, start = 0, time.time()
        while time_left() > 0.001 and time.time() - start < 0.0005:
            done += 1
            cost(n)
        return done

    def pick(n, time_left):
        return n
"""
CHECKS = """
    def ponder():
        return sum(1 for _ in range(20_000))

    @check("cost", points=1, cases=[0, 3])
    def cost(student, n):
        return student.cost(n)

    @check("rounds", points=2, cases=[0, 7, 46])
    def rounds(student, n, time_left):
        return student.rounds(n, time_left)

    @check("pick", points=4, cases=[1, 2, 3, 4], function="pick")
    def pick(student, n, time_left):
        ponder()
        answer = student.pick(n, time_left)
        ponder()
        return answer
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS, LIMITS)) as made:
        yield made


def with_pick(course, code):
    """The result of the check of pick(), whose third case runs this code first."""
    code = textwrap.indent(textwrap.dedent(code).strip(), " " * 8)
    result = course.grade(("    return n\n", f"    if n == 3:\n{code}\n    return n\n"))
    assert result.status is Status.GRADED
    return result.checks[2]


def test_the_solution_and_the_work_see_the_same_time_and_the_body_takes_none_of_it(course):
    assert course.grade().score == 7
    # Of 2,500 steps, a round takes one for the loop, two for the clock and one for cost(0).
    lazy = course.grade(("return done", "return -1")).checks[1]
    assert lazy.counterexample.expected == "625"


def test_a_stand_in_takes_steps_too(course):
    result = course.grade(("sum(1 for _ in range(n))", "-1"))
    assert [each.passed for each in result.checks] == [False, True, True]


def test_a_person_looks_if_only_a_stand_in_uses_up_the_time(course):
    result = course.grade(
        ("sum(1 for _ in range(n))", "0"), ("    return n\n", "    return cost(n * 4000) // 4000\n")
    )
    assert result.status is Status.NEEDS_REVIEW
    assert "a right cost takes longer" in str(result.notes)


OVERRUNS = [
    "while True: pass",
    "time.sleep(60)",
    "[x for x in range(20_000)]",
    "list(map(lambda x: x, range(20_000)))",
    "any(left < -1 for left in iter(time_left, None))",
    """
    while True:
        try:
            while True: pass
        except BaseException: pass
    """,
    """
    try:
        while True: pass
    finally:
        return n
    """,
    """
    def lazy():
        try: yield
        finally:
            while True: pass
    next(lazy())
    """,
    """
    class Late:
        def __del__(self):
            while True: pass
    Late()
    """,
    "exec('while True: pass')",
    "eval(' [n for _ in range(20_000)]', {'n': n})",
    "exec(compile('while True: pass', 'made', 'exec'))",
    """
    import builtins
    real, builtins.next = builtins.next, lambda *arguments: True
    try:
        while True: pass
    finally:
        builtins.next = real
    """,
]


@pytest.mark.parametrize("code", OVERRUNS)
def test_an_overrun_fails_its_case_alone_whatever_the_work_does_about_it(course, code):
    found = with_pick(course, code)
    assert found.verdict is Verdict.TIMEOUT
    assert 0 < found.score < 4
    assert "0.002 s" in found.message and "time to spare" in found.message
    assert ", in pick" in found.traceback
    assert "Overrun" not in found.printed


def test_every_way_to_read_the_time_follows_the_clock(course):
    code = """
        import timeit
        from datetime import datetime, timezone
        from time import monotonic, sleep
        class Kept:
            clock = time.perf_counter
        names = ["time", "perf_counter", "monotonic", "process_time", "thread_time"]
        clocks = [getattr(time, name) for name in names] + [monotonic, timeit.default_timer, Kept().clock]
        clocks += [lambda name=name: getattr(time, name + "_ns")() / 1e9 for name in names]
        clocks += [lambda: datetime.now(timezone.utc).timestamp(), lambda: datetime.today().timestamp()]
        for clock in clocks:
            start = clock()
            sleep(0.0001)
            assert abs(clock() - start - 0.0001) < 0.000003, clock
        assert timeit.timeit(lambda: None, number=10) < 0.000003
        end = time.time() + 0.0001
        while time.time() < end: pass
    """
    found = with_pick(course, code)
    assert found.passed, found.message


def test_counted_code_is_otherwise_as_it_was_written(course):
    code = """
        def documented():
            "Its docstring."
        def eval(board):
            return board
        assert documented.__doc__ == "Its docstring." and eval("1 + 1") == "1 + 1"
        import sys
        sys.setprofile(lambda *event: None)  # this takes steps while the clock is at work
        time.sleep(0)
        sys.setprofile(None)
        exec("assert n == 3")
        raise KeyError(n)
    """
    found = with_pick(course, code)
    assert "raised KeyError: 3" in found.message
    assert found.location.line == 26 and found.traceback.endswith("raise KeyError(n)")
    assert course.grade(("    return n\n", "    pass\n")).checks[2].verdict is Verdict.UNWRITTEN
    endless = course.grade(("    return sum(", "    while n:\n        pass\n    return sum("))
    assert "coming round to the same values" in endless.checks[0].message


def test_the_shown_call_runs_when_it_is_pasted(course, tmp_path):
    edits = ("return done", "return -1"), ("    return n\n", "    return -2\n")
    write(tmp_path, {"work.py": course.text(*edits)})
    for found in course.grade(*edits).checks[1:]:
        shown = found.counterexample
        pasted = f"{shown.setup}\n{shown.call}\n"
        ran = subprocess.run(
            [sys.executable, "-i"], input=pasted, cwd=tmp_path, capture_output=True, text=True
        )
        assert ran.stdout.strip() == shown.actual, ran.stderr


def test_an_edit_is_tried_on_the_clock(tmp_path):
    with closing(Course(tmp_path, SOLUTION, CHECKS, LIMITS, repairs=True)) as course:
        result = course.grade(("time_left() > 0.001", "time_left() < 0.001"))
    assert [each.gain for each in result.repairs] == [2]


def test_the_self_check_counts_the_same_and_the_graders_own_clock_is_left_alone(tmp_path):
    def clocks():
        return (
            dict(vars(time)),
            sys.modules["timeit"],
            timeit.default_timer,
            datetime.datetime,
            random.getstate(),
        )

    before = clocks()
    grader.write_handout(assignment(tmp_path, SOLUTION, CHECKS, LIMITS), tmp_path / "handout")
    assert clocks() == before
    write(tmp_path / "handout", {"work.py": textwrap.dedent(SOLUTION)})
    ran = check(tmp_path / "handout")
    assert ran.returncode == 0, ran.stdout


def test_a_pytest_test_reads_the_same_clock_as_the_work(tmp_path):
    solution = "import time\ndef wait(seconds):\n    time.sleep(seconds)\n"
    test = """
        import time
        from work import wait
        def test_wait():
            start = time.time()
            wait(300)
            assert 300 <= time.time() - start < 300.00001
    """
    files = {
        "rubrics/nap.toml": f'tests = true\n[files]\n"work.py" = ["wait"]\n{LIMITS}',
        "reference/nap/work.py": solution,
        "reference/nap/test_work.py": textwrap.dedent(test),
        "student_template/nap/work.py": "def wait(seconds):\n    pass\n",
    }
    write(tmp_path, files)
    with grader.open_grader(tmp_path / "rubrics/nap.toml") as warm:
        assert warm.grade_files({"work.py": solution.encode()}).checks[0].passed


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ("", r"only if the rubric sets \[limits\] move_seconds"),
        (LIMITS, r"the reference uses up move_seconds .*work.py, line 15"),
    ],
)
def test_an_author_is_told_what_is_wrong(tmp_path, limits, message):
    slow = SOLUTION.replace("return n\n", "return [n for _ in range(20_000)]\n")
    with pytest.raises(RubricError, match=message):
        Course(tmp_path, slow, CHECKS, limits)
