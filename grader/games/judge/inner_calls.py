"""Finding, among the calls that a search made of itself, the first whose answer was wrong.

A student's helpers answer in their own terms. So a call is taken to be right if there is any usual way in
which it could be: its value may be negated, be one of a pair, or be only a bound, as under alpha-beta.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from grader.compare.equal import Equal
from grader.compare.shapes import is_shallow, is_text, list_of, map_of, record
from grader.games.interface import OPAQUE
from grader.games.judge.case_tree import Node
from grader.model.codec import decode

# About 2,000 calls. The judge has no time limit, so this bounds its work.
_MOST_BYTES = 250_000


@dataclass(frozen=True)
class InnerCalls(Equal):
    observer = "grader.games.child.observers:inner_calls"

    def is_answer(self, value: Any, domain: Any, /) -> bool:
        is_small = is_shallow(value) and len(json.dumps(value)) <= _MOST_BYTES
        return is_small and record({"answer": is_shallow, "calls": list_of(_is_call)})(value)


def _is_call(value: Any) -> bool:
    texts = {"function": is_text, "state": is_text, "given": map_of(is_text), "answer": list_of(is_text)}
    return record({**texts, "within": list_of(_is_call)})(value)


@dataclass(frozen=True)
class Call:
    """Of one of the student's functions. Its values are as Python writes them."""

    function: str
    state: str
    given: dict[str, str]
    """Its arguments, but for the node and any functions."""
    answer: tuple[str, ...]
    """One value, or the items of a pair."""
    within: tuple[Call, ...]


@dataclass(frozen=True)
class Visit:
    """A call that returned a number for a node of the drawing."""

    call: Call
    node: Node
    position: int
    """Of the node among its parent's children."""
    below: tuple[Visit, ...]
    """To the node's children, in the order that they were made."""


@dataclass(frozen=True)
class Value:
    """What a node is worth."""

    number: float
    accepts: Callable[[float], bool]


