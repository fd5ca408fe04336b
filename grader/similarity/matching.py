"""Which lines of one student's work match which of another's."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from operator import itemgetter

from grader.similarity.features import Features, Trait
from grader.similarity.index import RarityIndex
from grader.similarity.pairs import LineRange, MatchingPart

_LIGHTEST = 2.0
"""A stretch that weighs less is one that anybody might have written, and is not marked."""
_MOST_STARTS = 8
"""Tried for one run, so that a line repeated thousands of times costs no more than other code."""


def matching_code(a: Features, b: Features, index: RarityIndex) -> list[MatchingPart]:
    """Tiles ``a`` greedily with the longest stretches of ``b``, and uses no run twice."""
    starts = defaultdict(list)
    for at, run in enumerate(b.runs):
        starts[run].append(at)
    free: list[int | None] = list(b.runs)

    def length(here: int, there: int) -> int:
        size, most = 0, min(len(a.runs) - here, len(free) - there)
        while size < most and a.runs[here + size] == free[there + size]:
            if size and not (_goes_on(a, here + size) and _goes_on(b, there + size)):
                break
            size += 1
        return size

    parts, here = [], 0
    while here < len(a.runs):
        tried = ((length(here, there), there) for there in starts[a.runs[here]][:_MOST_STARTS])
        size, there = max(tried, key=itemgetter(0), default=(0, 0))
        if size and index.weight(a.runs[here : here + size]) >= _LIGHTEST:
            free[there : there + size] = [None] * size
            parts.append(MatchingPart(_lines(a, here, size), _lines(b, there, size)))
            here += size
        else:
            here += size // 2 + 1  # a heavier stretch may start inside this one
    return list(_joined(parts))


def matching_traits(a: Features, b: Features, index: RarityIndex, trait: Trait) -> list[int]:
    """The uncommon ones that both have: the rarest first, and of those the longest."""
    shared = [digest for digest, each in a.traits.items() if each.trait is trait and digest in b.traits]
    shared = [digest for digest in shared if index.weight([digest])]
    return sorted(shared, key=lambda digest: (index.holders(digest), -len(a.traits[digest].text)))


def matching_prose(
    a: Features, b: Features, index: RarityIndex, marked: Container[tuple[int, int]]
) -> list[MatchingPart]:
    """The comments and strings that match, other than on those lines of ``a`` that are marked already."""
    phrases = matching_traits(a, b, index, Trait.PHRASE)
    places = {(a.traits[each].place, b.traits[each].place) for each in phrases}
    found = sorted((here, there) for here, there in places if here and there and here[:2] not in marked)
    return list(_joined([MatchingPart(LineRange(*here), LineRange(*there)) for here, there in found]))


def marked_lines(parts: Iterable[MatchingPart]) -> set[tuple[int, int]]:
    """The source and line of all that is marked on the first side."""
    return {(part.a.source, line) for part in parts for line in range(part.a.first, part.a.last + 1)}


def _goes_on(features: Features, at: int) -> bool:
    """Whether this run is in the same definition as the one before, and so overlaps it."""
    before, place = features.places[at - 1], features.places[at]
    return before.source == place.source and place.first <= before.last


def _lines(features: Features, start: int, size: int) -> LineRange:
    source, first, _ = features.places[start]
    return LineRange(source, first, features.places[start + size - 1].last)


def _joined(parts: list[MatchingPart]) -> Iterator[MatchingPart]:
    """Parts that follow on from each other on both sides become one."""
    last = None
    for part in parts:
        if last and _touch(last.a, part.a) and _touch(last.b, part.b):
            last = MatchingPart(_union(last.a, part.a), _union(last.b, part.b))
            continue
        if last:
            yield last
        last = part
    if last:
        yield last


def _touch(before: LineRange, after: LineRange) -> bool:
    return before.source == after.source and before.first <= after.first <= before.last + 1


def _union(before: LineRange, after: LineRange) -> LineRange:
    return LineRange(before.source, before.first, max(before.last, after.last))
