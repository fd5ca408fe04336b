"""Cutting one definition out of ``checks.py``, with only the helpers that it names.

That is all that goes to a child or into a self-check. The cases, and whatever works out right answers, stay.
"""

import ast
import copy
import symtable
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.documents import read_text
from grader.errors import RubricError
from grader.source.names import changed_names

# The names of grader.checks that a child has, and the modules that hold them there.
_IN_THE_CHILD = {
    "Student": "grader.runner.student",
    "Work": "grader.runner.work",
    "fail": "grader.runner.signals",
    "skip": "grader.runner.signals",
}
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class _Statement:
    node: ast.stmt
    binds: frozenset[str | None]
    reads: frozenset[str]


class ChecksFile:
    def __init__(self, path: Path, secret: Collection[str], in_the_child: Mapping[str, str]) -> None:
        """``secret`` are the modules that a student's process does not have: the solution and the cases.

        ``in_the_child`` has further names of ``grader.checks`` that a child has, each with its module there.
        """
        self.path, self._secret = path, secret
        self._in_the_child = {**_IN_THE_CHILD, **in_the_child}
        self._text = read_text(path)
        tree = ast.parse(self._text, str(path))
        self.checks = [node for node in tree.body if isinstance(node, ast.FunctionDef) and _is_check(node)]
        """The bodies, without those of an ``also``."""
        self._first_lines = {
            min([node.lineno, *(each.lineno for each in node.decorator_list)]): node
            for node in tree.body
            if isinstance(node, ast.FunctionDef)
        }
        self._statements = [
            _analysed(part) for node in tree.body for part in _one_name_each(_Bare().visit(node))
        ]

    def function_at(self, line: int) -> ast.FunctionDef | None:
        return self._first_lines.get(line)

    def last_subclass_of(self, base: str) -> ast.ClassDef | None:
        """``base`` is the name of a class in ``grader.checks``."""
        family, last = {base}, None
        for node in (each.node for each in self._statements):
            if isinstance(node, ast.ClassDef) and any(ast.unparse(each) in family for each in node.bases):
                family.add(node.name)
                last = node
        return last

    def cut(self, root: ast.stmt, also: Iterable[str] = ()) -> ast.Module:
        """The root comes last. Its lines keep their numbers."""
        first = next(each for each in self._statements if each.node is root)
        names, chosen = {"*", *first.reads, *also}, []
        while more := [s for s in self._statements if s.binds & names and s is not first and s not in chosen]:
            chosen += more
            names.update(*(each.reads for each in more))
        nodes = [each.node for each in self._statements if each in chosen]
        module = ast.Module(
            [part for node in (*nodes, root) for part in self._for_the_child(node, names)], []
        )
        for node in ast.walk(module):
            if secret := next((name for name in _imported(node) if name in self._secret), None):
                raise self._fault(node, root, f"{secret}.py")
        return module

    def source_of(self, module: ast.Module) -> str:
        """What ``cut`` gave, as text that runs on every Python that the file itself runs on."""
        return ast.unparse(_AsWritten(self._text).visit(copy.deepcopy(module)))

    def _for_the_child(self, node: ast.stmt, names: Collection[str]) -> Iterator[ast.stmt]:
        is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        if not any(name == "grader" for name in _imported(node)):
            if not (is_star and next(_imported(node)) in self._secret):
                yield node
            return
        assert isinstance(node, (ast.Import, ast.ImportFrom))
        starred = [ast.alias(name) for name in (*self._in_the_child, "reference") if name in names]
        for alias in starred if is_star else node.names:
            if alias.name not in self._in_the_child:
                raise self._fault(node, None, alias.name)
            moved = ast.ImportFrom(self._in_the_child[alias.name], [alias], 0)
            yield ast.fix_missing_locations(ast.copy_location(moved, node))

    def _fault(self, node: ast.AST, root: ast.stmt | None, what: str) -> RubricError:
        user = f"{root.name}" if isinstance(root, _DEFINITIONS) else "a body"
        return RubricError(
            f"{self.path}, line {getattr(node, 'lineno', 1)}: {user} runs beside the student's code, "
            f"so it cannot use {what}. Reach their work through student, and pass anything else in the cases."
        )


def _is_check(node: ast.FunctionDef) -> bool:
    return any(_decorator_name(each) == "check" for each in node.decorator_list)


def _decorator_name(node: ast.expr) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


class _Bare(ast.NodeTransformer):
    """Takes off what only the author needs: the check's decorator, docstrings and annotations."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [
            d
            for d in node.decorator_list
            if _decorator_name(d) not in ("check", "also", "corners", "fallback")
        ]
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


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        is_future = node.module == "__future__"
        return [
            ast.copy_location(ast.ImportFrom(node.module, [n], node.level), node)
            for n in node.names
            if not is_future
        ]
    return [node]


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield (node.module or "").partition(".")[0]


def _analysed(node: ast.stmt) -> _Statement:
    table = symtable.symtable(ast.unparse(node), "checks.py", "exec")
    binds: set[str | None] = {
        each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()
    }
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    elif not isinstance(node, (*_DEFINITIONS, ast.Assign, ast.AnnAssign)) or not binds:
        binds |= changed_names(node)  # as in ``TABLE[key] = value``, or a loop that appends
    reads = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
    for scope in (scopes := table.get_children()):
        reads.update(each.get_name() for each in scope.get_symbols() if each.is_global())
        scopes += scope.get_children()
    return _Statement(node, frozenset(binds), frozenset(reads))
