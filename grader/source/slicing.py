"""Following names from statement to statement, to find all that some names need.

Each caller says what a statement provides and uses, from the facts in ``names.py``. That differs with the
purpose: a test also uses the fixtures that its parameters name, for example.
"""

from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple, TypeVar

Statement = TypeVar("Statement")


class Names(NamedTuple):
    """Whoever needs a name that a statement ``provides`` needs the statement, and so all that it ``uses``."""

    provides: Set[str]
    uses: Set[str]


def needed_names(wanted: Iterable[str], statements: Iterable[Names]) -> set[str]:
    """The wanted names, and all that they need, directly or through other statements."""
    providers: dict[str, list[Names]] = {}
    for statement in statements:
        for name in statement.provides:
            providers.setdefault(name, []).append(statement)
    needed = set(wanted)
    waiting = list(needed)
    while waiting:
        for statement in providers.get(waiting.pop(), ()):
            waiting += statement.uses - needed
            needed.update(statement.uses)
    return needed


def needed_statements(wanted: Iterable[str], statements: Mapping[Statement, Names]) -> list[Statement]:
    """The statements that the wanted names need, in the order given."""
    needed = needed_names(wanted, statements.values())
    return [statement for statement, names in statements.items() if not needed.isdisjoint(names.provides)]


def dependent_names(names: Iterable[str], statements: Iterable[Names]) -> set[str]:
    """The other direction: these names, and all that need one of them."""
    return needed_names(names, (Names(provides=each.uses, uses=each.provides) for each in statements))
