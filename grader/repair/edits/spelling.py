"""Which names are a slip of the fingers apart."""

from collections.abc import Iterable

MOST_NEAR = 3


def near(name: str, others: Iterable[str]) -> list[str]:
    """The few others that this name may be a misspelling of, nearest first.

    Case and underscores are free. One wrong letter is allowed from three letters on, and two from seven,
    since ``i`` for ``j`` or ``min`` for ``max`` is a choice and no misspelling.
    """
    found = []
    for other in set(others) - {name}:
        typed, meant = (each.lower().replace("_", "") for each in (name, other))
        length = max(len(typed), len(meant))
        if length < 3:
            allowed = 0
        elif length < 7:
            allowed = 1
        else:
            allowed = 2
        if typed and (distance := _distance(typed, meant, allowed)) <= allowed:
            found.append((distance, abs(len(name) - len(other)), other))
    return [other for *_, other in sorted(found)[:MOST_NEAR]]


def _distance(a: str, b: str, most: int) -> int:
    """How many letters must be added, dropped, changed or swapped. Past ``most``, the count stops."""
    at = next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), None)
    if at is None or abs(len(a) - len(b)) > most:
        return abs(len(a) - len(b))
    if not most:
        return 1
    a, b = a[at:], b[at:]
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:  # two letters are swapped
        rests.append((a[2:], b[2:]))
    return 1 + min(_distance(*rest, most - 1) for rest in rests)
