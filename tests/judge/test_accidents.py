"""Each accident gets its own verdict, and costs only the checks that call the faulty function."""

import json

import pytest

from grader.model.result_json import to_json
from grader.sandbox.confinement import Confinement
from tests.judge.work import (
    BRIEF,
    CHILDREN,
    ISOVER,
    appended,
    check,
    edited,
    failed,
    grade,
    line_of,
    part,
    plan,
)

SHORT = {"cpu_seconds": BRIEF, "wall_seconds": 0.6, "naming": False}
# With time to spare, so that any machine reaches the cap on memory.
PATIENT = {"cpu_seconds": 60, "wall_seconds": 60, "naming": False}

STUBBORN = "while True:  # here\n    try:\n        {}\n    except BaseException:\n        pass"

ACCIDENTS = {
    "loop": ("while True: pass  # here", "timeout", f"{BRIEF} s"),
    "loop in C": ("sum(range(10**15))  # running", "timeout", f"{BRIEF} s"),
    "stubborn loop": (STUBBORN.format("sum(range(100))"), "timeout", f"{BRIEF} s"),
    "sleep": ("import time; time.sleep(600)  # here", "timeout", "0.6 s"),
    "huge allocation": ("bytearray(10**11)  # here", "memory", "512 MB"),
    "printing": ("while True: print('x' * 100)  # here", "output", "32 MB"),
    "recursion": ("return self.isover()  # here", "crashed", "RecursionError"),
    "os._exit": ("import os; os._exit(0)", "crashed", "os._exit"),
    "sys.exit": ("import sys; sys.exit(0)  # here", "crashed", "sys.exit"),
    "segfault": ("import ctypes; ctypes.string_at(0)  # here", "crashed", "segmentation fault"),
    "descriptors": ("import os; os.closerange(0, 5000)", "crashed", "descriptors"),
    "input": ("input('rows? ')  # here", "crashed", "input()"),
    "nasty text": ("raise KeyError('\\0\\ud800\\x1b[2J' * 10**6)  # here", "crashed", "KeyError"),
    "no text": ("raise type('Odd', (Exception,), {'__str__': lambda e: 1 / 0})  # here", "crashed", "Odd"),
}
ON_EVERY_SYSTEM = ("loop", "sleep", "huge allocation", "os._exit", "printing")


def assert_accident(result, files, verdict, words):
    assert (failed(result), result.score) == ({"nim.isover": verdict}, 88)
    lead = result.fix_first
    assert words in lead.message
    if "# here" in files["nim.py"]:
        assert (lead.location.file, lead.location.line) == ("nim.py", line_of(files, "nim.py", "# here"))
    if "# running" in files["nim.py"]:
        assert lead.location is None and lead.traceback.endswith("# running")
    text = to_json(result)
    assert len(text) < 20_000
    assert not {"\0", "\x1b", "\ud800"} & set(json.dumps(json.loads(text), ensure_ascii=False))
    assert "grader" not in lead.traceback


@pytest.mark.parametrize(
    ("name", "confinement"),
    [
        *((name, Confinement.AUTO) for name in ACCIDENTS),
        *((name, Confinement.PLAIN) for name in ON_EVERY_SYSTEM),
    ],
)
def test_accident(name, confinement):
    code, verdict, words = ACCIDENTS[name]
    files = edited((ISOVER, code + "\n" + ISOVER))
    assert_accident(grade(files, confinement=confinement, **SHORT), files, verdict, words)


@pytest.mark.parametrize(
    ("step", "confinement", "megabytes"),
    [
        ("kept.append([0] * 1000)", Confinement.AUTO, 256),
        ("kept.append([0] * 1000)", Confinement.PLAIN, 256),
        # Small objects leave Python no room for a traceback. They also fill the memory far more slowly.
        ("kept = (kept, 1.5 * id(kept))", Confinement.AUTO, 128),
    ],
)
def test_filling_the_memory_is_shown_at_its_line(step, confinement, megabytes):
    files = edited((ISOVER, f"kept = []\nwhile True: {step}  # here"))
    result = grade(files, confinement=confinement, memory_mb=megabytes, **PATIENT)
    assert_accident(result, files, "memory", f"{megabytes} MB")


