"""Telling which files of a solution are graded as programs, and what students get of those."""

import ast
import re
from collections.abc import Collection, Mapping

from grader.authoring.skeleton import UNWRITTEN, is_main
from grader.model.module_names import is_package_main, module_name
from grader.source.dialogue import READING, TALKING, dialogue
from grader.source.imports import imported_paths
from grader.source.names import mentioned_names
from grader.source.statements import DEFINITIONS, IMPORTS, first_line, last_line

_GUARD = 'if __name__ == "__main__":'
# What a test uses to run a file as ``__main__``, and to run it as an import would.
_RUNNERS = re.compile(r"\b(runpy|subprocess|os\.system|os\.popen)\b")
_LOADERS = re.compile(r"\b(exec|reload|import_module|__import__|spec_from_file_location)\(")


def programs_among(modules: Mapping[str, str], tests: Collection[str]) -> list[str]:
    """Those that the tests run. With no tests, those that read input, or else the scripts that only print."""
    bodies = {file: ast.parse(text).body for file, text in modules.items()}
    if tests:
        return [file for file, body in bodies.items() if _is_run_by(tests, file, body)]
    if reading := [file for file, body in bodies.items() if _reads_input(body)]:
        return reading
    return (
        []
        if any(map(_defines_something, bodies.values()))
        else [file for file in bodies if dialogue(bodies[file])]
    )


def _reads_input(body: list[ast.stmt]) -> bool:
    """A main guard that reads for itself, beside functions, is only a way to try those out."""
    reading = dialogue(body, READING)
    if not _defines_something(body):
        return bool(reading)
    return any(not is_main(each) or READING.isdisjoint(mentioned_names(each)) for each in reading)


def _is_run_by(tests: Collection[str], file: str, body: list[ast.stmt]) -> bool:
    code, module = "\n".join(tests), module_name(file).removesuffix(".__main__")
    nodes = [node for text in tests for node in ast.walk(ast.parse(text))]
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    words = {word for text in texts for word in re.findall(r"[\w.]+", text)}
    is_named = not words.isdisjoint([module, file.rpartition("/")[2]])
    if (
        is_named
        and _RUNNERS.search(code)
        and (is_package_main(file) or any(map(is_main, body)) or dialogue(body))
    ):
        return True
    imports = imported_paths(node for node in nodes if isinstance(node, IMPORTS))
    is_imported = any(f"{path}.".startswith(f"{module_name(file)}.") for _, path in imports)
    signs = READING if _defines_something(body) else TALKING
    talks_on_import = bool(dialogue([each for each in body if not is_main(each)], signs))
    return talks_on_import and (is_imported or (is_named and bool(_LOADERS.search(code))))


def _defines_something(body: list[ast.stmt]) -> bool:
    return any(isinstance(each, DEFINITIONS) for each in body)


def without_program(text: str, keeps_definitions: bool) -> str:
    """The solution less the steps of the program itself, to make its skeleton from.

    Unless something else uses its definitions, they go too: how to divide a program up is for the student.
    Only its main guard stays, with the function that this calls.
    """
    tree, lines = ast.parse(text), text.split("\n")
    if not keeps_definitions:
        docstring = (
            lines[tree.body[0].lineno - 1 : last_line(tree.body[0])] if ast.get_docstring(tree) else []
        )
        return "\n".join([*docstring, *[""] * bool(docstring), *_bare_start(tree), ""])
    talking = dialogue(tree.body)
    steps = [each for each in tree.body if is_main(each) or each in talking]
    inner = [
        each
        for step in steps
        for each in (step.body if isinstance(step, ast.If) and is_main(step) else [step])
    ]
    for step in steps:
        lines[first_line(step) - 1 : last_line(step)] = [""] * (last_line(step) - first_line(step) + 1)
    start = [*map(ast.unparse, inner)] if inner and all(map(_only_starts, inner)) else [UNWRITTEN]
    return "\n".join([*lines, _GUARD, *(f"    {line}" for line in start), ""])


def _bare_start(tree: ast.Module) -> list[str]:
    guard = next((each for each in tree.body if isinstance(each, ast.If) and is_main(each)), None)
    if guard is None:
        return [UNWRITTEN]
    functions = {each.name for each in tree.body if isinstance(each, ast.FunctionDef)}
    steps = "; ".join(ast.unparse(each) for each in guard.body if not isinstance(each, IMPORTS))
    start = re.fullmatch(r"(sys\.exit\(|raise SystemExit\()?([^\W_]\w*)\((sys\.argv\S*?)?\)\)?", steps)
    if not start or start[2] not in functions:
        return [_GUARD, f"    {UNWRITTEN}"]
    imports = ["import sys"] if "sys." in steps else []
    header = f"def {start[2]}({'argv' if start[3] else ''}):"
    return [*imports, header, f"    {UNWRITTEN}", _GUARD, f"    {steps}"]


def _only_starts(step: ast.stmt) -> bool:
    """As ``main()`` does, or ``game = Game()`` and then ``game.play()``."""
    call = re.fullmatch(r"(\w+ = |sys\.exit\()?[^\W_][\w.]*\(\)\)?", ast.unparse(step))
    return bool(call) and (READING | {"print"}).isdisjoint(mentioned_names(step))
