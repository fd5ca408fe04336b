"""One piece of a student's Python, and what its name says about it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

from grader.intake.scan import How, Scan, scan
from grader.model.module_names import module_name

_ENDING = re.compile(r"\.(?:py[w3]?|ipynb|txt)\b.*", re.IGNORECASE)
# What browsers, course sites and file managers add to a name that is taken.
_COPY_NUMBER = re.compile(r"(?: ?\(\d+\)| ?\[\d+\]|[- ]\d+|-[0-9a-f-]{36})\Z")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SET_ASIDE = frozenset(
    {"old", "older", "backup", "backups", "bak", "orig", "original", "copy", "draft", "prev", "previous"}
    | {"broken", "unused", "test", "tests", "testing", "tester", "conftest", "scratch", "tmp", "temp", "toy"}
    | {"demo", "example", "examples", "playground", "template", "skeleton", "starter", "notes", "checkpoint"}
)


class Likeness(IntEnum):
    """How much a file's name is like the one that was asked for."""

    NONE = 0
    CONTAINS = 1
    """``ada_nim.py``"""
    VARIANT = 2
    """``Nim.py``, ``nim (2).py``, ``nim.py.txt``"""
    SAME = 3
    IN_PLACE = 4
    """A file of a package, in a folder of that package's name."""


@lru_cache(maxsize=256)
def name_key(stem: str) -> str:
    """The same for every variant of a name."""
    for _ in range(3):
        stem = _COPY_NUMBER.sub("", stem.strip()[-100:])
    return "".join(filter(str.isalnum, stem.lower()))


def folder_key(folder: str) -> str:
    """The same for every variant of the innermost folder's name."""
    return name_key(folder.removesuffix("/").rpartition("/")[2])


def _words_in(path: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(path)]


@dataclass(eq=False)
class Script:
    """A Python file, the code of a notebook, or a file that a notebook writes. Not yet named for import."""

    path: str
    text: str
    origin: str
    cells: tuple[tuple[int, int], ...] = ()
    not_run: tuple[tuple[str, int, str], ...] = ()

    def __post_init__(self) -> None:
        folder, slash, self.name = self.path.rpartition("/")
        self.folder = folder + slash
        self.stem = _ENDING.sub("", self.name)
        self.key = name_key(self.stem)
        self.is_initialiser = self.stem == "__init__"
        self.words = _words_in(self.path)
        self.aside = 0
        """How many signs there are that it is a backup, a test or scratch work."""

    @cached_property
    def scan(self) -> Scan:
        return scan(self.text, [first for first, _ in self.cells])

    @cached_property
    def defined(self) -> set[str]:
        bindings = self.scan.bindings.items()
        return {name for name, each in bindings if any(binding.how is not How.IMPORTED for binding in each)}

    def likeness(self, file: str) -> Likeness:
        package, _, name = file.rpartition("/")
        if self.name == name:
            is_in_place = package and folder_key(package) == folder_key(self.folder)
            return Likeness.IN_PLACE if is_in_place else Likeness.SAME
        key = name_key(name.removesuffix(".py"))
        # In a package, a module may have grown into a package itself.
        if key == self.key or (package and self.is_initialiser and key == folder_key(self.folder)):
            return Likeness.VARIANT
        return Likeness.CONTAINS if key in self.key else Likeness.NONE

    def signs_in_name(self, asked_for: Iterable[str]) -> int:
        """Words that set a file aside. One that is in the name of the file which was asked for is none."""
        own = {word for file in asked_for if self.likeness(file) for word in _words_in(file)}
        return len([word for word in self.words if word in _SET_ASIDE and word not in own])

    def is_copy_of(self, given: str) -> bool:
        """Whether this is a copy of a given file. A file of that name that imports it is the student's."""
        if self.likeness(given) < Likeness.VARIANT or self.cells:
            return False
        # The __init__.py of a package may well import from that package by its name.
        return self.is_initialiser or all(item.module != module_name(given) for item in self.scan.imports)