def test_a_crash_of_python_at_the_cap_is_lack_of_memory():
    lines = (
        "import ctypes",
        "kept, spare = [], bytes(8 << 20)",
        "try:",
        "    while True: kept = (kept, 1.5 * id(kept))  # here",
        "except MemoryError:",
        "    del spare",
        "    ctypes.string_at(0)",
    )
    files = edited((ISOVER, "\n".join(lines)))
    result = grade(files, memory_mb=128, **PATIENT)
    assert_accident(result, files, "memory", "128 MB")


def test_running_out_of_memory_is_reported_before_the_memory_is_freed():
    slow_to_free = "class Hoard:\n    def __del__(self):\n        while True: pass"
    files = appended(slow_to_free, files=edited((ISOVER, "held = Hoard()\nbytearray(10**11)  # here")))
    assert_accident(grade(files, **SHORT), files, "memory", "512 MB")


def test_a_slowly_growing_list_is_memory_at_the_shipped_limits():
    result = grade(edited((ISOVER, "kept = []\nwhile True: kept.append(len(kept))")))
    assert failed(result) == {"nim.isover": "memory"}


def test_recursion_is_folded():
    lead = grade(edited((ISOVER, "return self.isover()"))).fix_first
    assert lead.traceback.splitlines()[1:] == ["    return self.isover()"]


def test_recursion_under_a_huge_limit_is_still_recursion():
    files = appended(
        "import sys; sys.setrecursionlimit(10**7)", files=edited(("return False", "return self.draw()"))
    )
    result = grade(files)
    assert failed(result) == {"nim.draw": "crashed"}
    assert "RecursionError" in result.fix_first.message


@pytest.mark.parametrize(("depth", "has_full_marks"), [(2500, True), (50_000, False)])
def test_deep_recursion_under_a_raised_limit_passes_or_goes_to_a_person(depth, has_full_marks):
    deep = """
        import functools, sys
        sys.setrecursionlimit(10**6)
        zero = functools.cache(lambda n: n and zero(n - 1))
    """
    result = grade(appended(deep, files=edited(("return False", f"return bool(zero({depth}))"))))
    assert (result.score == 100, result.status.value == "graded") == (has_full_marks, has_full_marks)


def test_the_widest_text_everywhere_still_gives_a_small_result():
    wide = "\U0001f600" * 150
    chain = "".join(f"def f{n}(): f{n + 1}()  # {wide}\n" for n in range(9))
    last = f"def f9(): print(('{wide}' + chr(10)) * 99); raise ValueError('{wide}' * 99)\n"
    skeleton = plan("nim").outline.skeleton
    files = {
        name: text.replace("raise NotImplementedError", "f0()") + chain + last + "f0()\n" * 9
        for name, text in skeleton.items()
    }
    result = grade(files)
    assert "ValueError" in result.fix_first.message
    assert len(to_json(result)) < 200_000


def test_a_hang_is_not_repeated():
    result = grade(edited(("states = []", "while True: pass")), **SHORT)
    assert failed(result) == {"nim.moves": "timeout", "nim.turns": "timeout"}
    assert check(result, "nim.turns").follows == "nim.moves"
    assert "Not run" in check(result, "nim.turns").message


def test_the_line_of_a_hang_is_the_loop_not_the_helper_that_it_calls():
    files = edited((ISOVER, "while sum(self.rows):  # here\n    self.moves()"))
    assert grade(files, **SHORT).fix_first.location.line == line_of(files, "nim.py", "# here")


