"""A checks.py works the same however it imports the grader's names."""

import pytest

import grader
from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.judge.own_course import assignment

SOLUTION = "def double(n):\n    return 2 * n\n"
NAMES = ("check", "Game", "fail", "skip", "reference")
ALIASES = dict(zip(NAMES, ("c", "Base", "stop", "leave", "solution"), strict=True))


def through(module):
    return {name: f"{module}.{name}" for name in NAMES}


PLAIN = {name: name for name in NAMES}
SPELLINGS = {
    f"from grader.checks import {', '.join(NAMES)}": PLAIN,
    "from grader.checks import *": PLAIN,
    f"try: from grader.checks import {', '.join(NAMES)}\nexcept ImportError: raise": PLAIN,
    "try: import grader.checks as gc\nexcept ImportError: raise": through("gc"),
    "from grader import checks": through("checks"),
    "from grader import checks as k": through("k"),
    "import grader.checks": through("grader.checks"),
    "import grader.checks as gc": through("gc"),
    f"from grader.checks import {', '.join(f'{a} as {b}' for a, b in ALIASES.items())}": ALIASES,
}

CHECKS = """
class Mine({Game}):
    state = None

    def twice(self, n):
        return self.find("double")(n)

ANSWERS = []
ANSWERS.append({reference}.double(617))

@{check}("doubles", points=2, cases=[1, 2, 3], function="double", all_or_nothing=True)
def value(game, n):
    answer = game.twice(n)
    if answer is None:
        {skip}()
    if answer < 0:
        {fail}("it is negative")
    return answer

@value.also(cases=[4])
def more(student, n):
    return student.double(n)
"""


def rubric_with(root, imports, checks):
    rubric = assignment(root, SOLUTION, "")
    text = f"{imports}  # grader.checks\n{checks.format(**SPELLINGS[imports])}"
    (root / "reference/own/checks.py").write_text(text)
    return rubric


@pytest.mark.parametrize("imports", SPELLINGS)
def test_checks_adapters_fail_and_skip_work_under_every_spelling(tmp_path, imports):
    rubric = rubric_with(tmp_path, imports, CHECKS)
    plan = load_plan(rubric)
    (check,) = plan.checks
    assert check.id == "double.value"
    assert "617" not in plan.adapter + repr(check)

    with grader.open_grader(rubric, repairs=False) as opened:

        def graded(answer):
            return opened.grade_files({"work.py": f"def double(n):\n    return {answer}\n".encode()})

        assert graded("2 * n").score == 2
        assert graded("None if n == 2 else 2 * n").score == 2
        negative = graded("-n")
        assert negative.score == 0
        assert "it is negative" in repr(negative.checks)


@pytest.mark.parametrize("imports", SPELLINGS)
def test_a_body_cannot_use_the_reference_under_any_spelling(tmp_path, imports):
    checks = '@{check}("t", points=1)\ndef v(student):\n    return student.double({reference}.double(1))'
    with pytest.raises(RubricError, match=r"line 1: a body runs beside .* cannot use reference\."):
        load_plan(rubric_with(tmp_path, imports, checks))


def test_the_authors_own_names_are_not_taken_for_the_graders(tmp_path):
    checks = """
class Game:
    isovr = "no setting of the grader's"

class Mine(Game):
    pass

def check(least):
    return lambda function: lambda checks: max(least, function(checks))

@check(3)
def size(checks):
    return checks.real

@checks.check("t", points=1, cases=[1])
def value(student, n):
    return student.double(size(n) or checks.fail("no size"))
"""
    (check,) = load_plan(rubric_with(tmp_path, "from grader import checks", checks)).checks
    assert check.body.questions[0].expected == [6]


def test_cases_made_through_the_module_stay_out_of_the_child(tmp_path):
    checks = """
CASES = []
CASES.append(checks.Case(n=617))

@checks.check("t", points=1, cases=CASES)
def value(student, n):
    return student.double(n) or checks.fail("nothing")
"""
    (check,) = load_plan(rubric_with(tmp_path, "from grader import checks", checks)).checks
    assert "617" not in check.body.code


def test_a_wrapper_of_check_makes_checks(tmp_path):
    checks = """
def one_point(title):
    return gc.check(title, points=1, cases=[1])

@one_point("t")
def value(student, n):
    return student.double(n)
"""
    (check,) = load_plan(rubric_with(tmp_path, "import grader.checks as gc", checks)).checks
    assert (check.id, check.points) == ("double.value", 1)


@pytest.mark.parametrize(
    ("line", "fail"),
    [("from grader.checks import fail", "fail"), ("from grader import checks", "checks.fail")],
)
def test_a_body_may_import_the_grader_itself(tmp_path, line, fail):
    checks = f"""
@check("doubles", points=2, cases=[1, 2])
def value(student, n):
    {line}
    if student.double(n) < 0:
        {fail}("is negative.")
    return student.double(n)
"""
    with grader.open_grader(assignment(tmp_path, SOLUTION, checks), repairs=False) as opened:
        assert opened.grade_files({"work.py": SOLUTION.encode()}).score == 2
        wrong = opened.grade_files({"work.py": SOLUTION.replace("2", "-2").encode()})
        assert "is negative." in wrong.checks[0].message
