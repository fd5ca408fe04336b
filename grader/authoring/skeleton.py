"""From a solution to its skeleton. Only what is known to be harmless is copied, so no solution code leaks."""

import ast
import copy
import io
import tokenize
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.runner.names import DEFINITIONS, IMPORTS, changed_names
from grader.suites.judged_function import FUNCTIONS, Function, does_work, functions_in, is_private

_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_Definition = Function | ast.ClassDef


class Skeletons:
    def __init__(self, solution: Mapping[str, str], tested: Collection[str]) -> None:
        """A private name stays if it is among those that are ``tested``."""
        self._texts = solution
        self._modules = {file: ast.parse(text) for file, text in solution.items()}
        statements = [node for module in self._modules.values() for node in module.body]
        bases = {
            name for node in statements for base in getattr(node, "bases", ()) for name in _names_in(base)
        }
        self._shown = {*tested, *bases}
        for node in (each for module in self._modules.values() for each in ast.walk(module)):
            # A signature's default, or a public constant, may rest on a private constant.
            if isinstance(node, FUNCTIONS) and self._is_shown(node.name):
                self._shown |= _names_in(node.args) & {
                    name for each in statements for name in _assigned(each)
                }
        for node in reversed(statements):
            if _assigned(node) and all(map(self._is_shown, _assigned(node))):
                self._shown |= _names_in(node) & {name for each in statements for name in _assigned(each)}
        self._stubs = {
            name.partition(".")[0] if node.name in _CONSTRUCTORS else node.name
            for module in self._modules.values()
            for name, node in functions_in(module)
        }
        self._functions = {node.name for node in statements if isinstance(node, FUNCTIONS)}
        self.left_out = {name for node in statements for name in _bound(node) if not self._is_shown(name)}
        """The top-level names that the skeleton lacks."""
        variables = {name for node in statements for name in _assigned(node)}
        for node in statements:
            if not isinstance(node, (*DEFINITIONS, *IMPORTS)) and not _assigned(node) and not is_main(node):
                # Code that fills a table is part of the solution, and the empty table is of no use.
                filled = variables.intersection(changed_names(node)) | _stored_in(node) - variables
                self.left_out |= set() if _only_imports(node) else filled
        while (
            more := {name for node in statements if self._needs_work(node) for name in _assigned(node)}
            - self.left_out
        ):
            self.left_out |= more

    def text_of(self, file: str) -> str:
        return "\n".join(self._block(self._modules[file].body, self._texts[file], gap=2)) + "\n"

    def graded_in(self, file: str) -> list[str]:
        """The functions and classes for the rubric's [files]."""
        definitions = (node for node in self._modules[file].body if isinstance(node, DEFINITIONS))
        return list(dict.fromkeys(node.name for node in definitions if self._is_shown(node.name)))

    def _is_shown(self, name: str) -> bool:
        return not is_private(name) or name in self._shown

    def _is_filled_later(self, node: ast.stmt) -> bool:
        return not node.col_offset and not self.left_out.isdisjoint(_assigned(node))

    def _needs_work(self, node: ast.AST) -> bool:
        """Whether it holds logic, or could not run until the student has written something."""
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        return (
            bool(_names_in(node) - _stored_in(node) & self.left_out)
            or any(_names_in(call) & self._stubs for call in calls)
            or any(isinstance(each, ast.Lambda) for each in ast.walk(node))
        )

    def _block(self, body: Sequence[ast.stmt], text: str, gap: int) -> Iterator[str]:
        previous: ast.stmt | None = None
        for node in body:
            if lines := self._statement(node, text, is_first=node is body[0]):
                if isinstance(node, DEFINITIONS) or isinstance(previous, DEFINITIONS):
                    yield from [""] * gap if previous else ()
                elif previous and node.lineno > (previous.end_lineno or 0) + 1:
                    yield ""
                yield from lines
                previous = node

    def _statement(self, node: ast.stmt, text: str, is_first: bool) -> list[str]:
        if isinstance(node, DEFINITIONS):
            return self._definition(node, text) if self._is_shown(node.name) else []
        if isinstance(node, ast.ImportFrom) and any(alias.name in self.left_out for alias in node.names):
            names = [alias for alias in node.names if alias.name not in self.left_out]
            return [ast.unparse(ast.ImportFrom(node.module, names, node.level))] if names else []
        if isinstance(node, ast.Assign) and _assigned(node) == ["__all__"]:
            return [] if set(_strings_in(node)) & self.left_out else [_source(node, text)]
        is_constant = _assigned(node) and not self._needs_work(node) and not self._is_filled_later(node)
        is_kept = (is_constant and all(map(self._is_shown, _assigned(node)))) or _only_imports(node)
        return [_source(node, text)] if is_kept or (is_first and _is_docstring(node)) else []

    def _definition(self, node: _Definition, text: str) -> list[str]:
        margin, first = _margin(node, text), node.body[0]
        inside = _margin(first, text) if first.lineno > node.lineno else margin + "    "
        decorators = [
            f"{margin}@{ast.get_source_segment(text, each)}"
            for each in node.decorator_list
            if not self._needs_work(each) and ast.unparse(each).partition("(")[0] not in self._functions
        ]
        if isinstance(node, ast.ClassDef):
            body = list(self._block(node.body, text, gap=1)) if first.lineno > node.lineno else []
        else:
            body = [inside + str(ast.get_source_segment(text, first))] if _is_docstring(first) else []
            is_abstract = any("NotImplemented" in ast.unparse(each) for each in node.body[len(body) :])
            body += [f"{inside}raise NotImplementedError"] if does_work(node) or is_abstract else []
        return [*decorators, margin + self._header(node, text), *(body or [f"{inside}pass"])]

    def _header(self, node: _Definition, text: str) -> str:
        if isinstance(node, FUNCTIONS) and any(
            map(self._needs_work, filter(None, (node.args, node.returns)))
        ):
            return self._cleaned_header(node)
        lines = str(ast.get_source_segment(text, node)).split("\n")
        depth = 0
        for token in tokenize.generate_tokens(io.StringIO("\n".join(lines)).readline):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
                if token.string == ":" and not depth:
                    break
        row, column = token.end
        return "\n".join([*lines[: row - 1], lines[row - 1][:column]])

    def _cleaned_header(self, function: Function) -> str:
        """Without the annotations and defaults that name what the skeleton lacks."""
        node = copy.deepcopy(function)
        node.body, node.decorator_list = [ast.Pass()], []
        node.returns = None if node.returns and self._needs_work(node.returns) else node.returns
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg) and each.annotation and self._needs_work(each.annotation):
                each.annotation = None
        defaults: list[ast.expr | None]
        for defaults in (node.args.defaults, node.args.kw_defaults):  # type: ignore[assignment]
            defaults[:] = [
                ast.Constant(None) if each and self._needs_work(each) else each for each in defaults
            ]
        return ast.unparse(node).rpartition("\n")[0]


