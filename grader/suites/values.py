"""The constants and exception classes of a solution, which a test may judge or rely on."""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from grader.source.imports import imported_paths
from grader.source.names import assigned_names, globals_read, mentioned_names
from grader.source.statements import ASSIGNMENTS, FUNCTIONS, IMPORTS

_EXCEPTION_ENDINGS = ("Error", "Exception", "Warning")


def values_in(texts: Iterable[str]) -> dict[str, ast.stmt]:
    """The statement that sets each constant, and that of each class of exceptions."""
    found: dict[str, ast.stmt] = {}
    for node in _statements(texts):
        if isinstance(node, ASSIGNMENTS) and node.value:
            found |= dict.fromkeys(assigned_names(node), node)
        elif isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base) for base in node.bases]
            if any(base.endswith(_EXCEPTION_ENDINGS) or base in found for base in bases):
                found[node.name] = node
    return found


def as_handed_out(skeleton: Iterable[str]) -> dict[str, str]:
    """The source of those that a skeleton has finished, and that no code is meant to change."""
    return {
        name: ast.unparse(node)
        for name, node in values_in(skeleton).items()
        if (_has_no_methods(node) if isinstance(node, ast.ClassDef) else name.isupper() and _is_literal(node))
    }


def names_used(tests: Iterable[str], defined: Mapping[str, Collection[str]]) -> list[str]:
    """Of the names that each module defines, those that these files use. Importing one is no use of it."""
    paths: set[str] = set()
    for tree in map(ast.parse, tests):
        pairs = [*imported_paths(node for node in ast.walk(tree) if isinstance(node, IMPORTS))]
        imported, read = dict(pairs), {name for node in tree.body for name in globals_read(node)}
        paths.update(f"{module}.{name}" for star, module in pairs if star == "*" for name in read)
        for node in ast.walk(tree):
            first, dot, rest = _dotted(node).partition(".")
            if first in imported:
                paths.add(imported[first] + dot + rest)
    return [name for module, names in defined.items() for name in names if f"{module}.{name}" in paths]


def _dotted(node: ast.AST) -> str:
    """``bake.MINUTES``, also for ``hasattr(bake, "MINUTES")``."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name):
            return f"{_dotted(owner)}.{name}"
        case ast.Call(
            func=ast.Name(id="hasattr" | "getattr"), args=[owner, ast.Constant(value=str(name)), *_]
        ):
            return f"{_dotted(owner)}.{name}"
    return ""


def _statements(texts: Iterable[str]) -> Iterator[ast.stmt]:
    for text in texts:
        with suppress(SyntaxError):  # a skeleton may be left unfinished on purpose
            yield from ast.parse(text).body


def _has_no_methods(node: ast.ClassDef) -> bool:
    return not any(isinstance(member, FUNCTIONS) for member in node.body)


def _is_literal(node: ast.stmt) -> bool:
    """One with a value in it. ``None``, ``...`` and ``[]`` wait to be filled in."""
    value = node.value if isinstance(node, ASSIGNMENTS) else None
    if value is None or mentioned_names(value):
        return False
    return any(isinstance(each, ast.Constant) and each.value not in (None, ...) for each in ast.walk(value))
