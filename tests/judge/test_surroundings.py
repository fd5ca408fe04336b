"""What runs on a student's machine runs on ours, or goes to a person with the cause named."""

import json
import sys

import pytest

from grader.judge.newer_python import version_with_feature, version_with_syntax
from tests.judge.work import BEST, ISOVER, appended, edited, failed, grade

SHORT = {"cpu_seconds": 0.6, "wall_seconds": 0.9, "naming": False}
WRONG_MOVE = (BEST, "return max(tree.moves, key=minimax).state")


def needing(setup, body="return sum(self.rows) == LAST", *edits):
    """Work whose isover() relies on some top-level lines."""
    return appended(setup, files=edited((ISOVER, body), *edits))


def notebook(*cells):
    """A cell is its code, or its type and its text."""
    typed = (("code", cell) if isinstance(cell, str) else cell for cell in cells)
    return {"lab.ipynb": json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in typed]})}


def cells(*edits):
    files = edited(*edits)
    return [files[name] for name in ("nim.py", "gametree.py", "minimax.py")]


def assert_reviewed(result, *words):
    assert result.status.value == "needs_review"
    assert all(word in result.notes[0] for word in words), result.notes


WORKS = {
    "shelve": "import shelve\nwith shelve.open('memo') as db:\n    db['last'] = 1\n"
    "with shelve.open('memo') as db:\n    LAST = db['last']",
    "sqlite3": "import sqlite3\ndb = sqlite3.connect('memo.db')\ndb.execute('pragma journal_mode=wal')\n"
    "db.execute('create table t as select 1')\ndb.commit()\n"
    "(LAST,) = sqlite3.connect('memo.db').execute('select * from t').fetchone()",
    "copies": "import pathlib, shutil\npathlib.Path('a').write_text('1')\npathlib.Path('a').touch()\n"
    "LAST = int(open(shutil.copy2(shutil.copy('a', 'b'), 'c')).read())",
    "temporary files": "import tempfile\nwith tempfile.TemporaryDirectory() as folder:\n    LAST = 1",
    "reconfigure": "import sys\nLAST = sys.stdout.reconfigure(encoding='utf-8', line_buffering=True) or 1\n"
    "sys.stderr.reconfigure(errors='replace')\nsys.stdin.reconfigure(encoding='utf-8')",
    "a new stdout": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\nLAST = 1",
    "under a main guard": "if __name__ == '__main__':\n  import math\n  LAST = math.ceil(0.5)\n  exit()",
}


@pytest.mark.parametrize("name", WORKS)
def test_it_works_here_too(name):
    result = grade(needing(WORKS[name], "print(end='')\nreturn sum(self.rows) == LAST"))
    assert (result.status.value, result.score, result.notes) == ("graded", 100, ())


@pytest.mark.parametrize(
    "path",
    [
        "'Tables/LAST.txt'",
        "os.path.join('TABLES', 'Last.txt')",
        r"'tables\\last.txt'",
        r"r'.\Tables\last.txt'",
    ],
)
def test_a_path_is_read_as_on_windows(path):
    files = needing(f"import os\nLAST = int(open({path}).read()) if os.path.exists({path}) else 0")
    assert grade({**files, "tables/last.txt": "1"}).score == 100


def test_a_main_guard_in_a_file_changes_no_value_that_an_import_would_see():
    assert grade(needing("LAST = 1\nif __name__ == '__main__':\n    LAST = 2")).score == 100


def test_a_notebook_runs_as_main():
    guarded = "LAST = 2\nif __name__ == '__main__':\n    LAST = 1"
    assert grade(notebook(guarded, *cells((ISOVER, "return sum(self.rows) == LAST")))).score == 100


