"""From a solution to its skeleton. Only what is known to be harmless is copied, so no solution code leaks."""

import ast
import copy
import io
import tokenize
from collections.abc import Collection, Iterator, Mapping, Sequence, Set

from grader.model.module_names import is_package_main, top_name
from grader.source.blocks import margin_of
from grader.source.names import (
    assigned_names,
    changed_names,
    defined_names,
    mentioned_names,
    stored_names,
    targets_of,
)
from grader.source.slicing import Names, dependent_names
from grader.source.statements import DEFINITIONS, FUNCTIONS, IMPORTS, last_line
from grader.suites.judged_function import Function, does_work, functions_in, is_private

UNWRITTEN = "raise NotImplementedError"

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
# All that a main guard may hold, if it is to be handed out.
_PLAIN = (
    *(*IMPORTS, ast.alias, ast.Expr, ast.Assign, ast.Raise, ast.Try, ast.ExceptHandler, ast.Pass),
    *(ast.Call, ast.keyword, ast.Starred, ast.Name, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.Constant, ast.List, ast.Tuple, ast.JoinedStr, ast.FormattedValue, ast.expr_context),
)
_RUNNERS = {"doctest", "unittest"}
_Definition = Function | ast.ClassDef


class Skeletons:
    def __init__(
        self,
        solution: Mapping[str, str],
        tested: Collection[str],
        withheld: Set[str],
        judged: Collection[str] = (),
    ) -> None:
        """A private name stays if it is ``tested``. The ``withheld`` modules are not handed out.

        Nor are the ``judged`` constants and classes, since their tests would be passed in advance.
        """
        self._texts, self._judged = solution, judged
        self._modules = {file: ast.parse(text) for file, text in solution.items()}
        statements = [node for module in self._modules.values() for node in module.body]
        self._functions = {node.name for node in statements if isinstance(node, FUNCTIONS)}
        self._stubs = {
            name.partition(".")[0] if node.name in _CONSTRUCTORS else node.name
            for module in self._modules.values()
            for name, node in functions_in(module)
        }
        """The names that cannot be called until the student has written them."""
        self._shown = set(tested)
        self._show_what_public_names_need(statements)
        self.left_out = self._names_to_leave_out(statements)
        """The top-level names that the skeleton lacks."""
        self._withheld = withheld - set(map(top_name, solution))
        self.emptied_guards = [
            file
            for file, module in self._modules.items()
            if any(
                is_main(node) and not self._only_starts([node]) and not _is_unwritten(node)
                for node in module.body
            )
        ]
        """The files whose ``if __name__ == "__main__"`` may hold part of the solution."""

    def text_of(self, file: str) -> str:
        body, text = self._modules[file].body, self._texts[file]
        if body and _is_unwritten(body[-1]) and all(map(_is_docstring, body[:-1])):
            return text  # all that there is of a program
        if is_package_main(file) and self._only_starts(body):
            return f"{ast.unparse(self._modules[file])}\n"
        return "".join(f"{line}\n" for line in self._block(body, text, gap=2))

    def graded_in(self, file: str) -> list[str]:
        """The functions, classes and judged constants for the rubric's [files]."""
        names = (
            name
            for node in self._modules[file].body
            for name in defined_names(node)
            if name in self._judged or (isinstance(node, DEFINITIONS) and self._is_shown(name))
        )
        return list(dict.fromkeys(names))

    def _is_shown(self, name: str) -> bool:
        return not is_private(name) or name in self._shown

    def _show_what_public_names_need(self, statements: Sequence[ast.stmt]) -> None:
        """A base class, a parameter's default or a public constant may rest on a private name."""
        constants = {name for node in statements for name in _assigned(node)}
        for node in statements:
            if isinstance(node, ast.ClassDef):
                self._shown.update(*map(mentioned_names, node.bases))
        for inner in (each for module in self._modules.values() for each in ast.walk(module)):
            if isinstance(inner, FUNCTIONS) and self._is_shown(inner.name):
                self._shown |= mentioned_names(inner.args) & constants
        # One pass upwards, since a constant rests only on those above it. Following every assignment of a
        # name would also show what the solution puts there later.
        for node in reversed(statements):
            if _assigned(node) and all(map(self._is_shown, _assigned(node))):
                self._shown |= mentioned_names(node) & constants

    def _names_to_leave_out(self, statements: Sequence[ast.stmt]) -> set[str]:
        """The private names, the variables whose values take work, and those that are made from either."""
        constants = {name for node in statements for name in _assigned(node)}
        left_out = set(self._judged)
        assignments: list[Names] = []
        for node in statements:
            if isinstance(node, DEFINITIONS):
                if not self._is_shown(node.name):
                    left_out.add(node.name)
            elif assigned := _assigned(node):
                assignments.append(Names(set(assigned), _used(node)))
                has_logic = self._has_logic(node)
                left_out.update(name for name in assigned if has_logic or not self._is_shown(name))
            elif not is_main(node) and not _only_imports(node):
                # Code that fills a table is part of the solution, and the empty table is of no use.
                left_out |= changed_names(node) & constants
                left_out |= stored_names(node) - constants
        return dependent_names(left_out, assignments)

    def _is_filled_later(self, node: ast.stmt) -> bool:
        return node.col_offset == 0 and not self.left_out.isdisjoint(_assigned(node))

    def _needs_work(self, node: ast.AST) -> bool:
        """Whether it holds logic, or could not run until the student has written something."""
        return self._has_logic(node) or not self.left_out.isdisjoint(_used(node))

    def _has_logic(self, node: ast.AST) -> bool:
        """Whether it holds a lambda, or calls something that the student is to write."""
        for each in ast.walk(node):
            if isinstance(each, ast.Lambda):
                return True
            if isinstance(each, ast.Call) and mentioned_names(each) & self._stubs:
                return True
        return False

    def _only_starts(self, statements: Sequence[ast.stmt]) -> bool:
        """Whether they do no more than pass input to the student's code and show what it gives."""
        guards = [node for node in statements if isinstance(node, ast.If) and is_main(node)]
        steps = [each for node in statements if node not in guards for each in ast.walk(node)]
        steps += [each for node in guards for inner in (*node.body, *node.orelse) for each in ast.walk(inner)]
        imported = [node.name for node in steps if isinstance(node, ast.alias)]
        imported += [
            node.module or "" for node in steps if isinstance(node, ast.ImportFrom) and not node.level
        ]
        names = set().union(*map(mentioned_names, statements))
        calls = [
            node for node in steps if isinstance(node, ast.Call) and mentioned_names(node.func) & self._stubs
        ]
        values = [node.value for node in steps if isinstance(node, ast.Assign)]
        return (
            bool(calls or names & _RUNNERS)
            and all(isinstance(node, _PLAIN) for node in steps)
            and not any(isinstance(value, (ast.Constant, ast.List, ast.Tuple)) for value in values)
            and self.left_out.isdisjoint(names)
            and self._withheld.isdisjoint(map(top_name, imported))
        )

    def _guard(self, node: ast.If) -> list[str]:
        if not self._only_starts([node]) and not _is_unwritten(node):
            return ['if __name__ == "__main__":', "    pass"]
        # Its comments go, like all others.
        return ast.unparse(node).replace("'__main__'", '"__main__"', 1).split("\n")

    def _block(self, body: Sequence[ast.stmt], text: str, gap: int) -> Iterator[str]:
        """``gap`` is the number of empty lines around a definition."""
        previous: ast.stmt | None = None
        for node in body:
            lines = self._statement(node, text, is_first=node is body[0])
            if not lines:
                continue
            if previous is not None:
                if isinstance(node, DEFINITIONS) or isinstance(previous, DEFINITIONS) or is_main(node):
                    yield from [""] * gap
                elif node.lineno > last_line(previous) + 1:
                    yield ""
            yield from lines
            previous = node

    def _statement(self, node: ast.stmt, text: str, is_first: bool) -> list[str]:
        if node.col_offset == 0 and (
            judged := [name for name in defined_names(node) if name in self._judged]
        ):
            return [f"# Define {' and '.join(judged)} here."]
        if isinstance(node, DEFINITIONS):
            return self._definition(node, text) if self._is_shown(node.name) else []
        if isinstance(node, ast.If) and is_main(node):
            return self._guard(node)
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
            if does_work(node) or is_abstract:
                body.append(f"{inside}raise NotImplementedError")
        return [*decorators, margin + self._header(node, text), *(body or [f"{inside}pass"])]

    def _header(self, node: _Definition, text: str) -> str:
        """The definition as it was written, up to the colon before its body."""
        if isinstance(node, FUNCTIONS):
            signature = [node.args, node.returns] if node.returns else [node.args]
            if any(map(self._needs_work, signature)):
                return self._cleaned_header(node)
        source = str(ast.get_source_segment(text, node))
        depth = 0
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type != tokenize.OP:
                continue
            if token.string in ("(", "[", "{"):
                depth += 1
            elif token.string in (")", "]", "}"):
                depth -= 1
            elif token.string == ":" and depth == 0:
                break
        lines = source.split("\n")
        row, column = token.end
        return "\n".join([*lines[: row - 1], lines[row - 1][:column]])

    def _cleaned_header(self, function: Function) -> str:
        """Without the annotations and defaults that name what the skeleton lacks."""
        node = copy.deepcopy(function)
        node.body, node.decorator_list = [ast.Pass()], []
        if node.returns and self._needs_work(node.returns):
            node.returns = None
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
    return margin_of(text.split("\n")[node.lineno - 1])


def _used(node: ast.AST) -> set[str]:
    """Attributes count, since ``helpers.TABLE`` may be a name in another file of the solution."""
    return mentioned_names(node) - stored_names(node)


def _strings_in(node: ast.AST) -> list[object]:
    return [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]


def _assigned(node: ast.AST) -> list[str]:
    """The names that a plain assignment binds. One to an item or an attribute binds none."""
    parts = (each for target in targets_of(node) for each in ast.walk(target))
    if any(isinstance(each, (ast.Subscript, ast.Attribute)) for each in parts):
        return []
    return assigned_names(node)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _is_unwritten(node: ast.stmt) -> bool:
    """Whether it stands for the steps of a program, alone or in a main guard."""
    steps = node.body if isinstance(node, ast.If) and not node.orelse else [node]
    return list(map(ast.unparse, steps)) == [UNWRITTEN]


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