class Search:
    """The calls that were made for one case, matched with the nodes of its drawing."""

    def __init__(self, root: Node, seen: Any, answer: str, value_of: Callable[[Node], Value | None]) -> None:
        """``seen`` has the outermost calls as the child sent them. ``answer`` is the case's wrong one."""
        self._value_of = value_of
        outermost = [decode(Call, call) for call in seen]
        self._top = _visits_below(root, outermost)
        calls, visits = list(_every(outermost)), list(_all(self._top))
        values = [value.number for visit in visits if (value := value_of(visit.node))]
        self._bounds = _names_of_bounds(calls, max(map(abs, values), default=0))
        pairs = [visit for visit in visits if len(visit.call.answer) > 1]
        items = Counter(at for visit in pairs for at, _ in self._exact_items(visit))
        self._item = max(items, key=items.__getitem__, default=None)
        """Which item of a pair is the value."""

        # A function gives values if it goes down the tree and is right at the leaves. One that counts nodes,
        # or scores a quick win higher, is not, and nothing is known of its answers.
        self._searchers = {call.function for call in calls if any(_not_for(call.state, call.within))}
        self._searchers -= {v.call.function for v in visits if v.node.is_leaf and not self._may_be_right(v)}
        self._signs = [
            self._signs_of(visit, answer) for visit in visits if visit.call.function in self._searchers
        ]

    @property
    def negates(self) -> bool:
        """Whether some call answered from the other player's side."""
        return {-1} in self._signs

    def way_to_first_wrong(self) -> list[Visit]:
        """From a child of the root down to the first wrong call that made no wrong call itself."""
        if not any(self._signs):
            return []  # nothing shows that the helpers' answers are on the same scale as the values
        way: list[Visit] = []
        while wrong := self._first_wrong(way[-1].below if way else self._top):
            way.append(wrong)
        return way

    def _signs_of(self, visit: Visit, final: str) -> set[int]:
        """Those with which its answer is its node's value, or else was passed up as the ``final`` one."""
        exact = {sign for _, sign in self._exact_items(visit)}
        answers, passed_up = self._answers(visit), _numbers([final])
        return exact or {sign for sign in (1, -1) for each in answers if sign * each in passed_up}

    def _first_wrong(self, visits: Sequence[Visit]) -> Visit | None:
        """Some searches glance at each child first, and then look properly at those that they need.

        So a child is wrong only if every visit to its state was, and no other child had more visits.
        """
        visits = [each for each in visits if each.call.function in self._searchers]
        cleared = {each.call.state for each in visits if self._may_be_right(each)}
        counts = Counter(each.position for each in visits)
        latest = {each.position: each for each in visits}
        for position, visit in latest.items():
            if visit.call.state not in cleared and counts[position] == max(counts.values()):
                return visit
        return None

    def _exact_items(self, visit: Visit) -> list[tuple[int, int]]:
        """The position of each item of the answer that is the node's value, and the sign that it has."""
        value = self._value_of(visit.node)
        return [
            (at, sign)
            for at, text in enumerate(visit.call.answer)
            for number in _numbers([text])
            for sign in (1, -1)
            if value and value.accepts(number * sign)
        ]

    def _answers(self, visit: Visit) -> list[float]:
        """The numbers that may be meant as its value."""
        answer = visit.call.answer
        return _numbers(answer[self._item :][:1] if answer[1:] and self._item is not None else answer)

    def _may_be_right(self, visit: Visit) -> bool:
        value, answers = self._value_of(visit.node), self._answers(visit)
        if value is None or not answers or self._exact_items(visit):
            return True
        return any(self._may_be_a_bound(visit, answer, value.number) for answer in answers)

    def _may_be_a_bound(self, visit: Visit, answer: float, value: float) -> bool:
        """A bound comes of leaving something out, or is one that the call was given."""
        given = visit.call.given
        window = sorted(_numbers(given.get(name, "") for name in self._bounds))
        if len(window) < 2:
            was_given = OPAQUE in given.values() or abs(answer) in map(abs, _numbers(given.values()))
            return was_given or self._leaves_out(visit)
        if answer not in window and not self._leaves_out(visit):
            return False
        return -abs(value) <= answer <= window[0] or window[1] <= answer <= abs(value)

    def _leaves_out(self, visit: Visit) -> bool:
        below = [each for each in visit.below if each.call.function in self._searchers]
        seen = {each.position for each in below if not self._leaves_out(each)}
        return len(seen) < len(visit.node.children) + visit.node.left_out


def _visits_below(node: Node, calls: Sequence[Call]) -> tuple[Visit, ...]:
    """Of children with the same state, each call is taken to be for the next."""
    visits, met = list[Visit](), Counter[str]()
    for call in _not_for(node.fingerprint, calls):
        twins = [at for at, child in enumerate(node.children) if child.fingerprint == call.state]
        if twins and _numbers(call.answer):
            at = twins[met[call.state] % len(twins)]
            met[call.state] += 1
            visits.append(Visit(call, node.children[at], at, _visits_below(node.children[at], call.within)))
    return tuple(visits)


def _not_for(state: str, calls: Sequence[Call]) -> Iterator[Call]:
    """The outermost calls for other states. One node may pass through several helpers."""
    for call in calls:
        yield from _not_for(state, call.within) if call.state == state else [call]


def _all(visits: Sequence[Visit]) -> Iterator[Visit]:
    for visit in visits:
        yield visit
        yield from _all(visit.below)


def _every(calls: Sequence[Call]) -> Iterator[Call]:
    for call in calls:
        yield call
        yield from _every(call.within)


def _names_of_bounds(calls: Iterable[Call], largest: float) -> tuple[str, ...]:
    """Alpha and beta, under any names, start as opposites with every value of the tree between them."""
    widest, names = 0.0, tuple[str, ...]()
    for call in calls:
        for pair in combinations(list(call.given)[:10], 2):
            numbers = _numbers(call.given[name] for name in pair)
            if len(numbers) == 2 and numbers[0] == -numbers[1] and abs(numbers[0]) > widest:
                widest, names = abs(numbers[0]), pair
    return names if widest >= largest else ()


def _numbers(texts: Iterable[str]) -> list[float]:
    numbers = []
    for text in texts:
        with suppress(ValueError):
            numbers.append(float(text))
    return numbers
