import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.model.submission import Source
from grader.similarity.features import Trait, find_features
from grader.similarity.tokens import tokenise


def features(text):
    return find_features([Source("lab.py", text, "lab.py")], {"best"})


PLAIN = """\
def best(rows, limit=3):
    total = 0
    if rows[0] > limit and len(rows) == 2: return "a b"
    return max(rows, total)
"""


@pytest.mark.parametrize(
    "edits",
    [
        {"rows": "r", "total": "sum", "limit": "größe"},
        {"total = 0\n": "total = 0  # it's (open\n\n    '''Not code.'''\n"},
        {"    ": "\t", ": return": ":\n\t\treturn"},
        {"if rows": "if ((rows", " and": ")\n and", "2:": "2):"},
        {"max(rows, total)": "max(\n rows,\n total,\n)", " and": " \\\n and"},
        {'"a b"': "f'{total}' 'more'", "= 0": "= 0;"},
        {"rows, limit=3)": "rows: dict[int, str], limit: int = 3) -> tuple[int, int]"},
        {"def": "import copy\nfrom math import (\n inf,\n)\ndef"},
    ],
    ids=["names", "comments", "indents", "brackets", "line breaks", "strings", "annotations", "imports"],
)
def test_a_disguise_changes_no_run(edits):
    text = PLAIN
    for old, new in edits.items():
        text = text.replace(old, new)
    assert text != PLAIN
    assert features(text).runs == features(PLAIN).runs != []


@pytest.mark.parametrize(
    ("old", "new"), [(">", ">="), ("max", "min"), ("rows, total", "total, rows"), ("2", "4")]
)
def test_other_logic_does(old, new):
    assert features(PLAIN.replace(old, new)).runs != features(PLAIN).runs


@pytest.mark.parametrize("fault", ["x = f(1, [2", '"""never closed', "x = 'open", "))]", "  if x\n else"])
def test_a_syntax_error_costs_only_its_own_function(fault):
    found = features(f"def other():\n    {fault}\n{PLAIN}")
    assert set(found.runs) >= set(features(PLAIN).runs)
    assert found.places[-1].last == 6 + fault.count("\n")


def test_dead_code_is_what_is_unreachable_or_unused():
    text = "def best(a):\n spare = 1\n if a:\n  return 1\n return a\n a += 1\ndef old():\n f()"
    dead = [each.place[1:] for each in features(text).traits.values() if each.trait is Trait.DEAD_CODE]
    assert dead == [(2, 2), (6, 6), (7, 8)]


PIECES = [
    "def ",
    "class ",
    "x",
    "import ",
    "return ",
    '"""',
    "->",
    "\ud800",
    "\0",
    "\f",
    *"()[],:;='\"#\\\n ",
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_lines_that_exist(text):
    lines = [line for statement in tokenise(text).statements for line in statement.lines]
    assert lines == sorted(lines)
    assert all(1 <= place.first <= place.last <= text.count("\n") + 1 for place in features(text).places)
