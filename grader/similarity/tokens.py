"""Splits source text into statements and prose, without its layout.

This runs in the grader's own process. So, like intake, it never uses Python's parser, which can crash on
hostile text and refuses a syntax error. It makes one pass and does not recurse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from keyword import iskeyword

from grader.source.blocks import STRING_OR_COMMENT

STRING = '""'
"""The token that stands for any string. What the string says goes to the prose."""

_TOKEN = re.compile(
    rf"(?i:[rbfu]|r[bf]|[bf]r)(?=[\"'])|({STRING_OR_COMMENT}|\w+|\\?\n[ \t]*|->|\*\*|//|[-+*/%<>=!:]=|\S)",
    re.DOTALL,
)
_HEADER = re.compile(r"^[ \t]*(?:class|def) ", re.MULTILINE)
# None can occur inside brackets, so each one ends a statement in which a bracket was left open.
_ONLY_FIRST = frozenset({"def", "class", "return", "while", "elif", "raise", "try", "import"})
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")
_ANNOTATION_ENDS = {(":", 1): ((",", 1), ("=", 1), (")", 0)), ("->", 0): ((":", 0),)}


@dataclass(slots=True)
class Statement:
    indent: int
    tokens: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of each token."""


@dataclass
class Tokenised:
    statements: list[Statement] = field(default_factory=list)
    prose: list[tuple[int, str]] = field(default_factory=list)
    """Each line of a comment, docstring or string, with its number."""


def is_name(token: str) -> bool:
    return token.isidentifier() and not iskeyword(token)


def tokenise(text: str) -> Tokenised:
    # One missing quote turns all later code into strings. Then each definition gets a fresh start.
    is_left_open = text.count('"""') % 2 or text.count("'''") % 2
    cuts = [0, *(header.start() for header in _HEADER.finditer(text) if is_left_open), len(text)]
    found, line = Tokenised(), 1
    for start, end in pairwise(cuts):
        for statement in _statements(text[start:end], line, found.prose):
            if statement.tokens[0] == "def":
                statement = _without_annotations(statement)
            # A docstring is prose, and imports are put in any order or in a cell of their own.
            if statement.tokens[0] not in ("import", "from") and statement.tokens != [STRING]:
                found.statements.append(statement)
        line += text.count("\n", start, end)
    return found


def _statements(text: str, line: int, prose: list[tuple[int, str]]) -> Iterator[Statement]:
    """Leaves out what a formatter adds or removes: grouping brackets, trailing commas and semicolons."""
    indent, previous = 0, ""
    statement = Statement(0)
    kept: list[bool] = []  # for each open bracket, whether it is among the tokens
    line -= 1
    for token in filter(None, _TOKEN.findall("\n" + text)):
        first, at = token[0], line
        if first == "\n":
            line += 1
            indent = len(token.expandtabs()) - 1
        elif first == "\\":
            line += "\n" in token
            continue
        elif first in "#\"'":
            prose += enumerate(token.split("\n"), line)
            line += token.count("\n")
            if first == "#" or previous == STRING:
                continue
            token = STRING

        is_break = first in "\n;"
        if (is_break and not kept) or (kept and token in _ONLY_FIRST):
            if statement.tokens:
                yield statement
            statement, kept, previous = Statement(indent), [], ""
        if is_break:
            continue

        is_kept = True
        if token in _OPENERS:
            is_kept = token != "(" or previous in _CLOSERS or is_name(previous)
            kept.append(is_kept)
        elif token in _CLOSERS:
            is_kept = kept.pop() if kept else True
            if previous == ",":
                del statement.tokens[-1], statement.lines[-1]
        if is_kept:
            statement.tokens.append(token)
            statement.lines.append(at)
        previous = token
    if statement.tokens:
        yield statement


def _without_annotations(header: Statement) -> Statement:
    bare, depth = Statement(header.indent), 0
    ends: tuple[tuple[str, int], ...] = ()  # inside an annotation: each token, with its depth, that ends it
    for token, line in zip(header.tokens, header.lines, strict=True):
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if (token, depth) in ends:
            ends = ()
        elif not ends:
            ends = _ANNOTATION_ENDS.get((token, depth), ())
        if not ends:
            bare.tokens.append(token)
            bare.lines.append(line)
    return bare
