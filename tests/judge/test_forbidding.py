"""Checks that forbid imports, calls and constructs."""

import json
import subprocess
import sys
import textwrap

import pytest

from grader.model.plan import Rule
from grader.model.result import Location, Status
from grader.model.submission import Wanted
from grader.runner.rule_reader import RuleReader
from tests.authoring.small import write
from tests.command import grader
from tests.judge.own_course import Course, assignment

HANDOUT = "import heapq\ndef given(xs):\n    for x in xs:\n        yield x\n"
HELPERS = "import os\nfrom math import sqrt\ndef looped(xs):\n while xs: pass\ndef fine(xs): return xs"


def flagged(code, forbidden, function="f"):
    kind, _, name = forbidden.partition(" ")
    files = {"work": code, "helpers": HELPERS}
    sources = [{"path": f"{key}.py", "module": key, "text": text, "cells": []} for key, text in files.items()]
    wanted = [Wanted(name, "work.py") for name in ("f", "g", "Stack")]
    rule = Rule(**{kind: (name,)}, files=() if function else ("work.py",))
    _, breaches = RuleReader(sources, wanted, {"work.py": HANDOUT}, {}, {}).hold_against(function, rule)
    return [each.line if each.path == "work.py" else -each.line for each in breaches]


# Each has what is forbidden, the code, and the lines that break the rule. Those of helpers.py are negative.
IN_A_FUNCTION = [
    ("calls math.sqrt", "import math as m\ndef f(x):\n return m.sqrt(x)", [3]),
    ("calls math.sqrt", "from math import sqrt as root\ndef f(x):\n return root(x)", [3]),
    ("calls math.sqrt", "from math import *\ndef f(x):\n return sqrt(x)", [3]),
    ("calls math.sqrt", "import math\nm = math\ndef f(x):\n return getattr(m, 'sqrt')(x)", [4]),
    ("calls math.sqrt", "from helpers import sqrt\ndef f(x):\n return sqrt(x)", [3]),
    ("calls math.sqrt", "from math import sqrt as f", [1]),
    ("calls math.sqrt", "from math import sqrt\ndef sqrt(x): return x\ndef f(x):\n return sqrt(x)", []),
    ("calls sqrt", "import math\ndef f(x):\n return math.sqrt(x)", [3]),
    ("calls sum", "def f(xs):\n 'sum(xs)'\n return xs  # sum(xs)", []),
    ("calls sum", "def sum(xs): return 0\ndef f(xs):\n return sum(xs)", []),
    ("calls sum", "def f(xs):\n sum = 0\n return sum + xs.sum()", []),
    ("calls sum", "add = sum\ndef sum(xs): return add(xs)\ndef f(xs):\n return sum(xs)", [1, 2]),
    ("calls sum", "import builtins\ndef f(xs):\n return map(builtins.sum, xs)", [3]),
    ("calls sum", "def f(xs):\n return sum(xs)\nif __name__ == '__main__':\n sum = 0", [2]),
    ("calls sum", "def f(xs): return xs\ndef unused(xs): return sum(xs)\nprint(sum(f([])))", []),
    ("calls list", "def f(x: list) -> list[int]:\n return isinstance(x, (list, set)) or type(x) is list", []),
    ("calls .sort", "def f(xs):\n xs.sort()\n list.sort(xs)", [2, 3]),
    ("calls list.sort", "class Unused:\n def sort(self): pass\ndef f(xs):\n xs.sort()", [4]),
    ("calls .sort", "class Own:\n def sort(self): pass\ndef f(xs):\n Own().sort()", []),
    ("calls g", "def g(x): return x\ndef f(x):\n return g(x)", [3]),
    ("imports os", "import os.path as p, osmium\ndef f(x):\n return p.join(x), osmium", [1, 3]),
    ("imports os", "import os\ndef f(os):\n return os", []),
    ("imports os", "def f(x):\n return __import__('os')", [2]),
    ("imports os.path", "from os import path\ndef f(x):\n return path", [1, 3]),
    ("imports itertools", "from math import *\nfrom itertools import *\ndef f(x):\n return sqrt(x)", []),
    ("imports heapq", "import heapq\ndef f(x):\n heapq.heapify(x)", [3]),
    ("constructs loop", "def a(xs):\n for x in xs: pass\ndef b(xs): a(xs)\ndef f(xs): b(xs)", [2]),
    ("constructs loop", "import helpers\ndef f(xs): return helpers.looped(xs)", [-4]),
    ("constructs loop", "from helpers import *\ndef f(xs): return fine(xs)", []),
    ("constructs loop", "def g(xs):\n for x in xs: pass\ndef f(xs): return g(xs)", [2]),
    ("constructs loop", "T = []\nfor i in range(9): T.append(i)\ndef f(n): return T[n]", [2]),
    ("constructs loop", "def f(xs):\n for x in xs: pass\ndef f(xs): return xs", []),
    ("constructs loop", HANDOUT + "def f(xs): return given(xs)", []),
    ("constructs loop", "def g(xs)\n return 1\ndef f(xs):\n while xs: pass", [4]),
    (
        "constructs loop",
        "class A:\n def a(s):\n  while s: pass\n def b(s):\n  while s: pass\ndef f(): A().b()",
        [5],
    ),
    ("constructs comprehension", "def f(xs):\n return any(x for x in xs)", [2]),
    ("constructs global", "def f():\n global n\n n = lambda: 1", [2]),
    ("constructs lambda", "f = lambda x: x", [1]),
    ("constructs recursion", "def f(n):\n return f(n - 1)", [2]),
    ("constructs recursion", "def a(n): return b(n)\ndef b(n): return list(map(a, n))\ndef f(n): a(n)", [2]),
    ("constructs recursion", "def f(n):\n def go(n):\n  return go(n)\n return go(n)", [3]),
    ("constructs recursion", "def f(n):\n f.calls += 1\n def go(f): return f()\n return go(n)", []),
]
STACK = """\
class Stack(Base):
    def __init__(self):
        super().__init__()
        self.items = []
    def pop(self):
        return self.items.pop()
    def size(self):
        return sum(child.size() for child in self.items)
    def max(self):
        return max(self.items) or self.pop()
"""
ELSEWHERE = [
    ("Stack.pop", "calls .pop", STACK, [6]),
    ("Stack.max", "calls .pop", STACK, [6]),
    ("Stack.max", "calls max", STACK, [10]),
    ("Stack.pop", "calls max", STACK, []),
    ("Stack", "constructs recursion", STACK, [8]),
    ("", "imports random", "import random\ndef f(): pass", [1]),
    ("", "constructs import", "from __future__ import annotations\nimport helpers, heapq, os", [2]),
    ("", "calls print", "def unused(): print()\nif __name__ == '__main__':\n print(f())", [1]),
    ("", "constructs loop", "def f(xs):\n for x in xs: pass\ndef f(xs): return xs", []),
    ("", "constructs class", "class Stack: pass\nclass Other: pass", [2]),
]