def _source(node: ast.stmt, text: str) -> str:
    return _margin(node, text) + str(ast.get_source_segment(text, node))


def _margin(node: ast.stmt, text: str) -> str:
    line = text.split("\n")[node.lineno - 1]
    return line[: len(line) - len(line.lstrip())]


def _names_in(node: ast.AST) -> set[str]:
    return {getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node)} - {""}


def _stored_in(node: ast.AST) -> set[str]:
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }


def _strings_in(node: ast.AST) -> list[object]:
    return [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]


def _assigned(node: ast.AST) -> list[str]:
    """The names that a plain assignment binds. One to an item or an attribute binds none."""
    if not isinstance(node, _ASSIGNMENTS):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    nodes = [each for target in targets for each in ast.walk(target)]
    is_plain = not any(isinstance(each, (ast.Subscript, ast.Attribute)) for each in nodes)
    return [each.id for each in nodes if isinstance(each, ast.Name) and is_plain]


def _bound(node: ast.stmt) -> list[str]:
    return [node.name] if isinstance(node, DEFINITIONS) else _assigned(node)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def is_main(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in _strings_in(node.test)


def _only_imports(node: ast.stmt) -> bool:
    """An import, or an ``if`` or ``try`` that chooses between imports."""

    def is_simple(each: ast.AST) -> bool:
        is_fallback = isinstance(each, ast.Assign) and isinstance(each.value, ast.Constant)
        return is_fallback or isinstance(each, (*IMPORTS, ast.If, ast.Try, ast.Pass))

    inner = [each for each in ast.walk(node) if isinstance(each, ast.stmt)]
    return (
        not is_main(node) and all(map(is_simple, inner)) and any(isinstance(each, IMPORTS) for each in inner)
    )
