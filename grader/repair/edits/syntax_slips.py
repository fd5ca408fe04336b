"""Slips that make a syntax error. Each kind offers edits near the error, and the compiler sifts them."""

import ast
import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from grader.repair.edits.parsed import ParsedFile, inside
from grader.repair.edits.patches import Patch, patched, reindented
from grader.repair.edits.program import CandidateEdit, Program
from grader.repair.edits.spelling import near
from grader.source.blocks import margin_of

MOST_ERRORS = 8
MOST_TRIED = 400
"""Of each kind, for each error."""
MOST_KEPT = 16
# A bracket or a quote is looked for this many lines from where Python noticed the lack of it.
_REACH = 6

_TOKEN = re.compile(r"""#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|[-+*/%<>=!]=|->|\*\*|//|\S""")
_HEADER = re.compile(r"\s*(?:if|elif|else|for|while|def|class|try|except|finally|with|match|case)\b")
_OLD_PRINT = re.compile(r"((?:^|:)\s*print)\s*([^\s(=.].*)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PASTED: dict[str, Mapping[int, int | None]] = {
    "A curly quote must be a straight one.": str.maketrans(
        "\u2018\u2019\u201a\u201c\u201d\u201e", "'''" + '"""'
    ),
    "A hard or invisible space, which often comes with pasted code, must be an ordinary one.": str.maketrans(
        "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " " * 7, "\u200b\ufeff"
    ),
    "A dash must be a minus sign.": str.maketrans("\u2013\u2014\u2212", "---"),
}

Offers = Iterator[tuple[Patch, str]]


@dataclass(frozen=True)
class _Trouble:
    """One syntax error, and the lines from ``first`` to ``last`` that hold it."""

    lines: list[str]
    message: str
    line: int
    first: int
    last: int

    def code_lines(self, first: int, last: int) -> list[int]:
        numbers = range(max(first, self.first), min(last, self.last) + 1)
        return [number for number in numbers if self.tokens(number)]

    def nearby(self) -> list[int]:
        """The error's own line first."""
        numbers = self.code_lines(self.line - _REACH, self.line + _REACH)
        return sorted(numbers, key=lambda number: abs(number - self.line))

    def tokens(self, number: int) -> list[re.Match[str]]:
        return [each for each in _TOKEN.finditer(self.lines[number - 1]) if each[0][0] != "#"]

    def put(self, number: int, start: int, end: int, text: str) -> Patch:
        line = self.lines[number - 1]
        return {number: line[:start] + text + line[end:]}

    def after_each_token(self, number: int, text: str) -> Iterator[Patch]:
        """From the right, since what is forgotten is most often the last thing on its line."""
        return (self.put(number, each.end(), each.end(), text) for each in reversed(self.tokens(number)))

    def before_each_token(self, number: int, text: str) -> Iterator[Patch]:
        for each in self.tokens(number):
            yield self.put(number, each.start(), each.start(), text)

    def everywhere(self, change: Callable[[str], str]) -> Patch:
        changed = {number: change(self.lines[number - 1]) for number in range(self.first, self.last + 1)}
        return {number: text for number, text in changed.items() if text != self.lines[number - 1]}


def syntax_slips(program: Program) -> Iterator[CandidateEdit]:
    for file in program.files:
        for _, first, last in file.errors[:MOST_ERRORS]:
            if isinstance(error := file.parse(first, last), SyntaxError):
                line = min(max(error.lineno or first, first), last)
                yield from _mends(file, _Trouble(file.lines, error.msg, line, first, last))


