"""Telling whether a graded function is still as the skeleton has it, whatever the course's stub does.

This reads a student's text in the judge, so like intake it never calls Python's parser.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice

from grader.intake.scan import scan
from grader.model.plan import Plan
from grader.model.submission import Source, Submission
from grader.source.blocks import STRING_OR_COMMENT, Line, end_of_body

_STRING_OR_COMMENT = re.compile(STRING_OR_COMMENT, re.DOTALL)
_NAME = re.compile(r"\w+")
_DEF = re.compile(r"^(async +)?def +\w+")
_ANNOTATION = re.compile(r"[(,][\s*]*\w+\s*(:[^,=)]*)|(->[^:]*)")


def ready_made(
    functions: Collection[str], skeleton: Mapping[str, str], solution: Mapping[str, str]
) -> tuple[str, ...]:
    """Those that the skeleton has just as the solution does."""
    pairs = [
        (Source(file, text, file), Source(file, solution[file], file)) for file, text in skeleton.items()
    ]
    return tuple(name for name in functions if any(_is_same_in(name, *pair, functions) for pair in pairs))


def is_untouched(function: str, plan: Plan, submission: Submission) -> bool:
    """Never true of one that is ready made."""
    skeleton, own = _handed_out_and_in(function, plan, submission)
    if own is None or function in plan.outline.ready_made:
        return False
    return _is_same_in(function, skeleton, own, plan.functions)


def is_untouched_throughout(function: str, plan: Plan, submission: Submission) -> bool:
    """With every graded name that it uses too, since a player may get its strength from any of those."""
    names = [function]
    for name in names:
        skeleton, own = _handed_out_and_in(name, plan, submission)
        if own is None or not _is_same_in(name, skeleton, own, ()):
            return False
        words = _words_used(name, skeleton, ())
        names += [each.name for each in plan.outline.wanted if each.name in words and each.name not in names]
    return True


def _handed_out_and_in(function: str, plan: Plan, submission: Submission) -> tuple[Source, Source | None]:
    """The skeleton's file that holds it, and the student's."""
    owner = function.partition(".")[0]
    file = next((wanted.file for wanted in plan.outline.wanted if wanted.name == owner), "")
    own = next((each for each in submission.sources if each.module == submission.homes.get(owner)), None)
    return Source(file, plan.outline.skeleton.get(file, ""), file), own


def differs_from_reference(function: str, plan: Plan, submission: Submission) -> bool:
    """False too if the reference has no such function, or the work lacks the class or file that holds it."""
    skeleton, own = _handed_out_and_in(function, plan, submission)
    right = Source(skeleton.path, plan.reference.get(skeleton.path, ""), skeleton.path)
    if own is None or function not in _definitions(right):
        return False
    return not _is_same_in(function, right, own, plan.functions)


def is_documented(function: str, plan: Plan) -> bool:
    """Whether the skeleton gives it a docstring. That of a class also describes its constructor."""
    found = (_definitions(Source(file, text, file)) for file, text in plan.outline.skeleton.items())
    definitions = (each.get(name, []) for each in found for name in (function, f"{function}.__init__"))
    return any(line.code == '""' for line in chain.from_iterable(definitions))


def _is_same_in(function: str, skeleton: Source, other: Source, graded: Collection[str]) -> bool:
    """With the helpers and constants that it uses, other than those that are ``graded`` themselves.

    Comments, docstrings, annotations, spacing and the style of quotes make no difference.
    """
    if function not in _definitions(skeleton):
        return False
    words = _words_used(function, skeleton, graded)

    def code_in(source: Source) -> dict[str, list[object]]:
        parts = _parts(function, source, words, graded)
        return {name: _statements(lines, source.text) for name, lines in parts.items()}

    return code_in(skeleton) == code_in(other)


def _words_used(function: str, source: Source, graded: Collection[str]) -> set[str]:
    """In its code, and in that of the helpers and constants that it uses."""
    words: set[str] = set()
    while True:
        lines = chain(*_parts(function, source, words, graded).values())
        codes = (_DEF.sub("", _without_annotations(line.code)) for line in lines)
        if not (more := {word for code in codes for word in _NAME.findall(code)} - words):
            return words
        words |= more


def _parts(function: str, source: Source, words: set[str], graded: Collection[str]) -> dict[str, list[Line]]:
    def is_part(name: str) -> bool:
        """A class stands for its members. Since no type is known, ``x.push()`` uses every ``push``."""
        is_used = name.startswith(f"{function}.") or name.rpartition(".")[2] in words
        return name == function or (is_used and name not in graded)

    return {name: lines for name, lines in _definitions(source).items() if is_part(name)}


@lru_cache(maxsize=8)
def _definitions(source: Source) -> dict[str, list[Line]]:
    """The lines of each top-level name, and apart from those of its class, the lines of each method."""
    found: dict[str, list[Line]] = {}
    for name, bindings in scan(source.text, [first for first, _ in source.cells]).bindings.items():
        if any(imported := bindings[-1].source):
            # What else the same line imports makes no difference.
            found[name] = [bindings[-1].lines[0]._replace(code=":".join(imported))]
            continue
        for lines in (list(binding.lines) for binding in bindings):
            index = 0
            while index < len(lines):
                method = lines[index].defined_name if index and lines[0].code.startswith("class") else None
                end = end_of_body(lines, index) if method else index + 1
                found.setdefault(f"{name}.{method}" if method else name, []).extend(lines[index:end])
                index = end
    return found


def _statements(lines: Sequence[Line], text: str) -> list[object]:
    """The depth, code and strings of each. A ``Line`` has its strings emptied, so they come from the text."""
    depths = {indent: depth for depth, indent in enumerate(sorted({line.indent for line in lines}))}
    statements: list[object] = []
    for line in lines:
        if line.code != '""':
            code = _without_annotations(line.code)
            found = (
                match[0] for match in _STRING_OR_COMMENT.finditer(text, _row_starts(text)[line.number - 1])
            )
            strings = islice((each.strip("\"'") for each in found if each[0] != "#"), code.count('""'))
            statements.append((depths[line.indent], code.replace(" ", ""), *strings))
    return statements


def _without_annotations(code: str) -> str:
    """Editors add them, and so does a course from one year's skeleton to the next."""
    if not _DEF.match(code):
        return code
    flat, depth = "", 0  # the same, with all that is in inner brackets blanked out
    for character in code:
        depth += character in "([{"
        flat += "_" if depth > 1 else character
        depth -= character in ")]}"
    kept, start = [], 0
    for found in _ANNOTATION.finditer(flat):
        kept.append(code[start : found.start(1 if found[1] else 2)])
        start = found.end()
    return "".join(kept) + code[start:]


@lru_cache(maxsize=8)
def _row_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]
