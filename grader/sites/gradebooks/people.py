"""Telling who is who, between lists that each name people in their own way.

A grade in the wrong row is worse than a blank, so whatever could mean two people is matched to neither.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.model.result import Submitter
from grader.model.text import one_line


@dataclass(frozen=True)
class Person:
    name: str = ""
    ids: tuple[str, ...] = ()
    """The main one first."""
    username: str = ""
    email: str = ""
    group: str = ""
    doubtful_id: str = ""
    """An id that may come from another site's numbering. It is only used to tell namesakes apart."""
    section: str = field(default="", compare=False)
    canvas_id: str = field(default="", compare=False)
    """The one of the ids that is known to be Canvas's own."""
    github: str = ""
    """Their handle there, in lower case. It names their repositories, and may be anybody's name elsewhere."""

    def __str__(self) -> str:
        identity = next(iter(self.ids), self.doubtful_id or self.username or self.email)
        return label(self.name, identity)

    @cached_property
    def names(self) -> frozenset[str]:
        """Each rotation of the name's words, joined, so "Ada Quill" matches "Quill, Ada" and "quillada"."""
        words = _words(self.name)
        return frozenset("".join(words[at:] + words[:at]) for at in range(min(len(words), 8)))

    @cached_property
    def identifiers(self) -> tuple[str, ...]:
        return tuple(text.casefold().lstrip("#") for text in (*self.ids, self.username, self.email) if text)


def label(name: str, identity: str) -> str:
    """How a person appears in a message."""
    both = name and identity and name != identity
    return one_line(f"{name} ({identity})" if both else name or identity, 80)


def person_of(student: Submitter) -> Person:
    return Person(student.name, (student.id,), student.username or "", student.email or "")


def group_key(name: str) -> str:
    return "".join(_words(name))


def pair(people: Sequence[Person], others: Sequence[Person], same_ids: bool = False) -> list[list[int]]:
    """For each person, the places in ``others`` that they could be. Exactly one place is a match.

    ``same_ids`` says that both lists number people alike, so that a namesake with another id is a stranger.
    """
    found: list[list[int]] = [[] for _ in people]
    if not people or not others:
        return found
    by_name = _index(others, lambda person: person.names)
    indexes = {keys: _index(others, keys) for keys in (_main_id, _identifiers, _loose_identifiers)}
    for keys, index in indexes.items():
        taken = {places[0] for places in found if len(places) == 1}
        for at, person in enumerate(people):
            if found[at]:
                continue
            places = _look_up(index, keys(person))
            if places and keys is _main_id and not same_ids:
                # It may be one student's number on the site, and another's at the registry.
                places = _look_up(indexes[_identifiers], keys(person))
            named = _look_up(by_name, person.names)
            # Two lists' numberings can share an id by chance. Where that may be so, check the names too.
            if keys is _main_id:
                is_sure = same_ids or not named
            else:
                is_sure = keys is _identifiers and not same_ids and not named and taken.isdisjoint(places)
            places = [place for place in places if is_sure or not strangers(person, others[place])]
            found[at] = [place for place in places if place in named] or places
        if keys is _main_id:
            # If most of the main ids were found, the two lists do number people alike.
            matched = [places for places in found if places]
            with_id = [person for person in people if _has_id(person)]
            if with_id and len(matched) > len(with_id) / 2:
                same_ids = True

    taken = {places[0] for places in found if len(places) == 1}
    namesakes: Counter[int] = Counter()
    by_name_alone = []
    for at, person in enumerate(people):
        if found[at]:
            continue
        places = _look_up(by_name, person.names)
        if _has_id(person):
            places = [p for p in places if p not in taken and not (same_ids and _has_id(others[p]))]
        numbered = [place for place in places if person.doubtful_id in others[place].identifiers]
        found[at] = numbered or places
        if not numbered and (_has_id(person) or person.doubtful_id):
            namesakes.update(places)
            by_name_alone.append(at)
    for at in by_name_alone:
        if len(found[at]) == 1 and namesakes[found[at][0]] > 1:
            found[at] = []
    return found


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", plain)


def _has_id(person: Person) -> bool:
    """Whether there is a real id. In a plain download the folder's name serves as both name and id."""
    return bool(person.ids) and person.ids[0] != person.name


def strangers(one: Person, other: Person) -> bool:
    """Whether both have real names, with no word in common."""
    if not all(person.names and person.name not in person.ids for person in (one, other)):
        return False
    return not any(
        len(word) > 1 and word in min(b.names)
        for a, b in ((one, other), (other, one))
        for word in _words(a.name)
    )


def _main_id(person: Person) -> Iterable[str]:
    return person.identifiers[:1] if person.ids else ()


def _identifiers(person: Person) -> Iterable[str]:
    return person.identifiers


def _loose_identifiers(person: Person) -> Iterable[str]:
    """A spreadsheet drops leading zeros and adds ".0", and a username is often the start of an address."""
    for text in person.identifiers:
        number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
        yield number[1] if number else text.partition("@")[0]


def _index(people: Sequence[Person], keys: Callable[[Person], Iterable[str]]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for at, person in enumerate(people):
        for key in keys(person):
            index[key].append(at)
    return index


def _look_up(index: dict[str, list[int]], keys: Iterable[str]) -> list[int]:
    # A few candidates are enough to show that a key is ambiguous, and keep the work linear.
    return sorted({place for key in keys for place in index.get(key, ())[:20]})