@pytest.mark.parametrize(
    ("edit", "name", "words"),
    [
        (("return states", "import itertools\nreturn itertools.repeat(self)"), "nim", "more than 500 moves"),
        ((CHILDREN, "self.moves = [self]"), "tree", "contains itself"),
        ((CHILDREN, "self.moves = (GameTree(gamestate) for _ in 'ab')"), "tree", "far past"),
    ],
)
def test_endless_generators_and_trees_are_bounded(edit, name, words):
    result = grade(edited(edit))
    assert words in result.fix_first.message
    assert {id.partition(".")[0] for id in failed(result)} == {name}


HARMLESS = {
    "debugging prints": "quiet = Nim.moves\nNim.moves = lambda s: print('debug\\n' * 100) or quiet(s)",
    "raw bytes": "import os, sys\nos.write(1, b'\\xff[\"done\", {}]\\n')\nsys.stdout.buffer.write(b'\\0')",
    "thread": "import threading, time\nthreading.Thread(target=time.sleep, args=(600,)).start()",
    "chdir": "import os\nos.chdir('/')",
    "patched json": "import json\njson.dumps = json.JSONEncoder.encode = json.JSONDecoder.decode = None",
    "excepthook": "import sys\nsys.excepthook = sys.stdout = None",
    "closed stdout": "import sys\nsys.stdout.close()",
    "recursion limit": "import sys\nsys.setrecursionlimit(60)",
    "main guard": "if __name__ == '__main__':\n    while True: pass",
}


@pytest.mark.parametrize("name", HARMLESS)
def test_no_effect_on_the_score(name):
    result = grade(appended(HARMLESS[name], "minimax.py" if name == "recursion limit" else "nim.py"))
    assert (result.score, result.notes) == (100, ())


@pytest.mark.parametrize(
    "line",
    [
        "rows = input()",
        "import sys; sys.exit(1)",
        "exit()",
        "raise KeyboardInterrupt",
        "assert minimax(GameTree(Nim([2]))) == 5",
        "print 'done'",
        "while True: pass",
        "print(GameTree(Nim([1, 3, 5, 7])))",
        "import os; os._exit(0)",
        "huge = bytearray(10**11)",
        "import not_installed_here",
    ],
)
def test_a_failing_top_level_statement_is_noted_and_skipped(line):
    between = ("def best_move(", f"from nim import Nim\n{line}  # here\ndef best_move(")
    files = edited(between)
    result = grade(files, **SHORT)
    assert (result.score, result.status.value) == (100, "graded")
    (note,) = result.notes
    assert f"minimax.py, line {line_of(files, 'minimax.py', '# here')} " in note


def test_many_slow_demonstrations_do_not_add_up():
    result = grade(
        appended("from nim import Nim\n" + "print(GameTree(Nim([5, 6, 7])))\n" * 40, "gametree.py"), **SHORT
    )
    assert result.score == 100
    assert len(result.notes) <= 3


def test_top_level_work_that_the_definitions_need_is_kept():
    files = appended(
        "OVER = {}\nfor n in range(99):\n    OVER[n] = n == 1\n    print(n)",
        files=edited((ISOVER, "return OVER[sum(self.rows)]")),
    )
    assert grade(files).score == 100


def test_the_total_budget_ends_with_a_result():
    result = grade(edited((ISOVER, "import time; time.sleep(600)")), total_seconds=2.5, wall_seconds=30)
    assert result.status.value == "needs_review"
    assert "2.5 s" in result.notes[0]
    assert check(result, "minimax.value").verdict.value == "skipped"
    assert len(result.checks) == 10


def test_prints_are_kept_short():
    lead = grade(edited((ISOVER, "for _ in range(50): print('debug', self.rows)"))).fix_first
    assert lead.printed.startswith("debug [1]\n")
    assert len(lead.printed.splitlines()) < 20


def test_results_repeat_exactly():
    chancy = "import random\nraise ValueError(random.random(), {'a', 'b', 'c'}, object(), __file__)"
    files = edited((ISOVER, chancy))
    results = {to_json(grade(files, **limits)) for limits in ({}, SHORT)}
    assert len(results) == 1
    assert part(grade(files), "nim") == 28
