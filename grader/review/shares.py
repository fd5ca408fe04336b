"""Changing the markers' shares of the open students, so that as few as possible change hands."""

import math
from collections.abc import Mapping, Sequence

NOBODY = ""


def reshare(markers: Mapping[str, str], counts: Mapping[str, int], joining: Sequence[str]) -> dict[str, str]:
    """``markers`` has each open student's marker, and so has the answer.

    ``counts`` has how many some markers are to have. Those who are ``joining`` without a count share the
    students whom nobody has, and then take from the larger shares until they are level with them.
    """
    if sum(counts.values()) > len(markers):
        raise ValueError(f"The counts add up to more than the {len(markers):,} students who are still open.")
    shares: dict[str, list[str]] = {name: [] for name in (NOBODY, *counts, *joining)}
    for student, name in markers.items():
        shares.setdefault(name, []).append(student)
    free = shares[NOBODY]
    givers = [share for name, share in shares.items() if name not in (NOBODY, *counts, *joining)]

    # A marker works from the top of their share, so it is given up from the bottom.
    for name, count in counts.items():
        free += shares[name][count:]
        del shares[name][count:]
    for name, count in counts.items():
        while len(shares[name]) < count:
            shares[name].append(free.pop(0) if free else max(givers, key=len).pop())

    for number, name in enumerate(joining):
        size = math.ceil(len(free) / (len(joining) - number))
        shares[name] += free[:size]
        del free[:size]
    while joining and givers:
        largest, smallest = max(givers, key=len), min((shares[name] for name in joining), key=len)
        if len(largest) <= len(smallest) + 1:
            break
        smallest.append(largest.pop())
    return {student: name for name, share in shares.items() for student in share}
