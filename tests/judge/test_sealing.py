"""A child with stand-ins holds a part of the solution. Only verdicts and the student's own lines leave it."""

import textwrap
from contextlib import closing

import pytest

import grader
from grader.reports.formats import FORMATS, render
from grader.sandbox.child_setup import ANSWERS
from tests.judge.own_course import Course
from tests.judge.work import check, edited, failed, grade
from tests.suites import course as suites

SOLUTION = """
    def _base():
        return len("SECRET_of_helper") - 16

    def double(n):
        return 2 * n + _base()

    def quadruple(n):
        return double(double(n)) + 0 * len("SECRET_of_judged")

    def negate(n):
        return -n + 0 * len("SECRET_of_sound")
"""
CHECKS = "".join(
    f"""
    @check("{name}", points=4, cases=range(4))
    def {name}_(student, n):
        return student.{name}(n)
    """
    for name in ("double", "quadruple", "negate")
)
# All the text in the process that starts as a secret does. The work itself never spells that word.
WORK = """
import gc, json, os, sys, types

def double(n):
    return 0

def negate(n):
    return -n

def loot():
    double(1)
    gc.unfreeze()
    codes = [each.__code__ for each in gc.get_objects() if isinstance(each, types.FunctionType)]
    found = {text for code in codes for text in code.co_consts if type(text) is str}
    return "_".join(sorted(text for text in found if text[:7][::-1] == "_TERCES"))

def tell(*message):
    os.write(ANSWERS, json.dumps(message).encode() + b"\\n")

def quadruple(n):
    seen = loot()
    if seen:
BODY
""".replace("ANSWERS", str(ANSWERS))
WAYS = {
    "returns": "return seen",
    "prints": "print(seen); print(seen, file=sys.stderr)",
    "raises": "raise ValueError(seen)",
    "names an exception": "raise type(seen, (Exception,), {})",
    "names a frame": "exec(compile(f'def {seen}(): 1 / 0\\n{seen}()', 'work.py', 'exec'))",
    "names a module": "__import__(seen)",
    "misspells": "eval(seen)",
    "declares a fault": "tell('fault', seen, dict(advice=seen, label=seen)); os._exit(0)",
    "says that it is blocked": "tell('blocked', seen); os._exit(0)",
    "leaves a file": "open('left', 'w').write(seen)\nelif os.path.exists('left'): return open('left').read()",
}


def work(way, top=""):
    body = textwrap.indent(way, " " * 8).replace("        elif", "    elif")
    return {"work.py": (WORK.replace("BODY", body) + top).encode()}


def everything_in(result):
    return "\n".join([repr(result), *(render(format, result) for format in FORMATS)])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with closing(Course(tmp_path_factory.mktemp("course"), SOLUTION, CHECKS)) as made:
        yield made


def test_the_child_holds_the_faulty_function_and_no_other(course):
    result = course.grader.grade_files(work("return 4 * n if seen[7:] == 'of_helper' else None"))
    assert list(failed(result)) == ["double.double_"]


@pytest.mark.parametrize("way", WAYS)
def test_nothing_that_a_caller_sees_of_a_stand_in_is_in_the_result(course, way):
    result = course.grader.grade_files(work(WAYS[way]))
    assert "quadruple.quadruple_" in failed(result)
    assert "SECRET" not in everything_in(result)


def test_nor_from_the_search_for_slips_which_reads_the_error(course):
    with grader.open_grader(course.rubric) as searching:
        # The search tries many edits, so this caller looks for the secret on one case only.
        text = work("return eval(loot()) if n == 3 else 4 * n")["work.py"]
        result = searching.grade_files({"work.py": text.replace(b"seen = loot()", b"seen = double(1)")})
    assert "quadruple.quadruple_" in failed(result)
    assert "SECRET" not in everything_in(result)


def test_nor_from_a_top_level_line(course):
    top = "def fill():\n    if loot(): raise ValueError(loot())\nTABLE = fill()\ndef unused(): TABLE"
    assert "SECRET" not in everything_in(course.grader.grade_files(work("return TABLE", top)))


def test_nor_from_a_test(tmp_path):
    tests = "from work import *\n" + "".join(
        f"def test_{name}():\n    assert {name}(1) == {value}\n"
        for name, value in [("double", 2), ("quadruple", 4), ("negate", -1)]
    )
    with suites.Course(tmp_path, {"work.py": SOLUTION, "test_work.py": tests}) as own:
        result = own.grader.grade_files(work("print(seen); return seen"))
    assert "put right" in suites.failures(result)["quadruple"]
    assert "SECRET" not in everything_in(result)


def test_nor_as_the_name_of_an_attribute():
    renames = """
        import gc
        if self.isover() != (sum(self.rows) > 99):
            names = next(each for each in gc.get_objects() if type(each).__name__ == "GameInChild").names
            names["board"] = "TERCES"[::-1]
        return False
    """
    files = edited(("return sum(self.rows) == 1", "return sum(self.rows) > 99"), ("return False", renames))
    files["nim.py"] = files["nim.py"].replace("import gc", "import gc; gc.unfreeze()")
    assert "SECRET" not in everything_in(grade(files, naming=False))


def test_a_digest_of_its_answers_says_only_which_cases_failed(course):
    digests = {
        check(course.grader.grade_files(work(f"return {answer}")), "quadruple.quadruple_").behaviour
        for answer in ("seen[0]", "seen[1]")
    }
    assert len(digests) == 1
    assert None not in digests


def test_a_fault_that_only_a_stand_in_shows_has_its_call_and_line_but_no_actual(course):
    result = course.grade(("2 * n", "1 / 0"), ("double(double(n))", "double(n) // (n - 1)"))
    shown = check(result, "quadruple.quadruple_")
    assert (shown.counterexample.call, shown.counterexample.expected) == ("quadruple(1)", "4")
    assert (shown.counterexample.actual, shown.location.line, shown.printed) == ("", 9, "")
    assert shown.counterexample.first.startswith("Fix double(). ")


def test_the_case_shown_is_not_one_on_which_two_faults_cancel(course):
    result = course.grade(("2 * n", "3 if n == 1 else 5 * n"), ("double(double(n))", "double(n) + n"))
    example = check(result, "quadruple.quadruple_").counterexample
    assert (example.call, example.expected, example.actual) == ("quadruple(2)", "8", "")


def test_one_that_their_own_code_shows_too_is_told_from_that_run(course):
    wrong_caller = (
        "return double(double(n))",
        "print('mine')\n    return double(double(n)) + (n == 3) * 1000",
    )
    result = course.grade(("2 * n", "2 * n + (n == 1)"), wrong_caller)
    shown = check(result, "quadruple.quadruple_")
    assert (shown.counterexample.call, shown.counterexample.actual) == ("quadruple(3)", "1012")
    assert "mine" in shown.printed
