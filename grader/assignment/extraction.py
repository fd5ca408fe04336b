"""Cutting one definition out of ``checks.py``, with only the helpers that it names.

That is all that goes to a child or into a self-check. The cases, and whatever works out right answers, stay.
"""

import ast
import copy
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.full_names import LIBRARY, FullNames, dotted_uses, grader_module, name_in_grader
from grader.errors import RubricError
from grader.source.names import (
    bound_names,
    changed_names,
    globals_read,
    root_name,
)
from grader.source.slicing import Names, needed_statements
from grader.source.statements import (
    ASSIGNMENTS,
    DEFINITIONS,
    IMPORTS,
    first_line,
    is_star_import,
    one_name_each,
)

# The names of grader.checks that a child has, and the modules that hold them there.
_IN_THE_CHILD = {
    "Student": "grader.runner.student",
    "Work": "grader.runner.work",
    "fail": "grader.runner.signals",
    "skip": "grader.runner.signals",
}


class ChecksFile:
    def __init__(self, path: Path, secret: Collection[str], in_the_child: Mapping[str, str]) -> None:
        """``secret`` are the modules that a student's process does not have: the solution and the cases.

        ``in_the_child`` has further names of ``grader.checks`` that a child has, each with its module there.
        """
        self.path, self._secret = path, secret
        self._in_the_child = {**_IN_THE_CHILD, **in_the_child}
        self._text = read_text(path)
        tree = ast.parse(self._text, str(path))
        self._functions = {first_line(node): node for node in tree.body if isinstance(node, ast.FunctionDef)}
        self.checks: list[ast.FunctionDef] = []
        """The bodies, without those of an ``also``."""
        self._bases: dict[ast.ClassDef, list[str]] = {}
        """The full names of each class's bases."""
        full_names = FullNames()
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                if any(map(full_names.is_check_decorator, node.decorator_list)):
                    self.checks.append(node)
                node.decorator_list = [d for d in node.decorator_list if not full_names.makes_a_body(d)]
            elif isinstance(node, ast.ClassDef):
                self._bases[node] = [full_names.of(base) for base in node.bases]
            full_names.follow(node)
        statements = [part for node in tree.body for part in one_name_each(_Bare().visit(node))]
        imports = (node for each in statements for node in ast.walk(each) if isinstance(node, IMPORTS))
        modules = {name for node in imports if grader_module(node) for name in bound_names(node)}
        self._names = {node: _names_of(node, modules) for node in statements if not _is_future_import(node)}

    def function_at(self, line: int) -> ast.FunctionDef | None:
        return self._functions.get(line)

    def last_subclass_of(self, base: str) -> ast.ClassDef | None:
        """``base`` is the name of a class in ``grader.checks``."""
        subclasses: set[str] = set()
        last = None
        for node, bases in self._bases.items():
            is_direct = any(name_in_grader(each) == base for each in bases)
            if is_direct or any(ast.unparse(each) in subclasses for each in node.bases):
                subclasses.add(node.name)
                last = node
        return last

    def cut(self, root: ast.stmt, also: Iterable[str] = ()) -> ast.Module:
        """The root comes last. Its lines keep their numbers."""
        wanted = {"*", *self._names[root].uses, *also}
        others = {node: names for node, names in self._names.items() if node is not root}
        chosen = [*needed_statements(wanted, others), root]
        used = wanted.union(*(self._names[node].uses for node in chosen))
        module = ast.Module([part for node in chosen for part in self._for_the_child(node, chosen, used)], [])
        for node in ast.walk(module):
            for package in _imported_packages(node):
                if package in self._secret:
                    raise self._fault(node, root, f"{package}.py")
        return ast.fix_missing_locations(module)

    def definitions_of(self, names: Collection[str]) -> str:
        """The source of those that are functions or classes here, with all that they need."""
        defined = {node.name for node in self._names if isinstance(node, DEFINITIONS)}
        needed = needed_statements(defined.intersection(names), self._names)
        return self.source_of(ast.Module(list(needed), [])) if needed else ""

    def source_of(self, module: ast.Module) -> str:
        """What ``cut`` gave, as text that runs on every Python that the file itself runs on."""
        return ast.unparse(_AsWritten(self._text).visit(copy.deepcopy(module)))

    def _for_the_child(self, node: ast.stmt, chosen: Sequence[ast.stmt], used: set[str]) -> list[ast.stmt]:
        """One of the ``chosen`` statements, as the child runs it. A child has no ``grader.checks``."""
        if not isinstance(node, IMPORTS):
            return [self._with_inner_imports_for_the_child(node, chosen, used)]
        packages = _imported_packages(node)
        if "grader" not in packages:
            return [] if is_star_import(node) and packages[0] in self._secret else [node]
        if grader_module(node):
            return [self._module_for_the_child(node, chosen)]
        aliases = node.names
        if is_star_import(node):
            aliases = [ast.alias(name) for name in (*self._in_the_child, "reference") if name in used]
        return [self._import_for_the_child(alias, node) for alias in aliases]

    def _with_inner_imports_for_the_child(
        self, statement: ast.stmt, chosen: Sequence[ast.stmt], used: set[str]
    ) -> ast.stmt:
        """An import of the grader may stand under a ``try``, or inside a body."""
        if not any("grader" in _imported_packages(node) for node in ast.walk(statement)):
            return statement
        # With its imports gone, what a function takes from them shows among the globals that it uses.
        users = [_with_grader_imports_replaced(each, lambda inner: []) for each in chosen]
        mentioned = {root_name(use) for each in users for use in dotted_uses(each)}

        def rewritten(inner: ast.stmt) -> list[ast.stmt]:
            singles = [each for each in one_name_each(inner) if mentioned.issuperset(bound_names(each))]
            return [part for each in singles for part in self._for_the_child(each, users, used)]

        return _with_grader_imports_replaced(statement, rewritten)

    def _import_for_the_child(self, alias: ast.alias, original: ast.stmt) -> ast.stmt:
        if alias.name not in self._in_the_child:
            raise self._fault(original, None, alias.name)
        return ast.copy_location(ast.ImportFrom(self._in_the_child[alias.name], [alias], 0), original)

    def _module_for_the_child(
        self, node: ast.Import | ast.ImportFrom, chosen: Sequence[ast.stmt]
    ) -> ast.stmt:
        """A class that stands for the imported module, and holds the names that are taken from it.

        For ``from grader import checks`` and ``checks.fail(...)``, that is::

            class checks:
                from grader.runner.signals import fail
        """
        (name,), module = bound_names(node), grader_module(node)
        members = set()
        for use in (each for statement in chosen for each in dotted_uses(statement)):
            if root_name(use) != name:
                continue
            full_name = module + ast.unparse(use).removeprefix(name)
            if not full_name.startswith(f"{LIBRARY}."):
                raise self._fault(node, None, ast.unparse(use))
            members.add(full_name.split(".")[2])
        body = [self._import_for_the_child(ast.alias(member), node) for member in sorted(members)]
        if module == "grader":
            body = [_class("checks", body, node)]
        return _class(name, body, node)

    def _fault(self, node: ast.AST, root: ast.stmt | None, what: str) -> RubricError:
        user = root.name if isinstance(root, DEFINITIONS) else "a body"
        return RubricError(
            f"{self.path}, line {getattr(node, 'lineno', 1)}: {user} runs beside the student's code, "
            f"so it cannot use {what}. Reach their work through student, and pass anything else in the cases."
        )


