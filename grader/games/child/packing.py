"""States and trees on their way to another process: a state as its board, and a tree as a table of nodes."""

from collections.abc import Iterator
from typing import Any, NoReturn

from grader.games.child.nodes import Unsent, is_ours
from grader.games.child.states import is_toy
from grader.runner.attributes import MISSING, sketch, stored
from grader.runner.signals import Fault
from grader.runner.transport import CannotTravel, Deeper, Transport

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
        transport.is_one_way = True
        return _unpack_tree(content, domain, transport)
    return None


def _pack_tree(root: Any, domain: Domain, transport: Transport) -> list[Any]:
    """Whole levels from the top, each node as its state and the number of its children."""
    walk = domain.walker(root)
    nodes: list[Any] = []
    level = [root]
    while level:
        is_last = len(nodes) + len(level) > transport.most_parts
        below = []
        for node in level:
            if not walk.is_tree(node) or (state := walk.state(node)) is MISSING:
                raise Fault(f"passes on a tree that has {sketch(node)} where a node should be.")
            if is_last:
                nodes.append([transport.pack(state), "unsent"])
            elif _is_untouched(node, domain):
                nodes.append([transport.pack(state), "all"])
            else:
                if id(node) not in transport.memo:
                    transport.memo[id(node)] = walk.children(node)
                nodes.append([transport.pack(state), len(transport.memo[id(node)])])
                below += transport.memo[id(node)]
        level = below
    return nodes


def _is_untouched(node: Any, domain: Domain) -> bool:
    """Whether it is known to have a child for every move, all the way down, with none of them made yet."""
    if is_ours(node):
        return node._below is None
    holds_children = any(isinstance(held, (list, Iterator)) for held in stored(node).values())
    return domain.work.is_reference and not holds_children


def _unpack_tree(nodes: list[Any], domain: Domain, transport: Transport) -> Any:
    work, interface = domain.work, domain.interface
    states = [transport.unpack(state) for state, _ in nodes]
    made: list[Any] = [None] * len(nodes)
    end = len(nodes)
    # A node's children come after it, and those of the last parent last.
    for at in reversed(range(len(nodes))):
        count = nodes[at][1]
        if count == "all":
            made[at] = work[interface.tree](states[at])
        elif count == "unsent":
            made[at] = domain.Node(states[at])
            made[at]._below = Unsent(_ask_for_more)
        else:
            own = work[interface.tree]
            kind = own if interface.tree_takes_children and not work.is_reference else domain.Node
            made[at] = kind(states[at], made[end - count : end])
            end -= count
    return made[0]


def _ask_for_more() -> NoReturn:
    raise Deeper
