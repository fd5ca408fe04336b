import pytest

from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit
from tests.suites.moving import all_that_students_get, failed, graded, new

SUMS = '''\
import math

def _twice(n):
    """
    >>> _twice(617)
    1234
    """
    return 2 * n

def double(n):
    """Twice n.

    >>> n = math.floor(-1.5)
    >>> double(2)
    4
    >>> double(n)
    -4
    """
    return _twice(n)

def halve(n):
    """
    >>> halve(2)  # doctest: +SKIP
    """
    return n / 2

def count_up(n):
    """
    >>> count_up(2)
    2
    4
    >>> count_up(-1)
    Traceback (most recent call last):
    ValueError: too low
    """
    if n < 0:
        raise ValueError("too low")
    for each in range(n):
        print(double(each + 1))
'''
WORK = """\
def double(n):
    return n + n

def count_up(n):
    '''
    >>> 1
    1
    '''
    if n < 0:
        raise ValueError("too low")
    for each in range(n):
        print(2 * each + 2)
"""
TESTS = "import doctest, sums\ndef test_double(): assert sums.double(0) == 0\n"


def test_the_instructors_examples_are_checks_whatever_the_students_docstrings_say(tmp_path):
    rubric, advice = new(tmp_path, {"sums.py": SUMS})
    assert "sums.py::_twice::doctest: it is about _twice, which the skeleton lacks" in advice
    assert "617" not in all_that_students_get(rubric)
    edits = [
        ("n + n", "abs(n + n)"),
        ("n + n", "n + n + 0 // (n + 2)"),
        ("each + 2", "each**2 * 2 + 2"),
        ("too ", ""),
    ]
    right, wrong, crashed, printing, raising = graded(rubric, WORK, *(WORK.replace(*each) for each in edits))
    assert (list(right), failed(right)) == (["sums.double_doctest", "sums.count_up_doctest"], [])
    check = wrong["sums.double_doctest"]
    assert check.message.startswith("double(n) gives 4, where the example shows -4.")
    example = check.counterexample
    assert (example.call, example.expected, example.actual) == (
        "import math\nn = math.floor(-1.5)\ndouble(2)\ndouble(n)",
        "-4",
        "4",
    )
    check = crashed["sums.double_doctest"]
    assert (check.verdict.value, check.location.line) == ("crashed", 2)
    assert "That was in the example double(n), which should give -4." in check.message
    assert "gives '6' in line 2, where the example shows '4'" in printing["sums.count_up_doctest"].message
    assert raising["sums.count_up_doctest"].counterexample.actual == "ValueError: low"

    edit(rubric, "double_doctest = { points = 1 }", "double_doctest = { hidden = true }")
    with pytest.raises(RubricError, match="the skeleton shows its examples"):
        load_plan(rubric)


def test_beside_other_tests_they_count_once_they_are_asked_for(tmp_path):
    rubric, advice = new(tmp_path, {"sums.py": SUMS, "test_sums.py": TESTS})
    assert "sums.py::double::doctest: pytest would not run it. Set doctests = true" in advice
    assert len(load_plan(rubric).checks) == 1
    (tmp_path / "reference/hw/pytest.ini").write_text("[pytest]\naddopts = --doctest-modules")
    assert len(load_plan(rubric).checks) == 3


def test_a_suite_that_runs_doctests_itself_gets_the_instructors(tmp_path):
    tests = """
def test_all(): assert doctest.testmod(sums).failed == 0
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(sums))
    return tests
"""
    story = "Doubling:\n\n>>> from sums import double\n>>> double(-7)\n-14\n"
    rubric, _ = new(tmp_path, {"sums.py": SUMS, "test_sums.py": TESTS + tests, "test_story.txt": story})
    edit(rubric, "all = { points = 1 }", 'all = { function = "double" }')
    right, wrong = graded(rubric, WORK, WORK.replace("n + n", "abs(n + n)"))
    assert (len(right), failed(right)) == (5, [])
    assert sorted(failed(wrong)) == ["story.doctest", "sums.all", "sums.double_doctest"]
    assert wrong["sums.double_doctest"].counterexample.expected == "-4"
