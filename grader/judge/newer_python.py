"""Recognising an error that another version of Python would not have raised.

``ours`` is the minor version that the work ran on.
"""

import re

# The start of an f-string, up to the inside of one of its fields. Group 1 is its quote.
_IN_A_FIELD = r"""\b(?:[fF][rR]?|[rR][fF])(["'])(?:(?!\1)[^\n])*\{(?:(?!\1)[^{}\n])*"""

# By the version of Python 3 that brought them. These are looked for round the line of a syntax error.
_SYNTAX = {
    11: r"\bexcept\s*\*|\w\[\*\w|\*\w+\s*:\s*\*\w",
    # Type aliases and type parameters; a field that holds its own string's quote, a backslash or a line end.
    12: rf"^\s*(?:type\s+\w+\s*[=\[]|(?:def|class)\s+\w+\[)|{_IN_A_FIELD}(?:\1[^\n]*\1[^\n]*\}}|\\|$)",
    14: r"""\bexcept\s+[\w.]+\s*,\s*(?:\w+\.)*[A-Z]\w+[^:\n]*:|[=(,\s]t["'][^\n]*\{""",
    15: r"^\s*lazy\s+(?:import|from)\b|[\[{(]\*+\w[^\n]*\bfor\b",
}
# What the modules that a course is likely to use have gained, and new builtins.
ADDED_NAMES = {
    11: """ExceptionGroup BaseExceptionGroup contextlib.chdir datetime.UTC enum.StrEnum enum.member
        enum.nonmember enum.verify math.cbrt math.exp2 operator.call sys.exception tomllib
        typing.LiteralString typing.Never typing.NotRequired typing.Required typing.Self
        typing.TypeVarTuple typing.Unpack typing.assert_never typing.assert_type typing.dataclass_transform
        typing.reveal_type""",
    12: """Fraction.is_integer int.is_integer itertools.batched math.sumprod PosixPath.walk sys.monitoring
        Random.binomialvariate random.binomialvariate typing.TypeAliasType typing.override""",
    13: "copy.replace math.fma typing.ReadOnly typing.TypeIs warnings.deprecated",
    14: """functools.Placeholder heapq.heapify_max heapq.heappop_max heapq.heappush_max heapq.heappushpop_max
        heapq.heapreplace_max operator.is_none operator.is_not_none""",
    15: "frozendict sentinel math.fmax math.fmin",
}
# Functions that have since come to take keyword arguments.
_KEYWORDS = {13: "str.replace", 14: "map reduce"}
_LACKING = (
    r"(?:module )?'(?P<owner>\w+)' (?:object )?has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<owner>\w+)'",
    r"name '(?P<name>\w+)' is not defined(?P<owner>)",
)
# The errors of code that worked until this version.
_REMOVED = {
    14: r"cannot pickle 'itertools\.|NotImplemented should not be used|'__annotations__'"
    r"|'ast' has no attribute '(?:Num|Str|Bytes|NameConstant)'",
}
_LONGEST_LINE = 200


def version_with_syntax(lines: list[str], ours: int) -> str:
    """The later version, such as "3.12", whose syntax these lines use; or nothing."""
    code = "\n".join(line[:_LONGEST_LINE] for line in lines if not line.lstrip().startswith("#"))
    return _later([minor for minor, form in _SYNTAX.items() if re.search(form, code, re.MULTILINE)], ours)


def version_with_feature(error: str, ours: int) -> str:
    """The later version that has what this error says is lacking; or nothing."""
    if refused := re.search(r"([\w.]+)\(\) takes no keyword arguments", error):
        return _later([minor for minor, names in _KEYWORDS.items() if refused[1] in names.split()], ours)
    found = filter(None, (re.search(form, error) for form in _LACKING))
    lacking = {f"{each['owner']}.{each['name']}".removeprefix(".") for each in found}
    return _later(
        [minor for minor, names in ADDED_NAMES.items() if lacking.intersection(names.split())], ours
    )


def version_without_feature(error: str, ours: int) -> str:
    """The version, no later than ours, that brought this error; or nothing."""
    minors = (minor for minor, form in _REMOVED.items() if minor <= ours and re.search(form, error))
    return next((f"3.{minor}" for minor in minors), "")


def _later(minors: list[int], ours: int) -> str:
    return f"3.{max(minors)}" if minors and max(minors) > ours else ""
