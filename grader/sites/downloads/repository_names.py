"""Whose repository each one is, where they are named ``ASSIGNMENT-HANDLE``.

Both halves may have hyphens, so one name cannot be split alone: ``lab-1-mary-ann`` could be ann's. The split
is the one that fits the whole download.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Owner = TypeVar("Owner")

# GitHub's "Download ZIP" adds the branch.
_BRANCH = re.compile(r"-(?:main|master)\Z")


def repository_owners(
    names: Collection[str], owner_of: Callable[[str], Owner | None]
) -> dict[str, Owner | None]:
    """For each name that is a repository's, its owner, or None where the handle is nobody's.

    ``owner_of`` takes a handle in lower case.
    """

    def owner(name: str, prefix: str) -> Owner | None:
        handle = name.casefold().removeprefix(prefix)
        return owner_of(handle) or owner_of(_BRANCH.sub("", handle))

    found: dict[str, Owner | None] = {}
    # Each section of a course may have its own assignment, and so its own prefix.
    while rest := [name for name in names if name not in found]:
        sharing = Counter(prefix for name in rest for prefix in _prefixes(name))
        fitting = Counter(prefix for name in rest for prefix in _prefixes(name) if owner(name, prefix))
        # One fit may be chance: the end of a handle that is not on the roster.
        likely = [each for each in fitting if fitting[each] > 1 or 2 * sharing[each] > len(names)]
        if not likely:
            break
        best = max(likely, key=lambda prefix: (fitting[prefix], -len(prefix)))
        owners = {name: owner(name, best) for name in rest if name.casefold().startswith(best)}
        # With no prefix, a name that is nobody's handle may be anything.
        found |= {name: each for name, each in owners.items() if best or each}
    return found


def _prefixes(name: str) -> Iterator[str]:
    yield ""
    yield from (name.casefold()[: hyphen.end()] for hyphen in re.finditer("-", name.casefold()))