REFUSED = "subprocess.run([sys.executable, '-c', ''])"
OUTSIDE = {
    "a refusal": (f"import subprocess, sys\ndone = {REFUSED}\nLAST = done.returncode + 1", "sandbox"),
    "a refusal that is caught": (
        f"import subprocess, sys\ntry:\n    LAST = {REFUSED}.returncode + 1\nexcept OSError:\n    LAST = 0",
        "sandbox",
    ),
    "a refusal in a helper": (
        "import subprocess, sys\nLAST = 0\n"
        f"def load():\n    global LAST\n    LAST = {REFUSED}.returncode + 1\nload()",
        "sandbox",
    ),
    "a file that was not handed in": ("LAST = int(open('last.txt').read())", "'last.txt'"),
    "a value from a module that we lack": ("from not_installed import LAST", "not_installed"),
    "all of a module that we lack": ("from not_installed import *", "not_installed"),
    "a question": ("LAST = int(input('How many? '))", "input()"),
    "an argument": ("import sys\nLAST = int(sys.argv[1])", "command line"),
    "a slow table": ("LAST = min(range(1, 10**15))", "limit"),
    "a later library": ("import math\nLAST = math.fmax(0, 1)", "Python 3.15"),
    "later syntax": ("LAST = len([*row for row in [[0]]])", "Python 3.15"),
}


@pytest.mark.parametrize("name", OUTSIDE)
def test_a_top_level_line_that_our_surroundings_stopped(name):
    setup, cause = OUTSIDE[name]
    assert_reviewed(grade(needing(setup), cpu_seconds=0.6, naming=False), cause, "nim.py, line")


@pytest.mark.parametrize("name", ["a refusal", "all of a module that we lack", "a question", "later syntax"])
def test_such_a_line_is_no_excuse_for_a_function_that_does_not_need_it(name):
    result = grade(appended(OUTSIDE[name][0], "minimax.py", edited(WRONG_MOVE)))
    assert (result.status.value, set(failed(result))) == ("graded", {"minimax.best_move"})


@pytest.mark.parametrize(
    "setup", ["LAST = 1 / 0", "import math\nLAST = math.one", "LAST = f'{1'", "LAST = one"]
)
def test_a_line_that_fails_on_every_machine_is_a_fault(setup):
    result = grade(needing(setup))
    assert (result.status.value, result.score) == ("graded", 88)


@pytest.mark.parametrize("handler", ["raise", "return False", "raise RuntimeError('no')"])
def test_a_refusal_inside_a_function(handler):
    body = f"try:\n    open('/var/log/nim.log', 'a')\nexcept OSError:\n    {handler}\n{ISOVER}"
    assert_reviewed(grade(edited((ISOVER, body))), "sandbox")


def test_the_cause_quotes_nothing_of_a_hidden_case():
    result = grade(edited((ISOVER, "open(f'{self.rows}.txt')")), hidden=("nim.isover",))
    assert_reviewed(result, "a file that is not here")
    assert ".txt" not in "".join(result.notes)


@pytest.mark.parametrize(
    ("line", "minor"),
    [
        ("except* ValueError:", 11),
        ("""text = f"Nim({", ".join(rows)})" """, 12),
        ("text = f'{names['first']} wins'", 12),
        (r"""text = f"{'\n'.join(rows)}" """, 12),
        ('text = f"{sum(', 12),
        ("type Board = list[int]", 12),
        ("def first[T](items: list[T]) -> T:", 12),
        ("class Tree[State]:", 12),
        ("except KeyError, IndexError:", 14),
        ('text = t"{rows}"', 14),
        ('text = f"{rows"', 0),
        ('text = f"{rows}', 0),
        ('print(f"{a}", f"{b}"', 0),
        ("except KeyError, error:", 0),
        ("def moves(self)", 0),
    ],
)
def test_which_python_a_line_needs(line, minor):
    assert version_with_syntax([line], sys.version_info.minor) == (
        f"3.{minor}" if minor > sys.version_info.minor else ""
    )


@pytest.mark.parametrize(
    ("error", "minor"),
    [
        ("ImportError: cannot import name 'Self' from 'typing'", 11),
        ("AttributeError: module 'itertools' has no attribute 'batched'", 12),
        ("AttributeError: 'int' object has no attribute 'is_integer'", 12),
        ("TypeError: map() takes no keyword arguments", 14),
        ("AttributeError: module 'copy' has no attribute 'deepCopy'", 0),
        ("AttributeError: 'list' object has no attribute 'replace'", 0),
    ],
)
def test_which_python_has_what_is_lacking(error, minor):
    assert version_with_feature(error, sys.version_info.minor) == (
        f"3.{minor}" if minor > sys.version_info.minor else ""
    )


