"""What can be compared in one student's work: runs of code, dead code, phrases and words."""

import builtins
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple
from zlib import crc32

from grader.model.submission import Source
from grader.similarity.dead_code import dead_statements
from grader.similarity.tokens import Statement, is_name, tokenise

RUN = 12
"""Tokens in a run of code, the k of the k-grams: about a line."""
PHRASE = 4
"""Words in a phrase."""
RECENT = 3
"""How many of the latest variables are told apart."""
MAX_CHARACTERS = 200_000
"""Of one student's code. The rest is not compared."""

_BUILTINS = frozenset(dir(builtins))
_METHODS = frozenset(name for kind in (list, dict, set, str) for name in dir(kind))
_WORD = re.compile(r"\w+")


class Trait(Enum):
    """A kind of feature that counts when two students share it, and costs nothing when they differ."""

    DEAD_CODE = "dead code"
    PHRASE = "phrase"
    WORD = "word"
    """A name in the code, or a word of the prose."""
    WRONG_ANSWERS = "wrong answers"


class Place(NamedTuple):
    source: int
    """An index into the student's sources."""
    first: int
    last: int


class Sighting(NamedTuple):
    trait: Trait
    text: str
    place: Place | None = None


@dataclass
class Features:
    runs: list[int] = field(default_factory=list)
    """The hash of each run of code, in order."""
    places: list[Place] = field(default_factory=list)
    """Of each run."""
    traits: dict[int, Sighting] = field(default_factory=dict)
    """By hash, where each is first seen."""

    def add(self, trait: Trait, key: str, text: str, place: Place | None = None) -> None:
        data = key.encode(errors="replace")
        # Python's hash of a string differs from one process to the next. That of numbers does not.
        digest = hash((crc32(data), crc32(trait.value.encode() + data[::-1])))
        self.traits.setdefault(digest, Sighting(trait, text, place))


def given_names(skeleton: Mapping[str, str]) -> frozenset[str]:
    """The functions, classes and constants of the skeleton, which a copier cannot rename."""
    names = set()
    for text in skeleton.values():
        for statement in tokenise(text).statements:
            if statement.tokens[0] in ("def", "class"):
                names.update(statement.tokens[1:2])
            elif statement.indent == 0 and statement.tokens[1:2] == ["="]:
                names.add(statement.tokens[0])
    return frozenset(names)


def find_features(sources: Sequence[Source], given: Container[str]) -> Features:
    found, room, files = Features(), MAX_CHARACTERS, []
    for source in sources:
        files.append(tokenise(source.text[:room]))
        room = max(0, room - len(source.text))
    uses = Counter(token for file in files for statement in file.statements for token in statement.tokens)
    for number, file in enumerate(files):
        for block in _blocks(file.statements):
            _add_runs(found, number, block, given)
        for index in dead_statements(file.statements, uses, given):
            # A function's heading says too little alone.
            dead = file.statements[index : index + 1 + (file.statements[index].tokens[0] == "def")]
            place = Place(number, dead[0].lines[0], dead[-1].lines[-1])
            found.add(Trait.DEAD_CODE, " ".join(_without_names(dead, given)), "", place)
        for line, text in file.prose:
            words = _WORD.findall(text.lower())
            for word in words:
                found.add(Trait.WORD, word, word)
            for start in range(len(words) - PHRASE + 1):
                phrase = " ".join(words[start : start + PHRASE])
                found.add(Trait.PHRASE, phrase, text, Place(number, line, line))
    for name in filter(is_name, uses):
        found.add(Trait.WORD, name.lower(), name)
    return found


def _blocks(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Cuts where a definition starts or ends, so that the order of definitions changes no run."""
    block: list[Statement] = []
    for statement in statements:
        is_outside = block and block[0].tokens[0] in ("def", "class") and statement.indent <= block[0].indent
        if block and (is_outside or statement.tokens[0] in ("def", "class")):
            yield block
            block = []
        block.append(statement)
    if block:
        yield block


def _add_runs(found: Features, source: int, block: Sequence[Statement], given: Container[str]) -> None:
    codes = [crc32(token.encode(errors="replace")) for token in _without_names(block, given)]
    lines = [line for statement in block for line in statement.lines]
    size = min(RUN, len(codes))
    found.runs += map(hash, zip(*(codes[start:] for start in range(size)), strict=False))
    found.places += (Place(source, *ends) for ends in zip(lines, lines[size - 1 :], strict=False))


def _without_names(block: Sequence[Statement], given: Container[str]) -> Iterator[str]:
    """The tokens, with each name of the student's choosing replaced by how lately it was used.

    No renaming changes that, yet ``a[i][j] == a[j][i]`` stays unlike ``a[i][j] == a[i][k]``.
    """
    tokens = [token for statement in block for token in statement.tokens]
    recent: list[str] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        is_python = after == "(" and token in (_METHODS if before == "." else _BUILTINS)
        if is_python or token in given or not is_name(token):
            yield token
        elif token in recent:
            yield f"${recent.index(token)}"
            recent.remove(token)
            recent.insert(0, token)
        else:
            yield "$"
            recent = [token, *recent][:RECENT]
