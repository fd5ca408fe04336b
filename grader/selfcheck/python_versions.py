"""Which versions of Python an assignment's code runs on, judged by its syntax and the names that it uses."""

import ast
import io
import re
import sys
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.errors import UsageError
from grader.grading.planning import sources_of
from grader.judge.newer_python import ADDED_NAMES
from grader.model.plan import Plan
from grader.suites.files import files_for_tests

_OLDEST = 10
_GUARD = re.compile("version_info|TYPE_CHECKING|ImportError|ModuleNotFoundError")
# What older suites still call on a unittest.TestCase. Python 3.12 removed them.
_OLD_ASSERTS = re.compile(
    r"assert(_|(Not)?(Almost)?Equals|(Not)?RegexpMatches|RaisesRegexp|DictContainsSubset)|fail(If|Unless)\w*"
)


@dataclass(frozen=True)
class _Need:
    """A line that runs only on these minor versions of Python 3."""

    line: int
    what: str
    first: int = _OLDEST
    last: int = 99


def oldest_python(rubric: Rubric, plan: Plan) -> str:
    """The first version that can grade this assignment, such as "3.10"."""
    return f"3.{max((need.first for _, need in _needs(rubric, plan)), default=_OLDEST)}"


def require_python(rubric: Rubric, plan: Plan, version: str) -> None:
    """Raises UsageError if right work could fail on that version because of the assignment's own code."""
    if not re.fullmatch(r"3\.[1-9]\d", version):
        raise UsageError(f"{version!r} is not a version of Python that can grade. Write it as 3.12.")
    minor = int(version.removeprefix("3."))
    for place, need in _needs(rubric, plan):
        if not need.first <= minor <= need.last:
            when = f"3.{need.first} or later" if minor < need.first else f"3.{need.last} or earlier"
            raise UsageError(
                f"{place}: {need.what} needs Python {when}, so right work could fail "
                f"on {version}. Rewrite it, or give --python the version that will really grade."
            )


def _needs(rubric: Rubric, plan: Plan) -> Iterator[tuple[str, _Need]]:
    """Of all that runs where work is graded. The code that makes cases does not."""
    sources = sources_of(rubric)
    paths = [*sources.given.values(), *sources.probes.values(), *files_for_tests(rubric).values()]
    paths += [sources.skeleton[name] for name in plan.outline.skeleton]
    paths += [sources.solution[name] for name in plan.reference]
    for path in paths:
        if path.suffix == ".py":
            yield from ((f"{path}, line {need.line}", need) for need in _needs_of(read_text(path)))
    bodies = {body.code: f"the check {check.id}" for check in plan.checks for body in check.bodies}
    for code, place in {**bodies, plan.adapter: "the game's adapter"}.items():
        yield from ((place, need) for need in _needs_of(code))
    for match in (check.match for check in plan.checks if check.match):
        for file, code in {"play.py": plan.game, **match.opponent.files}.items():
            yield from ((f"{file}, line {need.line}", need) for need in _needs_of(code))


def _needs_of(text: str) -> list[_Need]:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return []  # a skeleton may be left unfinished on purpose
    return [*_grammar(text), *_f_strings(text), *_uses(tree, text)]


def _grammar(text: str) -> Iterator[_Need]:
    for minor in range(_OLDEST, sys.version_info.minor):
        try:
            ast.parse(text, feature_version=(3, minor))
            return
        except SyntaxError as error:
            yield _Need(error.lineno or 1, "this syntax", first=minor + 1)


def _f_strings(text: str) -> Iterator[_Need]:
    """Before 3.12, a field could not hold its string's quote, a backslash, a comment or a line end.

    ``feature_version`` lets these pass. An older tokenizer has no FSTRING tokens, and no such code to see.
    """
    quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
        # The strings in whose fields this token stands. A string's own text is in none of its own.
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        for quote in around:
            breaks_line = kind == "NL" and len(quote) == 1
            if quote in token.string or "\\" in token.string or kind == "COMMENT" or breaks_line:
                yield _Need(token.start[0], "this f-string", first=12)
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))


def _uses(node: ast.AST, text: str) -> Iterator[_Need]:
    """Leaves out code that is ready for another version, in a ``try`` or behind a test of the version."""
    guards = [node.test] if isinstance(node, ast.If) else getattr(node, "handlers", [])
    if any(_GUARD.search(ast.unparse(guard)) for guard in guards):
        return
    line = getattr(node, "lineno", 1)
    for name in _dotted_names(node):
        for minor, added in ADDED_NAMES.items():
            if name in added.split():
                yield _Need(line, name, first=minor)
    if isinstance(node, ast.Attribute) and _OLD_ASSERTS.fullmatch(node.attr):
        yield _Need(line, node.attr, last=11)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
        has_star = any(isinstance(each, ast.Starred) for each in node.slice.elts)
        if has_star and not (ast.get_source_segment(text, node.slice) or "").startswith("("):
            yield _Need(line, "a * in an index", first=11)
    for child in ast.iter_child_nodes(node):
        yield from _uses(child, text)


def _dotted_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return [f"{node.value.id}.{node.attr}"]
    return []
