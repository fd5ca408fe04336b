"""Remembering what is worked out from a part of a plan, which cannot be hashed but never changes."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Part = TypeVar("Part")
Found = TypeVar("Found")

MOST_REMEMBERED = 2000


def cached_by_identity(work_out: Callable[[Part], Found]) -> Callable[[Part], Found]:
    """Each part is kept beside its result, so that no other object can get its id."""
    known: dict[int, tuple[Part, Found]] = {}

    @wraps(work_out)
    def recall(part: Part) -> Found:
        if (entry := known.get(id(part))) is None:
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            entry = known[id(part)] = part, work_out(part)
        return entry[1]

    return recall
