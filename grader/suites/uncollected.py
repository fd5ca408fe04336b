"""Finding what looks like a test in a file's source, and is none of those that pytest collected."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.source.statements import DEFINITIONS, FUNCTIONS
from grader.suites.discovery import is_test_case, is_test_name
from grader.suites.settings import Settings

_NESTED = "it is indented inside another test"


def uncollected_tests(
    texts: Sequence[tuple[str, str]], collected: Collection[str], settings: Settings
) -> Iterator[tuple[str, str]]:
    """Each with the reason. ``texts`` are files with their source, and ``collected`` are pytest's names."""
    modules = {file: ast.parse(text) for file, text in texts}
    nodes = [node for module in modules.values() for node in ast.walk(module)]
    classes = (node for node in nodes if isinstance(node, ast.ClassDef))
    bases = {ast.unparse(base).rpartition(".")[2] for node in classes for base in node.bases}
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    # An instance of a parametrized test is test_row[X] to pytest, and test_row_0_X to other libraries.
    names = (name.replace("::load_tests::", "::") for name in collected)
    found = {name[: end.start()] for name in names for end in re.finditer(r"\[|_\d|$", name)}

    def search(name: str, body: Sequence[ast.stmt], why: str) -> Iterator[tuple[str, str]]:
        """``why`` is what is already known to keep this body's tests from running."""
        definitions = [node for node in body if isinstance(node, DEFINITIONS)]
        for node in definitions:
            own, last = f"{name}::{node.name}", [each for each in definitions if each.name == node.name][-1]
            reason = why if node is last else f"another {node.name}, on line {last.lineno}, replaces it"
            if isinstance(node, ast.ClassDef):
                if node.name not in bases or reason:  # a base class's tests are collected under other names
                    yield from search(own, node.body, reason)
            elif _looks_like_a_test(node, settings):
                if reason or (own not in found and node.name not in used):
                    yield own, reason or _why_not_collected(body, settings)
                yield from search(own, [each for each in node.body if _is_unused(each, used)], _NESTED)

    for file, module in modules.items():
        yield from search(file, module.body, "")


def tests_in_solution(solution: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for file, text in solution.items():
        for node in ast.parse(text).body:
            if isinstance(node, ast.ClassDef) and is_test_case(node):
                yield f"{file}::{node.name}", "it is in a file that students write. Move it to one of its own"


def _looks_like_a_test(node: ast.FunctionDef | ast.AsyncFunctionDef, settings: Settings) -> bool:
    is_fixture = any("fixture" in ast.unparse(each) for each in node.decorator_list)
    return is_test_name(node.name, settings) and not is_fixture


def _is_unused(node: ast.stmt, used: Collection[str]) -> bool:
    return isinstance(node, FUNCTIONS) and node.name not in used


def _why_not_collected(body: Sequence[ast.stmt], settings: Settings) -> str:
    functions = [node for node in body if isinstance(node, FUNCTIONS)]
    is_method = any(node.col_offset for node in functions)
    if is_method and any(node.name in ("__init__", "__new__") for node in functions):
        return "pytest collects no class that has a constructor"
    keys = ("python_classes", "python_functions") if is_method else ("python_functions",)
    if named := [key for key in keys if key in settings.values]:
        return f"pytest does not collect it. See {' and '.join(named)} in {settings.file}"
    hint = ". Its class must be named Test..., or be a unittest.TestCase" if is_method else ""
    return f"pytest does not collect it{hint}"
