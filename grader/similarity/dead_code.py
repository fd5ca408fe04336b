"""Finds code that has no effect. Nothing in the task leads two people to write the same such code."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from grader.similarity.tokens import Statement, is_name

_LEAVES = ("return", "raise", "break", "continue")


def dead_statements(
    statements: Sequence[Statement], uses: Counter[str], given: Container[str]
) -> Iterator[int]:
    """The index of each statement that cannot be reached, or that defines a name which nothing uses."""
    for index, statement in enumerate(statements):
        before, tokens = statements[index - 1], statement.tokens
        is_unreachable = index and before.tokens[0] in _LEAVES and before.indent == statement.indent
        name = "".join(tokens[1:2]) if tokens[0] == "def" else tokens[0] if tokens[1:2] == ["="] else ""
        is_unused = is_name(name) and uses[name] == 1 and name not in given and not name.startswith("__")
        if is_unreachable or is_unused:
            yield index
