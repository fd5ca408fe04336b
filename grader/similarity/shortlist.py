"""Groups the pairs that are linked through a student, and cuts the list to what a person will read."""

from collections.abc import Sequence

Pair = tuple[int, int]


def shortlist(pairs: Sequence[Pair], most: int) -> tuple[list[Pair], dict[int, list[int]]]:
    """At most so many of the ranked pairs, in their order, and each student's group.

    A ring of five makes ten pairs, of which four name everybody. The other six are the first to go, so that
    one ring cannot push other students off the list.
    """
    groups: dict[int, list[int]] = {}
    linking, redundant = [], []
    for a, b in pairs:
        smaller, larger = sorted((groups.setdefault(a, [a]), groups.setdefault(b, [b])), key=len)
        if smaller is larger:
            redundant.append((a, b))
        else:
            linking.append((a, b))
            larger += smaller
            groups.update(dict.fromkeys(smaller, larger))
    kept = set([*linking, *redundant][:most])
    return [pair for pair in pairs if pair in kept], groups
