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
    owner = function.partition(".")[0]
    file = next((wanted.file for wanted in plan.outline.wanted if wanted.name == owner), "")
    source = next((each for each in submission.sources if each.module == submission.homes.get(owner)), None)
    if source is None or file not in plan.outline.skeleton or function in plan.outline.ready_made:
        return False
    return _is_same_in(function, Source(file, plan.outline.skeleton[file], file), source, plan.functions)


def differs_from_reference(function: str, plan: Plan, submission: Submission) -> bool:
    """False too if the reference has no such function, or the work lacks the class or file that holds it."""
    owner = function.partition(".")[0]
    file = next((wanted.file for wanted in plan.outline.wanted if wanted.name == owner), "")
    right = Source(file, plan.reference.get(file, ""), file)
    own = next((each for each in submission.sources if each.module == submission.homes.get(owner)), None)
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
    words: set[str] = set()

    def is_part(name: str) -> bool:
        """A class stands for its members. Since no type is known, ``x.push()`` uses every ``push``."""
        is_used = name.startswith(f"{function}.") or name.rpartition(".")[2] in words
        return name == function or (is_used and name not in graded)

    def parts_in(source: Source) -> dict[str, list[Line]]:
        return {name: lines for name, lines in _definitions(source).items() if is_part(name)}

    def code_in(source: Source) -> dict[str, list[object]]:
        return {name: _statements(lines, source.text) for name, lines in parts_in(source).items()}

    def words_in(source: Source) -> set[str]:
        codes = (_DEF.sub("", _without_annotations(line.code)) for line in chain(*parts_in(source).values()))
        return {word for code in codes for word in _NAME.findall(code)}

    while more := words_in(skeleton) - words:
        words |= more
    return code_in(skeleton) == code_in(other)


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