def _mends(file: ParsedFile, trouble: _Trouble) -> list[CandidateEdit]:
    """The edits of the first kind that leaves no error. Failing that, those that move it furthest."""
    partial: list[tuple[int, CandidateEdit]] = []
    for kind in _KINDS:
        whole = []
        for patch, sentence in islice(kind(trouble), MOST_TRIED):
            found = file.parse(trouble.first, trouble.last, patch)
            if isinstance(found, ast.Module):
                whole.append((len(inside(found, ast.stmt)), CandidateEdit(file.path, patch, sentence)))
            elif patch and (distance := _distance(found, trouble, patch)) > 0:
                partial.append((distance, CandidateEdit(file.path, patch, sentence)))
        if whole:
            # A quote in the wrong place can swallow whole functions.
            return _first_is_plain([each for _, each in sorted(whole, key=lambda pair: -pair[0])])
    furthest = max((distance for distance, _ in partial), default=0)
    return _first_is_plain([each for distance, each in partial if distance == furthest][: MOST_KEPT // 4])


def _distance(error: SyntaxError, trouble: _Trouble, patch: Patch) -> int:
    """How far an edit moved the error. Python reports an open quote or bracket before an earlier error."""
    line = error.lineno or trouble.line
    is_masking = re.search("terminated|never closed|match|invalid.* character", trouble.message)
    if line in patch and len(patch) == 1:
        return 0
    return abs(line - trouble.line) if is_masking else line - trouble.line


def _first_is_plain(candidates: list[CandidateEdit]) -> list[CandidateEdit]:
    return [replace(each, is_guess=at > 0) for at, each in enumerate(candidates[:MOST_KEPT])]


def _pasted_characters(trouble: _Trouble) -> Offers:
    for sentence, table in _PASTED.items():
        # One habit is one slip, however often it shows in the file.
        whole_file = replace(trouble, first=1, last=len(trouble.lines))
        if (patch := whole_file.everywhere(lambda line: line.translate(table))).keys() & trouble.nearby():  # noqa: B023
            yield patch, sentence
            yield {number: text for number, text in patch.items() if number == trouble.line}, sentence


def _tabs(trouble: _Trouble) -> Offers:
    for width in (4, 8, 2):
        patch = trouble.everywhere(lambda line: margin_of(line).expandtabs(width) + line.lstrip())  # noqa: B023
        if patch and "ndent" in trouble.message:
            yield patch, "Tabs and spaces are mixed in the indentation. Use only spaces."


def _old_prints(trouble: _Trouble) -> Offers:
    def bracketed(line: str) -> str:
        end = max((each.end() for each in _TOKEN.finditer(line) if each[0][0] != "#"), default=0)
        return _OLD_PRINT.sub(r"\1(\2)", line[:end]) + line[end:]

    if trouble.line in (patch := trouble.everywhere(bracketed)):
        yield patch, "In Python 3, print needs brackets."


def _colons(trouble: _Trouble) -> Offers:
    if any(_HEADER.match(trouble.lines[number - 1]) for number in trouble.nearby()):
        for each in reversed(trouble.tokens(trouble.line)):
            start = each.start() if each[0] == ";" else each.end()
            yield trouble.put(trouble.line, start, each.end(), ":"), "A colon is missing."


def _comparisons(trouble: _Trouble) -> Offers:
    for number in trouble.nearby()[:3]:
        line = trouble.lines[number - 1]
        signs = [each.end() for each in trouble.tokens(number) if each[0] == "="]
        # One sign, or all from some sign on, as in ``if a = 1 or b = 2``.
        for chosen in (*([at] for at in signs), *(signs[at:] for at in reversed(range(len(signs) - 1)))):
            text = "=".join(line[start:end] for start, end in pairwise([0, *chosen, len(line)]))
            yield {number: text}, "Comparing takes ==. A single = assigns."


def _keywords(trouble: _Trouble) -> Offers:
    for each in trouble.tokens(trouble.line):
        if each.string.startswith("else if", each.start()):
            yield (
                trouble.put(trouble.line, each.start(), each.start() + 7, "elif"),
                "else if is written elif.",
            )
        if keyword.iskeyword(each[0]):
            continue
        for word in near(each[0], keyword.kwlist):
            yield trouble.put(trouble.line, *each.span(), word), f"{each[0]} should be spelt {word}."


def _quotes(trouble: _Trouble) -> Offers:
    sentence = "A quote is missing."
    for number in trouble.nearby()[:1]:
        for quote in (each for each in trouble.tokens(number) if each[0] in "\"'"):
            yield from (
                (patch, sentence) for patch in reversed([*trouble.after_each_token(number, quote[0])])
            )
            yield from (
                (patch, sentence) for patch in reversed([*trouble.before_each_token(number, quote[0])])
            )
        line = trouble.lines[number - 1]
        # With several strings on the line, the quotes pair up wrongly and hide the tokens.
        for mark in (mark for mark in "\"'" if line.count(mark) % 2):
            for word in re.finditer(rf"(?<={mark})[^{mark},:)\]]*|[\w-]+(?={mark})", line):
                for at in (word.end(), word.start()):
                    yield trouble.put(number, at, at, mark), sentence


def _long_quotes(trouble: _Trouble) -> Offers:
    text = patched(trouble.lines, {}, trouble.first, trouble.last)
    for mark in (mark for mark in "\"'" if text.count(mark * 3) % 2):
        for number in range(trouble.first, trouble.last + 1):
            if line := trouble.lines[number - 1].rstrip():
                margin = margin_of(line)
                yield {number: line.rstrip(mark) + mark * 3}, "A docstring is not closed."
                yield {number: margin + mark * 3 + line.lstrip().lstrip(mark)}, "A docstring is not opened."


def _brackets(trouble: _Trouble) -> Offers:
    counts = Counter(
        each[0] for number in trouble.code_lines(1, trouble.last) for each in trouble.tokens(number)
    )
    surplus = {pair: counts[pair[0]] - counts[pair[1]] for pair in _CLOSERS.items()}
    # Brackets in a docstring can spoil the counts, so those that Python names are tried in any case.
    unclosed = [pair for pair, n in surplus.items() if n > 0 or f"'{pair[0]}'" in trouble.message]
    unopened = [pair for pair, n in surplus.items() if n < 0 or f"'{pair[1]}'" in trouble.message]
    if not unclosed and not unopened:
        return
    for number in trouble.nearby():
        tokens = trouble.tokens(number)
        for opener, _ in unopened:
            for at in _joints(tokens, counts):
                yield trouble.put(number, at, at, opener), f"An opening {opener} is missing."
        for each in reversed(tokens):
            if any(each[0] == pair[1] for pair in unopened):
                for _, closer in unclosed:
                    yield trouble.put(number, *each.span(), closer), f"This {each[0]} should be {closer}."
        for pair in unclosed:
            patches = trouble.after_each_token(number, pair[1] * min(max(surplus[pair], 1), 3))
            yield from ((patch, f"A closing {pair[1]} is missing.") for patch in patches)
        extra = [pair[0] for pair in unclosed] + [pair[1] for pair in unopened]
        for each in (each for each in reversed(tokens) if each[0] in extra):
            yield trouble.put(number, *each.span(), ""), f"There is one {each[0]} too many."
        for opener, _ in unopened:
            sentence = f"An opening {opener} is missing."
            yield from ((patch, sentence) for patch in trouble.before_each_token(number, opener))


def _joints(tokens: list[re.Match[str]], counts: Counter[str]) -> list[int]:
    """Where a word that stands nowhere else is two run together, as ``lenrows``, likeliest first."""
    found = []
    for each in (each for each in tokens if counts[each[0]] == 1 and each[0].isidentifier()):
        for at in range(1, len(each[0])):
            known = [
                word for word in (each[0][:at], each[0][at:]) if word in counts or word in vars(builtins)
            ]
            if len(known) == 2 or sum(map(len, known)) > 3:
                found.append((-len(known), each.start() + at))
    return [at for _, at in sorted(found)]


def _indentation(trouble: _Trouble) -> Offers:
    """Give a line, or the run of lines that it starts or ends, the margin of some line nearby."""
    if not re.search("ndent|outside|loop|invalid syntax", trouble.message):
        return
    numbers = trouble.code_lines(1, trouble.last)
    margins = {number: margin_of(trouble.lines[number - 1]) for number in numbers}
    above = [number for number in numbers if number < trouble.line]
    step = min(filter(None, margins.values()), key=len, default="    ")
    usual = {
        "",
        *margins.values(),
        *(margins[number] + each for number in above[-2:] for each in (step, " " * 4)),
    }
    # The line that is out of place may be the heading of the block above the one that Python names.
    headings = [
        number
        for number in reversed(above)
        if all(len(margins[number]) < len(margins[other]) for other in above if other > number)
    ]
    own = [trouble.line] if trouble.line in margins else []
    defs = [margins[number] for number in above if trouble.lines[number - 1].lstrip().startswith("def ")]
    is_def_too_deep = "after function" in trouble.message and len(set(defs[-2:])) > 1
    for start in headings + own if is_def_too_deep else own + headings:
        margin = margins[start]
        later = [number for number in numbers if number > start]
        # What moves is the line alone, or with its body, or with the rest of its block.
        ends = [
            next((number - 1 for number in later if len(margins[number]) < least), trouble.last)
            for least in (math.inf, len(margin) + 1, len(margin))
        ]
        for other in sorted(usual - {margin}, key=lambda other: (abs(len(other) - len(margin)), other)):
            sentence = f"This is indented too {'far' if len(other) < len(margin) else 'little'}."
            for end in dict.fromkeys(ends):
                yield reindented(trouble.lines, start, end, other), sentence


def _commas(trouble: _Trouble) -> Offers:
    if "comma" in trouble.message:
        yield from ((patch, "A comma is missing.") for patch in trouble.after_each_token(trouble.line, ","))


_KINDS = (
    *(_pasted_characters, _tabs, _old_prints, _colons, _comparisons, _keywords),
    *(_quotes, _long_quotes, _brackets, _indentation, _commas),
)