def _with_grader_imports_replaced(
    statement: ast.stmt, replacement: Callable[[ast.stmt], list[ast.stmt]]
) -> ast.stmt:
    """A copy, in which each import of the grader inside the statement has given way."""

    def replaced(inner: Any) -> list[Any]:
        if "grader" in _imported_packages(inner):
            return replacement(inner) or [ast.copy_location(ast.Pass(), inner)]
        return [inner]

    statement = copy.deepcopy(statement)
    for node in list(ast.walk(statement)):
        for name, block in ast.iter_fields(node):
            if isinstance(block, list):
                setattr(node, name, [part for inner in block for part in replaced(inner)])
    return statement


def _class(name: str, body: list[ast.stmt], place: ast.stmt) -> ast.stmt:
    (definition,) = ast.parse(f"class {name}: pass").body
    assert isinstance(definition, ast.ClassDef)
    definition.body = body or definition.body
    return ast.copy_location(definition, place)


class _Bare(ast.NodeTransformer):
    """Takes off what only the author needs: docstrings and annotations."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) and node.body[1:]:
            del node.body[0]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        # A dataclass needs an annotation, but text will do.
        node.annotation = ast.copy_location(ast.Constant(ast.unparse(node.annotation)), node)
        return self.generic_visit(node)


class _AsWritten(ast.NodeTransformer):
    """Keeps the author's text for what ``ast.unparse`` may write in a syntax that only later Pythons read."""

    def __init__(self, text: str) -> None:
        self._text = text

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return ast.Name(f"({ast.get_source_segment(self._text, node)})")

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        """As an index, ``(*a, b)`` would lose its brackets."""
        kinds = set(map(type, node.elts))
        if ast.Starred in kinds and ast.Slice not in kinds:
            return ast.Name(f"({ast.get_source_segment(self._text, node)})")
        return self.generic_visit(node)


def _is_future_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _imported_packages(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [(node.module or "").partition(".")[0]]
    return []


def _names_of(statement: ast.stmt, grader_modules: set[str]) -> Names:
    provides = set(bound_names(statement))
    if is_star_import(statement):
        provides.add("*")
    elif not provides or not isinstance(statement, DEFINITIONS + ASSIGNMENTS):
        # As in ``TABLE[key] = value``, or a loop that appends. But ``checks.unseen(...)`` is no change to
        # ``checks``, or the cases that it makes would go with every body that calls ``checks.fail()``.
        provides |= changed_names(statement) - grader_modules
    return Names(provides, globals_read(statement))
