"""A file as the edits see it: its lines, and the syntax tree of every part that has no syntax error."""

import ast
import warnings
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

from grader.repair.edits.patches import Patch, patched
from grader.source.blocks import Block, cell_ranges, top_level_blocks

Kind = TypeVar("Kind", bound=ast.AST)


class ParsedFile:
    def __init__(self, path: str, text: str, cells: Sequence[int] = ()) -> None:
        """``cells`` are the lines at which a notebook's cells start."""
        self.path, self.lines = path, text.split("\n")
        self.tree = ast.Module([], [])
        self._by_kind: dict[type, list[Any]] = {}
        self.errors: list[tuple[SyntaxError, int, int]] = []
        """Each syntax error, with the first and the last of the lines that must be read to find it."""
        for first, last in cell_ranges(len(self.lines), cells):
            self._read(first, last)

    def _read(self, first: int, last: int) -> None:
        if isinstance(whole := self.parse(first, last), ast.Module):
            self.tree.body += whole.body
            return
        # A part runs from one definition to the next, so that it includes any lines of the body that have
        # slipped to the margin. A whole definition may have slipped too, out of the class above it, so an
        # error is looked for from the start of the part above.
        blocks = top_level_blocks(self.lines, first, last)
        starts = [first, *(block.first for block in blocks[1:] if _is_definition(block))]
        above = first
        for start, after in pairwise([*starts, last + 1]):
            if isinstance(part := self.parse(start, after - 1), ast.Module):
                self.tree.body += part.body
                above = start
            else:
                self.errors.append((part, above, after - 1))
                above = after

    def parse(self, first: int, last: int, patch: Patch | None = None) -> ast.Module | SyntaxError:
        """Compiling finds more than parsing does, such as a ``return`` outside any function."""
        text = "\n" * (first - 1) + patched(self.lines, patch or {}, first, last) + "\n"
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # Given the file's real name, Python would take an error's text and columns from the disk.
                compile(tree := ast.parse(text), "<unknown>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error
        return tree

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """Every node of the file in reading order, each with the node that holds it."""
        parents: dict[ast.AST, ast.AST] = {}

        def visit(parent: ast.AST) -> None:
            for node in ast.iter_child_nodes(parent):
                parents[node] = parent
                visit(node)

        visit(self.tree)
        return parents

    def every(self, kind: type[Kind]) -> list[Kind]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [node for node in self.parents if isinstance(node, kind)]
        return self._by_kind[kind]

    def around(self, node: ast.AST, kind: type[Kind]) -> Kind | None:
        """The innermost node of this kind that holds the node."""
        while node in self.parents:
            if isinstance(node := self.parents[node], kind):
                return node
        return None

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statement and those beside it, at the same depth."""
        blocks = (getattr(self.parents[statement], name, ()) for name in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if isinstance(block, list) and statement in block)

    def is_called(self, node: ast.AST) -> bool:
        parent = self.parents[node]
        return isinstance(parent, ast.Call) and parent.func is node

    def starts_line(self, statement: ast.stmt) -> bool:
        return not self.lines[statement.lineno - 1].encode()[: statement.col_offset].strip()


def _is_definition(block: Block) -> bool:
    heading = block.lines[0]
    return heading.indent == 0 and (heading.is_decorator or heading.defined_name is not None)


def inside(root: ast.AST, kind: type[Kind]) -> list[Kind]:
    return [node for node in ast.walk(root) if isinstance(node, kind)]


def name_of(node: ast.AST) -> str:
    """The name that a node uses or defines: ``b`` for ``a.b``. Empty for any other kind of node."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
            return name
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.keyword(arg=given) | ast.MatchAs(name=given) | ast.MatchStar(name=given):
            return given or ""
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
    return ""


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args)]


def takes_self(function: ast.FunctionDef) -> bool:
    return parameters(function)[:1] == ["self"]


def is_property(function: ast.FunctionDef) -> bool:
    return any(name_of(decorator).endswith("property") for decorator in function.decorator_list)
