"""Grading in WebAssembly: the marks are those of the Linux sandbox, or else a person is told why not."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import grader as api
from grader.errors import UsageError
from grader.grading.grader import Grader
from grader.model.result import Status
from grader.sandbox.confinement import PROTECTIONS, Confinement
from grader.sandbox.wasm.snapshot import ready_snapshot
from tests.command import grader as command
from tests.judge import own_course, work
from tests.matches import duel
from tests.sandbox.helpers import CHECKOUT
from tests.suites import course

WASM = Confinement.WASM


def marks(result):
    checks = [
        (check.id, check.verdict, check.score, check.misconception, check.tally) for check in result.checks
    ]
    return result.status, result.score, checks, [repair.kind for repair in result.repairs]


def encoded(files):
    return {name: text.encode() for name, text in files.items()}


def in_nim(*edits, **options):
    return work.grader("nim", WASM, naming=False, **options).grade_files(encoded(work.edited(*edits)))


def in_both(rubric, *submissions):
    with api.open_grader(rubric) as usual, api.open_grader(rubric, confinement=WASM) as there:
        results = [there.grade_files(encoded(files)) for files in submissions]
        assert [marks(usual.grade_files(encoded(files))) for files in submissions] == [*map(marks, results)]
    return results


def test_the_example_class_gets_the_same_scores_with_its_notebook_slips_and_stand_ins(tmp_path):
    # The others have only known mistakes or a hang, like the work in the next tests.
    (tmp_path / "class").mkdir()
    for name in ("fernwhistle", "larkspur", "nightjar", "oddsock"):
        for path in (CHECKOUT / "examples/class").glob(f"{name}*"):
            shutil.copy(path, tmp_path / "class")
    for each in ("auto", "wasm"):
        options = ("--slip-cost", 3, "--confinement", each, "--jobs", 1)
        done = command("batch", "nim", "class", "--out", each, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "wasm/scores.csv").read_text() == (tmp_path / "auto/scores.csv").read_text()
    result = json.loads(next((tmp_path / "wasm/results").glob("*larkspur*")).read_text())
    assert (result["score"], result["protections"]) == (97, list(PROTECTIONS))


@pytest.mark.parametrize(("name", "every"), [("nim", 5), ("kalah", 6), ("alphabeta", 6)])
def test_known_mistakes_get_the_same_marks(name, every):
    """``python -m benchmarks --only same`` grades them all."""
    for mistake in work.plan(name).mistakes[::every]:
        files = encoded(work.mistaken(name, mistake.misconception.id))
        there = work.grader(name, WASM).grade_files(files)
        assert marks(there) == marks(work.grader(name).grade_files(files))
        assert there.score < there.max_score


def test_a_pytest_suite_gets_the_same_marks(tmp_path):
    solution = (
        "def twice(text):\n    return text + text\n\n\ndef four(text):\n    return twice(twice(text))\n"
    )
    tests = """
        import pytest
        from words import four, twice

        @pytest.mark.parametrize("text", ["a", "bc"])
        def test_twice(text, tmp_path):
            (tmp_path / "note").write_text(twice(text))
            assert (tmp_path / "note").read_text() == 2 * text

        def test_four(capsys):
            print(four("a"))
            assert capsys.readouterr().out == "aaaa\\n"
    """
    rubric = course.Course(tmp_path, {"words.py": solution, "test_words.py": tests}).rubric
    wrong = solution.replace("text + text", "text")
    right, faulty = in_both(rubric, {"words.py": solution}, {"words.py": wrong})
    assert right.passed
    assert list(course.failures(faulty)) == ["twice[a]", "twice[bc]"]


def test_a_match_has_the_same_games(tmp_path):
    by_chance = duel.SEARCH + "import random\ndef choose(n, time_left): return random.randint(1, min(n, 3))"
    results = in_both(duel.duel(tmp_path), {"agent.py": duel.SOLUTION}, {"agent.py": by_chance})
    assert all(result.checks[-1].tally.games == 10 for result in results)


@pytest.mark.parametrize(
    ("hang", "words"), [("while True: pass", "never ends"), ("sum(range(10**15))", "processor time")]
)
def test_a_hang_has_its_line(hang, words):
    result = in_nim((work.BEST, hang), cpu_seconds=work.BRIEF)
    (check,) = (check for check in result.checks if not check.passed)
    assert words in check.message
    assert check.traceback.endswith(f"in best_move\n    {hang}")


@pytest.mark.parametrize(
    ("need", "cause"),
    [
        ("import numpy", "numpy is a compiled package"),
        ("import threading; threading.Thread(target=print).start()", "can't start new thread"),
        ("import multiprocessing; multiprocessing.Pool(2)", "A person should look"),
        ("len(range(10**10))", "too large to convert"),
        ("import itertools; itertools.islice([], 10**10)", "sys.maxsize"),
        ("return {hash(each): each for each in tree.moves} and tree.state", "only 32 bits"),
        ("from concurrent.futures import ThreadPoolExecutor as P; P().submit(print)", "new thread"),
        ("try: import numpy\nexcept ImportError: return None", "caught the error"),
        ("import os; os.getloadavg()", "the WebAssembly sandbox lacks"),
        ("import os; os.fork()", "the WebAssembly sandbox lacks"),
        ("import copy, itertools; copy.deepcopy(itertools.cycle('XO'))", "only before Python 3.14"),
        (
            "import functools, sys; sys.setrecursionlimit(9000)\n"
            "(f := functools.cache(lambda n: n and f(n - 1)))(4000)",
            "may be a limit",
        ),
        ("import struct; struct.pack('L', 2**40)", "format requires"),
        ("import asyncio; asyncio.run(asyncio.sleep(0))", "does not allow"),
    ],
)
def test_work_that_cannot_run_there_goes_to_a_person(need, cause):
    result = in_nim((work.BEST, f"{need}\n{work.BEST}"))
    assert result.status is Status.NEEDS_REVIEW
    assert cause in " ".join(result.notes)


def test_a_function_that_no_python_has_asks_for_nobody():
    assert in_nim((work.BEST, "import os; os.no_such_thing()")).status is Status.GRADED


def test_a_hash_method_asks_for_nobody():
    files = work.edited((work.BEST, "return tree.state"))
    files["minimax.py"] += "class Key:\n    def __hash__(self):\n\n        return hash(1)\n# hash(it)\n"
    result = work.grader("nim", WASM, naming=False).grade_files(encoded(files))
    assert (result.status, result.passed) == (Status.GRADED, False)


def test_the_largest_size_serves_as_infinity():
    best = """
        import sys
        best, least = None, sys.maxsize
        for child in tree.moves:
            if (value := 10**12 * minimax(child)) < least:
                best, least = child.state, value
        return best
    """
    assert in_nim((work.BEST, best)).passed


@pytest.mark.parametrize("hog", ["[0] * 10**10", "bytes(600 << 20)", "'ab' * 2**30"])
def test_too_much_memory_is_called_that(hog):
    result = in_nim((work.BEST, hog))
    assert (result.status, result.fix_first.verdict.value) == (Status.GRADED, "memory")


def test_work_for_a_newer_python_than_the_graders_own_runs():
    assert in_nim((work.BEST, f'type Tree = object\nf"{{"a"}}"\n{work.BEST}')).passed


def test_a_module_of_the_students_may_have_a_name_that_pytest_uses():
    files = work.edited((work.BEST, "import code\nreturn code.best(tree, minimax)"))
    files["code.py"] = "def best(tree, key): return min(tree.moves, key=key).state"
    assert work.grader("nim", WASM, naming=False).grade_files(encoded(files)).passed


def test_a_comment_in_the_checks_does_not_travel():
    from grader.runner import bytecode

    assert "seven" not in bytecode.pack("x = '#'  # the answer is seven\n", "checks.py")


@pytest.fixture
def numerical(tmp_path):
    solution = "import numpy\n\ndef total(items):\n    return int(numpy.sum(items))\n"
    checks = """
        @check("Adds", points=1, cases=[([1, 2],), ([3, 4],)])
        def adds(student, items):
            return student.total(items)
    """
    (tmp_path / "class/ann").mkdir(parents=True)
    (tmp_path / "class/ann/work.py").write_text("def total(items): return sum(items)")
    return own_course.assignment(tmp_path / "course", solution, checks)


@pytest.mark.parametrize("arguments", [("grade", "class/ann"), ("batch", "class", "--out", "out")])
def test_a_solution_that_cannot_run_there_stops_the_command_at_the_start(numerical, tmp_path, arguments):
    done = command(arguments[0], numerical, *arguments[1:], "--confinement", "wasm", cwd=tmp_path)
    assert done.returncode == 2
    for words in ("cannot run in the WebAssembly sandbox", "numpy", "on Linux", "--confinement off"):
        assert words in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_worker_refuses_such_a_solution_too(numerical):
    with (
        Grader(replace(work.load_plan(numerical), name="other"), WASM) as worker,
        pytest.raises(UsageError, match="cannot run in the WebAssembly sandbox"),
    ):
        worker.grade_files({"work.py": b"def total(items): return 0"})


def test_the_handout_names_the_python_that_grades(tmp_path):
    assert command("handout", "nim", "--out", tmp_path, "--confinement", "wasm").returncode == 0
    assert "is graded with Python 3.14" in (tmp_path / "README.md").read_text()


# The command, with the two slow steps of a build taken from a whole snapshot. Building that has tried them.
QUICK_BUILD = """
import shutil, subprocess, sys
from grader.cli import main
from grader.sandbox.wasm import snapshot

whole = sys.argv.pop(1)
snapshot._start_python = lambda work: shutil.copytree(f"{whole}/root/python", work / "ours/python")
snapshot.launch = lambda _, work, **pipes: subprocess.Popen(["cp", f"{whole}/{snapshot.CODE}", work], **pipes)
main()
"""


def test_two_runs_at_once_mend_a_damaged_snapshot_between_them(tmp_path):
    snapshot = ready_snapshot()
    (tmp_path / "snapshots").mkdir(0o700)
    copy = shutil.copytree(snapshot, tmp_path / "snapshots" / snapshot.name)
    (copy / "root/python/heapq.py").unlink()
    (tmp_path / "snapshots/unfinished-of-a-killed-run").mkdir()
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", QUICK_BUILD, snapshot, "doctor", "--confinement", "wasm"],
            env=os.environ | {"GRADER_CACHE": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for _ in range(2)
    ]
    said = [each.communicate()[0] for each in runs]
    assert all("Every protection holds." in each for each in said), said
    assert sorted(each.count("one-time set-up") for each in said) == [0, 2]
    assert {path.name for path in (tmp_path / "snapshots").iterdir()} == {"lock", snapshot.name}
    assert (copy / "root/python/heapq.py").exists()