def test_what_counts_as_a_use():
    for function, forbidden, code, lines in [*(("f", *each) for each in IN_A_FUNCTION), *ELSEWHERE]:
        assert flagged(code, forbidden, function) == lines, (forbidden, code)


SOLUTION = """
    def total(xs):
        return xs[0] + total(xs[1:]) if xs else 0


    def mean(xs):
        return total(xs) / len(xs)
"""
CHECKS = """
    LISTS = [[1], [1, 2], [4, 5, 9]]


    @check("total() adds", points=4, cases=[{"xs": xs} for xs in LISTS])
    def adds(student, xs):
        return student.total(xs)


    @check("mean() averages", points=4, cases=[{"xs": xs} for xs in LISTS])
    def averages(student, xs):
        return student.mean(xs)


    forbid(function="total", constructs=["loop"], calls=["sum"], points=2, advice="Use recursion.")
    forbid(function="mean", calls=["sum"], points=0)
"""
RUBRIC = '[slips]\ncost = 1\n[checks.style.plain]\nforbid.imports = ["statistics"]'
RECURSIVE = "return xs[0] + total(xs[1:]) if xs else 0"
USES_SUM = (RECURSIVE, "return add(xs)\ndef add(xs):\n    return sum(xs)")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = Course(tmp_path_factory.mktemp("forbid"), SOLUTION, CHECKS, RUBRIC, repairs=True)
    yield made
    made.close()


def lost(result):
    assert result.status is Status.GRADED, result.notes
    return {
        check.id: check.max_score - check.score for check in result.checks if check.score < check.max_score
    }