@pytest.mark.parametrize(
    ("kind", "form", "named"),
    [("raw", "{}", "raw"), ("markdown", "Here's mine:\n```python\n{}\n```", "Markdown")],
)
def test_a_definition_in_a_cell_that_is_not_run(kind, form, named):
    nim, tree, minimax = cells()
    assert_reviewed(grade(notebook(nim, (kind, form.format(tree)), minimax)), "GameTree", "cell 2", named)


def test_a_stub_that_a_handout_quotes_is_no_definition():
    quoted = ("markdown", "```python\ndef minimax(tree):\n    raise NotImplementedError\n```")
    result = grade(notebook(*cells()[:2], quoted))
    assert (result.status.value, result.score) == ("graded", 70)


@pytest.mark.parametrize(
    "later", ["sum = 0", "for sum in range(3):\n    print(sum)", "from math import pow as sum"]
)
def test_a_builtin_that_a_later_cell_rebinds(later):
    assert_reviewed(grade(notebook(*cells(), later)), "cell 4, line 1", "gives sum a new value")


def test_one_that_an_earlier_cell_rebinds_never_worked():
    assert grade(notebook("sum = 0", *cells())).status.value == "graded"


def test_cells_that_were_run_out_of_order():
    work = notebook("LAST = ONE", *cells((ISOVER, "return sum(self.rows) == LAST")), "ONE = 1")
    assert_reviewed(grade(work), "cell 1", "needs ONE")


SLOW = {
    "sleeps a little": "import time; time.sleep(0.2)",
    "sleeps once": "import time; time.sleep(5)",
    "waits by the clock": "import time\nend = time.time() + 5\nwhile time.time() < end: pass",
    "counts in a while loop": "count = 0\nwhile count < 400_000: count += 1",
    "sleeps in a while loop": "import time\nleft = [1]\nwhile left: time.sleep(left.pop() * 5)",
    "computes in a for loop": "for _ in range(10**12): pass",
}


@pytest.mark.parametrize("name", SLOW)
def test_slow_code_with_no_wrong_answer(name):
    result = grade(edited((ISOVER, f"{SLOW[name]}\n{ISOVER}")), **SHORT)
    assert_reviewed(result, "Nim.isover() may be right and only slow")
    assert result.score == 88


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("while True: pass", "timeout"),
        ("left = sum(self.rows)\nwhile left > 1:\n    left - 1\nreturn left == 1", "timeout"),
        ("while True:\n    try: len(self.rows)\n    except BaseException: pass", "timeout"),
        ("while True:\n    at = 0\n    while at < 50: at += 1", "timeout"),
        ("while True: print(self.rows)", "output"),
        ("while True:\n    [count for count in range(100)]", "timeout"),
        ("import time\nwhile True: time.sleep(0.1)", "timeout"),
        (f"while sum(self.rows) == 3: self.moves()\n{ISOVER}", "timeout"),
        ("import time; time.sleep(0.2)\nreturn sum(self.rows) != 1", "wrong"),
    ],
)
def test_an_endless_loop_or_a_wrong_answer_needs_nobody(body, verdict):
    result = grade(edited((ISOVER, body)), **SHORT)
    assert (result.status.value, result.score, failed(result)) == ("graded", 88, {"nim.isover": verdict})


def test_a_package_reads_its_own_data():
    setup = (
        "from importlib.resources import files\nLAST = int(files('rules').joinpath('last.txt').read_text())"
    )
    work = {**needing(f"import rules\n{setup}"), "rules/__init__.py": "", "rules/last.txt": "1"}
    assert grade(work).score == 100


def test_a_cause_is_named_once():
    result = grade(
        edited((ISOVER, "return absent.count(self.rows) == 1"), ("class Nim", "import absent\nclass Nim"))
    )
    assert result.status.value == "needs_review"
    assert sum("not available here" in note for note in result.notes) == 1
