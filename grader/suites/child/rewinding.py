"""Putting pytest's objects back as they were, so that a session keeps nothing of a test that it has run."""

import gc
from collections.abc import Iterable
from typing import Any

from grader.runner.values import refill


class Bookmark:
    """The contents of each list, set and dict that pytest's own objects hold, their attributes included.

    It knows no attribute by name, and so suits every version of pytest.
    """

    def __init__(self, things: Iterable[object]) -> None:
        self._copies: list[tuple[Any, Any]] = []
        waiting, seen = [*things], set[int]()
        while waiting:
            if id(thing := waiting.pop()) in seen:
                continue
            seen.add(id(thing))
            if isinstance(thing, (list, set, dict)):
                self._copies.append((thing, thing.copy()))
                waiting += thing.values() if isinstance(thing, dict) else thing
            elif _may_change(thing):
                waiting += [vars(thing)] if hasattr(thing, "__dict__") else gc.get_referents(thing)

    def rewind(self) -> None:
        for container, copy in self._copies:
            if container != copy:
                refill(container, copy)


def _may_change(thing: object) -> bool:
    """The definitions of pytest's options are many, and no test adds to them."""
    module = type(thing).__module__
    return module.startswith("_pytest.") and module != "_pytest.config.argparsing"
