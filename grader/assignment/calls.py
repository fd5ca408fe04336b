"""The call that a student is shown for a case: a template made from the body, and then filled in."""

import ast
import builtins
import copy
import re
from collections.abc import Collection, Iterable, Mapping
from pprint import pformat
from string import Formatter
from typing import Any

from grader.assignment.definitions import Case
from grader.compare.pasting import WIDTH
from grader.model.domain import InPlanning

MOST_STEPS = 4
# These stand for a field's braces until those of the code itself have been doubled.
_OPEN, _CLOSE = "\ue000", "\ue001"

# What a field is called in a student's code, where that is not its own name.
_VARIABLES = {"made": "state"}


def call_template(
    body: ast.FunctionDef, fields: Collection[str], public: Collection[str], domain: InPlanning
) -> str | None:
    """What a student would type to do as the body does, with ``{field}`` for each field.

    None for a body that they could not paste: one that names a helper of its own, say. ``public`` are the
    other names that they can import.
    """
    *steps, last = copy.deepcopy(body.body)
    if not isinstance(last, ast.Return) or last.value is None:
        return None
    names = [node for node in ast.walk(ast.Module([*steps, last], [])) if isinstance(node, ast.Name)]
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    parameters = (node.arg for each in (*steps, last) for node in ast.walk(each) if isinstance(node, ast.arg))
    known = {"student", *public, *fields, *dir(builtins), *assigned, *parameters}
    if len(steps) > MOST_STEPS or any(name.id not in known for name in names):
        return None
    # A field that is used twice may be changed in between, so it keeps its name.
    named = [field for field in fields if steps and [name.id for name in names].count(field) > 1]
    as_typed = _AsTyped([field for field in fields if field not in named], domain)
    lines = [f"{field} = {_OPEN}{field}{_CLOSE}" for field in named]
    nodes = [as_typed.visit(node) for node in (*steps, last.value)]
    if any(getattr(each, "id", "") == "student" for node in nodes for each in ast.walk(node)):
        return None
    text = "\n".join(lines + list(map(ast.unparse, nodes)))
    return text.replace("{", "{{").replace("}", "}}").replace(_OPEN, "{").replace(_CLOSE, "}")


def member_of(owner: str, node: ast.AST) -> str:
    """``solve`` for ``student.solve`` or ``student["solve"]``, if the owner is ``student``. Or nothing."""
    match node:
        case (
            ast.Attribute(value=ast.Name(id=holder), attr=name)
            | ast.Subscript(value=ast.Name(id=holder), slice=ast.Constant(value=str(name)))
        ) if holder == owner:
            return name
    return ""


class _AsTyped(ast.NodeTransformer):
    def __init__(self, fields: Collection[str], domain: InPlanning) -> None:
        self._fields, self._domain = fields, domain

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(f"{_OPEN}{node.id}{_CLOSE}") if node.id in self._fields else node

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        if name := member_of("student", node):
            return ast.Name(self._domain.renamed.get(name, name))
        return self.generic_visit(node)

    visit_Subscript = visit_Attribute

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return self._domain.as_typed(node)


def fields_of(template: str) -> list[str]:
    return [field for _, field, _, _ in Formatter().parse(template) if field is not None]


def filled(template: str, case: Case, named: str = "") -> str:
    """Each ``{field}`` as the code that makes its value.

    While a line is too long, the longest field moves to a line of its own: ``state = ...``. The field
    ``named`` does so whatever its length, and comes first.
    """
    codes = {name: code_for(case[name]) for name in fields_of(template)}
    if not named and _fits(call := template.format(**codes)):
        return call
    movable = _movable(template, codes)
    moved = [named] if named in movable else []
    call = _with_variables(template, codes, moved)
    for name in sorted(movable, key=lambda name: -len(codes[name])):
        if not _fits(call) and name not in moved and len(codes[name]) > 2 * len(name):
            moved.append(name)
            call = _with_variables(template, codes, moved)
    order = sorted(moved, key=lambda name: (name != named, list(codes).index(name)))
    return "\n".join([*(_assignment(_VARIABLES.get(name, name), case[name]) for name in order), call])


def code_for(value: Any) -> str:
    return getattr(value, "__name__", None) or repr(value)


def _fits(call: str) -> bool:
    return all(len(line) <= WIDTH for line in call.split("\n"))


def _with_variables(template: str, codes: Mapping[str, str], moved: Iterable[str]) -> str:
    return template.format(**{**codes, **{name: _VARIABLES.get(name, name) for name in moved}})


def _movable(template: str, codes: Mapping[str, str]) -> list[str]:
    """The fields that stand as expressions, and whose variable would hide no name that the call uses."""
    try:
        tree = ast.parse(template.format(**{name: f"_field_{name}" for name in codes}))
    except SyntaxError:
        return []  # an author may show words in place of code
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    taken = names | set(re.findall(r"(?<![\w.])\w+(?=[(.])", " ".join(codes.values())))
    taken |= {code for name, code in codes.items() if code != name}
    return [name for name in codes if f"_field_{name}" in names and _VARIABLES.get(name, name) not in taken]


def _assignment(variable: str, value: Any) -> str:
    """A list or dictionary that is too long for one line takes several."""
    start, code = f"{variable} = ", code_for(value)
    if len(start + code) <= WIDTH or type(value) not in (list, dict):
        return start + code
    room = WIDTH - len(start)
    items = [f"{k!r}: {v!r}" for k, v in value.items()] if type(value) is dict else list(map(repr, value))
    if any(len(item) + 2 > room for item in items):
        return start + pformat(value, width=room, sort_dicts=False).replace("\n", f"\n{' ' * len(start)}")
    lines = items[:1]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 4 <= room:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return start + code[0] + f",\n {' ' * len(start)}".join(lines) + code[-1]