def test_it_costs_its_own_points_and_shows_the_line(course):
    assert course.grade().score == 11
    result = course.grade(USES_SUM)
    assert lost(result) == {"total.no_loop": 2}
    assert result.fix_first.title == "total does not use loops or sum()"
    assert result.fix_first.location == Location("work.py", 5)
    assert result.fix_first.message == (
        "total() uses sum() through add(), which is not allowed here: `return sum(xs)`. Use recursion."
    )


def test_a_broken_rule_brings_no_stand_in(course):
    result = course.grade(USES_SUM, ("/ len(xs)", "// len(xs)"))
    assert "put right" not in next(check.message for check in result.checks if check.id == "mean.averages")


def test_one_worth_nothing_takes_a_point_from_its_part(course):
    assert lost(course.grade(("total(xs) / len", "sum(xs) / len"))) == {"mean.averages": 1}


def test_the_code_cannot_sway_the_reading(course):
    sabotage = ("def mean", "import ast, sys\nast.parse = ast.iter_child_nodes = sys.exit\ndef mean")
    assert "total.no_loop" in lost(course.grade(USES_SUM, sabotage))


@pytest.mark.parametrize(
    "body", ["pass", "return 0", "n = 0\n    raise NotImplementedError", "n = 1\n    return n"]
)
def test_work_that_does_nothing_earns_nothing(course, body):
    assert lost(course.grade((RECURSIVE, body))) == {"total.adds": 4, "total.no_loop": 2}


def test_a_syntax_error_costs_only_the_rule_of_its_own_function_until_it_is_forgiven(course):
    assert lost(course.grade(("def mean(xs):", "def mean(xs)"))) == {"mean.averages": 4}
    result = course.grade(("def total(xs):", "def total(xs)"))
    assert (lost(result), result.score) == ({"total.adds": 4, "total.no_loop": 2}, 10)


def test_a_notebook_is_read_by_its_cells(course):
    cells = ["%matplotlib inline", "oops(", course.text(), "x = 1\nimport statistics as st"]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    result = course.grader.grade_files({"lab.ipynb": json.dumps(notebook).encode()})
    assert lost(result) == {"style.plain": 1}
    assert result.fix_first.location == Location("lab.ipynb", 2, 4)


def test_in_a_suite_from_verifying_to_the_self_check(tmp_path):
    tests = "from work import *\ndef test_total():\n    assert total([1, 2]) == 3 and total([]) == 0\n"
    tests += "def test_mean():\n    assert mean([1, 2]) == 1.5 and mean([4]) == 4\n"
    write(tmp_path, {"solution/work.py": textwrap.dedent(SOLUTION), "solution/test_work.py": tests})
    assert grader("new", "hw", "--from", "solution", cwd=tmp_path).returncode == 0
    with (tmp_path / "rubrics/hw.toml").open("a") as rubric:
        rubric.write('\n[checks.style.sum]\nfile = "work.py"\nforbid.calls = ["sum()"]\npoints = 3\n')
    assert "The skeleton gets 0 of 5" in grader("verify", "hw", cwd=tmp_path).stdout
    assert grader("handout", "hw", "--out", "out", cwd=tmp_path).returncode == 0
    (tmp_path / "out/work.py").write_text(textwrap.dedent(SOLUTION).replace(*USES_SUM))
    done = subprocess.run(
        [sys.executable, tmp_path / "out/check.pyz", "style"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "work.py, line 5" in done.stdout


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('[checks.a.b]\nforbid.constructs = ["loops"]', "Did you mean 'loop'?"),
        ('[checks.a.b]\nforbid.constructs = ["recursion"]', "the solution itself uses recursion, in"),
        ('[checks.a.b]\nforbid.calls = ["a b"]', "'a b' is not the name of a function"),
        ('[checks.a.b]\nforbid.calls = ["max"]\nfile = "wrk.py"', "Did you mean 'work.py'?"),
        ('[checks.total.adds]\nforbid.calls = ["max"]', "in a check of its own"),
        ("[checks.total.adds]\nextra = true", "extra credit, so this must be too"),
    ],
)
def test_a_faulty_rule_is_refused(tmp_path, table, complaint):
    assert complaint in grader("verify", assignment(tmp_path, SOLUTION, CHECKS, table)).stderr
