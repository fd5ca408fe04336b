"""Slips that are valid Python: something left out of a function or a class, or left in."""

import ast
import re
from collections.abc import Iterator

from grader.model.stubs import is_idle
from grader.repair.edits.parsed import ParsedFile, inside, is_read, name_of, parameters, takes_self
from grader.repair.edits.patches import Patch, end_of, reindented, spliced
from grader.repair.edits.program import CandidateEdit, Program
from grader.source.blocks import margin_of
from grader.source.statements import first_line, last_line

_BUILT_IN_METHODS = ("copy", "items", "keys", "values", "pop", "sort", "reverse", "clear", "strip", "split")
_IS_UNCALLED = re.compile(r"\b(?:method|function|builtin_function_or_method)\b")


def structure_slips(program: Program) -> Iterator[CandidateEdit]:
    for file in program.files:
        for function in file.every(ast.FunctionDef):
            for kind in (_raise_left_in, _outside_its_class, _no_self, _no_property):
                yield from kind(program, file, function)
        for kind_in_file in (_brackets_left_out, _brackets_added, _idle_comparisons):
            yield from kind_in_file(program, file)


def _raise_left_in(program: Program, file: ParsedFile, function: ast.FunctionDef) -> Iterator[CandidateEdit]:
    raises = [each for each in function.body if isinstance(each, ast.Raise) and is_idle(ast.unparse(each))]
    if raises and not all(is_idle(ast.unparse(each)) for each in function.body):
        lines = (number for each in raises for number in range(each.lineno, last_line(each) + 1))
        sentence = f"The skeleton's raise is still in {function.name}(). Delete it."
        yield CandidateEdit(file.path, dict.fromkeys(lines, ""), sentence)


def _outside_its_class(
    program: Program, file: ParsedFile, function: ast.FunctionDef
) -> Iterator[CandidateEdit]:
    """A method at the margin, or inside the method above it. Those below may have gone with it."""
    parent = file.parents[function]
    owners = [node for node in file.tree.body if isinstance(node, ast.ClassDef)]
    owners = [node for node in owners if node.lineno < function.lineno]
    if not _is_method(function) or isinstance(parent, ast.ClassDef) or not owners:
        return
    block, margin = file.block_of(function), margin_of(file.lines[owners[-1].body[0].lineno - 1])
    patch: Patch = {}
    for method in block[block.index(function) :]:
        if not isinstance(method, ast.FunctionDef) or not _is_method(method):
            break
        # A method that is still at the class's margin has become part of this one, and must stay.
        kept = [first_line(each) for each in method.body if _is_method(each) and parent is file.tree]
        patch |= reindented(file.lines, first_line(method), min([*kept, last_line(method) + 1]) - 1, margin)
    where = "outside its class" if parent is file.tree else "inside another method"
    sentence = f"{function.name}() is {where}. Indent it like the other methods of {owners[-1].name}."
    yield CandidateEdit(file.path, patch, sentence)


def _is_method(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and takes_self(node)


def _no_self(program: Program, file: ParsedFile, function: ast.FunctionDef) -> Iterator[CandidateEdit]:
    is_unbound = any(name_of(each) in ("staticmethod", "classmethod") for each in function.decorator_list)
    if not isinstance(file.parents[function], ast.ClassDef) or is_unbound or "self" in parameters(function):
        return
    if f"{function.name}()" in program.symptom or "self" in map(name_of, inside(function, ast.Name)):
        own = "self, " if inside(function.args, ast.arg) else "self"
        patch = {function.lineno: file.lines[function.lineno - 1].replace("(", f"({own}", 1)}
        yield CandidateEdit(file.path, patch, f"The first parameter of {function.name}() must be self.")


def _no_property(program: Program, file: ParsedFile, function: ast.FunctionDef) -> Iterator[CandidateEdit]:
    owner, name = file.parents[function], function.name
    if not isinstance(owner, ast.ClassDef) or parameters(function) != ["self"] or function.decorator_list:
        return
    uses = [(each, node) for each in program.files for node in each.every(ast.Attribute) if node.attr == name]
    is_data = name in program.data_members or any(not each.is_called(node) for each, node in uses)
    # One that the student never uses may be read by a check of its class.
    may_be_data = not uses and program.failing == owner.name and not name.startswith("__")
    is_written = not all(is_idle(ast.unparse(each)) for each in function.body)
    if (is_data or may_be_data) and is_written and f"{owner.name}.{name}" not in program.functions:
        line = file.lines[function.lineno - 1]
        sentence = f".{name} is used without brackets, so its def needs @property above it."
        for decorator in ("property", *{"cached_property"}.intersection(map(name_of, file.every(ast.alias)))):
            patch = {function.lineno: f"{margin_of(line)}@{decorator}\n{line}"}
            yield CandidateEdit(file.path, patch, sentence, is_guess=not is_data)


def _brackets_left_out(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    """A method that is not called is always true, so this may raise nothing."""
    bare = {
        each.name for _, each in program.nodes() if isinstance(each, ast.FunctionDef) and not each.args.args
    }
    uncalled: dict[str, list[ast.AST]] = {}
    for node in file.parents:
        name, parent = name_of(node), file.parents[node]
        if isinstance(node, ast.Attribute):
            is_doubtful = name in program.data_members and not _IS_UNCALLED.search(program.symptom)
            is_callable = name in (*program.method_members, *_BUILT_IN_METHODS) and not is_doubtful
        else:
            is_assigned = isinstance(parent, ast.Assign) and name in ("list", "set", "dict")
            is_callable = name in bare or name == "super" or is_assigned
        is_mapped = isinstance(parent, ast.Call) and name_of(parent.func) == "map" and node in parent.args[:1]
        is_handed_on = is_mapped or isinstance(parent, ast.keyword)
        if is_callable and is_read(node) and not file.is_called(node) and not is_handed_on:
            uncalled.setdefault(ast.unparse(node), []).append(node)
    for code, nodes in uncalled.items():
        for chosen in [nodes, *([node] for node in nodes)]:
            patch = spliced(file.lines, [(end_of(node), "()") for node in chosen])
            yield CandidateEdit(
                file.path, patch, f"{code} is never called. Calling takes brackets: {code}()."
            )


def _brackets_added(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    if not re.search("not callable|missing 1 required|takes exactly one", program.symptom):
        return
    calls = [call for call in file.every(ast.Call) if not call.args and not call.keywords]
    for call in calls:
        if (file.path, call.lineno) in program.frames[-1:]:
            code = ast.unparse(call.func)
            for chosen in ([each for each in calls if ast.unparse(each.func) == code], [call]):
                brackets = [((*end_of(each.func)[:2], *end_of(each)[2:]), "") for each in chosen]
                sentence = f"{code} must not be called here, so it takes no brackets."
                yield CandidateEdit(file.path, spliced(file.lines, brackets), sentence)


def _idle_comparisons(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    for statement in file.every(ast.Expr):
        if isinstance(test := statement.value, ast.Compare) and isinstance(test.ops[0], ast.Eq):
            line, column = end_of(test.left)[:2]
            at = file.lines[line - 1].encode().find(b"==", column)
            patch = spliced(file.lines, [((line, at, line, at + 2), "=")]) if at >= 0 else {}
            yield CandidateEdit(
                file.path, patch, "Assigning takes a single =. With == this line only compares."
            )
