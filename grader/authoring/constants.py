"""Versions of each graded function that do no work: they return a constant, their argument, or nothing."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from grader.authoring.mutants import Change, Mutant, normal_form
from grader.compare.base import comparison_of
from grader.compare.equal import Equal, accepted
from grader.model.module_names import is_script
from grader.model.plan import Plan
from grader.runner.values import unpack

_CONSTANTS = ("True", "False", "0", "1", "-1", "[]")


def idle_versions(plan: Plan, function: str) -> Iterator[tuple[Mutant, bool]]:
    """Each with whether its answer is constant. One that hands back its argument may be partly right."""
    if is_script(function):
        return
    owner, _, method = function.partition(".")
    file = next(wanted.file for wanted in plan.outline.wanted if wanted.name == owner)
    node = _find(ast.parse(plan.reference[file]), owner)
    is_constructor = isinstance(node, ast.ClassDef) and not method
    node = _find(node, method or "__init__") if isinstance(node, ast.ClassDef) else node
    if not isinstance(node, ast.FunctionDef) or _is_constant(node):
        return
    bodies = {"pass": True}
    if not is_constructor:
        bodies |= {
            normal_form(f"return {value}"): True for value in (*_CONSTANTS, *_commonest(plan, function))
        }
        arguments = node.args.args[1:] if method else node.args.args
        bodies |= {f"return {each.arg}": False for each in arguments}
    lines, first = plan.reference[file].split("\n"), node.body[0]
    for body, is_constant in bodies.items():
        line = lines[first.lineno - 1][: first.col_offset] + body
        text = "\n".join([*lines[: first.lineno - 1], line, *lines[node.end_lineno :]])
        name = f"{owner}.__init__" if is_constructor else function
        yield Mutant(Change(file, name, "...", body), node.lineno, text), is_constant


def _find(parent: ast.Module | ast.ClassDef, name: str) -> ast.stmt | None:
    return next((node for node in reversed(parent.body) if getattr(node, "name", None) == name), None)


def _is_constant(node: ast.FunctionDef) -> bool:
    """Where the right answer never varies, a constant is right."""
    statements = node.body[1:] if ast.get_docstring(node) else node.body
    values = [getattr(each, "value", None) for each in statements if isinstance(each, (ast.Return, ast.Pass))]
    return len(values) == len(statements) and all(isinstance(each, ast.Constant | None) for each in values)


def _commonest(plan: Plan, function: str) -> Iterator[str]:
    """For each body, the plain answer that is right most often."""

    def refuse(data: object) -> None:
        raise ValueError

    for body in (body for check in plan.checks if check.function == function for body in check.bodies):
        if isinstance(comparison_of(body), Equal):
            with suppress(ValueError):
                answers = Counter(repr(unpack(each, refuse)) for q in body.questions for each in accepted(q))
                ast.literal_eval(commonest := answers.most_common(1)[0][0])
                if commonest != "None":
                    yield commonest
