"""States and trees in a case: a state travels as its board, and a tree as a table of nodes."""

from typing import Any

from grader.games.child.nodes import is_ours
from grader.games.child.states import is_toy
from grader.runner.attributes import sketch, stored
from grader.runner.transport import CannotTravel, Transport

Domain = Any
"""A ``GameInChild``."""


def pack(value: Any, domain: Domain, transport: Transport) -> Any:
    if is_toy(value):
        table = transport.shared(value._game, lambda rules: transport.pack(dict(rules.table)))
        return {"toy": [table, value._name]}
    graded = transport.graded_name(type(value))
    if graded and graded == domain.interface.state:
        if (board := domain.states.read(value)) is None:
            raise CannotTravel(f"the board of {sketch(value)} cannot be read")
        return {"state": [transport.pack(board), transport.pack(domain.states.player_of(value))]}
    if (graded == domain.interface.tree or is_ours(value)) and domain.state_of(value) is not None:
        return {"tree": _pack_tree(value, domain, transport)}
    return None


def unpack(kind: str, content: Any, domain: Domain, transport: Transport) -> Any:
    if kind == "toy":
        return domain.work.helpers["toys"].Toy(transport.unpack(content[0]), content[1])
    if kind == "state":
        return domain.states.rebuild(*map(transport.unpack, content))
    if kind == "tree":
        return _unpack_tree(content, domain, transport)
    return None


def _pack_tree(root: Any, domain: Domain, transport: Transport) -> list[Any]:
    """Level by level, each node as its state and the number of its children.

    That is None for a lazy node whose children are not made yet, since its tree may be endless.
    """
    nodes, table = [root], []
    for node in nodes:  # The list grows as it is read.
        is_lazy = not any(isinstance(held, list) for held in stored(node).values())
        children = [] if is_lazy else domain.children_of(node)
        table.append([transport.pack(domain.state_of(node)), None if is_lazy else len(children)])
        nodes += children
    return table


def _unpack_tree(table: list[Any], domain: Domain, transport: Transport) -> Any:
    own = domain.work[domain.interface.tree]
    with_children = own if domain.interface.tree_takes_children else domain.Node
    states = [transport.unpack(state) for state, _ in table]
    made: list[Any] = [None] * len(table)
    end = len(table)
    # A node's children come after it, and those of the last parent last.
    for at in reversed(range(len(table))):
        if (count := table[at][1]) is None:
            made[at] = own(states[at])
        else:
            made[at] = with_children(states[at], made[end - count : end])
            end -= count
    return made[0]
