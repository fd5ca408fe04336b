"""Letting the reference's code work on the student's objects, which may keep their data otherwise."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.model.domain import InChild
from grader.runner.attributes import MISSING, stored

EXCERPT = "<stand-in "
"""How the name of a module that holds excerpts of the reference starts."""


class Layouts:
    def __init__(
        self,
        find: Callable[[str], Any],
        domain: Callable[[], InChild],
        on_difference: Callable[[str], None],
    ) -> None:
        """``find`` gives the student's class of a name.

        ``on_difference`` is told of a class whenever one of its objects lacks a field and has others instead.
        """
        self._find, self._domain, self._on_difference = find, domain, on_difference
        self._layouts: dict[str, _Layout] = {}
        self._layout_of: dict[type, list[_Layout]] = {}

    def add_fields(self, fields: Mapping[str, Sequence[str]]) -> None:
        for owner, names in fields.items():
            self._layouts.setdefault(owner, _Layout(owner, names))

    def add_helpers(self, owner: str, part: type) -> None:
        """``part`` is the reference's class, with only some of its members."""
        theirs = self._find(owner)
        for name, member in vars(part).items():
            if not name.startswith("__") and not is_like(member, getattr(theirs, name, MISSING)):
                self._layouts[owner].helpers.setdefault(name, member)

    def seen(self, thing: Any) -> Any:
        return _View((self, thing))

    def read(self, thing: Any, name: str) -> Any:
        if (value := self._domain().translate(thing, name)) is not MISSING:
            return value
        for layout in self._layouts_of(thing):
            if (value := layout.helper(thing, name)) is not MISSING:
                return value
            name = self._their_name(layout, thing, name)
        return getattr(thing, name)

    def write(self, thing: Any, name: str, value: Any) -> None:
        for layout in self._layouts_of(thing):
            if isinstance(thing, type) and name in layout.helpers:
                layout.helpers[name] = value
                return
            name = self._their_name(layout, thing, name, value)
        try:
            setattr(thing, name, value)
        except AttributeError:
            # The student's class is frozen, or works this field out in a property.
            with suppress(AttributeError):
                object.__setattr__(thing, name, value)

    def _their_name(self, layout: "_Layout", thing: Any, name: str, value: Any = MISSING) -> str:
        theirs = layout.their_name(thing, name, value)
        if name in layout.in_doubt and self._domain().translate(thing, name) is MISSING:
            self._on_difference(layout.owner)
        return theirs

    def _layouts_of(self, thing: Any) -> list["_Layout"]:
        kind = thing if isinstance(thing, type) else type(thing)
        if kind not in self._layout_of:
            named = {id(self._find(name)): layout for name, layout in self._layouts.items()}
            self._layout_of[kind] = [named[id(each)] for each in kind.__mro__ if id(each) in named]
        return self._layout_of[kind]


class _View(tuple[Layouts, Any]):
    """An object as the reference expects it to be."""

    def __getattribute__(self, name: str) -> Any:
        return self[0].read(self[1], name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[0].write(self[1], name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self[1], name)


class _Layout:
    """How the student's version of a graded class differs from the reference's."""

    def __init__(self, owner: str, fields: Sequence[str]) -> None:
        self.owner, self._fields = owner, fields
        self.in_doubt: set[str] = set()
        """The reference's fields that the student's class has something else in place of."""
        self._their_names: dict[str, str] = {}
        self.helpers: dict[str, Any] = {}
        """The reference's private members."""

    def helper(self, thing: Any, name: str) -> Any:
        member = self.helpers.get(name, MISSING)
        if isinstance(thing, type):
            return member.__get__(None, thing) if hasattr(member, "__get__") else member
        if member is MISSING or name in getattr(thing, "__dict__", ()):
            return MISSING
        return member.__get__(thing, type(thing)) if hasattr(member, "__get__") else member

    def their_name(self, thing: Any, name: str, value: Any = MISSING) -> str:
        """A guess for a field that the student has named otherwise. ``value`` is about to be stored in it.

        It is the spare field of nearly that name, or else the one that their constructor sets in that place.
        """
        if name in self._their_names or name not in self._fields or isinstance(thing, type):
            return self._their_names.get(name, name)
        held = stored(thing)
        if name in held or (value is MISSING and hasattr(thing, name)):
            return name
        spare = [each for each in held if each not in self._fields and each not in self._their_names.values()]
        if value is MISSING:
            lacking = [each for each in self._fields if each not in held and each not in self._their_names]
            guesses = spare[lacking.index(name) :]
        else:
            guesses = [each for each in spare if are_of_a_kind(held[each], value)]
        alike = [each for each in spare if _bare(each) == _bare(name)]
        if spare and not alike:
            self.in_doubt.add(name)
        if guesses := alike + guesses:
            self._their_names[name] = guesses[0]
        return self._their_names.get(name, name)


def are_of_a_kind(one: Any, other: Any) -> bool:
    return type(one) is type(other) or {type(one), type(other)} == {list, tuple}


def _bare(name: str) -> str:
    return name.rpartition("__")[2].strip("_").lower()


def is_like(right: Any, theirs: Any, shares_classes: bool = True) -> bool:
    """Two functions never are. Two classes of one name are, unless that has been tried and did not do."""
    if right is theirs:
        return True
    if isinstance(right, type):
        return shares_classes and isinstance(theirs, type) and right.__module__.startswith(EXCERPT)
    if type(right).__name__ != type(theirs).__name__ or hasattr(right, "__get__"):
        return False
    if callable(right) or isinstance(right, ModuleType):
        return False
    try:
        return all("__eq__" not in vars(base) for base in type(right).__mro__[:-1]) or bool(right == theirs)
    except Exception:
        return False
