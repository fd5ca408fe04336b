"""A course whose skeleton has stubs of its own kind, and whose cases come with diagrams."""

import html

import pytest

from grader import open_grader, render
from tests.authoring.small import write

SOLUTION = """\
import util

def worth(n):
    return n % 3

def best(piles):
    return max(piles, key=worth)

def worst(piles):
    return min(piles, key=worth)

class Agent:
    def name(self, n):
        return "agent %d" % n
"""
# It gives best() as the solution has it, and worst() right in another way.
SKELETON = """\
import util

def worth(n):
    "*** YOUR CODE HERE ***"
    return 0

def best(piles):
    return max(piles, key=worth)

def worst(piles):
    return sorted(piles, key=worth)[0]

class Agent:
    def name(self, n):
        util.not_defined('name')
"""
DIAGRAM = "  <root>\n  /    \\\n a      b" + "  -" * 40
CHECKS = f"""\
from grader.checks import check

@check("worth", id="a.worth", points=4, cases=[dict(n=n, about={DIAGRAM!r}) for n in (3, 4, 5, 6)])
def worth(student, n):
    return student.worth(n)

@check("best", id="a.best", points=1, cases=[dict(piles=[3, 5, 4])])
def best(student, piles):
    return student.best(piles)

@check("worst", id="a.worst", points=1, cases=[dict(piles=[5, 3, 4])])
def worst(student, piles):
    return student.worst(piles)

@check("name", id="a.name", points=1, function="Agent.name", cases=[1, 2])
def name(student, n):
    return student.Agent().name(n)
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {
        "rubrics/own.toml": 'given = ["util.py"]\n[files]\n"work.py" = ["worth", "best", "worst", "Agent"]',
        "reference/own/work.py": SOLUTION,
        "reference/own/checks.py": CHECKS,
        "student_template/own/work.py": SKELETON,
        "student_template/own/util.py": "def not_defined(name):\n    raise SystemExit(name)\n",
    }
    write(root, files)
    with open_grader(root / "rubrics/own.toml", repairs=False) as opened:
        yield lambda text: opened.grade_files({"work.py": text.encode()})


def verdicts(result):
    return [check.verdict.value for check in result.checks]


def test_what_is_unchanged_is_not_written_unless_the_skeleton_gives_it_right(grade):
    result = grade(SKELETON.replace("'name')", '"name" )  # later').replace("*** YOUR CODE HERE ***", "Soon"))
    assert verdicts(result) == ["unwritten", "passed", "passed", "unwritten"]
    assert (result.score, result.status.value) == (2, "graded")


def test_annotations_other_imports_and_a_namesake_are_no_change(grade):
    text = SKELETON.replace("(self, n):", "(self, n: dict[str, 'Pile']) -> tuple[int, int]:")
    text = text.replace("import util", "import math, util") + "class Mine:\n    def name(self): return 1\n"
    assert verdicts(grade(text))[-1] == "unwritten"


def test_a_fault_that_another_hides_is_not_the_one_to_fix_first(grade):
    text = SOLUTION.replace("n % 3", "int(Agent().name(n)[6:]) % 2").replace('"agent %d" % n', '"agent"')
    result = grade(text)
    assert verdicts(result) == ["wrong", "passed", "passed", "wrong"]
    assert result.fix_first.id == "a.name"


def test_a_change_to_a_stub_is_an_attempt(grade):
    result = grade(SKELETON.replace("return 0", "return n % 2").replace("'name'", "'other'"))
    assert verdicts(result) == ["wrong", "passed", "passed", "crashed"]


def test_a_diagram_is_shown_as_it_was_written(grade):
    result = grade(SOLUTION.replace("n % 3", "n % 2"))
    assert f"  case      {DIAGRAM}".replace("\n", "\n" + " " * 12) in render("text", result)
    assert DIAGRAM in html.unescape(render("html", result))
    assert "<root>" not in render("html", result)
    assert DIAGRAM.split("\n")[2] in render("gradescope", result)
