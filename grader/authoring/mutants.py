"""The mutants of a file: its text with one small change each.

mutmut runs pytest over a mutated copy of a project, and Cosmic Ray runs a test command from a session
database. Neither fits here, where a mutant is only a string to send to a sandbox that is already warm.
"""

import ast
import copy
import difflib
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.repair.edits.operators import negated, number_in, replacements
from grader.repair.edits.patches import patched, substituted

# Types, decorators and patterns are not the solution's logic.
_UNTOUCHED_FIELDS = ("annotation", "returns", "type_params", "decorator_list", "bases", "pattern")
# Nor are messages, or guards against wrong use.
_UNTOUCHED_NODES = (ast.Raise, ast.Assert, ast.JoinedStr)
_UNTOUCHED_NAMES = ("__repr__", "__str__", "__all__", "__slots__", "TYPE_CHECKING", "print")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Change:
    """Which mutant this is, in terms that layout, comments and line numbers do not affect."""

    file: str
    function: str
    """``Nim.moves``, or nothing at the top of the file."""
    old: str
    """The statement, or for one with a body the expression in its first line, in its normal form."""
    new: str
    occurrence: int = 1
    """Counts the same change to the same code within one function."""


@dataclass(frozen=True)
class Mutant:
    change: Change
    line: int
    text: str

    def diff(self, original: str) -> str:
        file = self.change.file
        old, new = (text.rstrip().split("\n") for text in (original, self.text))
        return "\n".join(difflib.unified_diff(old, new, file, f"{file} (mutant)", n=2, lineterm=""))


@dataclass(frozen=True)
class _Site:
    node: ast.AST
    parent: ast.AST
    anchor: ast.AST
    function: str
    is_condition: bool


def mutants_of(file: str, text: str, is_program: bool = False) -> list[Mutant]:
    """What a program prints is its answer, so that is changed too."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(_mutants(file, text, is_program))


def normal_form(code: str) -> str:
    """One spelling for all the ways to lay out a statement or an expression."""
    (statement,) = ast.parse(code.strip()).body
    return ast.unparse(statement.value if isinstance(statement, ast.Expr) else statement)


def _mutants(file: str, text: str, is_program: bool) -> Iterator[Mutant]:
    seen: Counter[Change] = Counter()
    lines = text.split("\n")
    for site in _sites(ast.parse(text), None, "", is_program):
        node = site.node
        assert isinstance(node, (ast.expr, ast.stmt))
        opposite = negated(node) if site.is_condition and isinstance(node, ast.expr) else ()
        for other in (*replacements(node), *opposite):
            if isinstance(other, ast.Pass) and not site.function:
                continue  # without its constants a file fails at once, which tests nothing
            # Seeding the memo makes deepcopy put the other node in this one's place.
            new = ast.unparse(copy.deepcopy(site.anchor, {id(node): other}))
            change = Change(file, site.function, normal_form(ast.unparse(site.anchor)), normal_form(new))
            seen[change] += 1
            mutated = patched(lines, substituted(lines, site.parent, node, other))
            yield Mutant(replace(change, occurrence=seen[change]), node.lineno, mutated)


def _sites(parent: ast.AST, anchor: ast.AST | None, function: str, is_program: bool) -> Iterator[_Site]:
    if isinstance(parent, _SCOPES):
        function = f"{function}.{parent.name}".lstrip(".")
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if field in _UNTOUCHED_FIELDS or not isinstance(node, ast.AST) or _is_untouched(node, is_program):
                continue
            is_simple = isinstance(node, ast.stmt) and not {"body", "cases"} & set(node._fields)
            inner = anchor or (node if is_simple or isinstance(node, ast.expr) else None)
            if inner and isinstance(node, (ast.expr, ast.stmt)):
                yield _Site(node, parent, inner, function, field in ("test", "ifs"))
            if number_in(node) is None:
                yield from _sites(node, inner, function, is_program)


def _is_untouched(node: ast.AST, is_program: bool) -> bool:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "input":
        return True
    if is_program and isinstance(node, (ast.If, ast.Compare)):
        return ast.unparse(node) == "__name__ == '__main__'"
    if is_program and _name(node) == "print":
        return False
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return True
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return True
    return isinstance(node, _UNTOUCHED_NODES) or _name(node) in _UNTOUCHED_NAMES or _is_alias(node)


def _name(node: ast.AST) -> str:
    """What a statement defines, tests or calls."""
    match node:
        case (
            ast.FunctionDef(name=name)
            | ast.Assign(targets=[ast.Name(id=name)])
            | ast.If(test=ast.Name(id=name) | ast.Attribute(attr=name))
            | ast.Expr(value=ast.Call(func=ast.Name(id=name)))
        ):
            return name
    return ""


def _is_alias(node: ast.AST) -> bool:
    """A name for a type: ``Board = tuple[int, ...] | None``, however it is declared."""
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.annotation).endswith("TypeAlias")
    name = _name(node)
    is_camel_case = name[:1].isupper() and not name.isupper()
    return type(node).__name__ == "TypeAlias" or (isinstance(node, ast.Assign) and is_camel_case)
