import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.runner.parsing import Broken, parse

GOOD = [
    "def f():\n    return 1",
    "@decorated\n@twice\nclass C:\n    '''A docstring\nat the margin\ndef not_code():\n'''",
    "x = [\n1,\n2,\n]",
    "if x:\n    pass\n# a comment\nelse:\n    pass",
    "try:\n    import a\nexcept ImportError:\n    a = None",
]
BAD = [
    "class Nim:\n    def f(self)\n        pass",
    "class Nim:\n    x = (1,\n    def f(self): pass",
    "class Nim:\n    def f(self):\n    pass",
    "@decorated\nclass Nim:\n\tx = 1\n        y = 2",
    'class Nim:\n    """never closed\n    x = 1',
    "class Nim:\n    x = '\0",
]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(GOOD), max_size=3),
    st.sampled_from(BAD),
    st.lists(st.sampled_from(GOOD), max_size=3),
)
def test_an_error_costs_only_its_own_block(before, bad, after):
    items = parse("\n".join([*before, bad, *after]), "nim.py", [])
    blanked = "\n".join([*before, "\n" * bad.count("\n"), *after])
    assert [item.name for item in items if isinstance(item, Broken)] == ["Nim"]
    kept = [ast.dump(item, include_attributes=True) for item in items if not isinstance(item, Broken)]
    assert kept == [ast.dump(item, include_attributes=True) for item in ast.parse(blanked).body]


@pytest.mark.parametrize("cell", ["x = (1,", "'''open", "def f():"])
def test_an_error_stops_at_the_end_of_its_cell(cell):
    first, second = parse(f"{cell}\ny = ''', '''", "lab.py", [1, 2])
    assert isinstance(first, Broken)
    assert second.lineno == 2
