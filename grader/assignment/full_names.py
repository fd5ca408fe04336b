"""What the names in a ``checks.py`` stand for, however it imports them. The file is read, and not run."""

import ast
from collections.abc import Iterator

from grader.source.names import assigned_names, bound_names, global_references
from grader.source.statements import DEFINITIONS, is_star_import

LIBRARY = "grader.checks"


class FullNames:
    """What the file's names stand for, followed from top to bottom.

    After ``import grader.checks as gc``, the full name of ``gc.Game`` is ``grader.checks.Game``.
    """

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of(self, node: ast.AST) -> str:
        """A name of the file's own starts with ``__main__``, and one that it never binds stays as it is."""
        if isinstance(node, ast.Attribute):
            return f"{self.of(node.value)}.{node.attr}"
        return self._known.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def follow(self, statement: ast.stmt) -> None:
        """Take in what a top-level statement binds."""
        bound = {name: f"__main__.{name}" for name in bound_names(statement)}
        if isinstance(statement, ast.Assign) and (value := self.of(statement.value)):  # ``Base = gc.Game``
            bound |= dict.fromkeys(assigned_names(statement), value)
        elif isinstance(statement, (ast.FunctionDef, ast.Assign)) and self._mentions_check(statement):
            bound = dict.fromkeys(bound, f"{LIBRARY}.check")  # a wrapper, as ``partial(check, points=1)``
        elif not isinstance(statement, DEFINITIONS):
            for node in ast.walk(statement):  # An import may stand under a ``try`` or an ``if``.
                bound |= _full_names_imported(node)
        self._known |= bound

    def is_check_decorator(self, decorator: ast.expr) -> bool:
        return isinstance(decorator, ast.Call) and self._is_check(decorator.func)

    def makes_a_body(self, decorator: ast.expr) -> bool:
        """Whether it is ``@check(...)``, or a further body of a check, as ``@NAME.also(...)`` is."""
        if not isinstance(decorator, ast.Call):
            return False
        method = self.of(decorator.func).rpartition(".")[2]
        return method in ("also", "corners", "fallback") or self._is_check(decorator.func)

    def _is_check(self, node: ast.AST) -> bool:
        # Another of the author's modules may hand ``check`` on, so only this file's own names are ruled out.
        full_name = self.of(node)
        return full_name.rpartition(".")[2] == "check" and not full_name.startswith("__main__.")

    def _mentions_check(self, statement: ast.stmt) -> bool:
        return any(name_in_grader(self.of(use)) == "check" for use in dotted_uses(statement))


def name_in_grader(full_name: str) -> str:
    """The ``Game`` of ``grader.checks.Game``. A name with no module has come from a star import."""
    module, _, name = full_name.rpartition(".")
    return name if module.partition(".")[0] in ("grader", "") else ""


def _full_names_imported(node: ast.AST) -> dict[str, str]:
    """Each name that an import binds, with the full name of what it stands for."""
    found = {}
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            found[alias.asname or package] = alias.name if alias.asname else package
    elif isinstance(node, ast.ImportFrom) and not is_star_import(node):
        for alias in node.names:
            found[alias.asname or alias.name] = f"{node.module}.{alias.name}"
    return found


def grader_module(statement: ast.stmt) -> str:
    """The module that an import of one name binds, if that is ``grader`` or ``grader.checks``."""
    for full_name in _full_names_imported(statement).values():
        if full_name in ("grader", LIBRARY):
            return full_name
    return ""


def dotted_uses(statement: ast.stmt) -> Iterator[ast.expr]:
    """Each use of a global with the attributes that follow it, such as ``checks.fail``."""
    attributes = {node.value: node for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    for reference in global_references(statement):
        use: ast.expr = reference
        while use in attributes:
            use = attributes[use]
        yield use
