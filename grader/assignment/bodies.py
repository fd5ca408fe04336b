"""Reading the body of a check: which function it judges, and how to show its call to a student."""

import ast
import builtins
import copy
from collections.abc import Collection

from grader.games.interface import Interface

MOST_STEPS = 4

_QUESTIONS = {"has_lost": "isover", "is_drawn": "draw", "successors": "moves"}


def judged_by(body: ast.FunctionDef, game: Interface, wanted: Collection[str]) -> str | None:
    """What its ``return`` calls last, or else the one graded name that it uses."""
    last = body.body[-1]
    called = last.value.func if isinstance(last, ast.Return) and isinstance(last.value, ast.Call) else None
    if (name := _member("student", called)) in wanted:
        return name
    if (question := _member("game", called)) in _QUESTIONS:
        return game.graded_name(getattr(game, _QUESTIONS[question]))
    if isinstance(called, ast.Attribute) and isinstance(called.value, ast.Call):
        owner = _member("student", called.value.func)
        if owner in wanted and owner[0].isupper():
            return f"{owner}.{called.attr}"
    used = {name for node in ast.walk(body) if (name := _member("student", node)) in wanted}
    return used.pop() if len(used) == 1 else None


def call_template(body: ast.FunctionDef, fields: Collection[str], game: Interface) -> str | None:
    """What a student would type to do as the body does, with ``{field}`` for each field.

    None for a longer body that they could not paste: one that names a helper of its own, say.
    """
    *steps, last = copy.deepcopy(body.body)
    if not isinstance(last, ast.Return) or last.value is None:
        return None
    names = [node for node in ast.walk(ast.Module([*steps, last], [])) if isinstance(node, ast.Name)]
    known = {
        "student",
        "game",
        *fields,
        *dir(builtins),
        *(n.id for n in names if isinstance(n.ctx, ast.Store)),
    }
    if steps and (len(steps) > MOST_STEPS or any(name.id not in known for name in names)):
        return None
    # A field that is used twice may be changed in between, so it keeps its name.
    named = [field for field in fields if steps and sum(name.id == field for name in names) > 1]
    as_typed = _AsTyped([field for field in fields if field not in named], game)
    lines = [f"{field} = \ue000{field}\ue001" for field in named]
    text = "\n".join(lines + [ast.unparse(as_typed.visit(node)) for node in (*steps, last.value)])
    return text.replace("{", "{{").replace("}", "}}").replace("\ue000", "{").replace("\ue001", "}")


def _member(owner: str, node: ast.AST | None) -> str:
    """``minimax`` for ``student.minimax``."""
    is_member = (
        isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == owner
    )
    return node.attr if is_member and isinstance(node, ast.Attribute) else ""


class _AsTyped(ast.NodeTransformer):
    def __init__(self, fields: Collection[str], game: Interface) -> None:
        self._fields, self._game = fields, game

    def visit_Name(self, node: ast.Name) -> ast.AST:
        # Private-use characters stand for the braces until those of the code itself have been doubled.
        return ast.Name(f"\ue000{node.id}\ue001") if node.id in self._fields else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if name := _member("student", node):
            return ast.Name(self._game.renamed.get(name, name))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        method, game = _member("game", node.func), self._game
        self.generic_visit(node)
        if method in ("new", "reach"):
            arguments = node.args[method == "reach" :]
            return ast.Call(ast.Name(game.state), arguments, []) if game.state else arguments[0]
        if method == "toy":
            return ast.Call(ast.Name("Toy"), node.args, [])
        if method == "successors":
            return ast.Name(game.code_for_moves(ast.unparse(node.args[0])))
        if method in _QUESTIONS:
            name = getattr(game, _QUESTIONS[method])
            return (
                ast.Call(ast.Attribute(node.args[0], name), [], [])
                if game.state
                else ast.Call(ast.Name(name), node.args, [])
            )
        return node
