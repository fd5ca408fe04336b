import ast

import pytest

from grader.source.names import bound_names, changed_names, globals_read
from grader.source.slicing import Names, dependent_names, needed_names, needed_statements


@pytest.mark.parametrize(
    ("code", "binds", "changes", "reads"),
    [
        ("a, b = f(c)", "a b", "a b", "f c"),
        ("a[k] = b.pop()", "", "a b", "a k b"),
        ("import a.b, c as d", "a d", "a d", ""),
        ("a = [x for x in b if x > c]", "a", "a x", "b c"),
        ("a = [x for x in x]", "a", "a x", "x"),
        ("[(y := x) for x in b]", "y", "x y", "b"),
        ("try: a\nexcept E as e: b = 1", "b e", "b", "a E"),
        ("@d\ndef f(n=n): return n + m", "f", "f", "d n m"),
        ("def f(a):\n  import b as c\n  return lambda d: a + c + d + e", "f", "f", "e"),
        ("def f():\n  [x for x in a]\n  return x", "f", "f", "a x"),
        ("def f():\n  global n\n  n = 1", "f", "f", "n"),
        ("class C(B):\n  a = 1\n  b = a\n  c = c", "C", "C", "B c"),
        ("class C:\n  a = 1\n  def m(self): return a", "C", "C", "a"),
    ],
)
def test_what_a_statement_binds_changes_and_reads(code, binds, changes, reads):
    (statement,) = ast.parse(code).body
    assert set(bound_names(statement)) == set(binds.split())
    assert changed_names(statement) == set(changes.split())
    assert globals_read(statement) == set(reads.split())


def test_names_are_followed_through_every_statement_that_provides_them():
    statements = {
        "b = c": Names({"b"}, {"c"}),
        "a = b": Names({"a"}, {"b"}),
        "secret = a": Names({"secret"}, {"a"}),
        "b.add(a, d)": Names({"b"}, {"a", "b", "d"}),
    }
    assert needed_names(["a"], statements.values()) == {"a", "b", "c", "d"}
    assert needed_statements(["a"], statements) == ["b = c", "a = b", "b.add(a, d)"]
    assert dependent_names(["c"], statements.values()) == {"a", "b", "c", "secret"}
