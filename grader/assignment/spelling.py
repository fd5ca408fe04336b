"""The nearest valid spelling."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_case = {each.lower(): each for each in known}
    near = get_close_matches(word[:200].lower(), by_case, n=1, cutoff=likeness)
    return by_case[near[0]] if near else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest valid spelling, or with all of them."""
    known = list(dict.fromkeys(known))
    if near := nearest(word, known):
        return f"Did you mean {near!r}?"
    return f"Choose from {', '.join(known)}." if known else "There are none."
