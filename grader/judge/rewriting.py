"""Rewriting a statement of the reference so that it can run inside a student's work.

It then reaches globals and fields through names that ``grader.runner.excerpts`` supplies:

    count += step(self.items)      becomes      _names.count += _names.step(_seen(self).items)
"""

import ast
import copy
from collections.abc import Collection, Set

from grader.runner import bytecode
from grader.source.names import global_references, root_name
from grader.source.statements import FUNCTIONS


def rewritten_bytecode(
    statement: ast.stmt, name: str, real: Set[str], watched: Collection[str], is_counted: bool
) -> str:
    """For the stand-in ``name``. ``real`` are builtins to leave alone, and ``watched`` are fields."""
    statement = copy.deepcopy(statement)
    # A function that calls itself does so directly, or its stack would be twice as deep.
    is_direct = isinstance(statement, FUNCTIONS) and statement.name == name
    direct = {"_module", *real, *([name] if is_direct else ())}
    routed = {node for node in global_references(statement) if node.id not in direct}
    for node in ast.walk(statement):
        if isinstance(node, FUNCTIONS):
            inner = list(ast.walk(node))
            declared = {key for each in inner if isinstance(each, ast.Global) for key in each.names}
            routed.update(each for each in inner if isinstance(each, ast.Name) and each.id in declared)
    rewritten = ast.fix_missing_locations(_Rewriter(routed, watched).visit(statement))
    return bytecode.pack(
        f"from __future__ import annotations\n{ast.unparse(rewritten)}", "stand-in", is_counted
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, routed: Collection[ast.Name], watched: Collection[str]) -> None:
        self._routed, self._watched = routed, watched
        self._class = self._instance = ""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Attribute(ast.Name("_names"), node.id, node.ctx) if node in self._routed else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in self._watched or f"_{self._class}{node.attr}" in self._watched:
            node.value = ast.Call(ast.Name("_seen"), [node.value], [])
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """A dataclass reads the text of an annotation."""
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        """A pattern can hold no call."""
        return _Rewriter(self._routed, ()).generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer, self._class = self._class, node.name
        for member in node.body:
            if isinstance(member, FUNCTIONS) and member.args.args and not outer:
                _spell_out_super(member, node.name)
        self.generic_visit(node)
        self._class = outer
        return node


def _spell_out_super(method: ast.FunctionDef | ast.AsyncFunctionDef, owner: str) -> None:
    """A bare ``super()`` would refuse an object of the student's class."""
    for node in ast.walk(method):
        if isinstance(node, ast.Call) and root_name(node.func) == "super" and not node.args:
            node.args = [ast.Attribute(ast.Name("_names"), owner), ast.Name(method.args.args[0].arg)]
