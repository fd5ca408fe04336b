"""What goes to the child from a checks.py, and what its author is told when it is wrong."""

import pytest

from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.judge.own_course import assignment

SOLUTION = "def double(n):\n    return 2 * n\n\ndef half(n):\n    return n / 2\n"
BODY = "def value(student, n):\n    return student.double(n)\n"


def test_the_child_gets_the_body_and_its_helpers_and_nothing_else(tmp_path):
    checks = """
        import math
        from dataclasses import dataclass
        from work import double

        SECRET = [double(n) for n in (617, 2)]
        SCALE = {}
        SCALE["by"] = 3

        @dataclass
        class Box:
            n: int

        def unboxed(box):
            return math.floor(box.n) * SCALE["by"]

        @check("visible", points=1, cases=[Box(1), Box(2)])
        def half(student: Student, box: Box) -> float:
            "A note for the staff."
            return student.half(unboxed(box))

        @check("hidden", points=1, cases=SECRET, hidden=True)
        def value(student, n):
            return student.double(n)
    """
    visible, hidden = load_plan(assignment(tmp_path, SOLUTION, checks)).checks
    assert (visible.id, visible.function, hidden.id, hidden.hidden) == (
        "half.half",
        "half",
        "double.value",
        True,
    )
    body = visible.body
    assert [question.expected for question in body.questions] == [[1.5], [3.0]]
    assert body.questions[0].call == "half(3)"
    assert [word for word in ("double", "617", "staff", "check(") if word in body.code] == []


def test_a_body_of_several_lines_is_shown_as_code_to_paste(tmp_path):
    body = "def v(student, items, n):\n    items.append(student.half(n))\n    return items"
    (check,) = load_plan(
        assignment(tmp_path, SOLUTION, f'@check("t", points=1, cases=[([], 4)])\n{body}')
    ).checks
    assert check.body.questions[0].call == "items = []\nitems.append(half(4))\nitems"


def test_the_rubric_has_the_last_word_on_policy(tmp_path):
    policy = '[checks]\ndouble.value = { points = 7, hidden = true, title = "Mine" }'
    rubric = assignment(tmp_path, SOLUTION, f'@check("t", points=1, cases=[1, 2])\n{BODY}', policy)
    (check,) = load_plan(rubric).checks
    assert (check.points, check.hidden, check.title) == (7, True, "Mine")


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        (f'@check("t", cases=[1])\n{BODY}', "line 2: the check double.value: a check needs points."),
        (
            f'@check("t", points=1, cases=[])\n{BODY}',
            "the check double.value must give a list of one or more",
        ),
        (f'@check("t", points=1, cases=[1], compare=Close)\n{BODY}', "with its brackets: compare=Close()"),
        (f'@check("t", points=1, case=[1])\n{BODY}', "line 2: TypeError: check() got an unexpected keyword"),
        (f'@check("t", points=1, cases=[{{"n": 1, "accept": [3]}}])\n{BODY}', "double(1) returns 2, not 3."),
        (f"@check\n{BODY}", "a check starts with its title"),
        (
            f'@check("t", points=1, cases=[None])\n{BODY}',
            "work.py, line 2: in the check double.value, TypeError",
        ),
        (
            f'@check("t", points=1, cases=[1], compare=Raises())\n{BODY}',
            "double.value: the reference does not raise",
        ),
        (f'@check("t", points=1, cases=[1], compare=AnyOrder())\n{BODY}', "gives 2, which is no collection"),
        (
            f'@check("t", points=1, cases=[lambda: 1])\n{BODY}',
            "double.value: a case holds what cannot be sent",
        ),
        (f'@check("t", points=1, cases=[1], function="doubel")\n{BODY}', "Did you mean 'double'?"),
        (f'@check("t", points=1, cases=[1], shown="{{m}}")\n{BODY}', "double.value: shown names 'm'"),
        (f'@check("t", points=1, cases=[1], max_calls={{"hlaf": 1}})\n{BODY}', "Did you mean 'half'?"),
        (f'@check("t", points=1, cases=[1])\n{BODY}' * 2, "the check value is lost"),
        (
            '@check("t", points=1, cases=[1])\ndef v(student, a, b):\n    return student.half(a)',
            "its body takes a, b",
        ),
        (
            '@check("t", points=1)\ndef v(student):\n    return student.half(1) + student.double(1)',
            "say what the check v",
        ),
        (
            '@check("t", points=1)\ndef v(student):\n    return student.half(student.dubble(1))',
            "Did you mean 'double'?",
        ),
        (
            '@check("t", points=1)\ndef v(student):\n    return student.half(1), object()',
            "cannot be compared",
        ),
        (
            '@check("t", points=1)\ndef v(student):\n    return student.half(reference.double(1))',
            "cannot use reference",
        ),
        (
            'import work\n@check("t", points=1)\ndef v(student):\n    return student.half(work.double(1))',
            "cannot use work.py",
        ),
        ("class G(Game):\n    samples = 5", "line 2: samples must be a pair of boards, not 5."),
        ('class G(Game):\n    renamed = ["half"]', "line 2: renamed must be a dictionary"),
        (
            'class G(Game):\n    renamed = {"third": "hlf"}\n@check("t", points=1)\n'
            "def v(student):\n    return student.half(2)",
            "G.renamed: there is no name under [files] called 'hlf'. Did you mean 'half'?",
        ),
        (
            '@check("t", points=1, function="half")\ndef v(work):\n    return work.state_off(1)',
            "Did you mean 'state_of'?",
        ),
        ('class G(Game):\n    isovr = "x"', "a Game has no setting 'isovr'. Did you mean 'isover'?"),
    ],
)
def test_an_authors_error_is_named(tmp_path, checks, words):
    with pytest.raises(RubricError) as caught:
        load_plan(assignment(tmp_path, SOLUTION, checks))
    assert words in str(caught.value)
