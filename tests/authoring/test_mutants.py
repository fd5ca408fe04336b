import ast
from pathlib import Path

import pytest

from grader.assignment.shipped import ROOT
from grader.authoring.mutants import mutants_of


def changed_lines(line):
    return {mutant.text.split("\n")[1].strip() for mutant in mutants_of("f.py", f"def f():\n    {line}\n")}


@pytest.mark.parametrize(
    ("line", "mutants"),
    [
        ("return a < b", {"return a <= b", "return a >= b"}),
        ("a = b == 0", {"a = b != 0", "a = b <= 0", "a = b >= 0", "a = b == 1", "a = b == -1"}),
        ("return -1", {"return 1", "return 0", "return -2"}),
        ("a += -b", {"a -= -b", "a += b"}),
        ("return max(a)", {"return min(a)"}),
        ("return a and b", {"return a or b", "return a", "return b"}),
        ("return True", {"return False"}),
        ("return range(n)", {"return range(n + 1)", "return range(n - 1)", "return range(1, n)"}),
        ("return a[n:]", {"return a[n + 1:]", "return a[n - 1:]"}),
        ("return a if b else c", {"return a if not b else c"}),
        ("return a ** 0", {"return a ** 1", "return a ** (-1)"}),
        ("return 0 ** a", {"return 1 ** a", "return (-1) ** a"}),
        ("return é.x('é'), -é", {"return é.x('?'), -é", "return é.x('é'), é"}),
    ],
)
def test_the_changes_to_a_statement(line, mutants):
    assert changed_lines(line) == {*mutants, "pass"}


def test_types_docstrings_and_messages_are_left_alone():
    source = '''"""A module, 1 + 1."""
Board = tuple[int, ...] | Literal[1]
__all__ = ["f"]

@lru_cache(maxsize=10)
def f(a: Literal[1] | None, b: "Tree") -> Literal[0, 1]:
    """One."""
    c: Literal[2]
    print("f", a + 1)
    assert a > 0
    raise ValueError(f"{a + 1}")

class State(Protocol):
    def moves(self) -> list[int]: ...
    def __repr__(self): return "State"

if __name__ == "__main__":
    f(1, 2)
'''
    assert mutants_of("f.py", source) == []


def test_equal_changes_are_numbered_within_their_function():
    source = "class A:\n    def f(self):\n        g()\n        g()\n\ndef h():\n    g()\n"
    changes = [mutant.change for mutant in mutants_of("f.py", source)]
    assert [(each.function, each.occurrence) for each in changes] == [("A.f", 1), ("A.f", 2), ("h", 1)]


@pytest.mark.parametrize("name", ["pattern_matching.py", "no_recursion.py", "generators.py"])
def test_every_mutant_of_real_code_compiles_differs_and_is_the_same_in_another_layout(name):
    source = Path(ROOT, "reference/nim/solutions", name).read_text(encoding="utf-8")
    tree, mutants = ast.parse(source), mutants_of(name, source)
    assert len({mutant.change for mutant in mutants}) == len(mutants) > 10
    for mutant in mutants:
        compile(mutant.text, name, "exec")
        assert ast.dump(ast.parse(mutant.text)) != ast.dump(tree)
    assert [each.change for each in mutants_of(name, ast.unparse(tree))] == [each.change for each in mutants]
